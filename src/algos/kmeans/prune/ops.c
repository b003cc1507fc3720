/* The operations of the pruned kernel, and its shortcut. */
#include "ops.h"

#include <math.h>

#include <taihusim/lanes.h>
#include <taihusim/loops.h>

#include "../schedule/plan.h"
#include "bounds.h"

enum {
    BOUNDS,
    BEST,
    NOTES,
    POSITIONS,
    SHIFTS,
    SAMPLES,
    CENTROIDS,
    DISTANCES,
    DRIFTS = POSITIONS,
    GROUPS = SAMPLES,
    COUNT = CENTROIDS,
};

static TsBounded sample_at(const TsArray *operands, const double *scalars, gint64 row)
{
    return (TsBounded){.real = operands[BOUNDS].type,
                       .group_size = (gint64)scalars[TS_PRUNED_GROUP_SIZE],
                       .groups = operands[BOUNDS].columns - 1,
                       .bounds = ts_array_at(&operands[BOUNDS], row, 0),
                       .best = ts_array_at(&operands[BEST], row, 0),
                       .notes = ts_array_at(&operands[NOTES], row, 0)};
}

static TsWide distance(const TsArray *samples, gint64 row, const TsArray *centroids, gint64 j)
{
    return ts_host_distance(samples->type, ts_array_at(samples, row, 0), ts_array_at(centroids, j, 0),
                            samples->columns);
}

static double rounded(TsWide sum)
{
    return sum.high + sum.low;
}

/* The positions from `first` to the end of its group, or to `end`. */
static TsRange rest_of_group(gint64 first, gint64 end, gint64 group_size)
{
    return (TsRange){first, MIN((first / group_size + 1) * group_size, end) - first};
}

#define FOR_GROUPS(piece, positions, group_size)                                                             \
    for (TsRange piece = rest_of_group((positions).first, (positions).first + (positions).size, group_size); \
         (piece).size > 0; (piece) = rest_of_group((piece).first + (piece).size,                             \
                                                   (positions).first + (positions).size, group_size))

gint64 ts_search_blocks(TsRange positions, gint64 group_size)
{
    gint64 head = rest_of_group(positions.first, positions.first + positions.size, group_size).size;
    gint64 rest = positions.size - head;
    return ts_ceil_div(head, TS_SEARCH_BLOCK) + rest / group_size * ts_ceil_div(group_size, TS_SEARCH_BLOCK) +
           ts_ceil_div(rest % group_size, TS_SEARCH_BLOCK);
}

/* ---- Costs ---- */

/* Comparing a bound or a label, and listing the sample if it passes. */
static TsCost tests_cost(gint64 tests)
{
    /* It takes no branch: the sample is always stored, and the end of the list moves on only if it passes. */
    static const TsLoop test = {
        .body = "upper = load; lower = load; t = float upper lower;"
                "store END; t = integer t; END = integer END t",
        .ways = 4,
    };
    return (TsCost){.cycles = ts_loop_cycles(&test, tests)};
}

/* The distances from one sample to a few centroids. */
static TsCost measure_cost(const TsArray *operands, gint64 centroids)
{
    return (TsCost){
        .rows = operands[SAMPLES].columns > 0, .columns = centroids, .length = operands[SAMPLES].columns};
}

/* The same unless they are known, and turning them into a label and a bound. */
static TsCost take_cost(const TsArray *operands, gint64 centroids)
{
    TsCost cost = operands[DISTANCES].columns > 0 ? (TsCost){0} : measure_cost(operands, centroids);
    cost.divided = 1;
    return cost;
}

/* ---- Before and after the passes ---- */

static TsCost lower_cost(const TsArray *operands)
{
    static const TsLoop loop = {
        .body = "bound = load; drift = load; bound = float bound drift; store bound;"
                "t = float bound least; least = shuffle t bound least",
        .ways = 4,
        .by_vector = TRUE,
    };
    return (TsCost){
        .cycles = ts_loop_cycles(&loop, (double)operands[BOUNDS].rows * (operands[BOUNDS].columns - 1))};
}

