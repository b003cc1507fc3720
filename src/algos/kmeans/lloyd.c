/* An iteration: assign the samples, add up the CGs' tables, and move the centroids. Line numbers are those of
 * the paper's Algorithm 3. */
#include "lloyd.h"

#include "rotation.h"

typedef enum {
    GOING_ON,
    WITHIN_TOLERANCE,
    SETTLED, /* no label changed */
} State;

static gboolean has_tolerance(const TsLloyd *lloyd)
{
    return ts_option(&lloyd->cg.problem, "tolerance") != NULL;
}

/* ---- Assign ---- */

static gint64 assumed_iterations(const TsLloyd *lloyd)
{
    return lloyd->shares != NULL && !lloyd->cg.problem.has_data ? lloyd->shares->len : 0;
}

/* The last row of --survival holds for all later iterations. */
static const TsShares *assumed_shares(const TsLloyd *lloyd)
{
    if (assumed_iterations(lloyd) == 0)
        return NULL;
    return &g_array_index(lloyd->shares, TsShares, MIN(lloyd->iterations, lloyd->shares->len - 1));
}

/* Lines 6 to 13. */
static void relabel(TsLloyd *lloyd)
{
    TsCg *cg = &lloyd->cg;
    TsArray spare = cg->earlier;
    cg->earlier = cg->nearest;
    cg->nearest = spare;

    ts_phase(cg->rank, "assign");
    if (ts_plan_rotates(cg->plan)) {
        ts_rotation_assign(cg);
        return;
    }
    ts_apply(cg->rank, ts_cg_table_place(cg), &ts_op_clear, cg->table);
    if (ts_plan_prunes(cg->plan)) {
        ts_pruning_assign(cg, &lloyd->pruning, assumed_shares(lloyd), lloyd->iterations == 0);
        return;
    }
    ts_cg_assign(cg);
    ts_apply(cg->rank, TS_ON_EITHER, &ts_op_changes, cg->nearest, cg->earlier, cg->changes);
}

/* ---- Update ---- */

static void copy_table(const TsCg *cg)
{
    for (gint64 i = 0; i < cg->plan->schedule.table_copies; i++) {
        TsArray copy = ts_allocate(cg->rank, TS_WIDE, cg->table.rows, 1);
        ts_apply(cg->rank, TS_ON_CPES, &ts_op_copy, copy, cg->table);
        ts_release(cg->rank, copy);
    }
}

static gboolean updates_at_root(const TsCg *cg)
{
    return cg->plan->schedule.collective == TS_ALLREDUCE_REDUCE_BROADCAST;
}

static gboolean gets_table(const TsCg *cg)
{
    return !updates_at_root(cg) || cg->place.n == 0;
}

static void add_tables(const TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    copy_table(cg);
    if (updates_at_root(cg))
        ts_reduce(cg->rank, cg->n_comm, 0, ts_cg_table_place(cg), &ts_op_add, cg->table);
    else
        ts_allreduce(cg->rank, cg->n_comm, cg->plan->schedule.collective, &ts_op_add, cg->table);
    if (ts_plan_prunes(cg->plan) && gets_table(cg))
        ts_apply(cg->rank, ts_cg_table_place(cg), &ts_op_add, lloyd->pruning.totals, cg->table);
}

/* The CG with the sums and counts of all the samples as its table. A pruned table has only the changes. */
static TsCg with_totals(const TsLloyd *lloyd)
{
    TsCg cg = lloyd->cg;
    if (ts_plan_prunes(cg.plan))
        ts_cg_use_table(&cg, lloyd->pruning.totals, (TsRange){0, cg.problem.k});
    return cg;
}

/* Lines 14 to 16. */
static void update(const TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    ts_phase(cg->rank, "update");
    add_tables(lloyd);
    if (gets_table(cg)) {
        TsCg whole = with_totals(lloyd);
        ts_apply(cg->rank, ts_cg_table_place(cg), &ts_op_mean, cg->centroids, whole.sums, whole.counts);
        ts_apply(cg->rank, TS_ON_MPE, &ts_op_copy, cg->verdict, cg->changes);
    }
    if (updates_at_root(cg))
        ts_broadcast(cg->rank, cg->n_comm, 0, cg->means);
}

