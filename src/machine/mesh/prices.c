/* The instructions of the common loops, and the sums that make their prices into the cost of an operation.
 *
 * The three kernels are those of templates/kmeans/distances.h, as the vendor's compiler seems to leave them:
 * it vectorises a sum, and unrolls it by four. The first two are also the loops of the code that the k-means
 * paper's authors released. What that does round them is not known instruction by instruction, and the
 * platform's three overheads stand for it, in the schedules that follow that code and nowhere else. */
#include "machine/mesh/prices.h"

#include <math.h>

#include "machine/mesh/loop-text.h"

#define UNROLLED 4
#define BLOCK_SIDE 4
#define BLOCK_DISTANCES (BLOCK_SIDE * BLOCK_SIDE)
#define TERM_FLOATS 2 /* a difference and a multiply-add */

/* ---- One distance at a time ---- */

/* A row need not begin on a vector. So each vector takes two loads and a merge, as simd_loadu() does. */
static const char unrolled_term[] = "x = load; high = load; x = shuffle x high;"
                                    "c = load; high = load; c = shuffle c high;"
                                    "t = float x c; SUM = float t t SUM";
/* The values that are left over. The released code's vectors that are left over take this loop too: fitted to
 * the paper's timings they take 13.9 cycles, where this takes 13 and the one above 16. */
static const char single_term[] = "x = load; c = load; t = float x c; SUM = float t t SUM";
static const char stream[] = "x = load; y = load; y = float x y; store y";
static const char compare_with_best[] = "t = float sum BEST; branch t";

/* Round the loops of a distance: their addresses and bounds, and the ends of two of them. A block has one. */
static const char entry[] = "p = integer p; q = integer q; n = integer; branch n; n = integer n; branch n;"
                            "n = integer n; branch n; n = integer n; branch n";
#define ENDED_LOOPS 2

static char *repeated(const char *before, const char *middle, int times, const char *after)
{
    GString *text = g_string_new(before);
    for (int i = 0; i < times; i++)
        g_string_append(text, middle);
    return g_string_free(g_string_append(text, after), FALSE);
}

/* The steps that halve a vector down to one value. */
static int halvings(int lanes)
{
    return lanes > 1 ? (int)g_bit_storage(lanes - 1) : 0;
}

/* From the last multiply-add on. In the released code, the compiler seems to add its own lanes by shuffles.
 */
static double released_scalar_finish_cycles(const TsMachine *machine, int lanes)
{
    g_autofree char *text = repeated("sum = float;", "other = shuffle sum; sum = float sum other;",
                                     halvings(lanes), compare_with_best);
    return ts_text_block_cycles(machine, text, 1);
}

/* The same where the lanes are added one by one. */
static double vector_finish_cycles(const TsMachine *machine, int lanes)
{
    g_autofree char *text = repeated("lanes = float; store lanes;", "lane = load; sum = float sum lane;",
                                     lanes, compare_with_best);
    return ts_text_block_cycles(machine, text, 1);
}

/* ---- A block of 4 x 4 distances ----
 *
 * It squares differences, as the other kernels do and as --verify does. The expanded form |c|^2 - 2 x.c has
 * half the float instructions, but in f32 it mislabels data that lies far from the origin. */

static void append_load(GString *text, char name, int number, gboolean is_aligned)
{
    g_string_append_printf(text, "%c%d = load;", name, number);
    if (!is_aligned)
        g_string_append_printf(text, "high = load; %c%d = shuffle %c%d high;", name, number, name, number);
}

