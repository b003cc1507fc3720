/* Sorts the entries of an experiment's file into its sections, and checks those that describe it. */
#include "study/sweep/sections.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT "1"
#define MOST_SECTIONS 1000

gboolean ts_experiment_blame(const TsExperiment *experiment, int line, const char *key, GError **error)
{
    g_prefix_error(error, "%s, line %d, %s: ", experiment->path, line, key);
    return FALSE;
}

gboolean ts_experiment_refuse(const TsExperiment *experiment, int line, const char *key, GError **error,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TS_ERROR, TS_ERROR_INPUT, format, arguments));
    va_end(arguments);
    return ts_experiment_blame(experiment, line, key, error);
}

/* ---- Sections ---- */

const TsIniEntry *ts_section_find(const TsSection *section, const char *key)
{
    for (guint i = 0; i < section->entries->len; i++)
        if (g_str_equal(((const TsIniEntry *)section->entries->pdata[i])->key, key))
            return section->entries->pdata[i];
    return NULL;
}

const char *ts_section_get(const TsSection *section, const char *key, const char *otherwise)
{
    const TsIniEntry *entry = ts_section_find(section, key);
    return entry ? entry->value : otherwise;
}

const char *ts_section_words(const TsSection *section, const char *key, const char *otherwise)
{
    const TsIniEntry *entry = ts_section_find(section, key);
    return entry ? entry->whole : otherwise;
}

GPtrArray *ts_experiment_sections(const TsExperiment *experiment, const char *kind)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < experiment->sections->len; i++)
        if (g_str_equal(((const TsSection *)experiment->sections->pdata[i])->kind, kind))
            g_ptr_array_add(found, experiment->sections->pdata[i]);
    return found;
}

gboolean ts_section_check_keys(const TsExperiment *experiment, const TsSection *section, const char *known,
                               GError **error)
{
    for (guint i = 0; i < section->entries->len; i++) {
        const TsIniEntry *entry = section->entries->pdata[i];
        int choice = 0;
        if (!ts_parse_choice("no such key here", entry->key, known, &choice, error))
            return ts_experiment_blame(experiment, entry->line, entry->key, error);
    }
    return TRUE;
}

static void free_section(gpointer data)
{
    TsSection *section = data;
    g_free(section->kind);
    g_free(section->name);
    g_ptr_array_unref(section->entries);
    g_free(section);
}

static const char *fault_of(const TsExperiment *experiment, const TsSection *section)
{
    static const char *const lone[] = {"experiment", "job", NULL};
    static const char *const named[] = {"case", "series", "finding", "cause", "rival", NULL};
    if (experiment->sections->len > MOST_SECTIONS)
        return "an experiment has at most 1,000 sections";
    gboolean is_plot = g_str_equal(section->kind, "plot");
    if (!is_plot && !g_strv_contains(*section->name ? named : lone, section->kind))
        return "the sections are [experiment], [job], [case NAME], [series NAME], [plot NAME], [finding "
               "NAME], "
               "[cause NAME] and [rival CASE]";
    if (is_plot && !g_regex_match_simple("^[-_A-Za-z0-9]*$", section->name, 0, 0))
        return "a plot's name goes into its file's, so keep to letters, digits, - and _";
    g_autoptr(GPtrArray) earlier = ts_experiment_sections(experiment, section->kind);
    for (guint i = 0; earlier->pdata[i] != section; i++)
        if (g_str_equal(((const TsSection *)earlier->pdata[i])->name, section->name))
            return "this section is given twice";
    return NULL;
}

/* ---- Upper case ---- */

static void lower(char *text)
{
    for (; *text != '\0'; text++)
        *text = g_ascii_tolower(*text);
}

/* As against the user's own text, names and paths, and units. */
static gboolean holds_keywords(const TsExperiment *experiment, const TsIniEntry *entry)
{
    static const char of_results[] = "^(x|y|along|least|most|over|columns)$";
    static const char of_text[] = "title|label|text|note|^(description|hardware|install|published|where|"
                                  "baseline|data|drop|keep|truth.*|set|set\\..*)$";
    g_autofree char *folder = g_path_get_dirname(experiment->path),
                    *path = g_build_filename(folder, entry->value, NULL);
    if (g_regex_match_simple(of_results, entry->key, 0, 0))
        return TRUE;
    return !g_regex_match_simple(of_text, entry->key, 0, 0) &&
           !g_regex_match_simple("/|\\.[A-Za-z]", entry->value, 0, 0) &&
           !g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean brings_own_names(const TsIniEntry *entry)
{
    return g_str_equal(entry->key, "plugin") ||
           (g_str_equal(entry->key, "command") && strstr(entry->value, "exec") != NULL);
}

/* Keys and keywords may be in any case; but not beside a plug-in or a program, whose own may have capitals.
 */
static gboolean fold_case(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    for (guint i = 0; i < experiment->ini->entries->len; i++)
        if (brings_own_names(experiment->ini->entries->pdata[i]))
            return TRUE;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < section->entries->len; i++) {
        TsIniEntry *entry = section->entries->pdata[i];
        lower(entry->key);
        if (!g_hash_table_add(seen, entry->key))
            return ts_experiment_refuse(experiment, entry->line, entry->key, error, "it is given twice");
        if (g_regex_match_simple("[A-Z]", entry->value, 0, 0) && holds_keywords(experiment, entry)) {
            lower(entry->value);
            lower(entry->whole);
        }
    }
    return TRUE;
}

