/* Arithmetic on the host, for writing operations and shortcuts. Nothing here takes simulated time: the cost
 * of the TsOp that calls it does. A `real` is TS_F32 or TS_F64, and x and y point to d values of that type.
 *
 * The canonical distance decides every near-tie in the built-in algorithms. Each difference and its square
 * are rounded to f64 and their sum is kept wide, so it has the same bits however d is cut, on every host. */
#pragma once

#include <math.h>

#include <taihusim.h>

G_BEGIN_DECLS

/* ---- Memory ---- */

/* Bytes of one element on the host. */
TS_API gsize ts_type_size(TsType type);

/* Copies between views of one type and shape. */
TS_API void ts_array_copy(const TsArray *to, const TsArray *from);

/* For an algorithm's check: a TS_ERROR_INPUT that names `what`, if the host cannot spare so many bytes more.
 */
TS_API gboolean ts_host_can_hold(double bytes, const char *what, GError **error);

/* ---- Rows. Each costs d terms, in the widest vectors that the host has. ---- */

/* The canonical squared distance. */
TS_API TsWide ts_host_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d);

/* The canonical squared distance, or `cap` if that is less. It stops early when the cap is surely passed. */
TS_API double ts_host_capped_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d, double cap);

/* The squared distance in working precision. Its last bits vary between hosts, so use it only to rule out. */
TS_API double ts_host_rough_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d);

/* A rough distance has only positive terms, in short sums, so it is good to far better than this margin,
 * unless it underflows or overflows. These give the most and the least that the canonical distance can be, if
 * the rough one is `distance`, or the reverse. */
#define TS_ROUGH_MARGIN 1.001
#define TS_ROUGH_UNDERFLOW 1e-30
#define TS_ROUGH_OVERFLOW 1e37

static inline double ts_rough_most(double distance)
{
    double most = distance * TS_ROUGH_MARGIN + TS_ROUGH_UNDERFLOW;
    return most < TS_ROUGH_OVERFLOW ? most : INFINITY;
}

static inline double ts_rough_least(double distance)
{
    return MIN(distance, TS_ROUGH_OVERFLOW) / TS_ROUGH_MARGIN - TS_ROUGH_UNDERFLOW;
}

/* Adds x to d wide sums. */
TS_API void ts_host_accumulate(TsType real, TsWide *sums, gconstpointer x, gint64 d);

/* ---- Searching ---- */

/* The `index`th of `count` rows from all over `total`: one at random from each equal stretch, since a fixed
 * stride may fall in step with an image's width. `stream` is as for ts_random(). */
TS_API gint64 ts_spread_index(gint64 total, gint64 count, gint64 index, guint64 stream);

/* For sorting doubles, the least first. */
TS_API int ts_double_compare(gconstpointer a, gconstpointer b);

/* Makes (value, index) the best if it is less, or equal with a lower index. An index of -1 is ignored. */
static inline void ts_best_offer(TsBest *best, double value, gint64 index)
{
    if (index >= 0 &&
        (best->index < 0 || value < best->value || (value == best->value && index < best->index)))
        *best = (TsBest){value, index};
}

/* Writes a TsBest for each sample: its nearest centroid by the canonical distance, numbered from
 * centroids->first_row on. `penalties` is NULL, or has a finite value that is not negative to add to each
 * centroid's distances. Without `with_distances`, only the indices have a meaning. It costs one matrix
 * product in working precision. */
TS_API void ts_host_nearest(const TsArray *samples, const TsArray *centroids, const double *penalties,
                            const TsArray *nearest, gboolean with_distances);

/* An edge of a tree, between two rows. */
typedef struct {
    gint64 parent, child;
    double squared_length;
} TsTreeEdge;

/* A minimum spanning tree of the rows by the canonical distance, as rows - 1 edges; g_free() them. Row 0 is
 * the root, and a row's own edge comes before those of its children. It costs rows^2 / 2 distances. */
TS_API TsTreeEdge *ts_host_spanning_tree(const TsArray *points);
/* For sorting edges: the shortest first, and of equal ones that of the lowest child. */
TS_API int ts_tree_edge_compare(gconstpointer a, gconstpointer b);

/* How surely the samples thin out between rows a and b of the centres: the log of the odds against an even
 * density, less what the number of centres gives by chance. `share` of the samples belong to those two. It
 * costs two distances for each of ts_host_valley_samples(). */
TS_API double ts_host_valley(const TsArray *samples, const TsArray *centres, gint64 a, gint64 b,
                             double share);
TS_API gint64 ts_host_valley_samples(gint64 samples, gint64 centres);

/* ---- Threads ---- */

/* Whether so many elementary operations repay waking the other OpenMP threads. */
static inline gboolean ts_worth_threads(double operations)
{
    return operations > 50000;
}

G_END_DECLS
