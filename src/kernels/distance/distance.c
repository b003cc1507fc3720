/* Distances and nearest centroids: on the tiles of a CPE, and as shortcuts for a whole kernel. */
#include <math.h>

#include <taihusim/host.h>

#include "simd.h"

enum {
    SAMPLES,
    CENTROIDS,
    NEAREST,
    SUMS,
    COUNTS,
    DISTANCES
};

static TsCost distance_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[SAMPLES].rows,
                    .columns = operands[CENTROIDS].rows,
                    .length = operands[SAMPLES].columns};
}

static TsCost scan_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns};
}

static TsCost no_cost(const TsArray *operands G_GNUC_UNUSED)
{
    return (TsCost){0};
}

static void add_row_distances(const TsArray *samples, const TsArray *centroids, const TsArray *distances,
                              gint64 i)
{
    const TsSimd *simd = ts_simd(samples->type);
    gconstpointer x = ts_array_at(samples, i, 0);
    TsWide *row = ts_array_at(distances, i, 0);
    for (gint64 j = 0; j < centroids->rows; j++) {
        TsWide distance = simd->distance(x, ts_array_at(centroids, j, 0), samples->columns);
        row[j].low += distance.low;
        ts_wide_add(&row[j], distance.high);
    }
}

/* ---- On tiles ---- */

static void add_distances(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        add_row_distances(&operands[0], &operands[1], &operands[2], i);
}

const TsOp ts_op_add_distances = {
    .name = "distances", .cost = distance_cost, .run = add_distances, .access = "rru"};

static void distances(const TsArray *operands, const double *scalars)
{
    ts_op_clear.run(&operands[2], scalars);
    add_distances(operands, scalars);
}

const TsOp ts_op_distances = {.name = "distances", .cost = distance_cost, .run = distances, .access = "rrw"};

static void nearest(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *samples = &operands[0], *centroids = &operands[1];
    const TsSimd *simd = ts_simd(samples->type);
    for (gint64 i = 0; i < samples->rows; i++) {
        for (gint64 j = 0; j < centroids->rows; j++) {
            TsWide distance =
                simd->distance(ts_array_at(samples, i, 0), ts_array_at(centroids, j, 0), samples->columns);
            ts_best_offer(ts_array_at(&operands[2], i, 0), distance.high + distance.low,
                          operands[3].first_row + j);
        }
    }
}

const TsOp ts_op_nearest = {.name = "nearest", .cost = distance_cost, .run = nearest, .access = "rrui"};

static void pick(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        for (gint64 j = 0; j < operands[0].columns; j++)
            ts_best_offer(ts_array_at(&operands[1], i, 0), ts_array_get(&operands[0], i, j),
                          operands[2].first_row + j);
}

const TsOp ts_op_pick = {.name = "pick", .cost = scan_cost, .run = pick, .access = "rui"};

static void cap(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        for (gint64 j = 0; j < operands[0].columns; j++)
            ts_array_set(&operands[0], i, j,
                         fmin(ts_array_get(&operands[0], i, j), ts_array_get(&operands[1], i, 0)));
}

const TsOp ts_op_cap = {.name = "cap", .cost = scan_cost, .run = cap, .access = "ur"};

static TsCost tally_cost(const TsArray *operands)
{
    return scan_cost(&operands[1]);
}

static void tally(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsBest *best = operands[1].data;
    for (gint64 i = 0; i < operands[1].rows; i++) {
        gint64 j = best[i * operands[1].stride].index - operands[2].first_row;
        if (j >= 0 && j < operands[0].rows)
            ((TsWide *)operands[0].data)[j * operands[0].stride].high++;
    }
}

const TsOp ts_op_tally = {.name = "tally", .cost = tally_cost, .run = tally, .access = "uri"};

/* ---- Shortcuts ---- */

static void do_nothing(const TsArray *arrays G_GNUC_UNUSED, const double *scalars G_GNUC_UNUSED)
{
}

const TsOp ts_shortcut_nothing = {.name = "nothing", .cost = no_cost, .run = do_nothing, .access = ""};

static void all_nearest(const TsArray *arrays, const double *scalars G_GNUC_UNUSED)
{
    ts_host_nearest(&arrays[SAMPLES], &arrays[CENTROIDS], NULL, &arrays[NEAREST], TRUE);
}

const TsOp ts_shortcut_nearest = {.name = "nearest", .cost = distance_cost, .run = all_nearest, .access = ""};

static gboolean worth_threads(const TsArray *arrays)
{
    return ts_worth_threads((double)arrays[SAMPLES].rows * arrays[CENTROIDS].rows * arrays[SAMPLES].columns);
}

static void all_distances(const TsArray *arrays, const double *scalars)
{
    ts_op_clear.run(&arrays[DISTANCES], scalars);
#pragma omp parallel for if (worth_threads(arrays))
    for (gint64 i = 0; i < arrays[SAMPLES].rows; i++)
        add_row_distances(&arrays[SAMPLES], &arrays[CENTROIDS], &arrays[DISTANCES], i);
}

const TsOp ts_shortcut_distances = {
    .name = "distances", .cost = distance_cost, .run = all_distances, .access = ""};

static void all_picks(const TsArray *arrays, const double *scalars)
{
    ts_op_clear.run(&arrays[NEAREST], scalars);
    pick((TsArray[]){arrays[DISTANCES], arrays[NEAREST], arrays[CENTROIDS]}, scalars);
}

const TsOp ts_shortcut_pick = {.name = "pick", .cost = no_cost, .run = all_picks, .access = ""};

static void accumulate(const TsArray *arrays, const double *scalars)
{
    ts_add_members(&arrays[SUMS], &arrays[SAMPLES], &arrays[NEAREST], arrays[CENTROIDS].first_row);
    tally((TsArray[]){arrays[COUNTS], arrays[NEAREST], arrays[CENTROIDS]}, scalars);
}

const TsOp ts_shortcut_accumulate = {.name = "accumulate", .cost = no_cost, .run = accumulate, .access = ""};

static void assign(const TsArray *arrays, const double *scalars)
{
    ts_host_nearest(&arrays[SAMPLES], &arrays[CENTROIDS], NULL, &arrays[NEAREST], FALSE);
    accumulate(arrays, scalars);
}

const TsOp ts_shortcut_assign = {.name = "assign", .cost = distance_cost, .run = assign, .access = ""};

static void all_capped(const TsArray *arrays, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *samples = &arrays[SAMPLES], *centroids = &arrays[CENTROIDS];
#pragma omp parallel for if (worth_threads(arrays))
    for (gint64 i = 0; i < samples->rows; i++) {
        gconstpointer x = ts_array_at(samples, i, 0);
        double most = ts_array_get(&arrays[2], i, 0);
        TsWide *row = ts_array_at(&arrays[3], i, 0);
        for (gint64 j = 0; j < centroids->rows; j++)
            row[j] = (TsWide){ts_host_capped_distance(samples->type, x, ts_array_at(centroids, j, 0),
                                                      samples->columns, most)};
    }
}

const TsOp ts_shortcut_capped = {
    .name = "capped distances", .cost = distance_cost, .run = all_capped, .access = ""};
