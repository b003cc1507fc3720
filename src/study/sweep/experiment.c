#include "study/sweep/experiment.h"

#include <string.h>

#include "base/paths.h"
#include "study/sweep/chart.h"

#define FORMAT "1"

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
    static const char *const lone[] = {"experiment", "job", NULL}, *const named[] = {"case", "series", NULL};
    gboolean is_plot = g_str_equal(section->kind, "plot");
    if (!is_plot && !g_strv_contains(*section->name ? named : lone, section->kind))
        return "the sections are [experiment], [job], [case NAME], [series NAME] and [plot NAME]";
    if (is_plot && !g_regex_match_simple("^[-_A-Za-z0-9]*$", section->name, 0, 0))
        return "a plot's name goes into its file's, so keep to letters, digits, - and _";
    g_autoptr(GPtrArray) earlier = ts_experiment_sections(experiment, section->kind);
    for (guint i = 0; earlier->pdata[i] != section; i++)
        if (g_str_equal(((const TsSection *)earlier->pdata[i])->name, section->name))
            return "this section is given twice";
    return NULL;
}

/* The headers are read apart from the entries, as a series may change nothing and so have none. */
static gboolean find_sections(TsExperiment *experiment, const char *text, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint next_entry = 0;
    TsSection *section = NULL;
    for (int i = 0; lines[i] != NULL; i++) {
        TsIniEntry *entry =
            next_entry < experiment->entries->len ? experiment->entries->pdata[next_entry] : NULL;
        if (section != NULL && entry != NULL && entry->line == i + 1) {
            g_ptr_array_add(section->entries, entry);
            next_entry++;
        } else if (*g_strstrip(lines[i]) == '[') {
            g_autofree char *inside = g_strstrip(g_strndup(lines[i] + 1, strlen(lines[i]) - 2));
            gsize kind_length = strcspn(inside, " \t");
            section = g_new(TsSection, 1);
            *section = (TsSection){g_strndup(inside, kind_length), g_strchug(g_strdup(inside + kind_length)),
                                   i + 1, g_ptr_array_new()};
            g_ptr_array_add(experiment->sections, section);
            const char *fault = experiment->sections->len > 1000 ? "an experiment has at most 1,000 sections"
                                                                 : fault_of(experiment, section);
            if (fault != NULL)
                return ts_experiment_refuse(experiment, i + 1, lines[i], error, "%s", fault);
        }
    }
    return TRUE;
}

/* A line that ends in a backslash takes in the next. Blank lines make up for it, so that line numbers hold.
 */
static GString *join_lines(const char *text, gsize size)
{
    GString *joined = g_string_new(NULL);
    int owed = 0;
    for (gsize i = 0; i < size; i++) {
        gsize after = text[i] == '\\' ? i + 1 + strspn(text + i + 1, " \t\r") : i;
        if (after > i && text[after] == '\n') {
            i = after + strspn(text + after + 1, " \t");
            owed++;
            continue;
        }
        g_string_append_c(joined, text[i]);
        for (; text[i] == '\n' && owed > 0; owed--)
            g_string_append_c(joined, '\n');
    }
    return joined;
}

static gboolean parse(TsExperiment *experiment, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!ts_small_file_read("the experiment", experiment->path, &text, &size, error))
        return FALSE;
    g_autoptr(GString) joined = join_lines(text, size);
    experiment->entries = ts_ini_parse(experiment->path, joined->str, joined->len, error);
    return experiment->entries != NULL && find_sections(experiment, joined->str, error);
}

static gboolean check_about(TsExperiment *experiment, GError **error)
{
    g_autoptr(GPtrArray) found = ts_experiment_sections(experiment, "experiment");
    const TsSection *about = experiment->about = found->len > 0 ? found->pdata[0] : NULL;
    const TsIniEntry *format = about ? ts_section_find(about, "format") : NULL;
    if (format == NULL)
        return ts_experiment_refuse(experiment, about ? about->line : 1, "format", error,
                                    "it is missing; begin with [experiment] and format = " FORMAT);
    if (!g_str_equal(format->value, FORMAT))
        return ts_experiment_refuse(experiment, format->line, "format", error,
                                    "it is %s, and this taihusim reads format " FORMAT, format->value);
    return ts_section_check_keys(experiment, about, "format|title|description|columns|published|install",
                                 error);
}

/* ---- Files ---- */

static char *locate(const char *path)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_strdup(path);
    g_autofree char *relative = g_strconcat(g_str_has_prefix(path, "experiments/") ? "" : "experiments/",
                                            path, g_str_has_suffix(path, ".ini") ? "" : ".ini", NULL);
    g_autofree char *shipped = ts_data_path(relative);
    return g_strdup(g_file_test(shipped, G_FILE_TEST_EXISTS) ? shipped : path);
}

TsExperiment *ts_experiment_read(const char *path, GError **error)
{
    g_autoptr(TsExperiment) experiment = g_new0(TsExperiment, 1);
    experiment->path = locate(path);
    experiment->name = g_filename_display_basename(experiment->path);
    if (g_str_has_suffix(experiment->name, ".ini"))
        *strrchr(experiment->name, '.') = '\0';
    experiment->sections = g_ptr_array_new_with_free_func(free_section);
    experiment->texts = g_string_chunk_new(4096);
    experiment->points = g_ptr_array_new_with_free_func((GDestroyNotify)ts_point_free);
    experiment->keys = g_ptr_array_new_with_free_func(g_free);
    if (!parse(experiment, error) || !check_about(experiment, error) || !ts_points_make(experiment, error) ||
        !ts_result_keys_check(experiment, ts_section_find(experiment->about, "columns"), error))
        return NULL;
    g_autoptr(GPtrArray) plots = ts_experiment_sections(experiment, "plot");
    for (guint i = 0; i < plots->len; i++)
        if (!ts_chart_check(experiment, plots->pdata[i], error))
            return NULL;
    return g_steal_pointer(&experiment);
}

void ts_experiment_free(TsExperiment *experiment)
{
    g_free(experiment->path);
    g_free(experiment->name);
    g_clear_pointer(&experiment->entries, g_ptr_array_unref);
    g_ptr_array_unref(experiment->sections);
    g_string_chunk_free(experiment->texts);
    g_ptr_array_unref(experiment->points);
    g_ptr_array_unref(experiment->keys);
    g_free(experiment);
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *ts_experiments_shipped(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = ts_data_path("experiments");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        if (g_str_has_suffix(name, ".ini") && *name != '.')
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    g_ptr_array_sort(paths, by_name);
    return paths;
}

const char *ts_experiment_title(const TsExperiment *experiment)
{
    return ts_section_get(experiment->about, "title", experiment->name);
}

gboolean ts_experiment_has_key(const TsExperiment *experiment, const char *key)
{
    return ts_strings_have(experiment->keys, key);
}
