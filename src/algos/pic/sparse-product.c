/* The sparse matrix S times a few vectors.
 *
 * A CG first gets the rows of the vectors that its entries refer to: from the few CGs next to it if the
 * matrix is narrow, and otherwise by an allgather. Each CPE then takes an even share of the CG's rows,
 * however many entries they have. It reads their entries in tiles, and for each entry asks the DMA for one
 * row of the vectors. A row is summed in the order of its entries, so the result does not depend on the
 * partition. */
#include <taihusim/lanes.h>
#include <taihusim/loops.h>

#include "graph.h"

/* The arrays of the kernel. */
enum {
    RESULT,
    OWN_VECTORS,
    ROW_ENDS,
    ENTRIES,
    WINDOW,
};

/* Its scalars. */
enum {
    PRODUCT,
    SAME,
    EARLIER
};

typedef struct {
    gint64 rows, entries; /* in LDM at a time */
    gint64 assumed_degree;
    /* With data: where each tile of rows starts among the CG's entries. Each CPE has `tiles` + 1 of these,
     * the last being its end. So the recording has each CPE's true work. */
    gint64 tiles;
    gint32 starts[];
} Sizes;

/* A stretch of the vectors that goes to a peer, or comes from it. */
typedef struct {
    gint64 peer;
    TsRange vertices;
    gboolean outward;
} Transfer;

struct TsProduct {
    const TsGraph *graph;
    GArray *transfers; /* of Transfer; NULL for an allgather */
    Sizes *sizes;
    gsize sizes_bytes;
};

/* ---- On tiles ---- */

/* (wide sums, row ends, entries, the row of the vectors for each entry, the entries' numbers). The sums go on
 * from tile to tile, in their high parts. */
static void add_entries(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const gint32 *ends = operands[1].data;
    const TsBest *entries = operands[2].data;
    gint64 row = 0;
    for (gint64 i = 0; i < operands[2].rows; i++) {
        while (row < operands[0].rows - 1 && ends[row] <= operands[4].first_row + i)
            row++;
        TsWide *sums = ts_array_at(&operands[0], row, 0);
        for (gint64 u = 0; u < operands[0].columns; u++)
            sums[u].high += entries[i].value * ts_array_get(&operands[3], i, u);
    }
}

/* An entry also costs a test for the row's end, and the address of its request. */
static TsCost cost_of_entries(double entries, double vectors)
{
    static const TsLoop entry = {.body =
                                     "column = load-integer; end = load-integer; more = integer PLACE end;"
                                     "address = integer column; store address; branch more"};
    return (TsCost){.streamed = entries * vectors, .cycles = ts_loop_cycles(&entry, entries)};
}

static TsCost add_entries_cost(const TsArray *operands)
{
    return cost_of_entries((double)operands[2].rows, (double)operands[0].columns);
}

static const TsOp add_entries_op = {
    .name = "multiply", .cost = add_entries_cost, .run = add_entries, .access = "urrri"};

static inline double combined(const double *scalars, double product, double same, double earlier)
{
    return scalars[PRODUCT] * product + scalars[SAME] * same + scalars[EARLIER] * earlier;
}

/* (result, own vectors, wide sums) */
static void combine(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        for (gint64 u = 0; u < operands[0].columns; u++)
            ts_array_set(&operands[0], i, u,
                         combined(scalars, ts_array_get(&operands[2], i, u), ts_array_get(&operands[1], i, u),
                                  ts_array_get(&operands[0], i, u)));
}

static TsCost combine_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 2.0 * operands[0].rows * operands[0].columns};
}

static const TsOp combine_op = {.name = "combine", .cost = combine_cost, .run = combine, .access = "urr"};

/* ---- The program ---- */

typedef struct {
    TsCpe *cpe;
    const Sizes *sizes;
    TsSpan own;                                             /* rows */
    TsBlock result, vectors, ends, sums, entries, gathered; /* in LDM */
} Part;

static TsBlock own_rows(const Part *part, int argument, TsSpan rows)
{
    return ts_rows(ts_rows(ts_argument(part->cpe, argument), part->own), rows);
}

