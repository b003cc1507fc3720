/* The counts of bookkeeping.h. Each is beyond what the operation's own price has. */
#include "bookkeeping.h"

#include <math.h>

#include <taihusim/loops.h>

#define BLOCK 4 /* samples and centroids of the register-blocked kernel, and floats of a vector */

/* Of code that runs once: the instructions that issue alone, the float results that are waited for, and the
 * branches that miss. */
static double cycles(double instructions, double float_waits, double misses)
{
    static const TsLoop wait = {"x = float x"}, hit = {"branch"}, miss = {"branch", .missed_branches = 1};
    double waits = float_waits > 0 ? ts_loop_cycles(&wait, float_waits) : 0;
    return instructions + waits + ts_loop_cycles(&miss, misses) - ts_loop_cycles(&hit, misses);
}

double ts_cycles_for_tile(void)
{
    return cycles(20, 0, 1);
}

/* The call, and the end of the wait. */
double ts_cycles_for_dma(void)
{
    return cycles(25, 0, 1);
}

/* ---- The buses ---- */

static int members_in_row(TsGroup group)
{
    return __builtin_popcountll(group >> (__builtin_ctzll(group) & ~7) & 0xff);
}

/* In how many of its row and its column a member has from `least` to `most` members. */
static int lines_with(TsGroup group, int least, int most)
{
    int in_row = members_in_row(group), in_column = __builtin_popcountll(group) / in_row;
    return (in_row >= least && in_row <= most) + (in_column >= least && in_column <= most);
}

double ts_cycles_for_broadcast(TsGroup group)
{
    return lines_with(group, 2, TS_MESH_SIDE) * cycles(6, 0, 3);
}

double ts_cycles_for_reduction(TsGroup group, gint64 floats)
{
    int lines = lines_with(group, 2, TS_MESH_SIDE);
    if (lines == 0 || floats == 0)
        return 0;
    if (floats > BLOCK)
        return cycles(12 + 10 * lines, 0, 1 + 5 * lines);
    /* Part of a line must meet before it sends, so that barrier does not hide the message's flight. */
    return cycles(8 + 12 * lines_with(group, 2, TS_MESH_SIDE - 1), 1, 0);
}

/* ---- Distances ---- */

static double for_blocks(TsDistanceUse use, gint64 samples, gint64 centroids)
{
    double down = ceil((double)samples / BLOCK), blocks = down * ceil((double)centroids / BLOCK);
    if (use == TS_KEEP_NEAREST)
        return samples == 1 ? cycles(15, 5, 1) : cycles(10, 1, 1) + down * cycles(24, 3, 1);
    /* Each sample's four distances wait for the store of those before. */
    double adding = use == TS_ADD_ALL ? blocks * (double)MIN(samples, BLOCK) * cycles(6, 1, 0) : 0;
    return cycles(15, 0, 1) + adding;
}

double ts_cycles_for_distances(TsArithmetic kernel, TsDistanceUse use, gint64 samples, gint64 centroids)
{
    if (samples == 0 || centroids == 0 || use == TS_KEEP_ONE)
        return 0;
    if (kernel == TS_ARITHMETIC_BLOCKED && samples * centroids > 1)
        return for_blocks(use, samples, centroids);
    return cycles(8, 0, 1) + (double)samples * cycles(use == TS_KEEP_NEAREST ? 12 : 6, 0, 1);
}

double ts_cycles_for_pick(gint64 samples, gint64 centroids)
{
    return centroids == 0 ? 0 : (double)samples * cycles(8 + 2 * (double)centroids, 1, 2);
}

/* ---- Sums ---- */

double ts_cycles_for_labels(gint64 labels)
{
    const double in_a_mask = 64;
    if (labels == 0)
        return 0;
    return cycles(12 + 2.5 * (double)labels, 2, 0) + ceil((double)labels / in_a_mask) * cycles(10, 0, 3);
}

/* Sixteen values at a time, then a vector at a time, then one at a time. */
double ts_cycles_for_sum(TsArithmetic kernel, gint64 values)
{
    double for_label = cycles(14, 2, 0);
    if (kernel == TS_ARITHMETIC_SCALAR)
        return for_label + cycles(4, 0, 1);
    gint64 sixteens = values / 16, rounds_left = values % 16 / BLOCK + values % BLOCK;
    double alone = (double)rounds_left;
    return for_label + cycles(14 + (double)sixteens * (values % BLOCK != 0 ? 10 : 2) + 5 * alone, alone, 3);
}

/* ---- On whole arrays ---- */

static TsCost pick_cost(const TsArray *operands)
{
    TsCost cost = ts_op_pick.cost(operands);
    cost.cycles += ts_cycles_for_pick(operands[0].rows, operands[0].columns);
    return cost;
}

static void pick(const TsArray *operands, const double *scalars)
{
    ts_op_pick.run(operands, scalars);
}

const TsOp ts_op_pick_rows = {.name = "pick", .cost = pick_cost, .run = pick, .access = "rui"};

/* A division for each centroid, and then a chain of four operations for each vector, or value left over. The
 * MPE runs two such chains at once; the CPEs wait for their DMA in any case. */
static TsCost mean_cost(const TsArray *operands)
{
    gint64 d = operands[0].columns, rounds = d / BLOCK + d % BLOCK;
    double rows = d > 0 ? (double)operands[0].rows : 0;
    return (TsCost){.divided = BLOCK * rows,
                    .cycles = rows * (cycles(10, 0, 1) + (double)rounds * cycles(9, 4, 0) / 2)};
}

static void mean(const TsArray *operands, const double *scalars)
{
    ts_op_mean.run(operands, scalars);
}

const TsOp ts_op_move_to_means = {.name = "mean", .cost = mean_cost, .run = mean, .access = "urr"};
