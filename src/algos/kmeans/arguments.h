/* The arrays of the kernels of kernels.h, in the order that the shortcuts of taihusim.h take them. */
#pragma once

enum {
    TS_ARG_SAMPLES,
    TS_ARG_CENTROIDS,
    TS_ARG_NEAREST,
    TS_ARG_SUMS,
    TS_ARG_COUNTS,
    TS_ARG_DISTANCES,
    TS_ARG_WEIGHTS, /* of no rows unless the plan is weighted */
};
