/* Copying each half of a split cluster into contiguous memory, in order: the paper's partitioning kernel.
 *
 * Its GPU threads claim their places by atomic additions, which would not keep the order. Here the MPE counts
 * the sides of each tile, so that every CPE knows where its tiles go. A CPE packs a tile by side in LDM, and
 * writes each side with one DMA request. It costs a read and a write of the samples. */
#include <math.h>
#include <string.h>

#include <taihusim/host.h>

#include "ops.h"
#include "tree.h"

/* The arrays of ts_op_partition, which is the kernel's shortcut. */
enum {
    SAMPLES,
    NUMBERS,
    SIDES,
    FIRST_SAMPLES,
    FIRST_NUMBERS,
    SECOND_SAMPLES,
    SECOND_NUMBERS
};

#define REQUESTS_A_TILE 7 /* a get for each of the first three arrays, and a put for each of the others */

typedef struct {
    gint64 rows, dimensions; /* in LDM at a time */
    /* With data, each CPE's share is this many tiles, of which the last may be short or empty. By shape it is
     * 0, and half of every tile is on each side. */
    gint64 tiles;
    gint32 before[]; /* the samples of the first side before each tile, and after the last */
} Sizes;

static TsRange tile_of(const Sizes *sizes, gint64 samples, gint64 number)
{
    TsRange own = ts_share(samples, TS_CPES, number / sizes->tiles);
    gint64 done = MIN(number % sizes->tiles * sizes->rows, own.size);
    return (TsRange){own.first + done, MIN(sizes->rows, own.size - done)};
}

/* ---- On a CPE ---- */

/* (packed rows, rows, sides): the first side, and then the second. */
static void pack(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const gint32 *sides = operands[2].data;
    gsize row_bytes = operands[1].columns * ts_type_size(operands[1].type);
    gint64 packed = 0;
    for (int side = 0; side < 2; side++)
        for (gint64 i = 0; i < operands[1].rows; i++)
            if ((sides[i] != 1) == side)
                memcpy(ts_array_at(&operands[0], packed++, 0), ts_array_at(&operands[1], i, 0), row_bytes);
}

static TsCost pack_cost(const TsArray *operands)
{
    return ts_op_partition.cost(operands);
}

static const TsOp pack_op = {.name = "pack", .cost = pack_cost, .run = pack, .access = "wrr"};

typedef struct {
    TsCpe *cpe;
    const Sizes *sizes;
    TsBlock sides, samples, packed_samples, numbers, packed_numbers; /* in LDM */
} Part;

/* Packs `rows` into `buffer`, and puts its two sides into `first` and `second`. */
static void put_sides(const Part *part, TsBlock rows, TsBlock buffer, TsBlock first, TsBlock second)
{
    TsBlock packed = ts_corner(buffer, rows.rows.size, rows.columns.size);
    ts_compute(part->cpe, &pack_op, packed, rows, ts_corner(part->sides, rows.rows.size, 1));
    ts_dma_put(part->cpe, first, ts_rows(packed, ts_span((TsRange){0, first.rows.size})));
    ts_dma_put(part->cpe, second, ts_rows(packed, ts_span((TsRange){first.rows.size, second.rows.size})));
}

static TsBlock rows_of(const Part *part, int argument, TsRange rows)
{
    return ts_rows(ts_argument(part->cpe, argument), ts_span(rows));
}

/* `first` and `second` are where the tile's two sides go. */
static void move_tile(const Part *part, TsRange tile, TsRange first, TsRange second)
{
    TsCpe *cpe = part->cpe;
    TsBlock samples = rows_of(part, SAMPLES, tile);
    ts_dma_get(cpe, part->sides, rows_of(part, SIDES, tile));
    put_sides(part, ts_dma_get(cpe, part->numbers, rows_of(part, NUMBERS, tile)), part->packed_numbers,
              rows_of(part, FIRST_NUMBERS, first), rows_of(part, SECOND_NUMBERS, second));
    TS_FOR_TILES (cpe, u, samples.columns.size, part->sizes->dimensions)
        put_sides(part, ts_dma_get(cpe, part->samples, ts_columns(samples, u)), part->packed_samples,
                  ts_columns(rows_of(part, FIRST_SAMPLES, first), u),
                  ts_columns(rows_of(part, SECOND_SAMPLES, second), u));
}