/* ---- The whole ---- */

static gboolean measures_shares(const TsCg *cg)
{
    return ts_plan_prunes(cg->plan) && cg->problem.has_data && cg->place.n == 0;
}

static State iterate(TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    ts_progress(cg->rank, "iteration", lloyd->iterations, cg->problem.max_iter);
    relabel(lloyd);
    update(lloyd);
    if (measures_shares(cg))
        g_array_append_vals(lloyd->shares, (TsShares[]){ts_survival_measure(cg)}, 1);
    State state = GOING_ON;
    if (has_tolerance(lloyd) && ts_tolerance_is_met(cg, &lloyd->tolerance))
        state = WITHIN_TOLERANCE;
    if (cg->verdict.data != NULL && ts_array_get(&cg->verdict, 0, 0) == 0)
        state = SETTLED;
    ts_iteration_done(cg->rank);
    lloyd->iterations++;
    return state;
}

void ts_lloyd_begin(TsLloyd *lloyd)
{
    TsCg *cg = &lloyd->cg;
    ts_cg_load(cg);
    if (ts_plan_prunes(cg->plan)) {
        lloyd->shares = ts_survival_read(cg->rank, &cg->problem);
        lloyd->pruning = ts_pruning_begin(cg);
    }
    if (has_tolerance(lloyd))
        lloyd->tolerance = ts_tolerance_begin(cg);
    if (cg->plan->schedule.control == TS_CONTROL_RESIDENT)
        ts_resident_begin(cg->rank, FALSE);
}

void ts_lloyd_iterate(TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    gint64 most = cg->problem.max_iter;
    /* Iterations that --survival makes unlike each other must not be folded. */
    while (lloyd->iterations < MIN(most, assumed_iterations(lloyd)))
        iterate(lloyd);

    State state = GOING_ON;
    gint64 rest = most - lloyd->iterations;
    TS_FOR_ROUNDS (cg->rank, round, cg->team, rest, TS_ROUNDS_OPEN) {
        state = iterate(lloyd);
        if (state != GOING_ON)
            break;
    }
    lloyd->converged = state != GOING_ON;
    if (!lloyd->converged)
        lloyd->iterations = most;
    lloyd->table_is_stale = has_tolerance(lloyd) && state != SETTLED;
}

void ts_lloyd_settle(TsLloyd *lloyd)
{
    if (lloyd->table_is_stale)
        relabel(lloyd);
}

TsScatter ts_lloyd_measure(const TsLloyd *lloyd)
{
    if (lloyd->table_is_stale)
        add_tables(lloyd);
    TsCg whole = with_totals(lloyd);
    return ts_scatter_measure(&lloyd->cg, whole.sums, whole.counts);
}

void ts_lloyd_end(const TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    if (ts_plan_prunes(cg->plan))
        ts_pruning_end(cg, &lloyd->pruning);
    if (cg->plan->schedule.control == TS_CONTROL_RESIDENT)
        ts_resident_end(cg->rank);
    ts_release(cg->rank, lloyd->tolerance.earlier);
    ts_cg_unload(cg);
}

void ts_lloyd_output(const TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    if (ts_cg_leads_samples(cg) && cg->place.d == 0)
        ts_output(cg->rank, "labels", cg->problem.n, 1, cg->nearest, 0);
    if (cg->place.n == 0)
        ts_output(cg->rank, "centroids", cg->problem.k, cg->problem.d, cg->centroids, cg->dimensions.first);
    if (measures_shares(cg))
        ts_survival_report(cg, lloyd->shares);
}

void ts_lloyd_release(const TsLloyd *lloyd)
{
    if (lloyd->shares != NULL)
        g_array_unref(lloyd->shares);
    ts_cg_release(&lloyd->cg);
}
