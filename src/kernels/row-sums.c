/* Tables that are sums over a CG's rows: column sums, cross products, and the sums of each cluster's members.
 *
 * The CPEs share the rows, add them to a tile of the table in LDM, and combine their tiles over the buses. If
 * the table does not fit at once, the rows pass again for each of its tiles. The sums are wide, so they do
 * not depend on how the rows are cut. */
#include "row-sums.h"

#include <taihusim/lanes.h>

enum {
    ROWS,
    SUMS,    /* with the columns of ROWS */
    FACTORS, /* for each row: nothing, its cluster, or a factor for each row of SUMS */
    COUNTS,
    CLUSTER_NUMBERS
};

typedef enum {
    COLUMN_SUMS,
    CROSS_PRODUCTS,
    MEMBER_SUMS
} Table;

typedef struct {
    gint64 table;
    gint64 rows, sums, dimensions; /* in LDM at a time */
} Sizes;

/* ---- The arithmetic ---- */

static TsCost columns_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[ROWS].rows * operands[ROWS].columns};
}

static void add_columns(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *rows = &operands[ROWS];
    for (gint64 i = 0; i < rows->rows; i++)
        ts_host_accumulate(rows->type, operands[SUMS].data, ts_array_at(rows, i, 0), rows->columns);
}

static TsCost products_cost(const TsArray *operands)
{
    return (TsCost){
        .rows = operands[SUMS].rows, .columns = operands[SUMS].columns, .length = operands[ROWS].rows};
}

static void add_products(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) x = ts_doubles(&operands[ROWS]), factors = ts_doubles(&operands[FACTORS]);
    gint64 n = operands[ROWS].rows, count = operands[SUMS].rows, d = operands[SUMS].columns;
#pragma omp parallel for schedule(dynamic) if (ts_lanes_worth_threads((double)count * n * d))
    for (gint64 j = 0; j < count; j++) {
        TsWide *sums = ts_array_at(&operands[SUMS], j, 0);
        g_autofree double *products = g_malloc_n(d, sizeof *products);
        for (gint64 i = 0; i < n; i++) {
            double factor = factors.values[i * count + j];
#pragma omp simd
            for (gint64 u = 0; u < d; u++)
                products[u] = factor * x.values[i * d + u];
            ts_host_accumulate(TS_F64, sums, products, d);
        }
    }
}

static TsCost members_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[ROWS].rows * (operands[ROWS].columns + 1)};
}

static void add_members(const TsArray *operands, const double *scalars)
{
    ts_shortcut_accumulate.run((TsArray[]){operands[ROWS], operands[CLUSTER_NUMBERS], operands[FACTORS],
                                           operands[SUMS], operands[COUNTS]},
                               scalars);
}

static const TsOp adding[] = {
    [COLUMN_SUMS] = {.name = "column sums", .cost = columns_cost, .run = add_columns, .access = "ru"},
    [CROSS_PRODUCTS] = {.name = "cross products",
                        .cost = products_cost,
                        .run = add_products,
                        .access = "rur"},
    [MEMBER_SUMS] = {.name = "member sums", .cost = members_cost, .run = add_members, .access = "rurui"},
};

/* ---- The program ---- */

typedef struct {
    TsCpe *cpe;
    const Sizes *sizes;
    TsSpan own; /* rows */
    TsBlock ldm[COUNTS + 1];
} Part;

static TsBlock own_rows(const Part *part, int argument, TsSpan tile)
{
    return ts_rows(ts_rows(ts_argument(part->cpe, argument), part->own), tile);
}

static void put_total(TsCpe *cpe, TsBlock memory, TsBlock total)
{
    ts_mesh_reduce(cpe, ts_cpe_group(cpe, 1, TS_CPES), &ts_op_add, total);
    if (ts_cpe_id(cpe) == 0)
        ts_dma_put(cpe, memory, total);
}

/* When the tile has only some of the clusters, a CPE is charged for the rows that belong to those. By shape
 * the rows fall evenly on the clusters. */