/* ---- The file's sections ---- */

static gboolean add_section(TsExperiment *experiment, const TsIniHeader *header, GError **error)
{
    gsize kind_length = strcspn(header->text, " \t");
    TsSection *section = g_new(TsSection, 1);
    *section = (TsSection){.kind = g_ascii_strdown(header->text, (gssize)kind_length),
                           .name = g_strchug(g_strdup(header->text + kind_length)),
                           .line = header->line,
                           .entries = g_ptr_array_ref(header->entries)};
    g_ptr_array_add(experiment->sections, section);
    const char *fault = fault_of(experiment, section);
    g_autofree char *brackets = g_strdup_printf("[%s]", header->text);
    if (fault != NULL)
        return ts_experiment_refuse(experiment, header->line, brackets, error, "%s", fault);
    return fold_case(experiment, section, error);
}

static gboolean check_about(TsExperiment *experiment, GError **error)
{
    g_autoptr(GPtrArray) found = ts_experiment_sections(experiment, "experiment");
    const TsSection *about = experiment->about = found->len > 0 ? found->pdata[0] : NULL;
    const TsIniEntry *format = about ? ts_section_find(about, "format") : NULL;
    const char *keys = "format|title|description|columns|published|install";
    if (format == NULL && about != NULL && !ts_section_check_keys(experiment, about, keys, error))
        return FALSE;
    if (format == NULL)
        return ts_experiment_refuse(experiment, about ? about->line : 1, "format", error,
                                    "it is missing; begin with [experiment] and format = " FORMAT);
    if (!g_str_equal(format->value, FORMAT))
        return ts_experiment_refuse(experiment, format->line, "format", error,
                                    "it is %s, and this taihusim reads format " FORMAT, format->value);
    return ts_section_check_keys(experiment, about, keys, error);
}

/* ---- The experiment ---- */

TsExperiment *ts_experiment_open(const char *path, GError **error)
{
    g_autoptr(TsExperiment) experiment = g_new0(TsExperiment, 1);
    experiment->path = g_strdup(path);
    g_autofree char *folder = g_path_get_dirname(path), *real = realpath(folder, NULL);
    experiment->folder = g_canonicalize_filename(real != NULL ? real : folder, NULL);
    experiment->name = g_filename_display_basename(experiment->path);
    if (g_str_has_suffix(experiment->name, ".ini"))
        *strrchr(experiment->name, '.') = '\0';
    experiment->sections = g_ptr_array_new_with_free_func(free_section);
    experiment->texts = g_string_chunk_new(4096);
    experiment->points = g_ptr_array_new_with_free_func((GDestroyNotify)ts_point_free);
    experiment->keys = g_ptr_array_new_with_free_func(g_free);
    experiment->ini = ts_ini_load("the experiment", path, TS_INI_CONTINUED, error);
    if (experiment->ini == NULL)
        return NULL;
    for (guint i = 0; i < experiment->ini->headers->len; i++)
        if (!add_section(experiment, experiment->ini->headers->pdata[i], error))
            return NULL;
    return check_about(experiment, error) ? g_steal_pointer(&experiment) : NULL;
}

void ts_experiment_free(TsExperiment *experiment)
{
    g_free(experiment->path);
    g_free(experiment->name);
    g_free(experiment->folder);
    g_clear_pointer(&experiment->ini, ts_ini_free);
    g_ptr_array_unref(experiment->sections);
    g_string_chunk_free(experiment->texts);
    g_ptr_array_unref(experiment->points);
    g_ptr_array_unref(experiment->keys);
    g_free(experiment);
}

const char *ts_experiment_title(const TsExperiment *experiment)
{
    const char *title = ts_section_words(experiment->about, "title", "");
    return *title != '\0' ? title : experiment->name;
}

char *ts_experiment_file(const TsExperiment *experiment, const char *name)
{
    return g_canonicalize_filename(name, experiment->folder);
}

const char *ts_experiment_time_key(const TsExperiment *experiment)
{
    gboolean has_results = FALSE;
    for (guint i = 0; i < experiment->points->len; i++) {
        const TsPoint *point = experiment->points->pdata[i];
        if (!ts_point_is_compiled(point) || ts_point_find(point, TS_ITERATION_KEY) != NULL)
            return TS_ITERATION_KEY;
        has_results |= point->result != NULL;
    }
    return has_results ? "time.total_s" : TS_ITERATION_KEY;
}

gboolean ts_experiment_has_key(const TsExperiment *experiment, const char *key)
{
    return ts_strings_have(experiment->keys, key);
}
