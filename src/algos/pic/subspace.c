/* Power iteration on a sparse graph, with several vectors.
 *
 * One vector that starts from the degrees cannot tell clusters of equal density apart, and several that run
 * on their own all end in the same direction. So these are kept orthogonal, and stop when the k slowest
 * directions of the walk stand still: subspace iteration (Rutishauser, 1970). With L = I - S, those are the
 * eigenvectors of L's least values. Between two Rayleigh-Ritz steps, the products with S build a Chebyshev
 * polynomial that damps all values above those of V. That takes about the square root of the steps of plain
 * powers, and damps the oscillation on a bipartite graph too. A step costs a term for each entry and vector.
 */
#include "subspace.h"

#include <math.h>

#include <gsl/gsl_cblas.h>
#include <taihusim/lanes.h>
#include <taihusim/loops.h>

#include "graph.h"

#define FEWEST_SPARE_VECTORS 4
#define VECTORS_MULTIPLE 8 /* which fills whole registers */
#define MOST_GROWTH 1e3    /* of one vector over another within a polynomial; more would cost their digits */
#define FIRST_DEGREE 16    /* later polynomials at most double the steps so far */

/* The polynomial in (centre - L) / radius, which is at most 1 for values from centre - radius to 2. */
typedef struct {
    double centre, radius;
    gint64 degree, done;
} Filter;

typedef struct {
    const TsGraph *graph;
    const TsShard *shard;
    const TsProduct *product;
    TsArray v, other; /* `other` is the v before, or LV */
    TsArray products, rotation, verdict;
    Filter filter;
} Subspace;

static TsArray own(const Subspace *subspace, TsArray vectors)
{
    return ts_graph_own_rows(subspace->graph, vectors);
}

static void swap_vectors(Subspace *subspace)
{
    TsArray spare = subspace->v;
    subspace->v = subspace->other;
    subspace->other = spare;
}

/* ---- The start ---- */

/* The roots of the degrees within one component are an eigenvector of value 0. The other vectors are random.
 */
static void start(const Subspace *subspace)
{
    const TsGraph *graph = subspace->graph;
    const TsProblem *problem = subspace->shard->problem;
    TsArray v = own(subspace, subspace->v);
    gint64 components = graph->component_ends.rows, component = 0;
    for (gint64 i = 0; problem->has_data && i < v.rows; i++) {
        gint64 vertex = graph->own.first + i;
        while (ts_array_get(&graph->component_ends, component, 0) <= (double)vertex)
            component++;
        ts_array_set(&v, i, component, ts_array_get(&graph->roots, i, 0));
        for (gint64 u = components; u < v.columns; u++)
            ts_array_set(&v, i, u, ts_random(problem->seed, TS_PIC_STREAM_VECTORS + u, vertex) - 0.5);
    }
    ts_mpe_work(subspace->shard->rank,
                (TsCost){.cycles = ts_loop_cycles(&ts_loop_random, (double)v.rows * v.columns)});
}

/* ---- The two kinds of step ---- */

static TsCost rotate_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[1].rows, .columns = operands[2].rows, .length = operands[1].columns};
}

static void rotate(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) v = ts_doubles(&operands[1]), rotation = ts_doubles(&operands[2]);
    gint64 m = operands[1].columns;
#pragma omp parallel for if (ts_lanes_worth_threads((double)operands[1].rows * operands[2].rows * m))
    for (gint64 i = 0; i < operands[1].rows; i++)
        for (gint64 j = 0; j < operands[2].rows; j++)
            ts_array_set(&operands[0], i, j,
                         cblas_ddot((int)m, v.values + i * m, 1, rotation.values + j * m, 1));
}

static const TsPairOp rotate_op = {
    .name = "rotate",
    .cost = rotate_cost,
    .run = rotate,
    .arithmetic = TS_ARITHMETIC_BLOCKED,
    .operands =
        {
            {"rotated", TS_PAIR_MATRIX, TS_PAIR_WRITTEN},
            {"vectors", TS_PAIR_OWN, TS_PAIR_READ},
            {"rotation", TS_PAIR_OTHERS, TS_PAIR_READ},
        },
};