static void lower(const TsArray *operands, const double *scalars)
{
    g_auto(TsDoubles) drifts = ts_doubles(&operands[DRIFTS]);
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        ts_bounds_lower(&sample, drifts.values);
    }
}

const TsOp ts_op_lower_bounds = {.name = "move bounds", .cost = lower_cost, .run = lower, .access = "uuwr"};

static TsCost scan_cost(const TsArray *operands)
{
    return tests_cost(operands[BOUNDS].rows);
}

static void finish(const TsArray *operands, const double *scalars)
{
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        ts_bounds_finish(&sample);
    }
}

const TsOp ts_op_finish_bounds = {.name = "renew bounds", .cost = scan_cost, .run = finish, .access = "urr"};

/* ---- Tightening ---- */

/* The row of the sample's own centroid in this tile, or -1. */
static gint64 own_centroid(const TsArray *operands, const TsBounded *sample)
{
    gint64 j = sample->notes->earlier - operands[POSITIONS].first_row;
    return j >= 0 && j < operands[POSITIONS].rows ? j : -1;
}

static void find_doubted(const TsArray *operands, const double *scalars)
{
    gint32 count = 0;
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        gint64 j = own_centroid(operands, &sample);
        if (j >= 0)
            count += ts_bounds_raise(&sample, *(const TsBest *)ts_array_at(&operands[SHIFTS], j, 0));
    }
    *(gint32 *)operands[COUNT].data = count;
}

static void measure_doubted(const TsArray *operands, const double *scalars)
{
    ts_op_clear.run(&operands[DISTANCES], scalars);
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        gint64 j = own_centroid(operands, &sample);
        if (j >= 0 && sample.notes->stage == TS_STAGE_DOUBTED)
            *(TsWide *)ts_array_at(&operands[DISTANCES], row, 0) =
                distance(&operands[SAMPLES], row, &operands[CENTROIDS], j);
    }
}

static void tighten(const TsArray *operands, const double *scalars)
{
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        gint64 j = own_centroid(operands, &sample);
        if (j < 0 || sample.notes->stage != TS_STAGE_DOUBTED)
            continue;
        if (operands[DISTANCES].columns > 0)
            ts_bounds_tighten(&sample, ts_array_get(&operands[DISTANCES], row, 0));
        else
            ts_bounds_tighten(&sample, rounded(distance(&operands[SAMPLES], row, &operands[CENTROIDS], j)));
    }
}

static TsCost one_distance_cost(const TsArray *operands)
{
    return measure_cost(operands, 1);
}

static TsCost tighten_cost(const TsArray *operands)
{
    return take_cost(operands, 1);
}

const TsPrunedPass ts_tightening_pass = {
    .filter = {.name = "test bounds", .cost = scan_cost, .run = find_doubted, .access = "uruiriw"},
    .measure = {.name = "own distances",
                .cost = one_distance_cost,
                .run = measure_doubted,
                .access = "rrrirrrw"},
    .take = {.name = "tighten", .cost = tighten_cost, .run = tighten, .access = "uuuirrrr"},
};

/* ---- Searching ---- */

static TsRange positions_of(const TsArray *operands)
{
    return (TsRange){operands[POSITIONS].first_row, operands[POSITIONS].rows};
}

static gint32 blocks_allowed(const TsBounded *sample, TsRange positions)
{
    gint64 blocks = 0;
    FOR_GROUPS (piece, positions, sample->group_size)
        if (ts_bounds_allow(sample, piece.first))
            blocks += ts_ceil_div(piece.size, TS_SEARCH_BLOCK);
    return (gint32)blocks;
}

static void find_allowed(const TsArray *operands, const double *scalars)
{
    gint32 count = 0;
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        count += blocks_allowed(&sample, positions_of(operands));
    }
    *(gint32 *)operands[COUNT].data = count;
}

