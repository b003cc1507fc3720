/* Covariances and determinants. */
#include <math.h>

#include <gsl/gsl_linalg.h>
#include <taihusim/lanes.h>

#include "ops.h"

double ts_cholesky(double *matrix, gint64 d)
{
    gsl_matrix_view view = gsl_matrix_view_array(matrix, d, d);
    gsl_set_error_handler_off(); /* or a singular matrix would abort */
    gsl_linalg_cholesky_decomp1(&view.matrix);
    double log_determinant = 0;
    for (gint64 u = 0; u < d; u++)
        log_determinant += 2 * log(matrix[u * d + u]);
    return log_determinant;
}

/* ---- The fast schedule ---- */

static TsCost mahalanobis_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[1].rows,
                    .columns = operands[2].rows,
                    .length = operands[1].columns,
                    .streamed = (double)operands[1].rows * operands[2].rows};
}

static void mahalanobis(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) inverse = ts_doubles(&operands[2]);
    gint64 d = operands[1].columns;
#pragma omp parallel for if (ts_lanes_worth_threads((double)operands[0].rows * operands[2].rows * d))
    for (gint64 first = 0; first < operands[0].rows; first += TS_STRIP) {
        g_autofree TsStrip *q = ts_strip_load(&operands[0], first), *x = ts_strip_load(&operands[1], first);
        for (gint64 j = 0; j < operands[2].rows; j++) {
            TsLanes low = {0}, high = {0};
            for (gint64 u = 0; u < d; u++) {
                low += x[u].half[0] * inverse.values[j * d + u];
                high += x[u].half[1] * inverse.values[j * d + u];
            }
            q->half[0] += low * low;
            q->half[1] += high * high;
        }
        ts_strip_store(&operands[0], first, q);
    }
}

static TsCost products_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[0].rows, .columns = operands[1].rows, .length = operands[0].columns};
}

static void add_products(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) x = ts_doubles(&operands[0]), inverse = ts_doubles(&operands[1]);
    gint64 d = operands[0].columns;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsWide *sums = ts_array_at(&operands[2], i, 0);
        for (gint64 j = 0; j < operands[1].rows; j++)
            for (gint64 u = 0; u < d; u++)
                sums[j].high += x.values[i * d + u] * inverse.values[j * d + u];
    }
}

static const TsOp add_products_op = {
    .name = "dot products", .cost = products_cost, .run = add_products, .access = "rru"};

static void finish_mahalanobis(const TsArray *operands, const double *scalars)
{
    ts_pairs_squares.run((TsArray[]){operands[0], operands[3]}, scalars);
}

const TsPairOp ts_pairs_mahalanobis = {
    .name = "Mahalanobis",
    .cost = mahalanobis_cost,
    .run = mahalanobis,
    .arithmetic = TS_ARITHMETIC_BLOCKED,
    .operands =
        {
            {"q", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
            {"inverse", TS_PAIR_OTHERS, TS_PAIR_READ, .sliced = TRUE},
        },
    .add_slice = &add_products_op,
    .finish = finish_mahalanobis,
};

/* ---- The printed schedule ---- */

static TsCost scatter_cost(const TsArray *operands)
{
    double differences = (double)operands[1].rows * operands[1].columns;
    return (TsCost){.rows = differences,
                    .columns = operands[1].columns,
                    .length = operands[2].rows,
                    .streamed = differences * operands[2].rows};
}

/* The machine is charged for the whole matrix, as printed. Only the lower triangle is ever read. */
TS_INLINE void scatter_strip(const TsArray *operands, const double *x, gint64 first)
{
    gint64 d = operands[1].columns;
    g_autofree TsStrip *sums = ts_strip_load(&operands[0], first), *p = ts_strip_load(&operands[1], first);
    g_autofree TsStrip *differences = g_malloc_n(d, sizeof *differences);
    for (const double *sample = x; sample < x + operands[2].rows * d; sample += d) {
        for (gint64 u = 0; u < d; u++) {
            TsLanes low = sample[u] - p[u].half[0], high = sample[u] - p[u].half[1];
            differences[u].half[0] = low;
            differences[u].half[1] = high;
            for (gint64 v = 0; v <= u; v++) {
                sums[u * d + v].half[0] += low * differences[v].half[0];
                sums[u * d + v].half[1] += high * differences[v].half[1];
            }
        }
    }
    ts_strip_store(&operands[0], first, sums);
}

TS_AVX2 static void scatter_strip_avx2(const TsArray *operands, const double *x, gint64 first)
{
    scatter_strip(operands, x, first);
}

static void scatter(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) x = ts_doubles(&operands[2]);
    double terms = (double)operands[0].rows * operands[0].columns * operands[2].rows;
#pragma omp parallel for if (ts_lanes_worth_threads(terms))
    for (gint64 first = 0; first < operands[0].rows; first += TS_STRIP) {
        if (ts_has_avx2())
            scatter_strip_avx2(operands, x.values, first);
        else
            scatter_strip(operands, x.values, first);
    }
}

const TsPairOp ts_pairs_scatter = {
    .name = "covariances",
    .cost = scatter_cost,
    .run = scatter,
    .arithmetic = TS_ARITHMETIC_BLOCKED,
    .operands =
        {
            {"covariances", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"own samples", TS_PAIR_OWN, TS_PAIR_READ},
            {"samples", TS_PAIR_OTHERS, TS_PAIR_READ},
        },
};

static TsCost determinants_cost(const TsArray *operands)
{
    double values = (double)operands[1].rows * operands[1].columns;
    return (TsCost){.streamed = values * sqrt(operands[1].columns) / 6, .divided = values / 2};
}

static void determinants(const TsArray *operands, const double *scalars)
{
    gint64 d = llround(sqrt(operands[1].columns));
    g_autofree double *matrix = g_malloc0_n(d * d, sizeof *matrix);
    for (gint64 i = 0; i < operands[0].rows; i++) {
        for (gint64 u = 0; u < d * d; u++)
            matrix[u] = ts_array_get(&operands[1], i, u) / scalars[0];
        ts_array_set(&operands[0], i, 0, fmax(expm1(ts_cholesky(matrix, d) - scalars[1]), 0));
    }
}

const TsPairOp ts_pairs_determinants = {
    .name = "determinants",
    .cost = determinants_cost,
    .run = determinants,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"q", TS_PAIR_OWN, TS_PAIR_WRITTEN},
            {"covariances", TS_PAIR_OWN, TS_PAIR_READ},
        },
};

/* ---- The equation ---- */

static TsCost roots_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows, .divided = 2.0 * operands[0].rows};
}

static void inverse_roots(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ts_wide_add(operands[1].data, 1 / sqrt(1 + ts_array_get(&operands[0], i, 0)));
}

const TsOp ts_op_inverse_roots = {
    .name = "inverse roots", .cost = roots_cost, .run = inverse_roots, .access = "rt"};

static TsCost membership_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows, .divided = operands[0].rows};
}

static void membership_total(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ts_wide_add(operands[1].data, 1 / (1 + scalars[0] * ts_array_get(&operands[0], i, 0)));
}

const TsOp ts_op_membership_total = {
    .name = "memberships", .cost = membership_cost, .run = membership_total, .access = "rt"};

static TsCost total_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows};
}

static void add_up(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ts_wide_add(operands[1].data, ts_array_get(&operands[0], i, 0));
}

const TsOp ts_op_fuzzy_total = {.name = "total", .cost = total_cost, .run = add_up, .access = "ru"};
