/* An emitted folder: the sources of templates/kmeans and of one chip's folder in it, as they are, and three
 * files that follow the plan. */
#include "study/emit.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "algos/algos.h"
#include "algos/kmeans/emit/header.h"
#include "algos/kmeans/schedule/strategy.h"
#include "base/paths.h"

#define TEMPLATES "templates/kmeans"
#define MANIFEST ".emitted" /* the checksums of what was written, as sha256sum lists them */
#define SPARE_HEAP_MB 64    /* for MPI and the C library */

typedef struct {
    const char *name, *templates;
    int lanes; /* of its CPEs' vectors of floats */
} Chip;

static Chip chip_of(const TsPlan *plan)
{
    return plan->by_rma ? (Chip){"SW26010-Pro", TEMPLATES "/sw26010-pro", 8}
                        : (Chip){"SW26010", TEMPLATES "/sw26010", 4};
}

/* ---- The job ---- */

/* The same job without its data, which would choose its own precision. */
static TsJob *by_shape(TsJob *job, const char *pinned, GError **error)
{
    static const char *const kept[] = {"k", "nodes", "precision", "platform", "set", "strategy"};
    if (!ts_job_prepare(job, error))
        return NULL;
    g_autoptr(TsJob) copy = ts_job_for(&ts_kmeans);
    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++)
        if (ts_job_get(job, kept[i]) != NULL && !ts_job_set(copy, kept[i], ts_job_get(job, kept[i]), error))
            return NULL;
    if (pinned != NULL)
        ts_job_set(copy, "schedule", pinned, NULL);
    if (ts_job_get(job, "schedule") != NULL)
        ts_job_set(copy, "schedule", ts_job_get(job, "schedule"), NULL);
    g_autofree char *shape =
        g_strdup_printf("%" G_GINT64_FORMAT "x%" G_GINT64_FORMAT, job->problem.n, job->problem.d);
    return ts_job_set(copy, "shape", shape, error) && ts_job_prepare(copy, error) ? g_steal_pointer(&copy)
                                                                                  : NULL;
}

/* What the job asks for. Where `auto` would rotate the centroids, it is asked for its next best. */
static gboolean choose_schedule(TsJob *job, const TsProblem *problem, TsSchedule *schedule, GPtrArray *notes,
                                GError **error)
{
    if (!ts_strategy_schedule(problem, schedule, error))
        return FALSE;
    if (schedule->centroids != TS_CENTROIDS_ROTATE || !g_str_equal(ts_job_get(job, "strategy"), "auto"))
        return TRUE;
    g_ptr_array_add(notes, g_strdup("auto would rotate the centroids, which an emitted program cannot; "
                                    "this is its choice with --schedule centroids=stay"));
    g_autoptr(TsJob) staying = by_shape(job, "centroids=stay", error);
    return staying != NULL && ts_strategy_schedule(ts_job_problem(staying), schedule, error);
}

static void add_notes(const TsProblem *problem, const TsSchedule *schedule, const TsPlan *plan,
                      GPtrArray *notes)
{
    double memory_bytes = ts_machine_constant(problem, "memory");
    if (plan->schedule.ldm_reserve_bytes != schedule->ldm_reserve_bytes)
        g_ptr_array_add(notes, g_strdup_printf("the schedule leaves no LDM for a stack, so this is its plan "
                                               "with ldm-reserve = %d",
                                               (int)plan->schedule.ldm_reserve_bytes));
    if (ts_plan_memory_bytes(plan) > memory_bytes)
        g_ptr_array_add(notes, g_strdup_printf("a CG needs %s of main memory and has %s; use more nodes",
                                               ts_text_bytes(ts_plan_memory_bytes(plan)).text,
                                               ts_text_bytes(memory_bytes).text));
    Chip chip = chip_of(plan);
    if (ts_machine_constant(problem, "lanes-f32") != chip.lanes)
        g_ptr_array_add(notes, g_strdup_printf("the program has the %s's vectors of %d floats, so on this "
                                               "machine it will not take the time that 'taihusim run' gives",
                                               chip.name, chip.lanes));
}

/* ---- The files, as a table from names to texts ---- */

