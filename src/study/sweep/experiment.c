/* Finds an experiment's file, and checks every part of it before any point runs. */
#include "study/sweep/experiment.h"

#include <string.h>

#include "base/paths.h"
#include "study/sweep/annotations.h"
#include "study/sweep/chart.h"
#include "study/sweep/crossing.h"
#include "study/sweep/result-keys.h"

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
    g_autofree char *found = locate(path);
    g_autoptr(TsExperiment) experiment = ts_experiment_open(found, error);
    if (experiment == NULL || !ts_points_make(experiment, error) ||
        !ts_annotations_check(experiment, error) ||
        !ts_result_keys_check(experiment, ts_section_find(experiment->about, "columns"), error))
        return NULL;
    g_autoptr(GPtrArray) plots = ts_experiment_sections(experiment, "plot");
    for (guint i = 0; i < plots->len; i++)
        if (!ts_chart_check(experiment, plots->pdata[i], error))
            return NULL;
    return g_steal_pointer(&experiment);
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
