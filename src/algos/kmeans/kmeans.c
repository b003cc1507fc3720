/* Lloyd's k-means, cut over n, k and d.
 *
 * Li, Yu, Zhao, Fu, Wang, Tan, Yang and Thomson, "Large-Scale Hierarchical k-means for Heterogeneous
 * Many-Core Supercomputers", SC 2018. Level 1 cuts the samples, Level 2 the centroids too, and Level 3 the
 * dimensions too. An iteration costs n k d terms of distances, and a reduction of k d sums.
 *
 *     level1.c, level2.c, level3.c   the paper's Algorithms 1, 2 and 3, line by line
 *     two-passes.c, rotation.c       two ways to assign that go beyond them
 *     lloyd.c                        the loop and the Update step, which all share
 *     steps/                         what those are made of, on a CPE and on the MPE
 *     schedule/                      the keys and strategies, what fits the LDM, and the search of `auto`
 *     prune/                         Hamerly's and Yinyang's bounds
 *     runs/                          several starts or values of k, and --tolerance
 *
 * This file takes a CG through the job. */
#include <taihusim/job.h>
#include <taihusim/start.h>

#include "lloyd.h"
#include "runs/choice.h"
#include "schedule/strategy.h"

/* A run that this CG takes part in. */
typedef struct {
    gint64 number;
    TsLloyd lloyd;
} Run;

/* Each with its first centroids. They are all drawn now, so that no start counts as part of an iteration. */
static GPtrArray *start_own_runs(TsRank *rank, const TsProblem *problem)
{
    const TsRuns *runs = problem->plan;
    GPtrArray *own = g_ptr_array_new_with_free_func(g_free);
    gint64 team = ts_rank_id(rank) / runs->team_cgs, member = ts_rank_id(rank) % runs->team_cgs;
    for (gint64 number = team; team < runs->teams && number < ts_runs_count(runs); number += runs->teams) {
        const TsPlan *plan = &runs->plans[number / runs->starts];
        TsComm comm = {.first = team * runs->team_cgs, .stride = 1, .size = ts_plan_cgs(plan)};
        if (member >= comm.size)
            continue;
        TsProblem its_problem = ts_runs_problem(runs, problem, number);
        Run run = {.number = number,
                   .lloyd.cg = {.rank = rank, .problem = its_problem, .plan = plan, .team = comm}};
        ts_lloyd_start(&run.lloyd);
        g_ptr_array_add(own, g_memdup2(&run, sizeof run));
    }
    return own;
}

static void run_alone(TsRank *rank, TsLloyd *lloyd)
{
    ts_lloyd_begin(lloyd);
    ts_iterations_begin(rank);
    ts_lloyd_iterate(lloyd);
    ts_iterations_end(rank, lloyd->iterations, lloyd->converged);
    ts_lloyd_settle(lloyd);
    ts_lloyd_end(lloyd);
    ts_lloyd_output(lloyd);
    ts_lloyd_release(lloyd);
}

/* Takes the runs in turn, and notes their scores. Returns the best of them, the only one that is still held;
 * by shape, the first. */
static const Run *run_in_turn(TsRank *rank, const TsProblem *problem, GPtrArray *own, const TsArray *scores)
{
    const Run *best = NULL;
    gint64 iterations = 0;
    gboolean converged = TRUE;
    ts_iterations_begin(rank);
    for (guint i = 0; i < own->len; i++) {
        Run *run = own->pdata[i];
        ts_phase(rank, "start");
        ts_lloyd_begin(&run->lloyd);
        ts_lloyd_iterate(&run->lloyd);
        ts_lloyd_settle(&run->lloyd);
        iterations += run->lloyd.iterations;
        converged &= run->lloyd.converged;

        ts_phase(rank, "choose");
        TsScatter scatter = ts_lloyd_measure(&run->lloyd);
        ts_lloyd_end(&run->lloyd);
        if (problem->has_data)
            ts_scores_note(scores, run->number, scatter, run->lloyd.iterations);
        gboolean wins = best == NULL || (problem->has_data && ts_scores_better(problem, scores, best->number,
                                                                               run->number) == run->number);
        if (best != NULL)
            ts_lloyd_release(wins ? &best->lloyd : &run->lloyd);
        best = wins ? run : best;
    }
    ts_iterations_end(rank, iterations, converged);
    return best;
}

