/* Equal values, or a gap by chance, break one cluster into several components, and the graph has no word on
 * which belong together. So the samples decide: gaps are closed until k groups are left.
 *
 * Narrow gaps and small groups go first, which suits clusters of any shape. If that leaves gaps that are no
 * wider, as in rounded data, it tells nothing, and Ward's rule chooses among the gaps instead. */
#include "joining.h"

#include <taihusim/host.h>

#define CLEARLY_WIDER 2.5 /* one value that rounded data lacks makes 2 */

typedef struct {
    const TsShard *shard;
    const gint32 *const *members;
    const gint64 *sizes;
    gint64 count;
    GArray *gaps; /* of TsTreeEdge, between components */
} Components;

/* The edges of a spanning tree of some samples that join two components. */
static GArray *find_gaps(const Components *components)
{
    const TsShard *shard = components->shard;
    gint64 step = shard->n / TS_PIC_MOST_JOINED + 1, d = shard->all.columns, rows = 0;
    gint64 most_rows = shard->n / step + components->count;
    g_autofree double *values = g_malloc0_n(most_rows * d, sizeof *values);
    g_autofree gint64 *owners = g_malloc0_n(most_rows, sizeof *owners);
    for (gint64 i = 0; i < components->count; i++) {
        for (gint64 member = 0; member < components->sizes[i]; member += step) {
            for (gint64 u = 0; u < d; u++)
                values[rows * d + u] = ts_array_get(&shard->all, components->members[i][member], u);
            owners[rows++] = i;
        }
    }
    g_autofree TsTreeEdge *tree = ts_host_spanning_tree(&(TsArray){values, TS_F64, rows, d, d});
    ts_mpe_work(shard->rank, (TsCost){.rows = rows, .columns = rows / 2.0, .length = d});
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(TsTreeEdge));
    for (gint64 i = 0; i < rows - 1; i++) {
        TsTreeEdge gap = {owners[tree[i].parent], owners[tree[i].child], tree[i].squared_length};
        if (gap.parent != gap.child)
            g_array_append_val(gaps, gap);
    }
    return gaps;
}

/* Each is kept under its lowest component. */
typedef struct {
    gint64 *of; /* each component */
    double *sizes, *means;
    gint64 d;
} Groups;

static Groups single_groups(const Components *components)
{
    gint64 count = components->count, d = components->shard->all.columns;
    Groups groups = {g_malloc0_n(count, sizeof(gint64)), g_malloc0_n(count, sizeof(double)),
                     g_malloc0_n(count * d, sizeof(double)), d};
    for (gint64 i = 0; i < count; i++) {
        groups.of[i] = i;
        groups.sizes[i] = (double)components->sizes[i];
        for (gint64 member = 0; member < components->sizes[i]; member++)
            for (gint64 u = 0; u < d; u++)
                groups.means[i * d + u] +=
                    ts_array_get(&components->shard->all, components->members[i][member], u) /
                    groups.sizes[i];
    }
    return groups;
}

static void groups_clear(Groups *groups)
{
    g_free(groups->of);
    g_free(groups->sizes);
    g_free(groups->means);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

/* Sizes count under either rule, so that a few outliers do not keep a cluster. */
static double cost_of(const Groups *groups, const TsTreeEdge *gap, gboolean by_ward)
{
    gint64 a = groups->of[gap->parent], b = groups->of[gap->child], d = groups->d;
    double square =
        by_ward ? ts_host_capped_distance(TS_F64, groups->means + a * d, groups->means + b * d, d, INFINITY)
                : gap->squared_length;
    return square * groups->sizes[a] * groups->sizes[b] / (groups->sizes[a] + groups->sizes[b]);
}

static void close_gap(Groups *groups, const TsTreeEdge *gap, gint64 count)
{
    gint64 kept = MIN(groups->of[gap->parent], groups->of[gap->child]);
    gint64 joined = MAX(groups->of[gap->parent], groups->of[gap->child]), d = groups->d;
    groups->sizes[kept] += groups->sizes[joined];
    double share = groups->sizes[joined] / groups->sizes[kept];
    for (gint64 u = 0; u < d; u++)
        groups->means[kept * d + u] += share * (groups->means[joined * d + u] - groups->means[kept * d + u]);
    for (gint64 i = joined; i < count; i++)
        if (groups->of[i] == joined)
            groups->of[i] = kept;
}

/* Tells whether the gaps that stay are clearly wider than those that it has closed. */
static gboolean close_gaps(const Components *components, Groups *groups, gboolean by_ward)
{
    const TsTreeEdge *gaps = (const TsTreeEdge *)components->gaps->data;
    gint64 merges = components->count - components->shard->problem->k;
    ts_mpe_work(
        components->shard->rank,
        (TsCost){.rows = merges, .columns = components->gaps->len, .length = by_ward ? groups->d : 1});
    double widest = 0, narrowest = INFINITY;
    for (gint64 merge = 0; merge < merges; merge++) {
        TsBest cheapest = {INFINITY, -1};
        for (guint i = 0; i < components->gaps->len; i++)
            if (groups->of[gaps[i].parent] != groups->of[gaps[i].child])
                ts_best_offer(&cheapest, cost_of(groups, &gaps[i], by_ward), i);
        widest = fmax(widest, gaps[cheapest.index].squared_length);
        close_gap(groups, &gaps[cheapest.index], components->count);
    }
    for (guint i = 0; i < components->gaps->len; i++)
        if (groups->of[gaps[i].parent] != groups->of[gaps[i].child])
            narrowest = fmin(narrowest, gaps[i].squared_length);
    return narrowest > CLEARLY_WIDER * CLEARLY_WIDER * widest;
}

gint64 *ts_pic_join(const TsShard *shard, const gint32 *const *members, const gint64 *sizes, gint64 count)
{
    Components components = {.shard = shard, .members = members, .sizes = sizes, .count = count};
    g_autoptr(GArray) gaps = components.gaps = find_gaps(&components);
    ts_mpe_work(shard->rank, (TsCost){.streamed = (double)shard->n * shard->all.columns});
    g_auto(Groups) by_width = single_groups(&components);
    if (close_gaps(&components, &by_width, FALSE))
        return g_steal_pointer(&by_width.of);
    g_auto(Groups) by_ward = single_groups(&components);
    close_gaps(&components, &by_ward, TRUE);
    return g_steal_pointer(&by_ward.of);
}
