/* The sum and the count of each cluster's members. The CPEs share the rows, add them up in LDM and combine
 * their sums over the buses. If the sums do not fit at once, the rows pass again for each tile of them. */
#include "pic.h"

enum {
    ROWS,
    LABELS,
    SUMS,
    COUNTS,
    CLUSTER_NUMBERS
};

typedef struct {
    gint64 rows, clusters, dimensions;
} Tiles;

static TsCost add_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[ROWS].rows * (operands[ROWS].columns + 1)};
}

static void add_members(const TsArray *operands, const double *scalars)
{
    ts_shortcut_accumulate.run((TsArray[]){operands[ROWS], operands[CLUSTER_NUMBERS], operands[LABELS],
                                           operands[SUMS], operands[COUNTS]},
                               scalars);
}

static const TsOp add_op = {.name = "member sums", .cost = add_cost, .run = add_members, .access = "rruui"};

static void put_total(TsCpe *cpe, TsBlock memory, TsBlock total)
{
    ts_mesh_reduce(cpe, ts_cpe_group(cpe, 1, TS_CPES), &ts_op_add, total);
    if (ts_cpe_id(cpe) == 0)
        ts_dma_put(cpe, memory, total);
}

static void program(TsCpe *cpe, gconstpointer sizes)
{
    const Tiles *tiles = sizes;
    TsSpan own = ts_span(ts_share(ts_argument(cpe, ROWS).rows.size, TS_CPES, ts_cpe_id(cpe)));
    TsBlock rows = ts_rows(ts_argument(cpe, ROWS), own), labels = ts_rows(ts_argument(cpe, LABELS), own);
    TsBlock row_buffer =
        ts_ldm_reserve(cpe, "rows", rows.type, tiles->rows, tiles->dimensions, TS_BUFFER_SINGLE);
    TsBlock label_buffer = ts_ldm_reserve(cpe, "labels", TS_BEST, tiles->rows, 1, TS_BUFFER_SINGLE);
    TsBlock sum_buffer =
        ts_ldm_reserve(cpe, "sums", TS_WIDE, tiles->clusters, tiles->dimensions, TS_BUFFER_SINGLE);
    TsBlock count_buffer = ts_ldm_reserve(cpe, "counts", TS_WIDE, tiles->clusters, 1, TS_BUFFER_SINGLE);

    TS_FOR_TILES (cpe, j, ts_argument(cpe, SUMS).rows.size, tiles->clusters) {
        TS_FOR_TILES (cpe, u, rows.columns.size, tiles->dimensions) {
            TsBlock sums = ts_corner(sum_buffer, j.size, u.size), counts = ts_corner(count_buffer, j.size, 1);
            TsBlock stored = ts_rows(ts_argument(cpe, SUMS), j);
            ts_compute(cpe, &ts_op_clear, sums);
            ts_compute(cpe, &ts_op_clear, counts);
            TS_FOR_TILES (cpe, i, own.size, tiles->rows) {
                TsBlock x = ts_dma_get(cpe, row_buffer, ts_columns(ts_rows(rows, i), u));
                TsBlock best = ts_dma_get(cpe, label_buffer, ts_rows(labels, i));
                ts_compute(cpe, &add_op, x, best, sums, counts, stored);
            }
            put_total(cpe, ts_columns(stored, u), sums);
            put_total(cpe, ts_rows(ts_argument(cpe, COUNTS), j), counts);
        }
    }
}

static void all_members(const TsArray *arrays, const double *scalars)
{
    ts_op_clear.run(&arrays[SUMS], scalars);
    ts_op_clear.run(&arrays[COUNTS], scalars);
    add_members((TsArray[]){arrays[ROWS], arrays[LABELS], arrays[SUMS], arrays[COUNTS], arrays[SUMS]},
                scalars);
}

static const TsOp shortcut = {.name = "member sums", .cost = add_cost, .run = all_members, .access = ""};
static const TsKernel kernel = {.name = "member sums", .program = program, .shortcut = &shortcut};

/* Sums get half of the LDM, in slices of at least a DMA transaction, and the rows get the other half. */
static Tiles choose_tiles(const TsProblem *problem, TsArray rows, gint64 k)
{
    const gint64 shortest_slice = 32, label_values = 2;
    gint64 values = problem->ldm_bytes / 2 / ts_charged_bytes(problem, TS_WIDE);
    gint64 dimensions = MIN(MAX(values / k - 1, shortest_slice), values - label_values);
    Tiles tiles = {.dimensions = CLAMP(dimensions, 1, rows.columns)};
    tiles.clusters = CLAMP(values / (tiles.dimensions + 1), 1, k);
    tiles.rows = CLAMP(values / (tiles.dimensions + label_values), 1, ts_share(rows.rows, TS_CPES, 0).size);
    return tiles;
}

void ts_member_sums(TsRank *rank, const TsProblem *problem, TsArray rows, TsArray labels, TsArray sums,
                    TsArray counts)
{
    if (rows.rows == 0) {
        ts_apply(rank, TS_ON_EITHER, &ts_op_clear, sums);
        ts_apply(rank, TS_ON_EITHER, &ts_op_clear, counts);
        return;
    }
    Tiles tiles = choose_tiles(problem, rows, sums.rows);
    ts_run(rank, &(TsLaunch){.kernel = &kernel, TS_SIZES(tiles), .arrays = {rows, labels, sums, counts}});
}