/* Turns V into its Ritz vectors. Returns whether the first k have converged. */
static gboolean ritz_step(Subspace *subspace)
{
    const TsShard *shard = subspace->shard;
    const TsPicPlan *plan = shard->problem->plan;
    ts_phase(shard->rank, "multiply");
    ts_product_run(subspace->product, (TsFactors){.product = -1, .same = 1}, subspace->v, subspace->other);

    ts_phase(shard->rank, "orthogonalise");
    TsArray v = own(subspace, subspace->v), lv = own(subspace, subspace->other),
            products = subspace->products;
    gint64 m = v.columns;
    ts_shard_cross_products(shard, v, v, ts_array_rows(products, (TsRange){0, m}));
    ts_shard_cross_products(shard, v, lv, ts_array_rows(products, (TsRange){m, m}));
    ts_shard_cross_products(shard, lv, lv, ts_array_rows(products, (TsRange){2 * m, m}));
    ts_reduce(shard->rank, shard->comm, 0, ts_shard_place(shard, TS_ON_EITHER), &ts_op_add, products);
    if (ts_shard_is_root(shard))
        ts_shard_apply(shard, TS_ON_MPE, &ts_op_rayleigh_ritz, TS_SCALARS(shard->problem->k, plan->tolerance),
                       products, subspace->rotation, subspace->verdict);
    ts_broadcast(shard->rank, shard->comm, 0, subspace->rotation);
    ts_broadcast(shard->rank, shard->comm, 0, subspace->verdict);
    ts_shard_pairs(shard, &rotate_op, NULL, lv, v, subspace->rotation);
    swap_vectors(subspace);
    return shard->problem->has_data && ts_array_get(&subspace->verdict, TS_RITZ_CONVERGED, 0) != 0;
}

/* The last step of all is left for a Rayleigh-Ritz step. By shape, only the first step is one. */
static Filter choose_filter(const Subspace *subspace, gint64 steps)
{
    const TsProblem *problem = subspace->shard->problem;
    const TsPicPlan *plan = problem->plan;
    if (!problem->has_data)
        return (Filter){.centre = 1, .radius = 1, .degree = plan->most_steps};
    double edge = CLAMP(ts_array_get(&subspace->verdict, TS_RITZ_LARGEST, 0), 0, 1.5);
    Filter filter = {.centre = 1 + edge / 2, .radius = 1 - edge / 2};
    gint64 most = MIN(MAX(steps, FIRST_DEGREE), plan->most_steps - steps - 1);
    /* The polynomial's value at 0, by the same recurrence. */
    double x = filter.centre / filter.radius, before = 1, growth = x;
    for (; filter.degree < most && growth <= MOST_GROWTH; filter.degree++) {
        double next = 2 * x * growth - before;
        before = growth;
        growth = next;
    }
    return filter;
}

/* T_1 = x and T_j+1 = 2 x T_j - T_j-1, where x = (S + centre - 1) / radius. */
static void filter_step(Subspace *subspace)
{
    Filter *filter = &subspace->filter;
    TsFactors factors = {.product = 1 / filter->radius, .same = (filter->centre - 1) / filter->radius};
    if (filter->done++ > 0)
        factors = (TsFactors){.product = 2 * factors.product, .same = 2 * factors.same, .earlier = -1};
    ts_phase(subspace->shard->rank, "multiply");
    ts_product_run(subspace->product, factors, subspace->v, subspace->other);
    swap_vectors(subspace);
}

/* ---- The whole ---- */

static void iterate(Subspace *subspace, TsPicVectors *vectors)
{
    const TsShard *shard = subspace->shard;
    gint64 most_steps = ((const TsPicPlan *)shard->problem->plan)->most_steps;
    vectors->steps = most_steps;
    TS_FOR_ROUNDS (shard->rank, round, shard->comm, most_steps, TS_ROUNDS_OPEN) {
        ts_progress(shard->rank, "step", round.first, most_steps);
        if (subspace->filter.done < subspace->filter.degree) {
            filter_step(subspace);
        } else {
            vectors->converged = ritz_step(subspace);
            subspace->filter = choose_filter(subspace, round.first + 1);
        }
        ts_iteration_done(shard->rank);
        if (vectors->converged) {
            vectors->steps = round.first + 1;
            break;
        }
    }
}

