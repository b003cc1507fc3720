/* Simulates every published measurement, and sums up the errors of each kind. */
#include <config.h>

#include <math.h>

#include "base/array.h"
#include "base/paths.h"
#include "sim/job.h"
#include "study/accuracy/accuracy.h"
#include "study/accuracy/logged-programs.h"
#include "study/accuracy/probes.h"

#define FORMAT 1

static gboolean is_fitted(JsonObject *row)
{
    return json_object_get_boolean_member(row, "used_in_fit");
}

static gboolean has_many_ranks(JsonObject *row)
{
    return ts_json_number(row, "ranks") >= 128;
}

gboolean ts_row_is_disputed(JsonObject *row)
{
    const double most_short_bytes = 1024, line_bytes = 128;
    return ts_json_number(row, "cpes") > 1 &&
           (ts_json_number(row, "bytes_per_cpe") <= most_short_bytes ||
            (ts_json_number(row, "cpes") == TS_CPES && ts_json_number(row, "block_bytes") == line_bytes));
}

static gboolean has_one_or_all_cpes(JsonObject *row)
{
    return !ts_row_is_disputed(row) &&
           (ts_json_number(row, "cpes") == 1 || ts_json_number(row, "cpes") == TS_CPES);
}

static gboolean has_some_cpes(JsonObject *row)
{
    return !ts_row_is_disputed(row) && !has_one_or_all_cpes(row);
}

gboolean ts_row_is_vendor(JsonObject *row)
{
    return g_str_equal(ts_json_text(row, "algorithm"), "vendor");
}

static gboolean is_long_ring(JsonObject *row)
{
    return !ts_row_is_vendor(row) && ts_json_number(row, "megabytes") >= 128;
}

static gboolean is_short_ring(JsonObject *row)
{
    return !ts_row_is_vendor(row) && !is_long_ring(row);
}

typedef struct {
    const char *name, *set, *title;
    gboolean (*includes)(JsonObject *row); /* NULL for all */
    gboolean is_rest;                      /* it takes the rows that `includes` does not */
} Subset;

static const Subset subsets[] = {
    {"timings", TS_TIMINGS, "k-means timings"},
    {"timings-fitted", TS_TIMINGS, "k-means timings in the fit", is_fitted},
    {"timings-unfitted", TS_TIMINGS, "k-means timings outside the fit", is_fitted, .is_rest = TRUE},
    {"programs", TS_PROGRAMS, "Compiled programs"},
    {"programs-unfitted", TS_PROGRAMS, "Compiled programs outside the fit", is_fitted, .is_rest = TRUE},
    {"dma", "dma", "DMA, 1 and 64 CPEs", has_one_or_all_cpes},
    {"dma-partial", "dma", "DMA, 8 to 32 CPEs", has_some_cpes},
    {"dma-disputed", "dma", "DMA that whole programs contradict", ts_row_is_disputed},
    {"strided", "strided", "Strided DMA, unaligned"},
    {"spawn", "spawn", "Spawns with a few DMA requests"},
    {"mpi", "mpi", "MPI bandwidth"},
    {"allreduce-vendor", "allreduce", "Vendor allreduce", ts_row_is_vendor},
    {"pro-dma", "pro-dma", "DMA of the SW26010-Pro"},
    {"pro-rma", "pro-rma", "RMA of the SW26010-Pro"},
    {"pro-rma-unfitted", "pro-rma", "RMA of the SW26010-Pro outside the fit", is_fitted, .is_rest = TRUE},
    {"stream", "stream", "STREAM"},
    {"scatter", "scatter", "Scatter, from 128 ranks", has_many_ranks},
    {"scatter-few", "scatter", "Scatter, below 128 ranks", has_many_ranks, .is_rest = TRUE},
    {"allreduce-ring-long", "allreduce", "Ring allreduce, from 128 MB", is_long_ring},
    {"allreduce-ring-short", "allreduce", "Ring allreduce, below 128 MB", is_short_ring},
};

