/* The r factor, which solves r^d = A g(r). With mean m, g(r) is the mean of 1 / (1 + r^2 |x - m|^2).
 *
 * In the paper's Equation 1, A is det(C)^(-1/2) for the covariance C. In its Algorithms 5 and 6, A is the sum
 * of det(C_p)^(-1/2) over the samples p, where C_p is the mean of (x - p)(x - p)'. That costs n^2 d^2 as
 * printed. But det(C_p) = det(C) (1 + q), where q = (p - m)' C^-1 (p - m), and all the q cost n d^2.
 * Determinants overflow in many dimensions, so only their logarithms and ratios appear. */
#include <float.h>
#include <math.h>

#include <gsl/gsl_linalg.h>
#include <taihusim/text.h>

#include "phases.h"

#define DEPENDENT 1e-12   /* a column is explained by the others if less of its variance is left */
#define BATCH_VALUES 4096 /* of covariance matrices that a CPE makes in one launch */
#define USUAL_R 5 /* over the samples' spread: the paper's r is 5.1 on standardised Wine, and 6.8 on Iris */
#define MOST_LOG_R 345 /* r^2 stays finite */

typedef struct {
    double log_determinant;
    TsArray inverse; /* of the Cholesky factor */
} Covariance;

/* " of input 3" in a batch, and otherwise nothing. */
static char *input_name(const TsShard *shard)
{
    if (ts_batch_size(shard->problem) == 1)
        return g_strdup("");
    return g_strdup_printf(" of input %" G_GINT64_FORMAT, shard->input);
}

G_GNUC_NORETURN static void fail_too_few(const TsShard *shard)
{
    g_autofree char *input = input_name(shard);
    ts_fail(TS_ERROR_INPUT,
            "the covariance%s is singular, as %s samples cannot span %s dimensions; give --r-factor NUMBER",
            input, ts_text_count(shard->n).text, ts_text_count(shard->problem->d).text);
}

/* Names the `count` columns, which are `what`. */
G_GNUC_NORETURN static void fail_singular(const TsShard *shard, const gint64 *columns, gint64 count,
                                          const char *what)
{
    const gint64 most_named = 20;
    const char *const *names = shard->problem->column_names;
    gboolean many = count > 1;
    g_autoptr(GString) list = g_string_new(many ? "columns " : "column ");
    for (gint64 i = 0; i < MIN(count, most_named); i++) {
        if (i > 0)
            g_string_append(list, ", ");
        if (names != NULL)
            g_string_append_printf(list, "'%s'", names[columns[i]]);
        else
            g_string_append_printf(list, "%" G_GINT64_FORMAT, columns[i] + 1);
    }
    if (count > most_named)
        g_string_append_printf(list, " and %s more", ts_text_count(count - most_named).text);
    if (names == NULL)
        g_string_append(list, " (of those in use)");
    g_autofree char *input = input_name(shard);
    ts_fail(
        TS_ERROR_INPUT,
        "%s%s %s %s, so the covariance is singular and there is no r factor; leave %s out with --drop, or "
        "give --r-factor NUMBER",
        list->str, input, many ? "are" : "is", what, many ? "them" : "it");
}

/* On every MPE, as that takes less time than passing the result round. A singular covariance gives NaN if r
 * is searched for, and otherwise ends the run. */
static double factorise(const TsShard *shard, TsArray sums, TsArray mean, const TsArray *inverse)
{
    gint64 d = sums.rows, constants = 0;
    g_autofree double *matrix = g_malloc0_n(d * d, sizeof *matrix), *least = g_malloc0_n(d, sizeof *least);
    g_autofree gint64 *constant = g_malloc0_n(d, sizeof *constant);
    for (gint64 u = 0; u < d; u++) {
        for (gint64 v = 0; v <= u; v++)
            matrix[u * d + v] = ts_array_get(&sums, u, v) / shard->n;
        double rounding = 2 * (mean.type == TS_F32 ? FLT_EPSILON : DBL_EPSILON) * ts_array_get(&mean, 0, u);
        if (matrix[u * d + u] <= rounding * rounding)
            constant[constants++] = u;
        least[u] = DEPENDENT * matrix[u * d + u] + rounding * rounding;
    }
    gboolean searches = ((const TsFuzzyPlan *)shard->problem->plan)->factor == TS_FACTOR_AUTO;
    if (constants > 0 && searches)
        return NAN;
    if (constants > 0)
        fail_singular(shard, constant, constants, "constant");
    double log_determinant = ts_cholesky(matrix, d);
    for (gint64 u = 0; u < d; u++) {
        if (matrix[u * d + u] > sqrt(least[u]))
            continue;
        if (searches)
            return NAN;
        fail_singular(shard, &u, 1, "a linear combination of the columns before it");
    }
    gsl_matrix_view factor = gsl_matrix_view_array(matrix, d, d);
    if (inverse->rows > 0)
        gsl_linalg_tri_invert(CblasLower, CblasNonUnit, &factor.matrix);
    for (gint64 u = 0; u < inverse->rows; u++)
        for (gint64 v = 0; v <= u; v++)
            ts_array_set(inverse, u, v, matrix[u * d + v]);
    return log_determinant;
}