/* Only the sizes matter, so every tile stands where this CPE's first does. */
static void move_even_tiles(const Part *part)
{
    TsCpe *cpe = part->cpe;
    TsRange first = ts_share(ts_argument(cpe, FIRST_SAMPLES).rows.size, TS_CPES, ts_cpe_id(cpe));
    TsRange second = ts_share(ts_argument(cpe, SECOND_SAMPLES).rows.size, TS_CPES, ts_cpe_id(cpe));
    TsRange own = ts_share(ts_argument(cpe, SAMPLES).rows.size, TS_CPES, ts_cpe_id(cpe));
    TS_FOR_TILES (cpe, tile, own.size, part->sizes->rows)
        move_tile(part, (TsRange){own.first, tile.size},
                  (TsRange){first.first, MIN(ts_share(tile.size, 2, 0).size, first.size)},
                  (TsRange){second.first, MIN(ts_share(tile.size, 2, 1).size, second.size)});
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    TsBlock samples = ts_argument(cpe, SAMPLES);
    Part part = {.cpe = cpe, .sizes = sizes};
    part.sides = ts_ldm_reserve(cpe, "sides", TS_I32, sizes->rows, 1, TS_BUFFER_SINGLE);
    part.samples =
        ts_ldm_reserve(cpe, "samples", samples.type, sizes->rows, sizes->dimensions, TS_BUFFER_SINGLE);
    part.packed_samples =
        ts_ldm_reserve(cpe, "packed samples", samples.type, sizes->rows, sizes->dimensions, TS_BUFFER_SINGLE);
    part.numbers = ts_ldm_reserve(cpe, "numbers", TS_I32, sizes->rows, 1, TS_BUFFER_SINGLE);
    part.packed_numbers = ts_ldm_reserve(cpe, "packed numbers", TS_I32, sizes->rows, 1, TS_BUFFER_SINGLE);
    if (sizes->tiles == 0)
        move_even_tiles(&part);
    for (gint64 number = ts_cpe_id(cpe) * sizes->tiles; number < (ts_cpe_id(cpe) + 1) * sizes->tiles;
         number++) {
        TsRange tile = tile_of(sizes, samples.rows.size, number);
        TsRange first = {sizes->before[number], sizes->before[number + 1] - sizes->before[number]};
        if (tile.size > 0)
            move_tile(&part, tile, first, (TsRange){tile.first - first.first, tile.size - first.size});
    }
}

static const TsKernel kernel = {.name = "partition", .program = program, .shortcut = &ts_op_partition};

/* ---- On the MPE ---- */

static void count_sides(Sizes *sizes, const TsArray *sides)
{
    for (gint64 number = 0; number < TS_CPES * sizes->tiles; number++) {
        TsRange tile = tile_of(sizes, sides->rows, number);
        gint32 count = sizes->before[number];
        for (gint64 i = tile.first; i < tile.first + tile.size; i++)
            count += ((const gint32 *)sides->data)[i] == 1;
        sizes->before[number + 1] = count;
    }
}

static void partition_on_cpes(const TsTree *tree, TsLaunch launch)
{
    const TsProblem *problem = tree->problem;
    const TsArray *sides = &launch.arrays[SIDES];
    gint64 real_bytes = ts_charged_bytes(problem, problem->real),
           integers_bytes = 3 * ts_charged_bytes(problem, TS_I32);
    gint64 dimensions = CLAMP((problem->ldm_bytes - integers_bytes) / (2 * real_bytes), 1, problem->d);
    gint64 most_rows = ts_share(sides->rows, TS_CPES, 0).size;
    gint64 rows = CLAMP(problem->ldm_bytes / (2 * dimensions * real_bytes + integers_bytes), 1, most_rows);
    gint64 tiles = problem->has_data ? (most_rows + rows - 1) / rows : 0;

    launch.sizes_bytes = sizeof(Sizes) + (TS_CPES * tiles + 1) * sizeof(gint32);
    g_autofree Sizes *sizes = g_malloc0(launch.sizes_bytes);
    *sizes = (Sizes){.rows = rows, .dimensions = dimensions, .tiles = tiles};
    count_sides(sizes, sides);
    ts_mpe_work(tree->rank, (TsCost){.streamed = sides->rows});
    launch.kernel = &kernel;
    launch.sizes = sizes;
    ts_run(tree->rank, &launch);
}

void ts_tree_partition(const TsTree *tree, const TsNode *node, TsArray sides)
{
    const TsLocalPart *first = node->halves[0].own, *second = node->halves[1].own;
    TsLaunch launch = {
        .arrays =
            {
                [SAMPLES] = node->own->samples,
                [NUMBERS] = node->own->numbers,
                [SIDES] = sides,
                [FIRST_SAMPLES] = first->samples,
                [FIRST_NUMBERS] = first->numbers,
                [SECOND_SAMPLES] = second->samples,
                [SECOND_NUMBERS] = second->numbers,
            },
    };
    if (sides.rows >= tree->fewest_for_cpes)
        partition_on_cpes(tree, launch);
    else
        ts_apply_arrays(tree->rank, TS_ON_MPE, &ts_op_partition, launch.arrays, NULL);
}

gint64 ts_partition_break_even(const TsProblem *problem, gboolean resident)
{
    const gint64 many = 1024;
    TsCost cost = ts_op_partition.cost(&(TsArray){.rows = many, .columns = problem->d});
    double mpe_hz = ts_machine_constant(problem, "mpe-clock");
    double cycles = ts_cost_cycles(problem, TS_ARITHMETIC_VECTOR, cost) / many;
    double counting_cycles = ts_cost_cycles(problem, TS_ARITHMETIC_VECTOR, (TsCost){.streamed = many}) / many;
    double bytes =
        (double)problem->d * ts_charged_bytes(problem, problem->real) + ts_charged_bytes(problem, TS_I32);

    /* For each sample, and once. */
    double mpe_s = fmax(cycles / mpe_hz, bytes / ts_machine_constant(problem, "mpe-copy-bandwidth"));
    double cpes_s = counting_cycles / mpe_hz + 2 * bytes / ts_machine_constant(problem, "dma-bandwidth");
    double fixed_s = TS_CPES * REQUESTS_A_TILE * ts_machine_constant(problem, "dma-request-gap");
    if (!resident)
        fixed_s += ts_machine_constant(problem, "spawn");
    if (mpe_s <= cpes_s)
        return G_MAXINT64;
    return (gint64)fmin(fixed_s / (mpe_s - cpes_s), 1e18) + 1;
}
