/* The Rayleigh-Ritz step: the combinations of a few vectors V that come nearest to eigenvectors of L.
 *
 * With V'V = C C', they are V C^-T Z, for the eigenvectors Z of C^-1 V'LV C^-T. The matrices are small, and
 * plain loops give the same bits on every host. For m vectors it costs some tens of m^3. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "graph.h"

#define MOST_SWEEPS 30
#define ASSUMED_SWEEPS 4 /* that the machine is charged for */

/* Square, of order m, by rows. */
static double *read_block(const TsArray *products, int block)
{
    gint64 m = products->columns;
    double *matrix = g_malloc0_n(m * m, sizeof *matrix);
    for (gint64 i = 0; i < m; i++)
        for (gint64 j = 0; j < m; j++)
            matrix[i * m + j] = ts_array_get(products, block * m + i, j);
    return matrix;
}

static double dot(const double *x, const double *y, gint64 length)
{
    double sum = 0;
    for (gint64 u = 0; u < length; u++)
        sum += x[u] * y[u];
    return sum;
}

static void multiply_vector(const double *matrix, const double *x, gint64 m, double *product)
{
    for (gint64 i = 0; i < m; i++)
        product[i] = dot(matrix + i * m, x, m);
}

/* C^-1, whose rows combine V into orthonormal vectors, by Gram and Schmidt's method. A vector that depends on
 * those before it gets a row of zeros. */
static double *orthonormal_basis(const double *gram, gint64 m)
{
    double *basis = g_malloc0_n(m * m, sizeof *basis);
    g_autofree double *product = g_malloc0_n(m, sizeof *product);
    for (gint64 i = 0; i < m; i++) {
        double *row = basis + i * m;
        row[i] = 1;
        for (gint64 j = 0; j < i; j++) {
            double along = dot(basis + j * m, gram + i * m, j + 1);
            for (gint64 u = 0; u <= j; u++)
                row[u] -= along * basis[j * m + u];
        }
        multiply_vector(gram, row, m, product);
        double square = dot(row, product, m), scale = 0;
        if (square > 64 * DBL_EPSILON * gram[i * m + i])
            scale = 1 / sqrt(square);
        for (gint64 u = 0; u <= i; u++)
            row[u] *= scale;
    }
    return basis;
}

/* basis matrix basis', for a symmetric matrix. */
static double *in_basis(const double *matrix, const double *basis, gint64 m)
{
    double *result = g_malloc0_n(m * m, sizeof *result);
    g_autofree double *product = g_malloc0_n(m, sizeof *product);
    for (gint64 i = 0; i < m; i++) {
        multiply_vector(matrix, basis + i * m, m, product);
        for (gint64 j = 0; j <= i; j++)
            result[i * m + j] = result[j * m + i] = dot(basis + j * m, product, m);
    }
    return result;
}

static void rotate(double *x, double *y, gint64 stride, gint64 m, double cosine, double sine)
{
    for (gint64 at = 0; at < m * stride; at += stride) {
        double first = x[at], second = y[at];
        x[at] = cosine * first - sine * second;
        y[at] = sine * first + cosine * second;
    }
}

/* Jacobi's method: turns pairs of the basis's rows until the matrix is diagonal. Its norm is at most 2. */
static void diagonalise(double *matrix, double *basis, gint64 m)
{
    gboolean turned = TRUE;
    for (int sweep = 0; turned && sweep < MOST_SWEEPS; sweep++) {
        turned = FALSE;
        for (gint64 p = 0; p < m; p++) {
            for (gint64 q = p + 1; q < m; q++) {
                if (fabs(matrix[p * m + q]) <= 4 * DBL_EPSILON)
                    continue;
                double cotangent = (matrix[q * m + q] - matrix[p * m + p]) / (2 * matrix[p * m + q]);
                double tangent = copysign(1, cotangent) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent));
                double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
                rotate(matrix + p * m, matrix + q * m, 1, m, cosine, sine);
                rotate(matrix + p, matrix + q, m, m, cosine, sine);
                rotate(basis + p * m, basis + q * m, 1, m, cosine, sine);
                turned = TRUE;
            }
        }
    }
}

static int by_value(const void *a, const void *b)
{
    const TsBest *first = a, *second = b;
    if (first->value != second->value)
        return first->value < second->value ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* The Ritz values and their rows of the basis, the least first. A row of zeros comes last, at an infinite
 * one.
 */
static TsBest *sort_values(const double *diagonal, const double *basis, gint64 m)
{
    TsBest *values = g_malloc0_n(m, sizeof *values);
    for (gint64 i = 0; i < m; i++)
        values[i] = (TsBest){dot(basis + i * m, basis + i * m, m) > 0 ? diagonal[i * m + i] : INFINITY, i};
    qsort(values, m, sizeof *values, by_value);
    return values;
}

/* A residual |Lv - value v|, over the distance to the values that V leaves out, bounds how much of their
 * eigenvectors is left in v. */
static void rayleigh_ritz(const TsArray *operands, const double *scalars)
{
    const TsArray *rotation = &operands[1], *verdict = &operands[2];
    gint64 m = rotation->rows, k = (gint64)scalars[0];
    g_autofree double *gram = read_block(&operands[0], 0), *mixed = read_block(&operands[0], 1);
    g_autofree double *squares = read_block(&operands[0], 2), *product = g_malloc0_n(m, sizeof *product);
    g_autofree double *basis = orthonormal_basis(gram, m), *projected = in_basis(mixed, basis, m);
    diagonalise(projected, basis, m);
    g_autofree TsBest *values = sort_values(projected, basis, m);

    double largest = 0, rounding = 16 * (rotation->type == TS_F32 ? FLT_EPSILON : DBL_EPSILON);
    for (gint64 j = 0; j < m && isfinite(values[j].value); j++)
        largest = values[j].value;
    gboolean converged = TRUE;
    for (gint64 j = 0; j < m; j++) {
        const double *row = basis + values[j].index * m;
        double value = values[j].value;
        for (gint64 u = 0; u < m; u++)
            ts_array_set(rotation, j, u, row[u]);
        if (j >= k || !isfinite(value))
            continue;
        multiply_vector(squares, row, m, product);
        double residual = sqrt(fmax(dot(row, product, m) - value * value, 0));
        /* The difference of squares keeps only half of the digits. */
        converged = converged && residual <= scalars[1] * (largest - value) + rounding + 1e-6 * value;
    }
    ts_array_set(verdict, TS_RITZ_CONVERGED, 0, converged);
    ts_array_set(verdict, TS_RITZ_LARGEST, 0, largest);
}

static TsCost ritz_cost(const TsArray *operands)
{
    double m = (double)operands[1].rows, rotations = ASSUMED_SWEEPS * m * m / 2;
    return (TsCost){.streamed = 4 * m * m * m + 6 * m * rotations, .divided = 5 * rotations};
}

const TsOp ts_op_rayleigh_ritz = {
    .name = "Rayleigh-Ritz", .cost = ritz_cost, .run = rayleigh_ritz, .access = "rww"};
