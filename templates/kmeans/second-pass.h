/* The second pass: every CPE sees all the labels, and reads the samples that they give to its own centroids.
 */
#pragma once

#include "sums.h"

static inline void add_from_memory(long j, Share samples, long i)
{
    float *x = BUFFER(SECOND_PASS_LDM_SAMPLE);
    for (long u = 0; u < part.d.size; u += SECOND_PASS_DIMENSION_TILE) {
        long size = MIN(SECOND_PASS_DIMENSION_TILE, part.d.size - u);
        get(x, block_of(cg.samples, (Share){samples.first + i, 1}, (Share){part.d.first + u, size}));
        add_to_sum(j, (Share){u, size}, x);
    }
}

CALLED void second_pass(Order order)
{
    if (FLOW != PASSES)
        return;
    Nearest *labels = (Nearest *)BUFFER(SECOND_PASS_LDM_LABELS);
    take_part(K_PARTS, D_PARTS);
    clear_sums();
    for (long first = 0; first < order.count; first += SECOND_PASS_LABEL_TILE) {
        Share samples = {first, MIN(SECOND_PASS_LABEL_TILE, order.count - first)};
        get_for(WHOLE_MESH, labels, run_of((Nearest *)order.to + first, 2 * samples.size));
        accumulate(labels, samples, add_from_memory);
    }
    store_sums();
}
