/* The two phases of Fuzzy Minimals. */
#pragma once

#include <taihusim/shard.h>

#include "ops.h"

typedef enum {
    TS_FACTOR_ROWS,
    TS_FACTOR_GLOBAL,
    TS_FACTOR_AUTO,
    TS_FACTOR_GIVEN
} TsFactor;

typedef enum {
    TS_FUZZY_SUPERBLOCKED,
    TS_FUZZY_VECTOR,
    TS_FUZZY_SCALAR
} TsFuzzyKernel;

typedef struct {
    TsFactor factor;
    double given_r;
    double tolerance, separation; /* the paper's epsilon 1 and 2, in units of 1 / r^2 */
    gint64 subsets;
    gboolean printed; /* a covariance matrix and a determinant for every sample */
    TsFuzzyKernel kernel;
    gint64 factor_ranks; /* that find the next input's r while the others find prototypes; or 0 */
} TsFuzzyPlan;

/* By shape it is 1. For TS_FACTOR_AUTO, it is where the search begins. */
double ts_fuzzy_r_factor(TsShard *shard);

typedef struct {
    TsArray minima; /* where each own sample's descent ended */
    gint64 steps;   /* of the longest */
    gboolean converged;
} TsDescent;

TsDescent ts_fuzzy_descend(const TsShard *shard, double r);
/* The distinct minima of all ranks, on every rank. The caller releases them. */
TsArray ts_fuzzy_prototypes(const TsShard *shard, TsArray minima, double r);
/* On every rank: how many samples have each of k labels, as wide values. */
TsArray ts_fuzzy_sizes(const TsShard *shard, TsArray labels, gint64 k);

/* The samples that descend to one minimum. Every rank has all basins. */
typedef struct {
    TsArray means, sizes;
} TsBasins;

/* Where the samples thin out between basins. */
typedef enum {
    TS_PARTED_NONE,
    TS_PARTED_SOME,
    TS_PARTED_ALL, /* at each cut that single linkage would make for k groups */
} TsParting;

/* Of two or more basins. */
TsParting ts_fuzzy_parting(const TsShard *shard, const TsBasins *basins);
/* With data: how many Ward's rule can leave before it would merge across a valley, or 1 if it meets none. */
gint64 ts_fuzzy_count_unions(const TsShard *shard, const TsBasins *basins);
/* Leaves k, by Ward's rule. */
void ts_fuzzy_merge_basins(const TsShard *shard, TsBasins *basins, gint64 k);

typedef struct {
    double r;
    gint64 steps;
    gboolean converged, is_one_cloud; /* no valley parts any of the prototypes */
    TsArray prototypes;               /* the caller releases them */
} TsFuzzyFinding;

/* Tries `r` and others, and keeps the prototypes of the one that shows the clusters best. A trial costs what
 * the paper's whole algorithm does. If there are no clusters, there is one prototype. */
TsFuzzyFinding ts_fuzzy_search(const TsShard *shard, double r);

typedef struct {
    double r;
    gboolean converged, is_one_cloud;
    gint64 prototypes, clusters;
    gint64 largest; /* the samples of the largest cluster */
} TsFuzzyOutcome;

/* If the clusters are of little use, says why, and which option may help. If they are of none, ends the run.
 */
void ts_fuzzy_warn(const TsShard *shard, const TsFuzzyOutcome *outcome);