static void multiply_rows(const Part *part, TsSpan rows, TsRange their_entries)
{
    TsCpe *cpe = part->cpe;
    TsBlock window = ts_argument(cpe, WINDOW),
            stored = ts_rows(ts_argument(cpe, ENTRIES), ts_span(their_entries));
    TsBlock ends = ts_dma_get(cpe, part->ends, own_rows(part, ROW_ENDS, rows));
    TsBlock sums = ts_corner(part->sums, rows.size, window.columns.size);
    ts_compute(cpe, &ts_op_clear, sums);
    TS_FOR_TILES (cpe, tile, their_entries.size, part->sizes->entries) {
        TsBlock entries = ts_dma_get(cpe, part->entries, ts_rows(stored, tile));
        TsBlock gathered = ts_corner(part->gathered, tile.size, window.columns.size);
        TS_FOR_STORED_MATCHES (cpe, entry, entries, ts_rows(stored, tile), window, tile.size)
            ts_dma_get(cpe, ts_rows(gathered, entry.row), ts_rows(window, entry.target));
        ts_compute(cpe, &add_entries_op, sums, ends, entries, gathered, ts_rows(stored, tile));
    }
    TsBlock result = ts_dma_get(cpe, part->result, own_rows(part, RESULT, rows));
    ts_compute(cpe, &combine_op, result, ts_dma_get(cpe, part->vectors, own_rows(part, OWN_VECTORS, rows)),
               sums);
    ts_dma_put(cpe, own_rows(part, RESULT, rows), result);
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    TsBlock all = ts_argument(cpe, RESULT);
    gint64 vectors = all.columns.size;
    Part part = {
        .cpe = cpe, .sizes = sizes, .own = ts_span(ts_share(all.rows.size, TS_CPES, ts_cpe_id(cpe)))};
    part.result = ts_ldm_reserve(cpe, "result", all.type, sizes->rows, vectors, TS_BUFFER_SINGLE);
    part.vectors = ts_ldm_reserve(cpe, "own vectors", all.type, sizes->rows, vectors, TS_BUFFER_SINGLE);
    part.ends = ts_ldm_reserve(cpe, "row ends", TS_I32, sizes->rows, 1, TS_BUFFER_SINGLE);
    part.sums = ts_ldm_reserve(cpe, "sums", TS_WIDE, sizes->rows, vectors, TS_BUFFER_SINGLE);
    part.entries = ts_ldm_reserve(cpe, "entries", TS_BEST, sizes->entries, 1, TS_BUFFER_SINGLE);
    part.gathered =
        ts_ldm_reserve(cpe, "neighbours' vectors", all.type, sizes->entries, vectors, TS_BUFFER_SINGLE);

    if (sizes->assumed_degree > 0) {
        TS_FOR_TILES (cpe, rows, part.own.size, sizes->rows)
            multiply_rows(&part, rows, (TsRange){0, rows.size * sizes->assumed_degree});
        return;
    }
    const gint32 *start = sizes->starts + ts_cpe_id(cpe) * (sizes->tiles + 1);
    for (gint64 first = 0; first < part.own.size; first += sizes->rows, start++)
        multiply_rows(&part, ts_span((TsRange){first, MIN(sizes->rows, part.own.size - first)}),
                      (TsRange){start[0], start[1] - start[0]});
}

/* ---- The shortcut ---- */

#define LANES 4
#define CHUNK 8         /* vectors whose sums stay in two registers */
#define BLOCK_ROWS 1024 /* that a thread takes at a time */

typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

/* CHUNK values from `at` on. `type` is a constant. */
TS_INLINE void load_chunk(gconstpointer data, TsType type, gint64 at, TsLanes chunk[2])
{
    TS_UNROLL
    for (int half = 0; half < 2; half++) {
        if (type == TS_F32)
            chunk[half] =
                __builtin_convertvector(((const Floats *)((const float *)data + at))[half], TsLanes);
        else
            chunk[half] = ((const TsLanes *)((const double *)data + at))[half];
    }
}

/* CHUNK columns of one row, whose entries are `some`. */
TS_INLINE void multiply_chunk(const TsArray *arrays, const double *scalars, TsType type, gint64 row,
                              gint64 column, TsRange some)
{
    const TsBest *entries = (const TsBest *)arrays[ENTRIES].data + some.first;
    gint64 stride = arrays[WINDOW].stride, origin = column - arrays[WINDOW].first_row * stride,
           at = row * stride + column;
    TsLanes sums[2] = {0}, x[2], earlier[2];
    for (gint64 i = 0; i < some.size; i++) {
        load_chunk(arrays[WINDOW].data, type, origin + entries[i].index * stride, x);
        sums[0] += entries[i].value * x[0];
        sums[1] += entries[i].value * x[1];
    }
    load_chunk(arrays[OWN_VECTORS].data, type, at, x);
    load_chunk(arrays[RESULT].data, type, at, earlier);
    TS_UNROLL
    for (int half = 0; half < 2; half++) {
        TsLanes result =
            scalars[PRODUCT] * sums[half] + scalars[SAME] * x[half] + scalars[EARLIER] * earlier[half];
        if (type == TS_F32)
            ((Floats *)((float *)arrays[RESULT].data + at))[half] = __builtin_convertvector(result, Floats);
        else
            ((TsLanes *)((double *)arrays[RESULT].data + at))[half] = result;
    }
}