static void add_some_members(const Part *part, TsSpan tile, const TsBlock *operands)
{
    TsCpe *cpe = part->cpe;
    TsBlock clusters = operands[CLUSTER_NUMBERS];
    gint64 expected = (tile.size * clusters.rows.size - 1) / ts_argument(cpe, SUMS).rows.size + 1;
    ts_compute(cpe, &ts_op_tally, operands[COUNTS], operands[FACTORS], clusters);
    TS_FOR_STORED_MATCHES (cpe, member, operands[FACTORS], own_rows(part, FACTORS, tile), clusters, expected)
        ts_compute(cpe, &ts_op_add, ts_rows(operands[SUMS], member.target),
                   ts_rows(operands[ROWS], member.row));
}

/* One tile of the table. */
static void sum_up(const Part *part, TsSpan sums, TsSpan dimensions)
{
    TsCpe *cpe = part->cpe;
    Table table = part->sizes->table;
    TsBlock stored = ts_columns(ts_rows(ts_argument(cpe, SUMS), sums), dimensions);
    TsBlock operands[TS_MAX_OPERANDS] = {
        [SUMS] = ts_corner(part->ldm[SUMS], sums.size, dimensions.size),
        [CLUSTER_NUMBERS] = stored,
    };
    ts_compute(cpe, &ts_op_clear, operands[SUMS]);
    if (table == MEMBER_SUMS) {
        operands[COUNTS] = ts_corner(part->ldm[COUNTS], sums.size, 1);
        ts_compute(cpe, &ts_op_clear, operands[COUNTS]);
    }

    TS_FOR_TILES (cpe, tile, part->own.size, part->sizes->rows) {
        operands[ROWS] = ts_dma_get(cpe, part->ldm[ROWS], ts_columns(own_rows(part, ROWS, tile), dimensions));
        if (table == CROSS_PRODUCTS)
            operands[FACTORS] =
                ts_dma_get(cpe, part->ldm[FACTORS], ts_columns(own_rows(part, FACTORS, tile), sums));
        if (table == MEMBER_SUMS)
            operands[FACTORS] = ts_dma_get(cpe, part->ldm[FACTORS], own_rows(part, FACTORS, tile));
        if (table == MEMBER_SUMS && sums.size < ts_argument(cpe, SUMS).rows.size)
            add_some_members(part, tile, operands);
        else
            ts_compute_blocks(cpe, &adding[table], operands);
    }

    put_total(cpe, stored, operands[SUMS]);
    if (table == MEMBER_SUMS)
        put_total(cpe, ts_rows(ts_argument(cpe, COUNTS), sums), operands[COUNTS]);
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    TsBlock rows = ts_argument(cpe, ROWS);
    Part part = {
        .cpe = cpe, .sizes = sizes, .own = ts_span(ts_share(rows.rows.size, TS_CPES, ts_cpe_id(cpe)))};
    part.ldm[ROWS] = ts_ldm_reserve(cpe, "rows", rows.type, sizes->rows, sizes->dimensions, TS_BUFFER_SINGLE);
    part.ldm[SUMS] = ts_ldm_reserve(cpe, "sums", TS_WIDE, sizes->sums, sizes->dimensions, TS_BUFFER_SINGLE);
    if (sizes->table == CROSS_PRODUCTS) {
        part.ldm[FACTORS] =
            ts_ldm_reserve(cpe, "factors", rows.type, sizes->rows, sizes->sums, TS_BUFFER_SINGLE);
        ts_cpe_arithmetic(cpe, TS_ARITHMETIC_BLOCKED);
    }
    if (sizes->table == MEMBER_SUMS) {
        part.ldm[FACTORS] = ts_ldm_reserve(cpe, "labels", TS_BEST, sizes->rows, 1, TS_BUFFER_SINGLE);
        part.ldm[COUNTS] = ts_ldm_reserve(cpe, "counts", TS_WIDE, sizes->sums, 1, TS_BUFFER_SINGLE);
    }

    TS_FOR_TILES (cpe, sums, ts_argument(cpe, SUMS).rows.size, sizes->sums)
        TS_FOR_TILES (cpe, dimensions, rows.columns.size, sizes->dimensions)
            sum_up(&part, sums, dimensions);
}

/* ---- Shortcuts ---- */

