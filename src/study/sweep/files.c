/* Lists every file of a sweep, so that none of its inputs is ever one of its outputs. */
#include "study/sweep/files.h"

#include "base/paths.h"
#include "io/output.h"
#include "study/sweep/job-keys.h"
#include "study/sweep/program-keys.h"

const char *const ts_picture_endings[] = {".svg", ".png", ".pdf", TS_NARROW_ENDING, NULL};

char *ts_plot_name(const TsExperiment *experiment, const TsSection *plot)
{
    return g_strconcat(experiment->name, *plot->name ? "-" : "", plot->name, NULL);
}

typedef struct {
    GArray *uses; /* of TsFileUse */
    GStringChunk *texts;
    GHashTable *seen; /* of "WHAT\nPATH" */
} Listing;

/* Points share inputs, and those with the same keys share outputs too. */
static void add_use(Listing *listing, TsFileUse use)
{
    if (use.path == NULL || !g_hash_table_add(listing->seen, g_strconcat(use.what, "\n", use.path, NULL)))
        return;
    use.what = g_string_chunk_insert_const(listing->texts, use.what);
    use.path = g_string_chunk_insert(listing->texts, use.path);
    g_array_append_val(listing->uses, use);
}

static void add_result(Listing *listing, const TsSweep *sweep, const char *name, const char *ending)
{
    g_autofree char *file = g_strconcat(name, ending, NULL),
                    *path = g_build_filename(sweep->store->folder, file, NULL);
    g_autofree char *what = g_strdup_printf("a result of %s under --out", sweep->experiment->name);
    add_use(listing, (TsFileUse){.what = what, .path = path, .written = TRUE});
}

static void add_point(Listing *listing, TsSweep *sweep, TsPoint *point)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    ts_program_files_add(files, sweep->experiment, point);
    for (guint i = 0; i < files->len; i++)
        add_use(listing, (TsFileUse){.what = "a file of the program", .path = files->pdata[i]});
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        gboolean written = ts_setting_is_output(point, setting);
        g_autofree char *path = written ? ts_store_output(sweep->store, point, setting)
                                        : ts_setting_input(sweep->experiment, point, setting);
        if (path == NULL)
            continue;
        g_autofree char *what = g_strdup_printf("the %s of %s", setting->key, sweep->experiment->name);
        add_use(listing, (TsFileUse){.what = what, .path = path, .written = written});
    }
}

static void add_sweep(Listing *listing, TsSweep *sweep)
{
    static const char *const endings[] = {".csv", ".json", ".html"};
    const TsExperiment *experiment = sweep->experiment;
    add_use(listing, (TsFileUse){.what = "the experiment", .path = experiment->path});
    add_use(listing, (TsFileUse){.what = "--timings", .path = sweep->timings});
    for (guint i = 0; i < experiment->points->len; i++)
        add_point(listing, sweep, experiment->points->pdata[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        add_result(listing, sweep, experiment->name, endings[i]);
    g_autoptr(GPtrArray) plots = ts_experiment_sections(experiment, "plot");
    for (guint i = 0; i < plots->len; i++) {
        g_autofree char *name = ts_plot_name(experiment, plots->pdata[i]);
        add_result(listing, sweep, name, TS_PLOT_TABLE_ENDING);
        for (const char *const *ending = ts_picture_endings; *ending != NULL; ending++)
            add_result(listing, sweep, name, *ending);
    }
}

gboolean ts_sweeps_check_files(TsSweep *const *sweeps, guint count, const char *const *others, GError **error)
{
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Listing listing = {.uses = uses, .texts = texts, .seen = seen};
    g_autofree char *shipped = ts_data_path("published/sc18.csv");
    add_use(&listing, (TsFileUse){.what = "the published timings", .path = shipped});
    for (guint i = 0; i < count; i++)
        add_sweep(&listing, sweeps[i]);
    for (; *others != NULL; others++)
        add_use(&listing, (TsFileUse){.what = "a result under --out", .path = *others, .written = TRUE});
    return ts_outputs_check_distinct((const TsFileUse *)(gconstpointer)uses->data, uses->len, error);
}