static void run_and_choose(TsRank *rank, const TsProblem *problem, GPtrArray *own)
{
    const TsRuns *runs = problem->plan;
    TsArray scores = ts_scores_new(rank, runs);
    const Run *best = run_in_turn(rank, problem, own, &scores);
    /* The first CG of each team, which is never idle, speaks for it. */
    if (ts_rank_id(rank) % runs->team_cgs > 0)
        ts_apply(rank, TS_ON_MPE, &ts_op_clear, scores);
    ts_allreduce(rank, ts_world(rank), TS_ALLREDUCE_AUTO, &ts_op_add, scores);
    ts_mpe_work(rank, (TsCost){.streamed = scores.rows, .divided = scores.rows});
    if (best == NULL)
        return;
    if (problem->has_data && best->number == ts_scores_best(problem, &scores, (TsRange){0, scores.rows})) {
        ts_lloyd_output(&best->lloyd);
        if (ts_rank_id(rank) % runs->team_cgs == 0) {
            ts_strategy_report(problem, best->lloyd.cg.plan);
            ts_scores_report(problem, &scores, best->number);
        }
    }
    ts_lloyd_release(&best->lloyd);
}

static void run(TsRank *rank, const TsProblem *problem)
{
    g_autoptr(GPtrArray) own = start_own_runs(rank, problem);
    if (ts_runs_count(problem->plan) > 1 || ts_option(problem, "choose-k") != NULL) {
        run_and_choose(rank, problem, own);
    } else if (own->len > 0) {
        run_alone(rank, &((Run *)own->pdata[0])->lloyd);
    } else {
        ts_iterations_begin(rank);
        ts_iterations_end(rank, 0, TRUE);
    }
}

static const TsOption options[] = {
    {.name = "strategy",
     .kind = TS_OPTION_TEXT,
     .argument = "NAME|FILE",
     .fallback = "auto",
     .help = "auto, level1, level2, level3, level1-released, level2-released, level3-released, or a schedule "
             "file"},
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "Change one key of the strategy; repeatable"},
    TS_OPTION_ANY_INIT,
    {.name = "starts",
     .kind = TS_OPTION_INTEGER,
     .argument = "N",
     .fallback = "1",
     .help = "Run from N starts side by side, and keep the least inertia",
     .least = 1,
     .most = 100000},
    {.name = "choose-k",
     .kind = TS_OPTION_TEXT,
     .argument = "A..B",
     .help = "In place of -k: try these side by side, and keep the greatest Calinski-Harabasz index"},
    TS_OPTION_WEIGHTS,
    {.name = "tolerance",
     .kind = TS_OPTION_NUMBER,
     .argument = "T",
     .help = "Also stop when the centroids' squared moves add up to T times the mean variance, or less",
     .most = 1e30},
    {.name = "survival",
     .kind = TS_OPTION_INPUT,
     .argument = "FILE",
     .help = "With --shape and pruning: what each iteration has left to do"},
    {.name = "save-survival",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "With data and pruning: write that, for --survival"},
    {NULL},
};

const TsAlgorithm ts_kmeans = {
    .name = "kmeans",
    .summary = "Lloyd's k-means, cut over samples, centroids and dimensions",
    .precision = TS_F32,
    .options = options,
    .check = ts_runs_check,
    .run = run,
    .is_lloyd = TRUE,
    .result_keys =
        "partition.*|phases_s.start|phases_s.assign|phases_s.update|phases_s.choose|start|idle_cgs|"
        "survival|moved|last_iteration.*|teams|chosen_seed|chosen_iterations|criterion|tried.*",
};