/* A subset with no published value gets no row. */
static void summarise(JsonArray *summary, const Subset *subset, JsonArray *rows)
{
    g_autoptr(GArray) errors = g_array_new(FALSE, FALSE, sizeof(double));
    double sum = 0;
    gint64 used = 0, near = 0;
    for (guint i = 0; i < json_array_get_length(rows); i++) {
        JsonObject *row = json_array_get_object_element(rows, i);
        double error = fabs(ts_json_number(row, "error"));
        if (isnan(error) || (subset->includes != NULL && subset->includes(row) == subset->is_rest))
            continue;
        g_array_append_val(errors, error);
        sum += error;
        used += is_fitted(row);
        near += error <= 0.15;
    }
    if (errors->len == 0)
        return;
    g_array_sort(errors, ts_double_compare);
    const double *sorted = (gconstpointer)errors->data;
    JsonObject *row = json_object_new();
    json_object_set_string_member(row, "name", subset->name);
    json_object_set_string_member(row, "title", subset->title);
    json_object_set_int_member(row, "values", errors->len);
    json_object_set_int_member(row, "used_in_fit", used);
    json_object_set_double_member(row, "median_error",
                                  (sorted[(errors->len - 1) / 2] + sorted[errors->len / 2]) / 2);
    json_object_set_double_member(row, "mean_error", sum / errors->len);
    json_object_set_double_member(row, "largest_error", sorted[errors->len - 1]);
    json_object_set_int_member(row, "within_15_percent", near);
    json_array_add_object_element(summary, row);
}

static gboolean mark_used(const TsBench *bench, const TsTrial *trial, JsonArray *rows, GError **error)
{
    g_autoptr(TsPlatform) platform =
        ts_platform_read(trial->as_shipped ? ts_probe_find(trial->set)->platform : bench->platform, error);
    g_auto(GStrv) fit = platform ? ts_fit_read(ts_platform_path(platform), error) : NULL;
    for (guint i = 0; fit != NULL && i < json_array_get_length(rows); i++) {
        JsonObject *row = json_array_get_object_element(rows, i);
        g_autofree char *line = ts_fit_line(trial->set, row);
        json_object_set_boolean_member(row, "used_in_fit", g_strv_contains((const char *const *)fit, line));
    }
    return fit != NULL;
}

JsonObject *ts_validate(const TsBench *bench, GError **error)
{
    /* The longest single commands start first. Without a compiler, the very first is left out. */
    static const TsTrial all[] = {{TS_PROGRAMS},
                                  {"allreduce"},
                                  {"mpi"},
                                  {"scatter"},
                                  {"dma"},
                                  {"stream"},
                                  {"strided"},
                                  {"spawn"},
                                  {"pro-dma", .as_shipped = TRUE},
                                  {"pro-rma", .as_shipped = TRUE},
                                  {TS_TIMINGS}};
    guint left_out = ts_compiler_check(NULL) ? 0 : 1;
    const TsTrial *trials = all + left_out;
    g_autoptr(TsPlatform) platform = ts_bench_platform(bench, error);
    g_autoptr(GPtrArray) tables =
        platform ? ts_compare(bench, "validate: run", trials, G_N_ELEMENTS(all) - left_out, error) : NULL;
    if (tables == NULL)
        return NULL;
    for (guint i = 0; i < tables->len; i++)
        if (!mark_used(bench, &trials[i], tables->pdata[i], error))
            return NULL;
    JsonObject *result = json_object_new();
    JsonArray *summary = json_array_new();
    json_object_set_int_member(result, "format", FORMAT);
    json_object_set_string_member(result, "version", PACKAGE_VERSION);
    json_object_set_array_member(result, "summary", summary);
    for (guint i = tables->len; i-- > 0;)
        json_object_set_array_member(result, trials[i].set, json_array_ref(tables->pdata[i]));
    for (gsize i = 0; i < G_N_ELEMENTS(subsets); i++)
        if (json_object_has_member(result, subsets[i].set))
            summarise(summary, &subsets[i], json_object_get_array_member(result, subsets[i].set));
    return result;
}
