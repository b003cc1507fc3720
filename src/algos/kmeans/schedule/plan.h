/* A schedule made definite for one job: every rule turned into a number, and known to fit the LDM. */
#pragma once

#include <taihusim/plan.h>

#include "schedule.h"

/* How finding the nearest centroid and adding to its sum follow each other. */
typedef enum {
    TS_FLOW_FUSED,    /* in one kernel, tile by tile */
    TS_FLOW_LOCKSTEP, /* tile by tile, with MPI in between, while the tile waits in LDM */
    TS_FLOW_PASSES,   /* all samples are measured, and then read again to be added up */
} TsFlow;

#define TS_LARGE_RING_BLOCK 16 /* centroids, beside which one more or less hardly shows */

/* Of the LDM, for a compiled program's stack and variables, and the gaps between its buffers. */
#define TS_PROGRAM_LDM_BYTES 1024
/* Where its reductions receive, on a chip with RMA. */
#define TS_INBOX_BYTES 2048

/* Sizes on one CPE. */
typedef struct {
    gint64 samples, centroids, dimensions;
    gint64 centroids_stay, sums_stay; /* in LDM, from one tile of samples to the next */
} TsTiles;

/* Kernels are recorded once for each distinct plan, compared as bytes: it has no padding and no pointers. */
typedef struct {
    TsSchedule schedule;             /* its splits are numbers */
    TsSplit written_cg, written_cpe; /* as they were before */
    gint64 flow, real, real_bytes, budget_bytes;
    gint64 order_cycles;         /* in which CPE 0 fetches what the MPE wants of a kernel */
    gint64 by_rma;               /* the CPEs are the SW26010-Pro's, which exchange so */
    gint64 weighted;             /* each sample comes with a weight */
    TsSplit cg_share, cpe_share; /* the largest n, k and d that a CG holds, and a CPE */
    TsTiles tiles;               /* of the CPE with the largest share */
    gint64 batch;                /* samples of a CG between two rounds of MPI */
    TsSplit gather_split;        /* of the second pass */
    TsTiles gather_tiles;
    gint64 group_size, groups;      /* of centroids that share a lower bound; 0 without pruning */
    gint64 survival_ppm, moved_ppm; /* of the distances and the samples, in a pruned iteration by shape */
    gint64 unlabelled; /* in that iteration, no sample has a centroid to be measured against or to leave */
} TsPlan;

enum {
    TS_LDM_CENTROIDS,
    TS_LDM_SUMS,
    TS_LDM_COUNTS,
    TS_LDM_SAMPLES,
    TS_LDM_NEAREST,
    TS_LDM_DISTANCES,
    TS_LDM_WEIGHTS,
    /* Of the pruned kernel only. */
    TS_LDM_BOUNDS,
    TS_LDM_NOTES,
    TS_LDM_SHIFTS,
    TS_LDM_DRIFTS,
    TS_LDM_WORK,
    TS_LDM_BUFFERS
};

typedef struct {
    TsBufferSpec buffers[TS_LDM_BUFFERS];
} TsLayout;

/* A schedule that makes no sense is a TS_ERROR_INPUT. One that does not fit is a TS_ERROR_FIT, and leaves its
 * smallest attempt in `plan`. */
gboolean ts_plan_make(const TsProblem *problem, const TsSchedule *schedule, TsPlan *plan, GError **error);
/* Why the schedule does not fit, and what would. */
char *ts_plan_explain_misfit(const TsProblem *problem, const char *name, const TsSchedule *schedule);

/* The LDM that a compiled program's buffers, stack and variables share: all but any data cache and inbox. A
 * plan leaves TS_PROGRAM_LDM_BYTES of that free, unless it would then not fit. */
gint64 ts_plan_usable_ldm_bytes(const TsProblem *problem);

/* The tiles of a CPE that holds k_l centroids, the buffers of the first or only pass, and those of the
 * second. */
TsTiles ts_plan_tiles(const TsPlan *plan, gint64 k_l);
TsLayout ts_plan_layout(const TsPlan *plan, TsTiles tiles, gint64 k_l);
TsLayout ts_plan_gather_layout(const TsPlan *plan, TsTiles tiles);
double ts_plan_buffer_bytes(const TsPlan *plan, const TsBufferSpec *buffer);
gboolean ts_layout_fits(const TsPlan *plan, const TsLayout *layout);

/* The most main memory that a CG needs. */
double ts_plan_memory_bytes(const TsPlan *plan);

/* The least that the ranks' own arrays take of the host's memory, in a run with data. */
double ts_plan_host_bytes(const TsPlan *plan);

/* Which of the paper's Algorithms the cuts make it: 3 with d cut or with groups of CGs, 2 with k cut, else 1.
 */
static inline int ts_plan_level(const TsPlan *plan)
{
    TsSplit cg = plan->schedule.cg, cpe = plan->schedule.cpe;
    if (cpe.d > 1 || cg.k > 1 || cg.d > 1)
        return 3;
    return cpe.k > 1 ? 2 : 1;
}

static inline gint64 ts_ceil_div(gint64 total, gint64 parts)
{
    return (total + parts - 1) / parts;
}

static inline gboolean ts_plan_prunes(const TsPlan *plan)
{
    return plan->schedule.prune != TS_PRUNE_NONE;
}

static inline gboolean ts_plan_rotates(const TsPlan *plan)
{
    return plan->schedule.centroids == TS_CENTROIDS_ROTATE;
}

/* The CGs that are not idle. */
static inline gint64 ts_plan_cgs(const TsPlan *plan)
{
    return plan->schedule.cg.n * plan->schedule.cg.k * plan->schedule.cg.d;
}

/* Between the CGs that differ in n, in k and in d. Packed, those that share samples are neighbours, and so
 * stay within a supernode if they can. */
static inline TsSplit ts_plan_cg_strides(const TsPlan *plan)
{
    TsSplit cg = plan->schedule.cg;
    if (plan->schedule.placement == TS_PLACEMENT_SPREAD)
        return (TsSplit){1, cg.n * cg.d, cg.n};
    return (TsSplit){cg.k * cg.d, cg.d, 1};
}

/* The coordinates of member `id` of a split: d varies fastest, then k. */
static inline TsSplit ts_split_place(TsSplit split, gint64 id)
{
    return (TsSplit){id / (split.k * split.d), id / split.d % split.k, id % split.d};
}
