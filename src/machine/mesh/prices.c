/* The instructions of the common loops, and the sums that make their prices into the cost of an operation.
 *
 * The scalar and the vector kernels are those of the k-means paper's code, as the vendor's compiler seems to
 * leave them: it vectorises a sum, and unrolls it by four. Its own bookkeeping is not known instruction by
 * instruction, and the platform's three overheads stand for it. */
#include "machine/mesh/prices.h"

#include <math.h>

#include "machine/mesh/loop-text.h"

#define UNROLLED 4
#define BLOCK_SIDE 4
#define BLOCK_DISTANCES (BLOCK_SIDE * BLOCK_SIDE)
#define LONE_FLOATS 2 /* for a term of one sample alone: a difference and a multiply-add */

/* ---- One distance at a time ---- */

/* A row need not begin on a vector. So each vector takes two loads and a merge, as simd_loadu() does. */
static const char unrolled_term[] = "x = load; high = load; x = shuffle x high;"
                                    "c = load; high = load; c = shuffle c high;"
                                    "t = float x c; SUM = float t t SUM";
/* What is left over, a vector or a value at a time. Fitted to the paper's timings, such a vector takes 13.9
 * cycles: this loop takes 13, and the one above would take 16. */
static const char single_term[] = "x = load; c = load; t = float x c; SUM = float t t SUM";
static const char stream[] = "x = load; y = load; y = float x y; store y";
static const char compare_with_best[] = "t = float sum BEST; branch t";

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

/* From the last multiply-add on. The compiler adds its own lanes by shuffles. */
static double scalar_finish_cycles(const TsMachine *machine, int lanes)
{
    g_autofree char *text = repeated("sum = float;", "other = shuffle sum; sum = float sum other;",
                                     halvings(lanes), compare_with_best);
    return ts_text_block_cycles(machine, text, 1);
}

/* The same where the source stores the vector and adds its lanes one by one. */
static double vector_finish_cycles(const TsMachine *machine, int lanes)
{
    g_autofree char *text = repeated("lanes = float; store lanes;", "lane = load; sum = float sum lane;",
                                     lanes, compare_with_best);
    return ts_text_block_cycles(machine, text, 1);
}

/* ---- A block of 4 x 4 distances, in the expanded form |c|^2 - 2 x.c ---- */

static const char blocked_step[] =
    "x0 = load; x1 = load; x2 = load; x3 = load; c0 = load; c1 = load; c2 = load; c3 = load;"
    "s00 = float x0 c0 s00; s10 = float x1 c0 s10; s20 = float x2 c0 s20; s30 = float x3 c0 s30;"
    "s01 = float x0 c1 s01; s11 = float x1 c1 s11; s21 = float x2 c1 s21; s31 = float x3 c1 s31;"
    "s02 = float x0 c2 s02; s12 = float x1 c2 s12; s22 = float x2 c2 s22; s32 = float x3 c2 s32;"
    "s03 = float x0 c3 s03; s13 = float x1 c3 s13; s23 = float x2 c3 s23; s33 = float x3 c3 s33;"
    "samples = integer samples; centroids = integer centroids";

/* One sample alone takes differences, as it has no other to share the centroids' lengths with. */
static const char lone_step[] =
    "x = load; c0 = load; c1 = load; c2 = load; c3 = load;"
    "c0 = float x c0; c1 = float x c1; c2 = float x c2; c3 = float x c3;"
    "s0 = float c0 c0 s0; s1 = float c1 c1 s1; s2 = float c2 c2 s2; s3 = float c3 c3 s3";

/* For each sample, the lanes of four sums are added into one vector of four products. That becomes distances,
 * of which each lane keeps its least and the number of that. The sums are cleared for the next block. */
