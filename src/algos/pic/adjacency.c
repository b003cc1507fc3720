/* From edges to the matrix S of graph.h, on one MPE. It costs a few passes over the edges.
 *
 * The affinity is (A + A') / 2 without its diagonal. A breadth-first search finds the components and numbers
 * the vertices, as Cuthill and McKee do, so that a row's entries lie near the diagonal. */
#include "adjacency.h"

#include <math.h>
#include <stdlib.h>

#include <taihusim/host.h>
#include <taihusim/text.h>

#include "joining.h"

#define NEGLIGIBLE 1e-30 /* of the largest weight; a lighter edge is none */
#define LEAP 4
#define SMALL_COMPONENT 20 /* one is left out if the largest has this many times k as many samples */

/* ---- Edges ---- */

typedef struct {
    const TsArray *array;
    gboolean triples;
    gint64 count;
    double largest; /* weight */
} Source;

typedef struct {
    gint64 from, to;
    double weight;
} Edge;

/* A cluster of fewer samples than the neighbours has to find the rest elsewhere. Such an edge is far longer
 * than the sample's first ones, and than any of its other end's. */
static gboolean is_leap(const TsArray *neighbors, gint64 row, TsBest edge)
{
    const gint64 company = 2;
    if (neighbors->columns <= company)
        return FALSE;
    double near = ((const TsBest *)ts_array_at(neighbors, row, company - 1))->value;
    double reach = ((const TsBest *)ts_array_at(neighbors, edge.index, neighbors->columns - 1))->value;
    return reach > 0 && edge.value > LEAP * LEAP * fmax(near, reach);
}

static Edge edge_at(const Source *source, gint64 number)
{
    const TsArray *array = source->array;
    if (source->triples)
        return (Edge){(gint64)ts_array_get(array, number, 0), (gint64)ts_array_get(array, number, 1),
                      ts_array_get(array, number, 2)};
    gint64 row = number / array->columns, column = number % array->columns;
    if (array->type == TS_BEST) {
        TsBest edge = *(const TsBest *)ts_array_at(array, row, column);
        return (Edge){row, edge.index, is_leap(array, row, edge) ? 0 : 1};
    }
    return (Edge){row, column, ts_array_get(array, row, column)};
}

static Source read_source(const TsArray *array, gboolean triples)
{
    Source source = {
        .array = array, .triples = triples, .count = array->rows * (triples ? 1 : array->columns)};
    for (gint64 number = 0; number < source.count; number++) {
        Edge edge = edge_at(&source, number);
        if (edge.from == edge.to)
            continue;
        if (edge.weight < 0)
            ts_fail(TS_ERROR_INPUT,
                    "--affinity precomputed: row %s, column %s (from 1) holds %s, and an affinity cannot be "
                    "negative; "
                    "give the adjacency or similarity matrix, with 0 for no edge",
                    ts_text_count(edge.from + 1).text, ts_text_count(edge.to + 1).text,
                    ts_text_number(edge.weight, 6).text);
        source.largest = fmax(source.largest, edge.weight);
    }
    return source;
}

static gboolean counts(const Source *source, Edge edge)
{
    return edge.from != edge.to && edge.weight > NEGLIGIBLE * source->largest;
}

/* ---- Symmetric rows, by the samples' own numbers ---- */

typedef struct {
    gint64 n;
    gint64 *starts, *ends; /* of each row among the entries */
    TsBest *entries;       /* a weight and a column */
    double *sums;
} Rows;

