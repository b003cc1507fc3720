/* Ordering the centroids by recursive halving. */
#include "groups.h"

#include <math.h>
#include <stdlib.h>

#include <taihusim/lanes.h>

#include "../schedule/plan.h"

#define STEPS 2 /* of each 2-means */

typedef struct {
    double key;
    gint32 number;
} Member;

typedef struct {
    const double *values;
    gint64 d, group_size;
    double *direction;
} Halving;

static const double *row_of(const Halving *halving, Member member)
{
    return halving->values + member.number * halving->d;
}

static int by_key(gconstpointer a, gconstpointer b)
{
    const Member *first = a, *second = b;
    return first->key != second->key ? (first->key > second->key ? 1 : -1) : first->number - second->number;
}

/* Adds the mean of some members, times `sign`, to the direction. */
static void add_mean(const Halving *halving, const Member *members, gint64 count, double sign)
{
    for (gint64 i = 0; i < count; i++)
        for (gint64 u = 0; u < halving->d; u++)
            halving->direction[u] += sign / count * row_of(halving, members[i])[u];
}

static void point_between(const Halving *halving, const Member *from, gint64 from_count, const Member *to,
                          gint64 to_count)
{
    for (gint64 u = 0; u < halving->d; u++)
        halving->direction[u] = 0;
    add_mean(halving, from, from_count, -1);
    add_mean(halving, to, to_count, 1);
}

static void sort_along_direction(const Halving *halving, Member *members, gint64 count)
{
    for (gint64 i = 0; i < count; i++) {
        members[i].key = 0;
        for (gint64 u = 0; u < halving->d; u++)
            members[i].key += halving->direction[u] * row_of(halving, members[i])[u];
    }
    qsort(members, count, sizeof *members, by_key);
}

static void halve(const Halving *halving, Member *members, gint64 count)
{
    if (count <= halving->group_size)
        return;
    gint64 left = ts_ceil_div(count, halving->group_size) / 2 * halving->group_size;
    for (int step = 0; step < STEPS; step++) {
        point_between(halving, members, step == 0 ? 1 : left, members + left, count - left);
        sort_along_direction(halving, members, count);
    }
    halve(halving, members, left);
    halve(halving, members + left, count - left);
}

void ts_order_by_groups(TsRank *rank, TsArray centroids, gint64 group_size, TsArray order)
{
    gint64 k = centroids.rows;
    double steps = STEPS * ceil(log2((double)ts_ceil_div(k, group_size)));
    ts_mpe_work(rank, (TsCost){.streamed = steps * k * (2 * centroids.columns + log2((double)k))});
    if (centroids.data == NULL)
        return;
    g_auto(TsDoubles) doubles = ts_doubles(&centroids);
    g_autofree double *direction = g_new(double, centroids.columns);
    g_autofree Member *members = g_new0(Member, k);
    for (gint32 j = 0; j < k; j++)
        members[j].number = j;
    halve(&(Halving){.values = doubles.values,
                     .d = centroids.columns,
                     .group_size = group_size,
                     .direction = direction},
          members, k);
    for (gint64 j = 0; j < k; j++)
        ts_array_set(&order, j, 0, members[j].number);
}
