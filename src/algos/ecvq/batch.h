/* Trials that a CG runs side by side, at most one for each CPE. */
#pragma once

#include "kernels.h"

typedef struct {
    TsTrialTiles tiles;
    double lambda;
    gint64 trials, sample, test; /* the paper's T, S and V */
} TsEcvqPlan;

/* The streams of random numbers. Seed j has the stream TS_STREAM_SEEDS + j. */
enum {
    TS_STREAM_TEST,
    TS_STREAM_TRAINING,
    TS_STREAM_SEEDS
};

typedef struct {
    TsRank *rank;
    const TsProblem *problem;
    const TsEcvqPlan *plan;
    TsComm comm;    /* the CGs that share the vectors of these trials */
    TsRange trials; /* by their numbers */
    TsRange own;    /* this CG's share of each trial's training vectors */
    TsArray vectors, labels, centroids, penalties;
    TsArray totals;
    TsArray table, sums, counts; /* the last two make up the first, which is one message */
} TsBatch;

static inline TsRange one(gint64 index)
{
    return (TsRange){index, 1};
}

/* This CG's share of `sets` draws of `count` vectors each, the first of which is draw `first_set` of the
 * stream, in the layout of the plan. Draws of all n are alike, and are stored once. */
TsArray ts_trials_draw(const TsBatch *batch, int stream, TsRange sets, gint64 count);
/* The first centroids of each trial, as --init asks. */
void ts_trials_start(const TsBatch *batch);