static void measure_allowed(const TsArray *operands, const double *scalars)
{
    TsRange positions = positions_of(operands);
    ts_op_clear.run(&operands[DISTANCES], scalars);
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        TsWide *distances = ts_array_at(&operands[DISTANCES], row, 0);
        FOR_GROUPS (piece, positions, sample.group_size) {
            gint64 first = piece.first - positions.first;
            for (gint64 j = first; j < first + piece.size && ts_bounds_allow(&sample, piece.first); j++)
                distances[j] = distance(&operands[SAMPLES], row, &operands[CENTROIDS], j);
        }
    }
}

static void search(const TsArray *operands, const double *scalars)
{
    TsRange positions = positions_of(operands);
    g_autofree double *squares = g_new(double, positions.size);
    for (gint64 row = 0; row < operands[BOUNDS].rows; row++) {
        TsBounded sample = sample_at(operands, scalars, row);
        FOR_GROUPS (piece, positions, sample.group_size) {
            gint64 first = piece.first - positions.first;
            gboolean allowed = ts_bounds_allow(&sample, piece.first);
            for (gint64 j = first; allowed && j < first + piece.size; j++)
                squares[j] = operands[DISTANCES].columns > 0
                                 ? ts_array_get(&operands[DISTANCES], row, j)
                                 : rounded(distance(&operands[SAMPLES], row, &operands[CENTROIDS], j));
            ts_bounds_search(&sample, piece, allowed ? squares + first : NULL,
                             ts_array_at(&operands[SHIFTS], first, 0));
        }
    }
}

static TsCost group_tests_cost(const TsArray *operands)
{
    return tests_cost(operands[BOUNDS].rows * operands[GROUPS].rows);
}

static TsCost block_cost(const TsArray *operands)
{
    return measure_cost(operands, TS_SEARCH_BLOCK);
}

static TsCost search_cost(const TsArray *operands)
{
    return take_cost(operands, TS_SEARCH_BLOCK);
}

const TsPrunedPass ts_searching_pass = {
    .filter = {.name = "test bounds", .cost = group_tests_cost, .run = find_allowed, .access = "rrririw"},
    .measure = {.name = "distances", .cost = block_cost, .run = measure_allowed, .access = "rrrirrrw"},
    .take = {.name = "search", .cost = search_cost, .run = search, .access = "uuuirrrr"},
};

/* ---- The shortcut ---- */

/* The squares for ts_bounds_search(). Rough distances show which few of them matter. */
static void screen(const TsArray *arrays, gint64 row, const TsBounded *sample, TsRange group, double *squares)
{
    const TsArray *samples = &arrays[TS_PRUNED_SAMPLES], *centroids = &arrays[TS_PRUNED_CENTROIDS];
    gconstpointer x = ts_array_at(samples, row, 0);
    double least = INFINITY, next = INFINITY;
    for (gint64 j = 0; j < group.size; j++) {
        squares[j] = INFINITY;
        if (group.first + j != sample->notes->earlier)
            squares[j] = ts_host_rough_distance(samples->type, x, ts_array_at(centroids, group.first + j, 0),
                                                samples->columns);
        next = MIN(next, MAX(least, squares[j]));
        least = MIN(least, squares[j]);
    }
    gboolean may_win = sample->best->index < 0 || least <= ts_rough_most(sample->best->value);
    double most = ts_rough_most(may_win ? next : least);
    for (gint64 j = 0; j < group.size; j++)
        squares[j] =
            squares[j] <= most ? rounded(distance(samples, row, centroids, group.first + j)) : INFINITY;
}

/* A CPE's tile of samples, and its counts in TS_PRUNED_WORK. */
typedef struct {
    const TsArray *arrays;
    const double *drifts;
    gint64 group_size, centroid_tile;
    gint32 *tightened, *searched;
    double *squares; /* room for a group's */
} Tile;

