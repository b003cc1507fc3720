/* What the levels share: the loop, and the Update step. Line numbers are those of the paper's Algorithms 1
 * and 2; in Algorithm 3 they are one more from the update on. */
#include "lloyd.h"

#include <taihusim/estimate.h>
#include <taihusim/start.h>

#include "levels.h"

#define USUAL_SURVIVAL_PPM 200000 /* to rank by, if the schedule gives none */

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

static void assign_by_level(const TsCg *cg)
{
    if (cg->plan->flow == TS_FLOW_PASSES)
        ts_two_passes_assign(cg);
    else if (ts_plan_level(cg->plan) == 1)
        ts_level1_assign(cg);
    else if (ts_plan_level(cg->plan) == 2)
        ts_level2_assign(cg);
    else
        ts_level3_assign(cg);
}

/* Lines 4 to 12. It also counts the labels that change. */
static void assign(TsLloyd *lloyd)
{
    TsCg *cg = &lloyd->cg;
    TsArray spare = cg->earlier;
    cg->earlier = cg->nearest;
    cg->nearest = spare;

    if (ts_plan_rotates(cg->plan)) {
        ts_rotation_assign(cg);
        return;
    }
    ts_cg_apply(cg, ts_cg_table_place(cg), &ts_op_clear, cg->table);
    if (ts_plan_prunes(cg->plan)) {
        ts_pruning_assign(cg, &lloyd->pruning, assumed_shares(lloyd), lloyd->iterations == 0);
        return;
    }
    assign_by_level(cg);
    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_changes, cg->nearest, cg->earlier, cg->changes);
}

/* ---- Update ---- */

static void copy_table(const TsCg *cg)
{
    for (gint64 i = 0; i < cg->plan->schedule.table_copies; i++) {
        TsArray copy = ts_cg_allocate(cg, TS_WIDE, cg->table.rows, 1);
        ts_cg_apply(cg, TS_ON_CPES, &ts_op_copy, copy, cg->table);
        ts_cg_release(cg, copy);
    }
}

/* The tables are reduced to one CG, which divides and broadcasts. An estimate takes that as one allreduce. */
static gboolean updates_at_root(const TsCg *cg)
{
    return cg->plan->schedule.collective == TS_ALLREDUCE_REDUCE_BROADCAST && cg->estimate == NULL;
}

static gboolean gets_table(const TsCg *cg)
{
    return !updates_at_root(cg) || cg->place.n == 0;
}

/* Line 14, among the CGs that have the same centroids. */
static void add_tables(const TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    copy_table(cg);
    if (updates_at_root(cg))
        ts_reduce(cg->rank, cg->n_comm, 0, ts_cg_table_place(cg), &ts_op_add, cg->table);
    else
        ts_cg_allreduce(cg, cg->n_comm, cg->plan->schedule.collective, &ts_op_add, cg->table);
    if (ts_plan_prunes(cg->plan) && gets_table(cg))
        ts_cg_apply(cg, ts_cg_table_place(cg), &ts_op_add, lloyd->pruning.totals, cg->table);
}

/* The CG with the sums and counts of all the samples as its table. A pruned table has only the changes. */
static TsCg with_totals(const TsLloyd *lloyd)
{
    TsCg cg = lloyd->cg;
    if (ts_plan_prunes(cg.plan))
        ts_cg_use_table(&cg, lloyd->pruning.totals, (TsRange){0, cg.problem.k});
    return cg;
}

/* Lines 13 to 15: each centroid becomes its sum over its count. */
static void update(const TsLloyd *lloyd)
{
    const TsCg *cg = &lloyd->cg;
    add_tables(lloyd);
    if (gets_table(cg)) {
        TsCg whole = with_totals(lloyd);
        ts_cg_apply(cg, ts_cg_table_place(cg), &ts_op_move_to_means, cg->centroids, whole.sums, whole.counts);
        ts_cg_apply(cg, TS_ON_MPE, &ts_op_copy, cg->verdict, cg->changes);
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
    ts_phase(cg->rank, "assign");
    assign(lloyd);
    ts_phase(cg->rank, "update");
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

void ts_lloyd_start(TsLloyd *lloyd)
{
    TsCg *cg = &lloyd->cg;
    ts_cg_take_place(cg);
    if (ts_kmeans_start_is_timed(&cg->problem) || cg->plan->schedule.control == TS_CONTROL_RESIDENT)
        ts_phase(cg->rank, "start");
    ts_kmeans_start_in(cg->rank, &cg->problem, cg->team, cg->centroids, cg->dimensions.first);
}

void ts_lloyd_begin(TsLloyd *lloyd)
{
    TsCg *cg = &lloyd->cg;
    ts_cg_load(cg);
    if (ts_plan_prunes(cg->plan)) {
        lloyd->shares = ts_survival_read(cg->rank, &cg->problem);
        lloyd->pruning = ts_pruning_new(cg);
        ts_pruning_begin(cg, &lloyd->pruning);
    }
    if (has_tolerance(lloyd))
        lloyd->tolerance = ts_tolerance_begin(cg);
    if (cg->plan->schedule.control == TS_CONTROL_RESIDENT)
        ts_resident_begin(cg->rank, FALSE);
}

/* Lines 3 and 16: repeat until no label changes, and so no centroid. */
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
    if (!lloyd->table_is_stale)
        return;
    ts_phase(lloyd->cg.rank, "assign");
    assign(lloyd);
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
    ts_cg_release(cg, lloyd->tolerance.earlier);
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
    ts_cg_release(&lloyd->cg, lloyd->cg.nearest, lloyd->cg.means);
}

double ts_lloyd_estimate_s(const TsProblem *problem, const TsPlan *plan, gboolean ideal)
{
    TsPlan usual = *plan;
    if (ts_plan_prunes(plan) && plan->schedule.survival_ppm == 0)
        usual.survival_ppm = USUAL_SURVIVAL_PPM;
    gboolean is_resident = plan->schedule.control == TS_CONTROL_RESIDENT;
    TsEstimate estimate = {
        .times = 1, .launch_s = ts_estimate_launch_s(problem, is_resident), .ideal = ideal};
    TsComm team = {.stride = 1, .size = ts_plan_cgs(plan)};
    TsLloyd lloyd = {.cg = {.estimate = &estimate, .problem = *problem, .plan = &usual, .team = team}};
    ts_cg_take_place(&lloyd.cg);
    ts_cg_load(&lloyd.cg);
    if (ts_plan_prunes(plan))
        lloyd.pruning = ts_pruning_new(&lloyd.cg);
    assign(&lloyd);
    update(&lloyd);
    return estimate.time_s;
}