/* The same for one column. Only the smallest graphs have a number of vectors that needs this. */
static void multiply_column(const TsArray *arrays, const double *scalars, gint64 row, gint64 column,
                            TsRange some)
{
    const TsBest *entries = (const TsBest *)arrays[ENTRIES].data + some.first;
    double sum = 0;
    for (gint64 i = 0; i < some.size; i++)
        sum += entries[i].value *
               ts_array_get(&arrays[WINDOW], entries[i].index - arrays[WINDOW].first_row, column);
    ts_array_set(&arrays[RESULT], row, column,
                 combined(scalars, sum, ts_array_get(&arrays[OWN_VECTORS], row, column),
                          ts_array_get(&arrays[RESULT], row, column)));
}

TS_INLINE void multiply_block(const TsArray *arrays, const double *scalars, gint64 first_row)
{
    const gint32 *ends = arrays[ROW_ENDS].data;
    for (gint64 row = first_row; row < MIN(first_row + BLOCK_ROWS, arrays[RESULT].rows); row++) {
        gint64 start = row > 0 ? ends[row - 1] : arrays[ENTRIES].first_row, column = 0;
        TsRange some = {start - arrays[ENTRIES].first_row, ends[row] - start};
        for (; column + CHUNK <= arrays[RESULT].columns; column += CHUNK) {
            if (arrays[RESULT].type == TS_F32)
                multiply_chunk(arrays, scalars, TS_F32, row, column, some);
            else
                multiply_chunk(arrays, scalars, TS_F64, row, column, some);
        }
        for (; column < arrays[RESULT].columns; column++)
            multiply_column(arrays, scalars, row, column, some);
    }
}

TS_AVX2 static void multiply_block_avx2(const TsArray *arrays, const double *scalars, gint64 first_row)
{
    multiply_block(arrays, scalars, first_row);
}

static void multiply_all(const TsArray *arrays, const double *scalars)
{
#pragma omp parallel for if (ts_lanes_worth_threads((double)arrays[ENTRIES].rows * arrays[RESULT].columns))
    for (gint64 first_row = 0; first_row < arrays[RESULT].rows; first_row += BLOCK_ROWS) {
        if (ts_has_avx2())
            multiply_block_avx2(arrays, scalars, first_row);
        else
            multiply_block(arrays, scalars, first_row);
    }
}

static TsCost multiply_cost(const TsArray *arrays)
{
    TsCost cost = cost_of_entries((double)arrays[ENTRIES].rows, (double)arrays[RESULT].columns);
    cost.streamed += combine_cost(arrays).streamed;
    return cost;
}

static const TsOp shortcut = {
    .name = "multiply", .cost = multiply_cost, .run = multiply_all, .access = "urrrr"};
static const TsKernel kernel = {.name = "sparse multiply", .program = program, .shortcut = &shortcut};

/* ---- On the MPE ---- */

/* The rows get half of the LDM, and the entries the other half. */
static void size_up(TsProduct *product, gint64 vectors)
{
    const TsGraph *graph = product->graph;
    const TsProblem *problem = graph->shard->problem;
    gint64 vector_bytes = vectors * ts_charged_bytes(problem, problem->real),
           half_bytes = problem->ldm_bytes / 2;
    gint64 most_rows = MAX(ts_share(graph->own.size, TS_CPES, 0).size, 1);
    gint64 rows = CLAMP(half_bytes / (3 * vector_bytes + ts_charged_bytes(problem, TS_I32)), 1, most_rows);
    gint64 tiles = problem->has_data ? (most_rows + rows - 1) / rows : 0;

    product->sizes_bytes = sizeof(Sizes) + TS_CPES * (tiles + 1) * sizeof(gint32);
    Sizes *sizes = product->sizes = g_malloc0(product->sizes_bytes);
    sizes->rows = rows;
    sizes->entries = MAX(half_bytes / (vector_bytes + ts_charged_bytes(problem, TS_BEST)), 1);
    sizes->assumed_degree = graph->assumed_degree;
    sizes->tiles = tiles;
    const gint32 *ends = graph->row_ends.data;
    for (int id = 0; problem->has_data && id < TS_CPES; id++) {
        TsRange own = ts_share(graph->own.size, TS_CPES, id);
        for (gint64 tile = 0; tile <= tiles; tile++) {
            gint64 row = own.first + MIN(tile * rows, own.size);
            if (row > 0)
                sizes->starts[id * (tiles + 1) + tile] = (gint32)(ends[row - 1] - graph->entries.first_row);
        }
    }
}