static gboolean read_templates(const char *templates, GHashTable *files, GError **error)
{
    g_autofree char *folder = ts_data_path(templates);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (listing == NULL)
        return FALSE;
    for (const char *name = g_dir_read_name(listing); name != NULL; name = g_dir_read_name(listing)) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        gboolean is_makefile = g_str_equal(name, "Makefile.template");
        char *text = NULL;
        if (!is_makefile && !g_str_has_suffix(name, ".c") && !g_str_has_suffix(name, ".h"))
            continue;
        if (!g_file_get_contents(path, &text, NULL, error))
            return FALSE;
        g_hash_table_insert(files, g_strdup(is_makefile ? "Makefile" : name), text);
    }
    return TRUE;
}

static void fill_in(GString *text, const char *mark, double value)
{
    g_autofree char *number = g_strdup_printf("%.0f", value);
    g_string_replace(text, mark, number, 0);
}

static void add_plan(GHashTable *files, const TsProblem *problem, const TsPlan *plan)
{
    GString *makefile = g_string_new(g_hash_table_lookup(files, "Makefile"));
    fill_in(makefile, "@RANKS@", (double)problem->ranks);
    fill_in(makefile, "@CGS_PER_NODE@", ts_machine_constant(problem, "cgs-per-node"));
    fill_in(makefile, "@HEAP_MB@", ceil(ts_plan_memory_bytes(plan) / (1 << 20)) + SPARE_HEAP_MB);
    fill_in(makefile, "@CACHE_KIB@", ts_machine_constant(problem, "cpe-cache") / (1 << 10));
    TsSchedule schedule = plan->schedule;
    schedule.cg = plan->written_cg;
    schedule.cpe = plan->written_cpe;
    g_hash_table_insert(files, g_strdup("Makefile"), g_string_free(makefile, FALSE));
    g_hash_table_insert(files, g_strdup("schedule.ini"), ts_schedule_text(&schedule));
    g_hash_table_insert(files, g_strdup("schedule.h"), ts_emit_header(problem, plan));
}

/* ---- The folder ---- */

static char *manifest_line(const char *name, const char *text, gsize size)
{
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size);
    return g_strdup_printf("%s  %s\n", sum, name);
}

/* Whether the file is absent, has this text already, or is as the manifest lists it. */
static gboolean may_replace(const char *path, const char *name, const char *text, const char *manifest)
{
    g_autofree char *present = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &present, &size, NULL))
        return FALSE;
    g_autofree char *line = manifest_line(name, present, size);
    return (size == strlen(text) && g_str_equal(present, text)) || strstr(manifest, line) != NULL;
}

static gboolean check_folder(const char *folder, GHashTable *files, GList *names, GError **error)
{
    g_autofree char *manifest_path = g_build_filename(folder, MANIFEST, NULL), *manifest = NULL;
    g_file_get_contents(manifest_path, &manifest, NULL, NULL);
    for (GList *name = names; name != NULL; name = name->next) {
        g_autofree char *path = g_build_filename(folder, name->data, NULL);
        if (!may_replace(path, name->data, g_hash_table_lookup(files, name->data), manifest ? manifest : ""))
            return ts_job_refuse(error,
                                 "%s is not as 'taihusim emit' wrote it, and would be lost; move it "
                                 "away, or give another --out",
                                 path);
    }
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return ts_job_refuse(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    return ts_output_check(manifest_path, error);
}

static gboolean write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return ts_file_replace(path, text, strlen(text), error);
}

static gboolean write_folder(const char *folder, GHashTable *files, GError **error)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    g_autoptr(GString) manifest = g_string_new(NULL);
    if (!check_folder(folder, files, names, error))
        return FALSE;
    for (GList *name = names; name != NULL; name = name->next) {
        const char *text = g_hash_table_lookup(files, name->data);
        g_autofree char *line = manifest_line(name->data, text, strlen(text));
        g_string_append(manifest, line);
        if (!write_file(folder, name->data, text, error))
            return FALSE;
    }
    return write_file(folder, MANIFEST, manifest->str, error);
}

gboolean ts_emit(TsJob *job, const char *folder, GPtrArray *notes, GError **error)
{
    g_autoptr(TsJob) shaped = by_shape(job, NULL, error);
    if (shaped == NULL)
        return FALSE;
    const TsProblem *problem = ts_job_problem(shaped);
    TsSchedule asked;
    TsPlan plan;
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!choose_schedule(job, problem, &asked, notes, error) ||
        !ts_emit_plan(problem, ts_job_get(shaped, "strategy"), &asked, &plan, error) ||
        !read_templates(TEMPLATES, files, error) || !read_templates(chip_of(&plan).templates, files, error))
        return FALSE;
    add_plan(files, problem, &plan);
    add_notes(problem, &asked, &plan, notes);
    return write_folder(folder, files, error);
}