static double blocked_finish_cycles(const TsMachine *machine, int lanes, int samples)
{
    g_autofree char *text = repeated(
        "p = shuffle a b; a = shuffle a b; p = float p a; b = shuffle c d; c = shuffle c d; b = float b c;"
        "a = shuffle p b; p = shuffle p b; p = float p a;",
        "a = shuffle p; p = float p a;", halvings(lanes) - halvings(BLOCK_SIDE),
        "a = load; p = float p a; b = shuffle; c = shuffle; d = shuffle;"
        "a = float p least; least = shuffle a p least; number = shuffle a NUMBERS number; a = shuffle");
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
static const char compare[] = "part = message; store part; value = load; t = float value least; branch t";

/* ---- The prices ---- */

static double unless_given(double given, double derived)
{
    return given == TS_DERIVED ? derived : given;
}

static TsPrices derive(const TsMachine *machine, double lanes)
{
    double loop = machine->loop_overhead_cycles;
    double unrolled = ts_text_loop_cycles(machine, unrolled_term, UNROLLED) / UNROLLED;
    double rolled = ts_text_loop_cycles(machine, single_term, 1);
    return (TsPrices){
        .lanes = lanes,
        .scalar_stream = unless_given(machine->scalar_stream_cycles, ts_text_loop_cycles(machine, stream, 1) +
                                                                         machine->scalar_overhead_cycles),
        .vector_stream = unless_given(machine->vector_stream_cycles,
                                      ts_text_loop_cycles(machine, stream, UNROLLED) / UNROLLED),
        .scalar_term = unless_given(machine->scalar_term_cycles, unrolled / lanes),
        .scalar_distance =
            unless_given(machine->scalar_distance_cycles, scalar_finish_cycles(machine, (int)lanes) + loop),
        .vector_term = unless_given(machine->vector_term_cycles, unrolled),
        .vector_tail = unless_given(machine->vector_tail_cycles, rolled),
        .vector_distance =
            unless_given(machine->vector_distance_cycles, vector_finish_cycles(machine, (int)lanes) + loop),
        .blocked_efficiency = unless_given(machine->blocked_efficiency,
                                           BLOCK_DISTANCES / ts_text_loop_cycles(machine, blocked_step, 1)),
        .blocked_distance =
            unless_given(machine->blocked_distance_cycles,
                         (blocked_finish_cycles(machine, (int)lanes, BLOCK_SIDE) + loop) / BLOCK_DISTANCES),
        .register_combine =
            unless_given(machine->register_combine_cycles, ts_text_loop_cycles(machine, combine, 1)),
        .register_compare =
            unless_given(machine->register_compare_cycles, ts_text_loop_cycles(machine, compare, 1)),
        .rolled_excess = rolled - unrolled,
        .value_term = rolled,
        .blocked_rows = blocked_rows_cycles(machine),
        .lone_step = ts_text_loop_cycles(machine, lone_step, 1),
        .lone_block = blocked_finish_cycles(machine, (int)lanes, 1) + loop,
    };
}

void ts_prices_derive(TsMachine *machine)
{
    machine->prices_f32 = derive(machine, machine->lanes_f32);
    machine->prices_f64 =
        machine->lanes_f64 == machine->lanes_f32 ? machine->prices_f32 : derive(machine, machine->lanes_f64);
}

/* ---- Costs ---- */

/* The terms of one distance, where a vector costs `unrolled` in the main loop and `rolled` in the one after
 * it. Values that fill no vector take a third loop, whose end is mispredicted. */
static double terms_cycles(const TsMachine *machine, const TsPrices *prices, double length, double unrolled,
                           double rolled)
{
    double vectors = floor(length / prices->lanes), values = length - vectors * prices->lanes;
    double left_over = fmod(vectors, UNROLLED);
    return (vectors - left_over) * unrolled + left_over * rolled +
           (values > 0 ? values * prices->value_term + machine->branch_miss_cycles : 0);
}

static double scalar_distance_cycles(const TsMachine *machine, const TsPrices *prices, double length)
{
    double unrolled = prices->lanes * prices->scalar_term;
    return prices->scalar_distance +
           terms_cycles(machine, prices, length, unrolled, unrolled + prices->rolled_excess);
}

static double vector_distance_cycles(const TsMachine *machine, const TsPrices *prices, double length)
{
    return prices->vector_distance +
           terms_cycles(machine, prices, length, prices->vector_term, prices->vector_tail);
}

/* A block costs the same when it is partly empty, unless it has one sample only. Peak is one float
 * instruction a cycle, and the ceiling holds every form of the loop to its share of that. */
static double blocked_cycles(const TsMachine *machine, const TsPrices *prices, TsCost cost)
{
    double vectors = ceil(cost.length / prices->lanes), across = ceil(cost.columns / BLOCK_SIDE);
    double ceiling = machine->blocked_ceiling;
    if (cost.rows == 1 && cost.columns == 1)
        return fmax(vector_distance_cycles(machine, prices, cost.length), vectors * LONE_FLOATS / ceiling);
    if (cost.rows == 1)
        return across * fmax(vectors * prices->lone_step + prices->lone_block,
                             BLOCK_SIDE * vectors * LONE_FLOATS / ceiling);
    double distance = vectors / prices->blocked_efficiency + prices->blocked_distance;
    double scheduled = across * BLOCK_DISTANCES * distance + (across > 0 ? prices->blocked_rows : 0);
    return ceil(cost.rows / BLOCK_SIDE) * fmax(scheduled, across * BLOCK_DISTANCES * vectors / ceiling);
}

double ts_price_cycles(const TsMachine *machine, TsType real, TsArithmetic arithmetic, TsCost cost)
{
    const TsPrices *prices = ts_prices_of(machine, real);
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

double ts_price_combine_cycles(const TsMachine *machine, gboolean compares, gboolean as_released)
{
    const TsPrices *prices = &machine->prices_f32;
    double overhead = as_released ? machine->register_overhead_cycles : 0;
    if (compares)
        return unless_given(machine->register_compare_cycles, prices->register_compare + overhead);
    return unless_given(machine->register_combine_cycles, prices->register_combine + overhead);
}