static void count_search(const Tile *tile, TsRange group)
{
    FOR_GROUPS (piece, group, tile->centroid_tile)
        tile->searched[piece.first / tile->centroid_tile] += (gint32)ts_ceil_div(piece.size, TS_SEARCH_BLOCK);
}

static void relabel(const Tile *tile, gint64 row)
{
    const TsArray *arrays = tile->arrays, *centroids = &arrays[TS_PRUNED_CENTROIDS];
    const TsBest *shifts = arrays[TS_PRUNED_SHIFTS].data;
    TsNotes notes;
    TsBounded sample = {.real = centroids->type,
                        .group_size = tile->group_size,
                        .groups = arrays[TS_PRUNED_DRIFTS].rows,
                        .bounds = ts_array_at(&arrays[TS_PRUNED_BOUNDS], row, 0),
                        .best = ts_array_at(&arrays[TS_PRUNED_NEAREST], row, 0),
                        .notes = &notes};
    *sample.best = *(const TsBest *)ts_array_at(&arrays[TS_PRUNED_EARLIER], row, 0);
    ts_bounds_lower(&sample, tile->drifts);
    if (notes.earlier >= 0 && ts_bounds_raise(&sample, shifts[notes.earlier])) {
        tile->tightened[notes.earlier / tile->centroid_tile]++;
        ts_bounds_tighten(&sample,
                          rounded(distance(&arrays[TS_PRUNED_SAMPLES], row, centroids, notes.earlier)));
    }
    if (notes.stage == TS_STAGE_SETTLED)
        return;
    FOR_GROUPS (group, ((TsRange){0, centroids->rows}), tile->group_size) {
        if (!ts_bounds_allow(&sample, group.first))
            continue;
        count_search(tile, group);
        screen(arrays, row, &sample, group, tile->squares);
        ts_bounds_search(&sample, group, tile->squares, shifts + group.first);
    }
    ts_bounds_finish(&sample);
}

static void relabel_all(const TsArray *arrays, const double *scalars)
{
    const TsArray *work = &arrays[TS_PRUNED_WORK], *samples = &arrays[TS_PRUNED_SAMPLES];
    gint64 parts = (gint64)scalars[TS_PRUNED_SAMPLE_PARTS], centroid_tiles = work->columns / parts / 2;
    gint64 round_rows = parts * (gint64)scalars[TS_PRUNED_SAMPLE_TILE];
    g_auto(TsDoubles) drifts = ts_doubles(&arrays[TS_PRUNED_DRIFTS]);
    ts_op_clear.run(work, scalars);
#pragma omp parallel for schedule(dynamic) if (ts_worth_threads((double)samples->rows * samples->columns))
    for (gint64 i = 0; i < work->rows * parts; i++) {
        gint64 round = i / parts, part = i % parts, first = round * round_rows;
        g_autofree double *squares = g_new(double, (gsize)scalars[TS_PRUNED_GROUP_SIZE]);
        Tile tile = {.arrays = arrays,
                     .drifts = drifts.values,
                     .group_size = (gint64)scalars[TS_PRUNED_GROUP_SIZE],
                     .centroid_tile = (gint64)scalars[TS_PRUNED_CENTROID_TILE],
                     .tightened = ts_array_at(work, round, 2 * part * centroid_tiles),
                     .searched = ts_array_at(work, round, (2 * part + 1) * centroid_tiles),
                     .squares = squares};
        TsRange own = ts_share(MIN(round_rows, samples->rows - first), parts, part);
        for (gint64 row = first + own.first; row < first + own.first + own.size; row++)
            relabel(&tile, row);
    }
}

/* The counts say what is done, and no distance is claimed beside them. */
static TsCost relabel_cost(const TsArray *arrays)
{
    return ts_shortcut_nothing.cost(arrays);
}

const TsOp ts_shortcut_pruned = {.name = "pruned", .cost = relabel_cost, .run = relabel_all, .access = ""};
