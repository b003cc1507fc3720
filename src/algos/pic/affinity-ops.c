/* Affinities, to be stored or used at once. In f64 both ways give the same bits. */
#include <math.h>

#include <taihusim/lanes.h>
#include <taihusim/loops.h>

#include "ops.h"

#define EXP_TERMS 5 /* that take the host as long as an exponential */

enum {
    RESULT,
    OWN,
    ALL,
    OWN_NUMBERS,
    ALL_NUMBERS,
    ROW_SUMS,
    V
};

typedef enum {
    STORE,
    SUM,
    MULTIPLY
} Use;

typedef struct {
    const TsArray *operands;
    const TsArray *distances; /* if they are known already; or NULL */
    const double *all, *v;
    double factor, least_exponent;
    Use use;
} Work;

typedef guint64 Bits __attribute__((vector_size(sizeof(TsLanes))));

/* exp(factor * x) = 2^k exp(t), with |t| at most log(2) / 2, where Taylor's series to t^12 is within an ulp.
 * The C library's exp() takes one value at a time, and its last bit varies between hosts. */
TS_INLINE void gaussians(const Work *work, TsLanes x[TS_OTHERS][2])
{
    static const double series[] = {
        1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720,
        1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,     1,          1};
    const double rounder = 0x1.8p52, log_2_high = 0x1.62e42fee00000p-1, log_2_low = 0x1.a39ef35793c76p-33;
    TsLanes t[2 * TS_OTHERS], sum[2 * TS_OTHERS];
    Bits power[2 * TS_OTHERS], kept[2 * TS_OTHERS];
    TS_UNROLL
    for (int j = 0; j < 2 * TS_OTHERS; j++) {
        TsLanes exponent = x[j / 2][j % 2] * work->factor, rounded = exponent * M_LOG2E + rounder,
                k = rounded - rounder;
        t[j] = exponent - k * log_2_high - k * log_2_low;
        power[j] = (Bits)rounded << 52;
        kept[j] = (Bits)(exponent > work->least_exponent);
        sum[j] = (TsLanes){0} + 1.0 / 479001600;
    }
    for (gsize term = 0; term < G_N_ELEMENTS(series); term++) {
        TS_UNROLL
        for (int j = 0; j < 2 * TS_OTHERS; j++)
            sum[j] = sum[j] * t[j] + series[term];
    }
    TS_UNROLL
    for (int j = 0; j < 2 * TS_OTHERS; j++)
        x[j / 2][j % 2] = (TsLanes)(((Bits)sum[j] + power[j]) & kept[j]);
}

/* Between unit vectors the cosine is 1 - |x - y|^2 / 2. A negative one is no weight for a walk, and counts as
 * 0. */
TS_INLINE void cosines(TsLanes x[TS_OTHERS][2])
{
    TS_UNROLL
    for (int j = 0; j < 2 * TS_OTHERS; j++) {
        TsLanes cosine = 1 - 0.5 * x[j / 2][j % 2];
        x[j / 2][j % 2] = (TsLanes)((Bits)cosine & (Bits)(cosine > 0));
    }
}

/* From the strip at row `first` to the `count` samples from `other` on. `own` is that strip of the samples,
 * or of their distances if those are known. */
TS_INLINE void affinities(const Work *work, const TsStrip *own, gint64 first, gint64 other, gint64 count,
                          TsStrip block[TS_OTHERS])
{
    gint64 d = work->operands[OWN].columns;
    TsLanes x[TS_OTHERS][2];
    if (work->distances == NULL) {
        ts_strip_distances(own, work->all + other * d, count, d, x);
    } else {
        TS_UNROLL
        for (int j = 0; j < 2 * TS_OTHERS; j++)
            x[j / 2][j % 2] = own[other + MIN(j / 2, count - 1)].half[j % 2];
    }
    if (work->factor < 0)
        gaussians(work, x);
    else
        cosines(x);
    TS_UNROLL
    for (int j = 0; j < 2 * TS_OTHERS; j++)
        block[j / 2].half[j % 2] = x[j / 2][j % 2];

    gint64 diagonal =
        work->operands[ALL_NUMBERS].first_row + other - work->operands[OWN_NUMBERS].first_row - first;
    for (gint64 j = MAX(-diagonal, 0); j < MIN(TS_STRIP - diagonal, TS_OTHERS); j++)
        block[j].row[diagonal + j] = 0;
}

