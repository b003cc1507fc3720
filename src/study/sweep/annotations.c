/* Reads the sections [cause NAME] and [rival CASE]. A cause states the errors that it can explain, so that it
 * drops off the page when the model changes under it. */
#include "study/sweep/annotations.h"

#include <math.h>

#include "study/sweep/selection.h"

typedef struct {
    double least, most; /* in percent */
} Errors;

static gboolean read_errors(const TsExperiment *experiment, const TsSection *cause, Errors *errors,
                            GError **error)
{
    const TsIniEntry *entry = ts_section_find(cause, "errors");
    *errors = (Errors){-INFINITY, INFINITY};
    if (entry == NULL)
        return TRUE;
    g_auto(GStrv) ends = g_strsplit(entry->value, "..", -1);
    if (g_strv_length(ends) == 2 &&
        ts_parse_number("", g_strstrip(ends[0]), -100, G_MAXDOUBLE, &errors->least, NULL) &&
        ts_parse_number("", g_strstrip(ends[1]), errors->least, G_MAXDOUBLE, &errors->most, NULL))
        return TRUE;
    return ts_experiment_refuse(experiment, entry->line, entry->key, error,
                                "'%s' is not a rising range of percentages, such as -50..-15", entry->value);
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
    return points != NULL && read_errors(experiment, cause, &(Errors){0}, error);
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
        if ((g_str_equal(section->kind, "cause") && !check_cause(experiment, section, error)) ||
            (g_str_equal(section->kind, "rival") && !check_rival(experiment, section, error)))
            return FALSE;
    }
    return TRUE;
}

const char *ts_cause_of(const TsExperiment *experiment, const TsPoint *point)
{
    double percent = 100 * ts_point_error(point);
    g_autoptr(GPtrArray) causes = ts_experiment_sections(experiment, "cause");
    for (guint i = 0; i < causes->len; i++) {
        const TsSection *cause = causes->pdata[i];
        g_autoptr(GPtrArray) points = ts_selection_points(experiment, ts_section_find(cause, "where"), NULL);
        Errors errors;
        read_errors(experiment, cause, &errors, NULL);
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