static TsCost scale_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns, .divided = operands[0].rows};
}

/* (eigenvectors of W, those of S, the roots of the row sums) */
static void scale(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++) {
        double factor = 1 / ts_array_get(&operands[2], i, 0);
        for (gint64 u = 0; u < operands[0].columns; u++)
            ts_array_set(&operands[0], i, u, ts_array_get(&operands[1], i, u) * factor);
    }
}

static const TsOp scale_op = {.name = "scale", .cost = scale_cost, .run = scale, .access = "wrr"};

/* (a row for each sample, their vertices, a row for each vertex). A sample with no vertex keeps its zeros. */
static void look_up(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const gint32 *vertices = operands[1].data;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        if (vertices[i] < 0)
            continue;
        TsArray to = ts_array_rows(operands[0], (TsRange){i, 1}),
                from = ts_array_rows(operands[2], (TsRange){vertices[i], 1});
        ts_array_copy(&to, &from);
    }
}

static const TsOp look_up_op = {.name = "look up", .cost = scale_cost, .run = look_up, .access = "urr"};

/* The first k vectors, as W has them. */
static void gather_vectors(const Subspace *subspace, TsPicVectors *vectors)
{
    const TsShard *shard = subspace->shard;
    const TsGraph *graph = subspace->graph;
    gint64 k = shard->problem->k;
    ts_phase(shard->rank, "kmeans");
    vectors->all = ts_shard_array(shard, subspace->v.type, graph->vertices, k);
    vectors->own = ts_shard_array(shard, subspace->v.type, shard->own.rows, k);
    ts_shard_apply(shard, TS_ON_EITHER, &scale_op, NULL, own(subspace, vectors->all),
                   ts_array_columns(own(subspace, subspace->v), (TsRange){0, k}), graph->roots);
    ts_allgather(shard->rank, shard->comm, vectors->all);
    vectors->vertex_of = graph->vertex_of;
    ts_shard_apply(shard, TS_ON_MPE, &look_up_op, NULL, vectors->own,
                   ts_shard_own_rows(shard, graph->vertex_of), vectors->all);
}

/* The spare ones widen the gap to the values that are damped. */
static gint64 count_vectors(gint64 k)
{
    gint64 fewest = k + MAX(k / 4, FEWEST_SPARE_VECTORS);
    return (fewest + VECTORS_MULTIPLE - 1) / VECTORS_MULTIPLE * VECTORS_MULTIPLE;
}

static TsArray new_vectors(const TsShard *shard, TsRange window, gint64 count)
{
    TsArray vectors = ts_shard_array(shard, shard->problem->real, window.size, count);
    vectors.first_row = window.first;
    return vectors;
}

TsPicVectors ts_pic_iterate_sparse(TsShard *shard)
{
    TsGraph graph = ts_pic_graph(shard);
    gint64 m = MIN(count_vectors(shard->problem->k), graph.vertices);
    ts_shard_report(shard, "vectors", (double)m);
    g_autoptr(TsProduct) product = ts_product_new(&graph, m);
    Subspace subspace = {
        .graph = &graph,
        .shard = shard,
        .product = product,
        .v = new_vectors(shard, ts_product_window(product), m),
        .other = new_vectors(shard, ts_product_window(product), m),
        .products = ts_shard_array(shard, TS_WIDE, 3 * m, m),
        .rotation = ts_shard_array(shard, shard->problem->real, m, m),
        .verdict = ts_shard_array(shard, TS_F64, TS_RITZ_ROWS, 1),
    };
    start(&subspace);

    TsPicVectors vectors = {.has_joined = graph.has_joined};
    ts_pic_steps_begin(shard);
    iterate(&subspace, &vectors);
    ts_pic_steps_end(shard, &vectors);
    gather_vectors(&subspace, &vectors);
    return vectors;
}