/* A vector of each distance. One sample's differences fill the wait for those of the one before. */
static double blocked_step_cycles(const TsMachine *machine, int samples, gboolean is_aligned)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int j = 0; j < BLOCK_SIDE; j++)
        append_load(text, 'c', j, is_aligned);
    for (int i = 0; i <= samples; i++) {
        if (i < samples)
            append_load(text, 'x', i, is_aligned);
        for (int j = 0; i < samples && j < BLOCK_SIDE; j++)
            g_string_append_printf(text, "t%d%d = float x%d c%d;", i, j, i, j);
        for (int j = 0; i > 0 && j < BLOCK_SIDE; j++)
            g_string_append_printf(text, "s%d%d = float t%d%d s%d%d;", i - 1, j, i - 1, j, i - 1, j);
    }
    for (int row = 0; row < samples + BLOCK_SIDE; row++)
        g_string_append(text, "integer;"); /* its address */
    return ts_text_loop_cycles(machine, text->str, 1);
}

/* A value that fills no vector: those of the four centroids are gathered into one. */
static double blocked_value_cycles(const TsMachine *machine, int samples)
{
    g_autofree char *gather = repeated("C = load;", "value = load; C = shuffle value C;", BLOCK_SIDE - 1, "");
    g_autoptr(GString) text = g_string_new(gather);
    for (int i = 0; i < samples; i++)
        g_string_append_printf(text, "x = load; x = shuffle x; t = float x C; s%d = float t s%d;", i, i);
    return ts_text_loop_cycles(machine, text->str, 1);
}

/* For each sample, the lanes of four sums are added into one vector of four distances, of which each lane
 * keeps its least and the number of that. The sums are cleared for the next block. */
static double blocked_finish_cycles(const TsMachine *machine, int lanes, int samples)
{
    g_autofree char *text = repeated(
        "p = shuffle a b; a = shuffle a b; p = float p a; b = shuffle c d; c = shuffle c d; b = float b c;"
        "a = shuffle p b; p = shuffle p b; p = float p a;",
        "a = shuffle p; p = float p a;", halvings(lanes) - halvings(BLOCK_SIDE),
        "a = float p least; least = shuffle a p least; number = shuffle a NUMBERS number");
    return ts_text_block_cycles(machine, text, samples);
}

/* After the last block of four samples: the least of each one's lanes, against its best so far. */
static double blocked_rows_cycles(const TsMachine *machine)
{
    g_autofree char *text =
        repeated("",
                 "other = shuffle least; its = shuffle number; t = float other least;"
                 "least = shuffle t other least; number = shuffle t its number;",
                 halvings(BLOCK_SIDE),
                 "other = load; its = load-integer; t = float other least;"
                 "least = shuffle t other least; number = shuffle t its number; store least; store number");
    return ts_text_block_cycles(machine, text, BLOCK_SIDE);
}

/* ---- A reduction over the register buses: for each message that arrives ---- */

static const char combine[] = "part = message; sum = float sum part";
static const char compare[] = "part = message; t = float part least; by_value = shuffle t; t = shuffle t;"
                              "t = shuffle by_value t; least = shuffle t part least";
static const char released_compare[] =
    "part = message; store part; value = load; t = float value least; branch t";

/* ---- The prices ---- */

static double unless_given(double given, double derived)
{
    return given == TS_DERIVED ? derived : given;
}

static TsBlockPrices derive_block(const TsMachine *machine, int samples)
{
    double step = blocked_step_cycles(machine, samples, TRUE);
    return (TsBlockPrices){.step = step,
                           .unaligned_excess = blocked_step_cycles(machine, samples, FALSE) - step,
                           .value = blocked_value_cycles(machine, samples)};
}

