/* Reads the sections [finding NAME], [cause NAME] and [rival CASE]. A finding states the values for which it
 * holds, and a cause the errors that it can explain, so each drops off the page when the model changes under
 * it. */
#include "study/sweep/annotations.h"

#include <math.h>

#include "study/sweep/baseline.h"
#include "study/sweep/captions.h"
#include "study/sweep/result-keys.h"
#include "study/sweep/selection.h"

typedef struct {
    double least, most;
} Span;

/* An empty text leaves the end as it is. */
static gboolean read_end(char *text, double *end)
{
    return *g_strstrip(text) == '\0' || ts_parse_number("", text, -G_MAXDOUBLE, G_MAXDOUBLE, end, NULL);
}

/* LEAST..MOST. An end that is left out, or both without the key, sets no limit. */
static gboolean read_span(const TsExperiment *experiment, const TsSection *section, const char *key,
                          Span *span, GError **error)
{
    const TsIniEntry *entry = ts_section_find(section, key);
    *span = (Span){-INFINITY, INFINITY};
    if (entry == NULL)
        return TRUE;
    g_auto(GStrv) ends = g_strsplit(entry->value, "..", -1);
    if (g_strv_length(ends) == 2 && read_end(ends[0], &span->least) && read_end(ends[1], &span->most) &&
        span->least <= span->most)
        return TRUE;
    return ts_experiment_refuse(experiment, entry->line, entry->key, error,
                                "'%s' is not a rising range, such as -50..-15 or 1..", entry->value);
}

static gboolean require(const TsExperiment *experiment, const TsSection *section, const char *key,
                        GError **error)
{
    return ts_section_find(section, key) != NULL ||
           ts_experiment_refuse(experiment, section->line, key, error, "it is missing from this section");
}

static gboolean check_cause(const TsExperiment *experiment, const TsSection *cause, GError **error)
{
    if (!ts_section_check_keys(experiment, cause, "where|errors|text", error) ||
        !require(experiment, cause, "text", error))
        return FALSE;
    g_autoptr(GPtrArray) points = ts_selection_points(experiment, ts_section_find(cause, "where"), error);
    return points != NULL && read_span(experiment, cause, "errors", &(Span){0}, error);
}

/* A sentence cannot mark the time of a job that overfills main memory, as a plot does, so that has none. */
static double value_at(const TsPoint *point, const char *key)
{
    gboolean is_unreal =
        ts_point_overflows_memory(point) && ts_key_is_simulated(key) && !g_str_has_prefix(key, "memory.");
    return is_unreal ? NAN : ts_point_number(point, key);
}

/* The span of a finding's values, over those of its points that have one. Its ends are NaN if none has. */
static gboolean measure_finding(const TsExperiment *experiment, const TsSection *finding, Span *values,
                                GError **error)
{
    const TsIniEntry *baseline = ts_section_find(finding, "baseline");
    const char *key = ts_section_get(finding, "y", ts_experiment_time_key(experiment)),
               *whole = ts_section_get(finding, "of", NULL);
    *values = (Span){NAN, NAN};
    g_autoptr(GPtrArray) points = ts_selection_points(experiment, ts_section_find(finding, "where"), error);
    g_autoptr(GHashTable) baselines =
        points && baseline ? ts_baselines_find(experiment, baseline, points, error) : NULL;
    if (points == NULL || (baseline != NULL && baselines == NULL))
        return FALSE;
    for (guint i = 0; i < points->len; i++) {
        double value = value_at(points->pdata[i], key);
        if (baselines != NULL)
            value = value_at(g_hash_table_lookup(baselines, points->pdata[i]), key) / value;
        else if (whole != NULL)
            value *= 100 / ts_point_number(points->pdata[i], whole);
        *values = (Span){fmin(values->least, value), fmax(values->most, value)};
    }
    return TRUE;
}

static gboolean check_finding(const TsExperiment *experiment, const TsSection *finding, GError **error)
{
    const char *keys = ts_section_find(finding, "baseline") ? "text|y|where|holds|baseline"
                                                            : "text|y|where|holds|baseline|of";
    return ts_section_check_keys(experiment, finding, keys, error) &&
           require(experiment, finding, "text", error) &&
           ts_result_keys_check(experiment, ts_section_find(finding, "y"), error) &&
           ts_result_keys_check(experiment, ts_section_find(finding, "of"), error) &&
           read_span(experiment, finding, "holds", &(Span){0}, error) &&
           measure_finding(experiment, finding, &(Span){0}, error);
}

