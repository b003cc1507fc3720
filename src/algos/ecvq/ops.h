/* The arithmetic of ECVQ's trials. */
#pragma once

#include <taihusim.h>

/* A trial's totals in a pass of Label: the labels that changed, and the sum of distances and penalties. */
enum {
    TS_TOTAL_CHANGES,
    TS_TOTAL_COST,
    TS_TOTAL_VALUES
};

/* An operand "by columns" has a column for each vector. */
extern const TsOp ts_op_transpose;                /* (to, from) */
extern const TsOp ts_op_add_distances_by_columns; /* (vectors by columns, centroids, wide distances) */
extern const TsOp ts_op_add_column;               /* (a wide row, a column) */

/* (wide penalties, wide counts), with the scalars lambda and the sum of the counts. An empty cluster's
 * penalty is infinite. */
extern const TsOp ts_op_penalise;
extern const TsOp ts_op_pick_penalised;  /* (distances, penalties, best, centroid numbers): improves best */
extern const TsOp ts_op_total_labels;    /* (best, earlier best, a row of totals) */
extern const TsOp ts_op_add_dispersions; /* (wide dispersions, best, centroid numbers) */
extern const TsOp ts_op_keep_nearer;     /* (wide distances, best) */

/* The arrays of the kernels and of their shortcuts. Each holds the rows of one trial after another, except
 * that all trials may share one set of vectors. */
enum {
    TS_TRIALS_VECTORS,
    TS_TRIALS_CENTROIDS,
    TS_TRIALS_PENALTIES,
    TS_TRIALS_LABELS, /* TS_BEST, of rows of the centroids; Score may do without */
    TS_TRIALS_TOTALS, /* one row for each trial; when seeding, the vector that it drew */
    TS_TRIALS_SUMS,   /* in Score, the dispersions; when seeding, each vector's distance to the seeds */
    TS_TRIALS_COUNTS,
    TS_TRIALS_NUMBERS /* of the vectors, for a weighted draw */
};

/* The scalar, after the two of a weighted draw, that tells the shortcuts that the vectors are by columns. */
#define TS_TRIALS_BY_COLUMNS 2

/* The vectors of one trial, among the `stored` ones. */
static inline TsRange ts_trial_vectors(gint64 stored, gint64 labels, gint64 trials, gint64 trial)
{
    return labels == stored ? ts_share(stored, trials, trial) : (TsRange){0, stored};
}

extern const TsOp ts_shortcut_seed, ts_shortcut_label, ts_shortcut_calculate, ts_shortcut_score;
