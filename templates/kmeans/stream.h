/* The loops of arrays.h on long arrays. Each CPE streams its share through half of its LDM, which makes the
 * requests long enough for the memory controller's full rate. */
#pragma once

#include "arrays.h"
#include "exchanges.h"

#define STREAM_VALUES (LDM_STREAM_BYTES / 4)

static void clear_array(Order order)
{
    Share own = share_of(order.count, CPES, _MYID);
    clear(ldm, MIN(STREAM_VALUES, own.size));
    for (long done = 0; done < own.size; done += STREAM_VALUES)
        put(run_of((float *)order.to + own.first + done, MIN(STREAM_VALUES, own.size - done)), ldm);
}

/* An element has `width` floats. Returns this CPE's count, if the step is to count. */
INLINE long stream_two(Step step, Order order, long width)
{
    const long tile = STREAM_VALUES / 2 / width;
    float *to = ldm, *from = ldm + STREAM_VALUES / 2;
    Share own = share_of(order.count, CPES, _MYID);
    long changes = 0;
    for (long done = 0; done < own.size; done += tile) {
        long first = width * (own.first + done), count = MIN(tile, own.size - done);
        Block target = run_of((float *)order.to + first, width * count);
        if (step != COPY)
            get(to, target);
        get(from, run_of((const float *)order.from + first, width * count));
        if (step == ADD)
            add_values(to, from, count);
        else if (step == KEEP_NEAREST)
            keep_nearest((Nearest *)to, (Nearest *)from, count);
        else if (step == COUNT_CHANGES)
            changes += count_changes((Nearest *)to, (Nearest *)from, count);
        if (step != COUNT_CHANGES)
            put(target, step == COPY ? from : to);
    }
    return changes;
}

static void total_changes(Order order)
{
    Floats changes = (float)stream_two(COUNT_CHANGES, order, 2);
    ldm[0] = FIRST_LANE(reduce_vector(WHOLE_MESH, BY_SUM, changes));
    if (leads(WHOLE_MESH))
        put(run_of(cg.counts + cg.k, 1), ldm);
}

/* The CPEs share the centroids, and their dimensions too if the centroids are few. */
static void move_to_means(void)
{
    const long room = STREAM_VALUES / 4;
    float *centroids = ldm, *sums = ldm + room, *counts = ldm + 2 * room, *origin = ldm + 3 * room;
    long k_parts = CPES;
    while (k_parts > 1 && cg.k < 4 * k_parts && cg.d * k_parts >= 64 * CPES)
        k_parts /= 2;
    Share k = share_of(cg.k, k_parts, _MYID % k_parts), d = share_of(cg.d, CPES / k_parts, _MYID / k_parts);
    for (long u = 0; k.size > 0 && u < d.size; u += room) {
        Share columns = {d.first + u, MIN(room, d.size - u)};
        get(origin, run_of(cg.origin + columns.first, columns.size));
        for (long j = 0, tile = room / columns.size; j < k.size; j += tile) {
            Share rows = {k.first + j, MIN(tile, k.size - j)};
            get(centroids, block_of(cg.centroids, rows, columns));
            get(sums, block_of(cg.sums, rows, columns));
            get(counts, run_of(cg.counts + rows.first, rows.size));
            for (long i = 0; i < rows.size; i++)
                move_to_mean(centroids + i * columns.size, sums + i * columns.size, counts[i], origin,
                             columns.size);
            put(block_of(cg.centroids, rows, columns), centroids);
        }
    }
}

/* If d is cut over CGs: the nearest centroids, from the distances that MPI has completed. */
static void pick_from_distances(Order order)
{
    const long room = STREAM_VALUES / 3, columns = MAX(MIN(cg.k, room), 1), rows = room / columns;
    Nearest *best = (Nearest *)ldm;
    float *distances = ldm + 2 * room;
    Share own = share_of(order.count, CPES, _MYID);
    for (long done = 0; done < own.size; done += rows) {
        long first = own.first + done, count = MIN(rows, own.size - done);
        for (long i = 0; i < count; i++)
            best[i] = NO_CENTROID;
        for (long j = 0; j < cg.k; j += columns) {
            long width = MIN(columns, cg.k - j);
            get(distances, (Block){cg.distances + first * cg.k + j, count, width, cg.k});
            for (long i = 0; i < count; i++)
                pick_nearest(&best[i], distances + i * width, cg.first_centroid + j, width);
        }
        put(run_of((Nearest *)order.to + first, 2 * count), best);
    }
}

CALLED void stream(Step step, Order order)
{
    if (step == CLEAR)
        clear_array(order);
    else if (step == COPY && TABLE_COPIES > 0)
        stream_two(COPY, order, 1);
    else if (step == ADD)
        stream_two(ADD, order, 1);
    else if (step == KEEP_NEAREST && CG_K > 1)
        stream_two(KEEP_NEAREST, order, 2);
    else if (step == COUNT_CHANGES)
        total_changes(order);
    else if (step == MOVE_TO_MEANS)
        move_to_means();
    else if (step == PICK_NEAREST && CG_D > 1)
        pick_from_distances(order);
}