static gboolean read_seconds(const TsExperiment *experiment, const TsSection *rival, double *seconds,
                             GError **error)
{
    const TsIniEntry *entry = ts_section_find(rival, "seconds");
    return ts_parse_number("the time of one iteration", entry->value, 1e-9, 1e9, seconds, error) ||
           ts_experiment_blame(experiment, entry->line, entry->key, error);
}

static const TsSection *section_named(const TsExperiment *experiment, const char *kind, const char *name)
{
    g_autoptr(GPtrArray) sections = ts_experiment_sections(experiment, kind);
    for (guint i = 0; i < sections->len; i++)
        if (g_strcmp0(((const TsSection *)sections->pdata[i])->name, name) == 0)
            return sections->pdata[i];
    return NULL;
}

static gboolean check_rival(const TsExperiment *experiment, const TsSection *rival, GError **error)
{
    if (section_named(experiment, "case", rival->name) == NULL)
        return ts_experiment_refuse(experiment, rival->line, "rival", error, "there is no [case %s]",
                                    rival->name);
    return ts_section_check_keys(experiment, rival, "hardware|seconds", error) &&
           require(experiment, rival, "hardware", error) && require(experiment, rival, "seconds", error) &&
           read_seconds(experiment, rival, &(double){0}, error);
}

gboolean ts_annotations_check(const TsExperiment *experiment, GError **error)
{
    for (guint i = 0; i < experiment->sections->len; i++) {
        const TsSection *section = experiment->sections->pdata[i];
        if ((g_str_equal(section->kind, "finding") && !check_finding(experiment, section, error)) ||
            (g_str_equal(section->kind, "cause") && !check_cause(experiment, section, error)) ||
            (g_str_equal(section->kind, "rival") && !check_rival(experiment, section, error)))
            return FALSE;
    }
    return TRUE;
}

static TsText value_text(const TsSection *finding, double value)
{
    gboolean is_share = ts_section_find(finding, "of") != NULL;
    if (!is_share && ts_section_find(finding, "baseline") == NULL)
        return ts_key_text(ts_section_get(finding, "y", TS_ITERATION_KEY), value);
    TsText text = ts_key_text("", value);
    g_strlcat(text.text, is_share ? "%" : "", sizeof text.text);
    return text;
}

char *ts_findings_text(const TsExperiment *experiment, gboolean holding)
{
    GString *all = g_string_new(NULL);
    g_autoptr(GPtrArray) findings = ts_experiment_sections(experiment, "finding");
    for (guint i = 0; i < findings->len; i++) {
        const TsSection *finding = findings->pdata[i];
        Span values, holds;
        measure_finding(experiment, finding, &values, NULL);
        read_span(experiment, finding, "holds", &holds, NULL);
        if (isnan(values.least) || holding != (values.least >= holds.least && values.most <= holds.most))
            continue;
        TsText least = value_text(finding, values.least), most = value_text(finding, values.most);
        g_autofree char *range = g_str_equal(least.text, most.text)
                                     ? g_strdup(least.text)
                                     : g_strconcat(least.text, " to ", most.text, NULL);
        g_autoptr(GString) text = g_string_new(ts_section_words(finding, "text", NULL));
        g_string_replace(text, "{least}", least.text, 0);
        g_string_replace(text, "{most}", most.text, 0);
        g_string_replace(text, "{range}", range, 0);
        if (!holding)
            g_string_printf(text, "[finding %s] holds for %s, and has %s.", finding->name,
                            ts_section_get(finding, "holds", ""), range);
        g_string_append_printf(all, "%s%s", all->len > 0 ? " " : "", text->str);
    }
    return g_string_free(all, FALSE);
}

const char *ts_cause_of(const TsExperiment *experiment, const TsPoint *point)
{
    double percent = 100 * ts_point_error(point);
    g_autoptr(GPtrArray) causes = ts_experiment_sections(experiment, "cause");
    for (guint i = 0; i < causes->len; i++) {
        const TsSection *cause = causes->pdata[i];
        g_autoptr(GPtrArray) points = ts_selection_points(experiment, ts_section_find(cause, "where"), NULL);
        Span errors;
        read_span(experiment, cause, "errors", &errors, NULL);
        if (percent >= errors.least && percent <= errors.most && g_ptr_array_find(points, point, NULL))
            return ts_section_words(cause, "text", NULL);
    }
    return NULL;
}

TsRival ts_rival_of(const TsExperiment *experiment, const TsPoint *point)
{
    const TsSection *section = section_named(experiment, "rival", ts_point_get(point, "case"));
    TsRival rival = {.seconds = NAN};
    if (section != NULL && read_seconds(experiment, section, &rival.seconds, NULL))
        rival.hardware = ts_section_words(section, "hardware", NULL);
    return rival;
}