static TsPrices derive(const TsMachine *machine, double lanes)
{
    double loops = ts_text_block_cycles(machine, entry, 1) + ENDED_LOOPS * machine->branch_miss_cycles;
    double one_loop = loops - machine->branch_miss_cycles;
    double unrolled = ts_text_loop_cycles(machine, unrolled_term, UNROLLED) / UNROLLED;
    double rolled = ts_text_loop_cycles(machine, unrolled_term, 1);
    TsBlockPrices full = derive_block(machine, BLOCK_SIDE);
    return (TsPrices){
        .lanes = lanes,
        .scalar_stream = unless_given(machine->scalar_stream_cycles, ts_text_loop_cycles(machine, stream, 1)),
        .vector_stream = unless_given(machine->vector_stream_cycles,
                                      ts_text_loop_cycles(machine, stream, UNROLLED) / UNROLLED),
        .scalar_term = unless_given(machine->scalar_term_cycles, unrolled / lanes),
        .scalar_distance =
            unless_given(machine->scalar_distance_cycles, vector_finish_cycles(machine, (int)lanes) + loops),
        .vector_term = unless_given(machine->vector_term_cycles, unrolled),
        .vector_tail = unless_given(machine->vector_tail_cycles, rolled),
        .vector_distance =
            unless_given(machine->vector_distance_cycles, vector_finish_cycles(machine, (int)lanes) + loops),
        .blocked_efficiency = unless_given(machine->blocked_efficiency, BLOCK_DISTANCES / full.step),
        .blocked_distance = unless_given(machine->blocked_distance_cycles,
                                         (blocked_finish_cycles(machine, (int)lanes, BLOCK_SIDE) + one_loop) /
                                             BLOCK_DISTANCES),
        .register_combine =
            unless_given(machine->register_combine_cycles, ts_text_loop_cycles(machine, combine, 1)),
        .register_compare =
            unless_given(machine->register_compare_cycles, ts_text_loop_cycles(machine, compare, 1)),
        .loops = loops,
        .rolled_excess = rolled - unrolled,
        .value_term = ts_text_loop_cycles(machine, single_term, 1),
        .full = full,
        .lone = derive_block(machine, 1),
        .blocked_rows = blocked_rows_cycles(machine),
        .lone_block = blocked_finish_cycles(machine, (int)lanes, 1) + one_loop,
    };
}

/* The released code's overheads take the place of what is known of the loops here. */
static TsPrices as_released(const TsMachine *machine, TsPrices prices)
{
    double more = machine->loop_overhead_cycles - prices.loops;
    double rolled = prices.value_term,
           unrolled = ts_text_loop_cycles(machine, unrolled_term, UNROLLED) / UNROLLED;
    prices.scalar_stream =
        unless_given(machine->scalar_stream_cycles, prices.scalar_stream + machine->scalar_overhead_cycles);
    prices.scalar_distance = unless_given(machine->scalar_distance_cycles,
                                          released_scalar_finish_cycles(machine, (int)prices.lanes) +
                                              machine->loop_overhead_cycles);
    prices.vector_distance = unless_given(machine->vector_distance_cycles, prices.vector_distance + more);
    prices.vector_tail = unless_given(machine->vector_tail_cycles, rolled);
    prices.rolled_excess = rolled - unrolled;
    prices.loops = 0;
    prices.register_combine = unless_given(machine->register_combine_cycles,
                                           prices.register_combine + machine->register_overhead_cycles);
    prices.register_compare =
        unless_given(machine->register_compare_cycles,
                     ts_text_loop_cycles(machine, released_compare, 1) + machine->register_overhead_cycles);
    return prices;
}

void ts_prices_derive(TsMachine *machine)
{
    machine->prices_f32 = derive(machine, machine->lanes_f32);
    machine->prices_f64 =
        machine->lanes_f64 == machine->lanes_f32 ? machine->prices_f32 : derive(machine, machine->lanes_f64);
    machine->released_f32 = as_released(machine, machine->prices_f32);
    machine->released_f64 = as_released(machine, machine->prices_f64);
}

/* ---- Costs ---- */

/* Whether a distance is too short for the loops over vectors, in code whose loops are known. */
static gboolean skips_vectors(const TsPrices *prices, double length)
{
    return length < prices->lanes && prices->loops > 0;
}

/* The terms of one distance, where a vector costs `unrolled` in the main loop and `rolled` in the one after
 * it. Values that fill no vector take a third loop, whose end is mispredicted. */