static void column_sums(const TsArray *arrays, const double *scalars)
{
    ts_op_clear.run(&arrays[SUMS], scalars);
    add_columns(arrays, scalars);
}

static void cross_products(const TsArray *arrays, const double *scalars)
{
    ts_op_clear.run(&arrays[SUMS], scalars);
    add_products(arrays, scalars);
}

static void member_sums(const TsArray *arrays, const double *scalars)
{
    ts_op_clear.run(&arrays[SUMS], scalars);
    ts_op_clear.run(&arrays[COUNTS], scalars);
    add_members((TsArray[]){arrays[ROWS], arrays[SUMS], arrays[FACTORS], arrays[COUNTS], arrays[SUMS]},
                scalars);
}

static const TsOp shortcuts[] = {
    [COLUMN_SUMS] = {.name = "column sums", .cost = columns_cost, .run = column_sums, .access = "rw"},
    [CROSS_PRODUCTS] = {.name = "cross products",
                        .cost = products_cost,
                        .run = cross_products,
                        .access = "rwr"},
    [MEMBER_SUMS] = {.name = "member sums", .cost = members_cost, .run = member_sums, .access = "rwrw"},
};

static const TsKernel kernels[] = {
    [COLUMN_SUMS] = {.name = "column sums", .program = program, .shortcut = &shortcuts[COLUMN_SUMS]},
    [CROSS_PRODUCTS] = {.name = "cross products", .program = program, .shortcut = &shortcuts[CROSS_PRODUCTS]},
    [MEMBER_SUMS] = {.name = "member sums", .program = program, .shortcut = &shortcuts[MEMBER_SUMS]},
};

/* ---- Launching ---- */

/* The table gets half of the LDM, in slices that are long enough for the DMA, and the rows the other half. */
static Sizes size_up(const TsProblem *problem, Table table, const TsArray *arrays)
{
    const gint64 shortest_slice = 32, label_values = 2;
    gint64 values = problem->ldm_bytes / 2 / ts_charged_bytes(problem, TS_WIDE), count = arrays[SUMS].rows;
    gint64 slice = MIN(MAX(values / count - 1, shortest_slice), values / 2);
    Sizes sizes = {.table = table, .dimensions = CLAMP(slice, 1, arrays[ROWS].columns)};
    sizes.sums = CLAMP(values / (sizes.dimensions + 1), 1, count);
    gint64 row_values = sizes.dimensions + (table == CROSS_PRODUCTS ? sizes.sums : label_values);
    sizes.rows = CLAMP(values / row_values, 1, ts_share(arrays[ROWS].rows, TS_CPES, 0).size);
    return sizes;
}

static void run(const TsShard *shard, Table table, TsLaunch launch)
{
    if (launch.arrays[ROWS].rows == 0) {
        ts_shard_apply(shard, TS_ON_EITHER, &ts_op_clear, NULL, launch.arrays[SUMS]);
        if (table == MEMBER_SUMS)
            ts_shard_apply(shard, TS_ON_EITHER, &ts_op_clear, NULL, launch.arrays[COUNTS]);
        return;
    }
    Sizes sizes = size_up(shard->problem, table, launch.arrays);
    launch.kernel = &kernels[table];
    launch.sizes = &sizes;
    launch.sizes_bytes = sizeof sizes;
    ts_shard_run(shard, &launch);
}

void ts_shard_column_sums(const TsShard *shard, TsArray rows, TsArray sums)
{
    run(shard, COLUMN_SUMS, (TsLaunch){.arrays = {[ROWS] = rows, [SUMS] = sums}});
}

void ts_shard_cross_products(const TsShard *shard, TsArray left, TsArray right, TsArray sums)
{
    run(shard, CROSS_PRODUCTS, (TsLaunch){.arrays = {[ROWS] = right, [SUMS] = sums, [FACTORS] = left}});
}

void ts_shard_member_sums(const TsShard *shard, TsArray rows, TsArray labels, TsArray sums, TsArray counts)
{
    run(shard, MEMBER_SUMS,
        (TsLaunch){.arrays = {[ROWS] = rows, [SUMS] = sums, [FACTORS] = labels, [COUNTS] = counts}});
}