static void rows_clear(Rows *rows)
{
    g_free(rows->starts);
    g_free(rows->ends);
    g_free(rows->entries);
    g_free(rows->sums);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

static int by_index(const void *a, const void *b)
{
    const TsBest *first = a, *second = b;
    if (first->index != second->index)
        return first->index < second->index ? -1 : 1;
    return (first->value > second->value) - (first->value < second->value);
}

/* Sorts a row, and adds up the entries of one column. */
static void merge_row(const Rows *rows, gint64 row)
{
    TsBest *entries = rows->entries + rows->starts[row];
    gint64 count = rows->ends[row] - rows->starts[row], kept = 0;
    qsort(entries, count, sizeof *entries, by_index);
    for (gint64 i = 0; i < count; i++) {
        rows->sums[row] += entries[i].value;
        if (kept > 0 && entries[kept - 1].index == entries[i].index)
            entries[kept - 1].value += entries[i].value;
        else
            entries[kept++] = entries[i];
    }
    rows->ends[row] = rows->starts[row] + kept;
}

static void check_size(gint64 entries)
{
    g_autoptr(GError) error = NULL;
    if (entries > G_MAXINT32)
        ts_fail(TS_ERROR_INPUT, "the graph has %s entries, and pic takes at most 2^31 - 1; keep fewer edges",
                ts_text_count(entries).text);
    if (!ts_host_can_hold((double)entries * sizeof(TsBest), "the graph", &error))
        ts_fail(TS_ERROR_INPUT, "%s", error->message);
}

/* A sample with no edge gets one to itself. */
static Rows symmetric_rows(const Source *source, gint64 n)
{
    Rows rows = {
        .n = n,
        .starts = g_malloc0_n(n + 1, sizeof *rows.starts),
        .ends = g_malloc0_n(n, sizeof *rows.ends),
        .sums = g_malloc0_n(n, sizeof *rows.sums),
    };
    for (gint64 number = 0; number < source->count; number++) {
        Edge edge = edge_at(source, number);
        rows.starts[edge.from + 1] += counts(source, edge);
        rows.starts[edge.to + 1] += counts(source, edge);
    }
    for (gint64 row = 0; row < n; row++) {
        rows.starts[row + 1] = rows.starts[row] + MAX(rows.starts[row + 1], 1);
        rows.ends[row] = rows.starts[row];
    }
    check_size(rows.starts[n]);

    rows.entries = g_malloc0_n(rows.starts[n], sizeof *rows.entries);
    for (gint64 number = 0; number < source->count; number++) {
        Edge edge = edge_at(source, number);
        if (counts(source, edge)) {
            rows.entries[rows.ends[edge.from]++] = (TsBest){edge.weight / source->largest / 2, edge.to};
            rows.entries[rows.ends[edge.to]++] = (TsBest){edge.weight / source->largest / 2, edge.from};
        }
    }
    for (gint64 row = 0; row < n; row++) {
        if (rows.ends[row] == rows.starts[row])
            rows.entries[rows.ends[row]++] = (TsBest){1, row};
        merge_row(&rows, row);
    }
    return rows;
}

/* ---- Components ---- */

/* A breadth-first search, which may go on from several samples in turn. */
typedef struct {
    const Rows *rows;
    gint32 *places; /* of each sample in `order`, or -1 */
    gint32 *order;
    gint64 reached;
} Search;

static void restart(Search *search)
{
    search->reached = 0;
    for (gint64 i = 0; i < search->rows->n; i++)
        search->places[i] = -1;
}

static void reach(Search *search, gint64 sample)
{
    if (search->places[sample] >= 0)
        return;
    search->places[sample] = (gint32)search->reached;
    search->order[search->reached++] = (gint32)sample;
}

static void search_from(Search *search, gint64 sample)
{
    const Rows *rows = search->rows;
    gint64 next = search->reached;
    for (reach(search, sample); next < search->reached; next++)
        for (gint64 at = rows->starts[search->order[next]]; at < rows->ends[search->order[next]]; at++)
            reach(search, rows->entries[at].index);
}

typedef struct {
    gint64 first, size; /* in the order of the search */
    gint64 far_end;     /* the sample that was reached last: a search from there has narrow levels */
} Component;

static int by_size(gconstpointer a, gconstpointer b)
{
    const Component *first = a, *second = b;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return (first->far_end > second->far_end) - (first->far_end < second->far_end);
}

/* Of Component, the largest first. */
static GArray *find_components(Search *search)
{
    GArray *components = g_array_new(FALSE, FALSE, sizeof(Component));
    restart(search);
    for (gint64 sample = 0; sample < search->rows->n; sample++) {
        if (search->places[sample] >= 0)
            continue;
        gint64 before = search->reached;
        search_from(search, sample);
        Component component = {
            .first = before, .size = search->reached - before, .far_end = search->order[search->reached - 1]};
        g_array_append_val(components, component);
    }
    g_array_sort(components, by_size);
    return components;
}

/* Each component is a cluster at least, so no more than k are kept, unless there are samples to join them by.
 * Nor is a tiny one kept, which would take the place of a real cluster. */
static gint64 count_kept(const GArray *components, const TsProblem *problem)
{
    const Component *all = (const Component *)components->data;
    gboolean has_samples = ((const TsPicPlan *)problem->plan)->affinity == TS_AFFINITY_NEIGHBORS;
    gint64 k = problem->k, most = has_samples ? MAX(TS_PIC_MOST_JOINED, k) : k, kept = 1;
    while (kept < MIN(components->len, most) && all[kept].size * SMALL_COMPONENT * k >= all[0].size)
        kept++;
    return kept;
}

/* For each of the first `kept` components, the first one of its cluster. */
static gint64 *group_components(const TsShard *shard, const Search *search, const GArray *components,
                                gint64 kept)
{
    g_autofree const gint32 **members = g_malloc0_n(kept, sizeof *members);
    g_autofree gint64 *sizes = g_malloc0_n(kept, sizeof *sizes), *groups = g_malloc0_n(kept, sizeof *groups);
    for (gint64 i = 0; i < kept; i++) {
        members[i] = search->order + g_array_index(components, Component, i).first;
        sizes[i] = g_array_index(components, Component, i).size;
        groups[i] = i;
    }
    return kept > shard->problem->k ? ts_pic_join(shard, members, sizes, kept) : g_steal_pointer(&groups);
}

static void report_components(const TsShard *shard, gint64 components, gint64 kept, gint64 vertices)
{
    const TsPicPlan *plan = shard->problem->plan;
    ts_shard_report(shard, "components", (double)components);
    if (kept == components || shard->problem->k == 1)
        return;
    g_autofree char *text = g_strdup_printf(
        "the graph falls into %s components. The clusters are those of the largest %s; %s of the %s samples "
        "have no path to them",
        ts_text_count(components).text, kept == 1 ? "one" : ts_text_count(kept).text,
        ts_text_count(shard->n - vertices).text, ts_text_count(shard->n).text);
    if (plan->affinity == TS_AFFINITY_NEIGHBORS)
        ts_warn(
            shard->problem,
            "%s, and join the nearest; more --neighbors would link them, and a larger -k may keep them apart",
            text);
    else if (2 * vertices >= shard->n)
        ts_warn(shard->problem, "%s, and got an arbitrary cluster; a larger -k may keep them apart", text);
    else
        ts_no_structure(shard->problem,
                        "%s, and would get an arbitrary cluster; a larger -k may keep them apart", text);
}

/* ---- The matrix ---- */

static void fill_matrix(const TsShard *shard, const Search *search, TsAdjacency *adjacency)
{
    const Rows *rows = search->rows;
    gint64 count = 0;
    for (gint64 vertex = 0; vertex < search->reached; vertex++)
        count += rows->ends[search->order[vertex]] - rows->starts[search->order[vertex]];
    adjacency->row_ends = ts_shard_array(shard, TS_I32, search->reached, 1);
    adjacency->roots = ts_shard_array(shard, shard->problem->real, search->reached, 1);
    adjacency->entries = ts_shard_array(shard, TS_BEST, count, 1);

    TsBest *entries = adjacency->entries.data;
    gint64 filled = 0;
    for (gint64 vertex = 0; vertex < search->reached; vertex++) {
        gint64 sample = search->order[vertex];
        for (const TsBest *edge = rows->entries + rows->starts[sample];
             edge < rows->entries + rows->ends[sample]; edge++)
            entries[filled++] = (TsBest){edge->value / sqrt(rows->sums[sample] * rows->sums[edge->index]),
                                         search->places[edge->index]};
        ts_array_set(&adjacency->row_ends, vertex, 0, (double)filled);
        ts_array_set(&adjacency->roots, vertex, 0, sqrt(rows->sums[sample]));
    }
}

TsAdjacency ts_pic_adjacency(const TsShard *shard, const TsArray *source, gboolean triples)
{
    Source edges = read_source(source, triples);
    g_auto(Rows) rows = symmetric_rows(&edges, shard->n);
    TsAdjacency adjacency = {.vertex_of = ts_shard_array(shard, TS_I32, shard->n, 1)};
    g_autofree gint32 *order = g_malloc0_n(shard->n, sizeof *order);
    Search search = {.rows = &rows, .places = adjacency.vertex_of.data, .order = order};

    g_autoptr(GArray) components = find_components(&search);
    gint64 kept = count_kept(components, shard->problem);
    g_autofree gint64 *groups = group_components(shard, &search, components, kept);
    adjacency.component_ends = ts_shard_array(shard, TS_I32, MIN(kept, shard->problem->k), 1);
    adjacency.has_joined = kept > shard->problem->k;
    restart(&search);
    for (gint64 group = 0, ended = 0; group < kept; group++) {
        if (groups[group] != group)
            continue;
        for (gint64 i = group; i < kept; i++)
            if (groups[i] == group)
                search_from(&search, g_array_index(components, Component, i).far_end);
        ts_array_set(&adjacency.component_ends, ended++, 0, (double)search.reached);
    }
    report_components(shard, components->len, kept, search.reached);
    fill_matrix(shard, &search, &adjacency);
    return adjacency;
}