static Covariance covariance_of(const TsShard *shard, const TsCentred *samples, gboolean with_inverse)
{
    gint64 d = shard->own.columns;
    Covariance covariance = {0, ts_shard_array(shard, shard->own.type, with_inverse ? d : 0, d)};
    TsArray sums = ts_allocate(shard->rank, TS_WIDE, d, d);
    ts_shard_cross_products(shard, samples->centred, samples->centred, sums);
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_add, sums);
    double triangles = 1 + with_inverse;
    ts_mpe_work(shard->rank,
                (TsCost){.streamed = triangles * d * d * d / 6, .divided = triangles * d * d / 2});
    if (shard->problem->has_data)
        covariance.log_determinant = factorise(shard, sums, samples->mean, &covariance.inverse);
    ts_release(shard->rank, sums);
    return covariance;
}

/* Algorithm 5, lines 2 and 3, for some own samples. */
static void printed_batch(const TsShard *shard, const Covariance *covariance, TsArray q, TsRange rows)
{
    TsArray matrices = ts_allocate(shard->rank, TS_WIDE, rows.size, shard->own.columns * shard->own.columns);
    ts_apply(shard->rank, TS_ON_EITHER, &ts_op_clear, matrices);
    ts_shard_pairs(shard, &ts_pairs_scatter, NULL, matrices, ts_array_rows(shard->own, rows), shard->all);
    ts_shard_pairs(shard, &ts_pairs_determinants, TS_SCALARS(shard->n, covariance->log_determinant),
                   ts_array_rows(q, rows), matrices);
    ts_release(shard->rank, matrices);
}

static void printed_rows(TsShard *shard, const Covariance *covariance, TsArray q)
{
    gint64 batch = TS_CPES * MAX(BATCH_VALUES / (shard->own.columns * shard->own.columns), 1),
           whole = q.rows / batch;
    ts_shard_gather(shard);
    TS_FOR_ROUNDS (shard->rank, round, ((TsComm){ts_rank_id(shard->rank), 1, 1}), whole, TS_ROUNDS_SINGLE) {
        ts_progress(shard->rank, "r factor", round.first, whole);
        printed_batch(shard, covariance, q, (TsRange){round.first * batch, batch});
    }
    if (whole * batch < q.rows)
        printed_batch(shard, covariance, q, (TsRange){whole * batch, q.rows - whole * batch});
}

static double log_a(TsShard *shard, const TsCentred *samples)
{
    const TsFuzzyPlan *plan = shard->problem->plan;
    Covariance covariance = covariance_of(shard, samples, plan->factor != TS_FACTOR_GLOBAL && !plan->printed);
    if (plan->factor == TS_FACTOR_GLOBAL || isnan(covariance.log_determinant))
        return -covariance.log_determinant / 2;
    TsArray q = ts_shard_array(shard, TS_WIDE, shard->own.rows, 1);
    if (plan->printed)
        printed_rows(shard, &covariance, q);
    else
        ts_shard_pairs(shard, &ts_pairs_mahalanobis, NULL, q, samples->centred, covariance.inverse);
    return log(ts_shard_total(shard, &ts_op_inverse_roots, NULL, q)) - covariance.log_determinant / 2;
}

/* As a function of log r, the residual d log r - log A - log g(r) has a slope between d and d + 2. So a step
 * at slope d + 1 cuts the error by a factor of d + 1, whatever the data. */
static double solve(const TsShard *shard, TsArray squares, double log_of_a)
{
    double d = shard->own.columns, log_r = CLAMP(log_of_a / d, -MOST_LOG_R, MOST_LOG_R);
    TS_FOR_ROUNDS (shard->rank, round, shard->comm, (gint64)ceil(64 / log2(d + 1)), TS_ROUNDS_SINGLE) {
        double g =
            ts_shard_total(shard, &ts_op_membership_total, TS_SCALARS(exp(2 * log_r)), squares) / shard->n;
        log_r -= (d * log_r - log_of_a - log(fmax(g, G_MINDOUBLE))) / (d + 1);
        log_r = CLAMP(log_r, -MOST_LOG_R, MOST_LOG_R);
    }
    return exp(log_r);
}

static double from_spread(const TsShard *shard, const TsCentred *samples)
{
    double spread = sqrt(ts_shard_total(shard, &ts_op_fuzzy_total, NULL, samples->squares) / shard->n);
    return spread > 0 ? fmin(USUAL_R / spread, exp(MOST_LOG_R)) : 1;
}

double ts_fuzzy_r_factor(TsShard *shard)
{
    const TsFuzzyPlan *plan = shard->problem->plan;
    if (plan->factor == TS_FACTOR_GIVEN)
        return plan->given_r;
    gboolean spans = shard->n > shard->problem->d;
    if (shard->problem->has_data && !spans && plan->factor != TS_FACTOR_AUTO)
        fail_too_few(shard);
    TsCentred samples = ts_shard_centre(shard);
    double log_of_a = spans || plan->factor != TS_FACTOR_AUTO ? log_a(shard, &samples) : NAN;
    double r = isnan(log_of_a) ? from_spread(shard, &samples) : solve(shard, samples.squares, log_of_a);
    return shard->problem->has_data ? r : 1;
}
