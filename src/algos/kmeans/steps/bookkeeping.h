/* The cycles round a CPE's loops, transfers and exchanges: addresses, bounds, conversions, and branches that
 * go against their prediction. They are counted from the compiled code of templates/kmeans, and matter where
 * tiles are small. tests/test_emit.py holds the two together. */
#pragma once

#include <taihusim.h>

double ts_cycles_for_tile(void); /* of samples or of centroids */
double ts_cycles_for_dma(void);
double ts_cycles_for_broadcast(TsGroup group);
double ts_cycles_for_reduction(TsGroup group, gint64 floats);

typedef enum {
    TS_KEEP_NEAREST, /* of each sample */
    TS_KEEP_ONE,     /* distance, in a register */
    TS_STORE_ALL,
    TS_ADD_ALL,
} TsDistanceUse;

double ts_cycles_for_distances(TsArithmetic kernel, TsDistanceUse use, gint64 samples, gint64 centroids);
double ts_cycles_for_pick(gint64 samples, gint64 centroids);
/* Finding a CPE's own among some labels, and adding one sample of so many values. */
double ts_cycles_for_labels(gint64 labels);
double ts_cycles_for_sum(TsArithmetic kernel, gint64 values);

/* As ts_op_pick and ts_op_mean, with the cycles round their loops. */
extern const TsOp ts_op_pick_rows, ts_op_move_to_means;