static double terms_cycles(const TsMachine *machine, const TsPrices *prices, double length, double unrolled,
                           double rolled)
{
    double vectors = floor(length / prices->lanes), values = length - vectors * prices->lanes;
    double left_over = fmod(vectors, UNROLLED);
    double third_end = values > 0 && !skips_vectors(prices, length) ? machine->branch_miss_cycles : 0;
    return (vectors - left_over) * unrolled + left_over * rolled + values * prices->value_term + third_end;
}

static double scalar_distance_cycles(const TsMachine *machine, const TsPrices *prices, double length)
{
    double unrolled = prices->lanes * prices->scalar_term;
    /* With no lanes to add, only the comparison is left of its end. */
    if (skips_vectors(prices, length) && machine->scalar_distance_cycles == TS_DERIVED)
        return prices->loops + machine->float_latency_cycles + length * prices->value_term;
    return prices->scalar_distance +
           terms_cycles(machine, prices, length, unrolled, unrolled + prices->rolled_excess);
}

static double vector_distance_cycles(const TsMachine *machine, const TsPrices *prices, double length)
{
    return prices->vector_distance +
           terms_cycles(machine, prices, length, prices->vector_term, prices->vector_tail);
}

/* The terms of one block. Rows that are no whole vectors do not begin on one, and end in a loop of values. */
static double block_terms_cycles(const TsMachine *machine, const TsBlockPrices *block, double step,
                                 double lanes, double length)
{
    double vectors = floor(length / lanes), values = length - vectors * lanes;
    if (values == 0)
        return vectors * step;
    return vectors * (step + block->unaligned_excess) + values * block->value +
           (vectors > 0 ? ENDED_LOOPS * machine->branch_miss_cycles : 0);
}

/* A block costs the same when it is partly empty, unless it has one sample only. Peak is one term of a vector
 * a cycle, and a platform's ceiling holds the loop to a share of that; a lone sample's, to half as much. */
static double blocked_cycles(const TsMachine *machine, const TsPrices *prices, TsCost cost)
{
    double vectors = ceil(cost.length / prices->lanes), across = ceil(cost.columns / BLOCK_SIDE);
    double ceiling = machine->blocked_ceiling;
    if (cost.rows == 1 && cost.columns == 1)
        return fmax(vector_distance_cycles(machine, prices, cost.length), vectors * TERM_FLOATS / ceiling);
    if (cost.rows == 1)
        return across * fmax(block_terms_cycles(machine, &prices->lone, prices->lone.step, prices->lanes,
                                                cost.length) +
                                 prices->lone_block,
                             BLOCK_SIDE * vectors * TERM_FLOATS / ceiling);
    double block = block_terms_cycles(machine, &prices->full, BLOCK_DISTANCES / prices->blocked_efficiency,
                                      prices->lanes, cost.length) +
                   BLOCK_DISTANCES * prices->blocked_distance;
    double scheduled = across * block + (across > 0 ? prices->blocked_rows : 0);
    return ceil(cost.rows / BLOCK_SIDE) * fmax(scheduled, across * BLOCK_DISTANCES * vectors / ceiling);
}

double ts_price_cycles(const TsMachine *machine, const TsPrices *prices, TsArithmetic arithmetic, TsCost cost)
{
    double distances = cost.rows * cost.columns;
    if (arithmetic == TS_ARITHMETIC_SCALAR)
        return cost.cycles + ceil(cost.divided) * machine->divide_cycles +
               ceil(cost.streamed) * prices->scalar_stream +
               distances * scalar_distance_cycles(machine, prices, cost.length);
    double cycles = cost.cycles + ceil(cost.divided / prices->lanes) * machine->divide_cycles +
                    ceil(cost.streamed / prices->lanes) * prices->vector_stream;
    if (arithmetic == TS_ARITHMETIC_BLOCKED)
        return cycles + blocked_cycles(machine, prices, cost);
    return cycles + distances * vector_distance_cycles(machine, prices, cost.length);
}