TS_INLINE void store_block(const TsArray *matrix, gint64 first, gint64 other, gint64 count,
                           const TsStrip *block)
{
    for (gint64 i = 0; i < MIN(TS_STRIP, matrix->rows - first); i++) {
        gint64 at = (first + i) * matrix->stride + other;
        for (gint64 j = 0; j < count; j++) {
            if (matrix->type == TS_F64)
                ((double *)matrix->data)[at + j] = block[j].row[i];
            else
                ((float *)matrix->data)[at + j] = (float)block[j].row[i];
        }
    }
}

TS_INLINE void do_strip(const Work *work, gint64 first)
{
    const TsArray *operands = work->operands;
    g_autofree TsStrip *own = ts_strip_load(work->distances ? work->distances : &operands[OWN], first);
    g_autofree TsStrip *sums =
        work->use == STORE ? g_new0(TsStrip, 1) : ts_strip_load(&operands[RESULT], first);
    TsStrip scale = {.row = {1, 1, 1, 1, 1, 1, 1, 1}}, block[TS_OTHERS];
    for (int i = 0; work->use == MULTIPLY && i < MIN(TS_STRIP, operands[OWN].rows - first); i++)
        scale.row[i] = 1 / ts_array_get(&operands[ROW_SUMS], first + i, 0);

    TsLanes low = sums->half[0], high = sums->half[1];
    for (gint64 other = 0; other < operands[ALL].rows; other += TS_OTHERS) {
        gint64 count = MIN(TS_OTHERS, operands[ALL].rows - other);
        affinities(work, own, first, other, count, block);
        if (work->use == STORE)
            store_block(&operands[RESULT], first, other, count, block);
        for (gint64 j = 0; work->use != STORE && j < count; j++) {
            double v = work->use == MULTIPLY ? work->v[other + j] : 1;
            low += block[j].half[0] * scale.half[0] * v;
            high += block[j].half[1] * scale.half[1] * v;
        }
    }
    if (work->use != STORE)
        ts_strip_store(&operands[RESULT], first, &(TsStrip){{low, high}});
}

TS_AVX2 static void do_strip_avx2(const Work *work, gint64 first)
{
    do_strip(work, first);
}

static void do_all(const TsArray *operands, const double *scalars, Use use, const TsArray *distances)
{
    g_auto(TsDoubles) all = ts_doubles(&operands[ALL]),
                      v = use == MULTIPLY ? ts_doubles(&operands[V]) : (TsDoubles){0};
    /* What would come close to underflow is 0, so that a row sum can always be divided by. */
    Work work = {
        .operands = operands,
        .distances = distances,
        .all = all.values,
        .v = v.values,
        .factor = scalars[0],
        .least_exponent = operands[OWN].type == TS_F32 ? -80 : -700,
        .use = use,
    };
    double terms = (double)operands[OWN].rows * operands[ALL].rows * (operands[OWN].columns + EXP_TERMS);
#pragma omp parallel for schedule(dynamic) if (ts_lanes_worth_threads(terms))
    for (gint64 first = 0; first < operands[OWN].rows; first += TS_STRIP) {
        if (ts_has_avx2())
            do_strip_avx2(&work, first);
        else
            do_strip(&work, first);
    }
}

static void store(const TsArray *operands, const double *scalars)
{
    do_all(operands, scalars, STORE, NULL);
}

static void sum(const TsArray *operands, const double *scalars)
{
    do_all(operands, scalars, SUM, NULL);
}

static void multiply(const TsArray *operands, const double *scalars)
{
    do_all(operands, scalars, MULTIPLY, NULL);
}

static void finish_store(const TsArray *operands, const double *scalars)
{
    do_all(operands, scalars, STORE, &operands[ALL_NUMBERS + 1]);
}