static void plan_transfer(GArray *transfers, Transfer transfer, TsRange held, TsRange wanted)
{
    gint64 first = MAX(held.first, wanted.first),
           end = MIN(held.first + held.size, wanted.first + wanted.size);
    transfer.vertices = (TsRange){first, end - first};
    if (end > first)
        g_array_append_val(transfers, transfer);
}

/* NULL if the windows hold most of the vertices. */
static GArray *plan_transfers(const TsGraph *graph)
{
    TsComm comm = graph->shard->comm;
    if (graph->assumed_degree > 0)
        return NULL;
    gint64 me = ts_comm_rank(graph->shard->rank, comm), wanted = 0;
    for (gint64 peer = 0; peer < comm.size; peer++)
        wanted += ts_graph_window(graph, peer).size;
    if (2 * wanted > comm.size * graph->vertices)
        return NULL;

    GArray *transfers = g_array_new(FALSE, FALSE, sizeof(Transfer));
    for (gint64 peer = 0; peer < comm.size; peer++) {
        if (peer == me)
            continue;
        plan_transfer(transfers, (Transfer){.peer = peer}, ts_share(graph->vertices, comm.size, peer),
                      ts_graph_window(graph, me));
        plan_transfer(transfers, (Transfer){.peer = peer, .outward = TRUE}, graph->own,
                      ts_graph_window(graph, peer));
    }
    return transfers;
}

TsProduct *ts_product_new(const TsGraph *graph, gint64 vectors)
{
    TsProduct *product = g_new0(TsProduct, 1);
    product->graph = graph;
    product->transfers = plan_transfers(graph);
    size_up(product, vectors);
    return product;
}

void ts_product_free(TsProduct *product)
{
    g_clear_pointer(&product->transfers, g_array_unref);
    g_free(product->sizes);
    g_free(product);
}

TsRange ts_product_window(const TsProduct *product)
{
    const TsShard *shard = product->graph->shard;
    if (product->transfers == NULL)
        return (TsRange){0, product->graph->vertices};
    return ts_graph_window(product->graph, ts_comm_rank(shard->rank, shard->comm));
}

static void exchange(const TsProduct *product, TsArray v)
{
    const TsShard *shard = product->graph->shard;
    if (product->transfers == NULL) {
        ts_allgather(shard->rank, shard->comm, v);
        return;
    }
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    for (guint i = 0; i < product->transfers->len; i++) {
        const Transfer *transfer = &g_array_index(product->transfers, Transfer, i);
        TsArray rows =
            ts_array_rows(v, (TsRange){transfer->vertices.first - v.first_row, transfer->vertices.size});
        if (transfer->outward)
            g_ptr_array_add(requests, ts_send_async(shard->rank, shard->comm, transfer->peer, rows));
        else
            g_ptr_array_add(requests, ts_receive_async(shard->rank, shard->comm, transfer->peer, rows));
    }
    for (guint i = 0; i < requests->len; i++)
        ts_wait(shard->rank, requests->pdata[i]);
}

void ts_product_run(const TsProduct *product, TsFactors factors, TsArray v, TsArray result)
{
    const TsGraph *graph = product->graph;
    exchange(product, v);
    if (graph->own.size == 0)
        return;
    ts_shard_run(
        graph->shard,
        &(TsLaunch){
            .kernel = &kernel,
            .sizes = product->sizes,
            .sizes_bytes = product->sizes_bytes,
            .arrays = {[RESULT] = ts_graph_own_rows(graph, result),
                       [OWN_VECTORS] = ts_graph_own_rows(graph, v),
                       [ROW_ENDS] = graph->row_ends,
                       [ENTRIES] = graph->entries,
                       [WINDOW] = v},
            .scalars = {[PRODUCT] = factors.product, [SAME] = factors.same, [EARLIER] = factors.earlier},
        });
}
