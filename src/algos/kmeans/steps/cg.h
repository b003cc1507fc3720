/* One CG's part in one run of k-means: its place among the CGs, its arrays, and the steps of its MPE.
 *
 * An iteration takes its steps through the functions here. A rank carries them out. Without one they only add
 * up their estimates, so that plans are ranked by the very code that would run them. */
#pragma once

#include "../schedule/plan.h"

typedef struct {
    double time_s;
    double times;    /* that a step counts, in the loops around it */
    double launch_s; /* of a kernel */
    gboolean ideal;  /* distances go at the mesh's full speed, whatever its schedule */
} TsEstimate;

typedef struct {
    TsRank *rank;         /* NULL in an estimate, which is that of the team's first CG */
    TsEstimate *estimate; /* NULL otherwise */
    TsProblem problem;    /* with this run's k and seed */
    const TsPlan *plan;
    TsComm team; /* all the CGs of the run */

    TsSplit place;
    TsComm n_comm, k_comm, d_comm; /* the CGs whose part differs from this one's only in n, in k, or in d */
    TsComm ring; /* if the centroids rotate, those of k_comm, which is then this CG alone; else the reverse */
    TsRange dimensions;
    /* Two messages, each with the count of changed labels after its rows. */
    TsArray means, centroids, verdict;
    TsArray table, sums, counts, changes;
    TsArray searched; /* with pruning, at the end of the table: the blocks of distances that were measured */
    TsArray samples, weights, nearest, earlier, distances;
} TsCg;

/* The first of these needs the fields down to `team`. A CG has its centroids from then on, and its labels
 * from the second, until its maker releases `means` and `nearest`. Its other arrays last until the third. */
void ts_cg_take_place(TsCg *cg);
void ts_cg_load(TsCg *cg);
void ts_cg_unload(const TsCg *cg);

/* Makes the start of `memory` the table, for these centroids. */
void ts_cg_use_table(TsCg *cg, TsArray memory, TsRange centroids);
/* The distances of one batch, if d is cut over CGs. */
TsArray ts_cg_distances(const TsCg *cg, TsRange rows);

/* The released code does all its work on the table on the CPEs, however small the table. */
static inline TsPlace ts_cg_table_place(const TsCg *cg)
{
    return cg->plan->schedule.table_copies > 0 ? TS_ON_CPES : TS_ON_EITHER;
}

/* Whether no CG before this one has the same samples. */
static inline gboolean ts_cg_leads_samples(const TsCg *cg)
{
    return cg->k_comm.size == 1 || cg->place.k == 0;
}

static inline TsRange ts_cg_all_samples(const TsCg *cg)
{
    return (TsRange){0, cg->samples.rows};
}

/* ---- Steps, as those of taihusim.h ---- */

TsArray ts_cg_allocate(const TsCg *cg, TsType type, gint64 rows, gint64 columns);
#define ts_cg_release(cg, ...) ts_cg_release_arrays(cg, (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__})
void ts_cg_release_arrays(const TsCg *cg, const TsArray *arrays);

#define ts_cg_apply(cg, place, op, ...) \
    ts_cg_apply_arrays(cg, place, op, (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__}, NULL)
void ts_cg_apply_arrays(const TsCg *cg, TsPlace place, const TsOp *op, const TsArray *operands,
                        const double *scalars);
void ts_cg_allreduce(const TsCg *cg, TsComm comm, TsAllreduce algorithm, const TsOp *combine, TsArray array);

void ts_cg_launch(const TsCg *cg, const TsLaunch *launch);
/* Launches a kernel of cpe.h on some of this CG's samples. */
void ts_cg_run(const TsCg *cg, const TsKernel *kernel, TsRange rows);
/* Begins or ends a stretch in which the CPEs stay alive and keep their LDM. */
void ts_cg_keep_ldm(const TsCg *cg, gboolean keeps);

#define TS_CG_FOR_ROUNDS(cg, round, comm, count, kind) \
    for (TsRound round = {0}; ts_cg_next_round(cg, &(round), comm, count, kind);)
gboolean ts_cg_next_round(const TsCg *cg, TsRound *round, TsComm comm, gint64 count, TsRoundsKind kind);
/* Calls `step` on the plan's batches of samples, together with the CGs that have other parts of them. */
void ts_cg_for_each_batch(const TsCg *cg, void (*step)(const TsCg *cg, TsRange rows));

/* Every CG of the ring sends to the one `places` further round, and receives likewise, in the background. */
typedef struct {
    TsRequest *arrival, *departure;
    double estimated_end_s;
} TsShift;

TsShift ts_cg_shift(const TsCg *cg, gint64 places, TsArray sent, TsArray received);
void ts_cg_shift_wait(const TsCg *cg, TsShift shift);