static void finish_sum(const TsArray *operands, const double *scalars)
{
    do_all(operands, scalars, SUM, &operands[ALL_NUMBERS + 1]);
}

static void finish_multiply(const TsArray *operands, const double *scalars)
{
    do_all(operands, scalars, MULTIPLY, &operands[V + 1]);
}

/* A product for each pair, and then a store, an addition or a multiply-add. */
static TsCost cosine_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[OWN].rows,
                    .columns = operands[ALL].rows,
                    .length = operands[OWN].columns,
                    .streamed = (double)operands[OWN].rows * operands[ALL].rows};
}

static TsCost gaussian_cost(const TsArray *operands)
{
    TsCost cost = cosine_cost(operands);
    cost.cycles = ts_loop_cycles(&ts_loop_exponential, cost.streamed);
    return cost;
}

/* The two affinities differ only in their cost. */
#define FOR_EACH_AFFINITY(...)                                             \
    {                                                                      \
        [TS_AFFINITY_GAUSSIAN] = {.cost = gaussian_cost,                   \
                                  .arithmetic = TS_ARITHMETIC_BLOCKED,     \
                                  .add_slice = &ts_op_add_plain_distances, \
                                  __VA_ARGS__},                            \
        [TS_AFFINITY_COSINE] = {.cost = cosine_cost,                       \
                                .arithmetic = TS_ARITHMETIC_BLOCKED,       \
                                .add_slice = &ts_op_add_plain_distances,   \
                                __VA_ARGS__},                              \
    }

#define SAMPLE_OPERANDS                                                 \
    [OWN] = {"own samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE}, \
    [ALL] = {"samples", TS_PAIR_OTHERS, TS_PAIR_READ, .sliced = TRUE},  \
    [OWN_NUMBERS] = {"own numbers", TS_PAIR_OWN, TS_PAIR_NUMBERS},      \
    [ALL_NUMBERS] = {"numbers", TS_PAIR_OTHERS, TS_PAIR_NUMBERS}

const TsPairOp ts_pairs_affinity[] =
    FOR_EACH_AFFINITY(.name = "affinity", .run = store, .finish = finish_store,
                      .operands = {[RESULT] = {"matrix", TS_PAIR_MATRIX, TS_PAIR_WRITTEN}, SAMPLE_OPERANDS});

const TsPairOp ts_pairs_fused_row_sums[] =
    FOR_EACH_AFFINITY(.name = "row sum", .run = sum, .finish = finish_sum,
                      .operands = {[RESULT] = {"row sums", TS_PAIR_OWN, TS_PAIR_UPDATED}, SAMPLE_OPERANDS});

const TsPairOp ts_pairs_fused_multiply[] =
    FOR_EACH_AFFINITY(.name = "multiply", .run = multiply, .finish = finish_multiply,
                      .operands = {[RESULT] = {"product", TS_PAIR_OWN, TS_PAIR_UPDATED},
                                   SAMPLE_OPERANDS,
                                   [ROW_SUMS] = {"row sums", TS_PAIR_OWN, TS_PAIR_READ},
                                   [V] = {"v", TS_PAIR_OTHERS, TS_PAIR_READ}});

static TsCost unit_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns,
                    .divided = 2.0 * operands[0].rows};
}

/* A sample of length 0 has no direction. It goes to a place of its own, too far out for any positive cosine.
 */
static void unit_length(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++) {
        double length = sqrt(ts_array_get(&operands[2], i, 0)), far = 4.0 * (operands[3].first_row + i + 1);
        for (gint64 u = 0; u < operands[0].columns; u++)
            ts_array_set(&operands[0], i, u, length > 0 ? ts_array_get(&operands[1], i, u) / length : far);
    }
}

const TsPairOp ts_pairs_unit_length = {
    .name = "unit length",
    .cost = unit_cost,
    .run = unit_length,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"unit samples", TS_PAIR_OWN, TS_PAIR_WRITTEN, .sliced = TRUE},
            {"samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
            {"squares", TS_PAIR_OWN, TS_PAIR_READ},
            {"sample numbers", TS_PAIR_OWN, TS_PAIR_NUMBERS},
        },
};
