/* The Rayleigh-Ritz step: the combinations of a few vectors V that come nearest to eigenvectors of L.
 *
 * If V B is orthonormal, they are V B Z, for the eigenvectors Z of B' V'LV B.
 * GSL's own BLAS has no threads and picks no code by the processor, so the bits do not depend on the host. */
#include <float.h>
#include <math.h>

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <taihusim/lanes.h>

#include "ops.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_matrix, gsl_matrix_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_vector, gsl_vector_free)

/* The blocks of the products. */
enum {
    GRAM,
    MIXED,
    SQUARES
};

static gsl_matrix *multiply(CBLAS_TRANSPOSE_t a_form, const gsl_matrix *a, const gsl_matrix *b)
{
    gsl_matrix *product = gsl_matrix_alloc(a_form == CblasTrans ? a->size2 : a->size1, b->size2);
    gsl_blas_dgemm(a_form, CblasNoTrans, 1, a, b, 0, product);
    return product;
}

/* A block of the products, as it is for the vectors that the columns of `basis` combine. */
static gsl_matrix *in_basis(const TsArray *products, int block, const gsl_matrix *basis)
{
    gint64 m = products->columns;
    TsArray rows = ts_array_rows(*products, (TsRange){block * m, m});
    g_auto(TsDoubles) values = ts_doubles(&rows);
    gsl_matrix_const_view matrix = gsl_matrix_const_view_array(values.values, m, m);
    g_autoptr(gsl_matrix) half = multiply(CblasNoTrans, &matrix.matrix, basis);
    return multiply(CblasTrans, basis, half);
}

/* The combinations of `basis` in which that block is diagonal. `values` gets the diagonal, which rises. */
static gsl_matrix *diagonalise(const TsArray *products, int block, const gsl_matrix *basis,
                               gsl_vector *values)
{
    g_autoptr(gsl_matrix) matrix = in_basis(products, block, basis);
    g_autoptr(gsl_matrix) vectors = gsl_matrix_alloc(values->size, values->size);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(values->size);
    gsl_eigen_symmv(matrix, values, vectors, workspace);
    gsl_eigen_symmv_free(workspace);
    gsl_eigen_symmv_sort(values, vectors, GSL_EIGEN_SORT_VAL_ASC);
    return multiply(CblasNoTrans, basis, vectors);
}

/* B, from the eigenvectors of V'V with V scaled to length 1 (Stathopoulos and Wu, 2002). It has fewer columns
 * than V if some vectors depend on the others. */
static gsl_matrix *orthonormal_basis(const TsArray *products)
{
    gint64 m = products->columns, dependent = 0;
    g_autoptr(gsl_matrix) scaling = gsl_matrix_calloc(m, m);
    for (gint64 i = 0; i < m; i++) {
        double square = ts_array_get(products, GRAM * m + i, i);
        gsl_matrix_set(scaling, i, i, square > 0 ? 1 / sqrt(square) : 0);
    }
    g_autoptr(gsl_vector) squares = gsl_vector_alloc(m);
    g_autoptr(gsl_matrix) orthogonal = diagonalise(products, GRAM, scaling, squares);
    while (dependent < m - 1 && gsl_vector_get(squares, dependent) <= 64 * DBL_EPSILON * m)
        dependent++;
    gsl_matrix *basis = gsl_matrix_alloc(m, m - dependent);
    for (gint64 j = dependent; j < m; j++)
        for (gint64 u = 0; u < m; u++)
            gsl_matrix_set(basis, u, j - dependent,
                           gsl_matrix_get(orthogonal, u, j) / sqrt(gsl_vector_get(squares, j)));
    return basis;
}

/* A residual |Lv - value v|, over the distance to the values that V leaves out, bounds how much of their
 * eigenvectors is left in v. */
static void rayleigh_ritz(const TsArray *operands, const double *scalars)
{
    const TsArray *products = &operands[0], *rotation = &operands[1], *verdict = &operands[2];
    g_autoptr(gsl_matrix) basis = orthonormal_basis(products);
    gint64 independent = (gint64)basis->size2, k = (gint64)scalars[0];
    g_autoptr(gsl_vector) values = gsl_vector_alloc(independent);
    g_autoptr(gsl_matrix) ritz = diagonalise(products, MIXED, basis, values);
    for (gint64 j = 0; j < rotation->rows; j++)
        for (gint64 u = 0; u < rotation->columns; u++)
            ts_array_set(rotation, j, u, j < independent ? gsl_matrix_get(ritz, u, j) : 0);

    g_autoptr(gsl_matrix) squares = in_basis(products, SQUARES, ritz);
    double largest = gsl_vector_max(values);
    double rounding = 16 * (rotation->type == TS_F32 ? FLT_EPSILON : DBL_EPSILON);
    gboolean converged = TRUE;
    for (gint64 j = 0; j < MIN(k, independent); j++) {
        double value = gsl_vector_get(values, j);
        double residual = sqrt(fmax(gsl_matrix_get(squares, j, j) - value * value, 0));
        /* The difference of squares keeps only half of the digits. */
        converged = converged && residual <= scalars[1] * (largest - value) + rounding + 1e-6 * value;
    }
    ts_array_set(verdict, TS_RITZ_CONVERGED, 0, converged);
    ts_array_set(verdict, TS_RITZ_LARGEST, 0, largest);
}

/* Eight products, and twice the symmetric QR method, which takes 4.5 m^3 multiply-adds and some m^2 rotations
 * (Golub and Van Loan, section 8.3). A rotation takes a root and two divisions. */
static TsCost ritz_cost(const TsArray *operands)
{
    double m = (double)operands[1].rows;
    return (TsCost){.streamed = (8 + 2 * 4.5) * m * m * m, .divided = 2 * 3 * m * m};
}

const TsOp ts_op_rayleigh_ritz = {
    .name = "Rayleigh-Ritz", .cost = ritz_cost, .run = rayleigh_ritz, .access = "rww"};
