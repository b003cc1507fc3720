/* Comparing the runs, and reporting the choice. */
#include "choice.h"

#include <math.h>

enum {
    WITHIN,
    TOTAL,
    ITERATIONS,
    COLUMNS
};

TsArray ts_scores_new(TsRank *rank, const TsRuns *runs)
{
    return ts_allocate(rank, TS_WIDE, ts_runs_count(runs), COLUMNS);
}

void ts_scores_note(const TsArray *scores, gint64 run, TsScatter scatter, gint64 iterations)
{
    ts_array_set(scores, run, WITHIN, scatter.within);
    ts_array_set(scores, run, TOTAL, scatter.total);
    ts_array_set(scores, run, ITERATIONS, (double)iterations);
}

static double variance_ratio(const TsProblem *problem, const TsArray *scores, gint64 run)
{
    double within = ts_array_get(scores, run, WITHIN), k = (double)ts_runs_k(problem->plan, run);
    if (within == 0)
        return INFINITY;
    return (ts_array_get(scores, run, TOTAL) - within) / within * (problem->n - k) / (k - 1);
}

gint64 ts_scores_better(const TsProblem *problem, const TsArray *scores, gint64 earlier, gint64 later)
{
    if (ts_runs_k(problem->plan, earlier) == ts_runs_k(problem->plan, later))
        return ts_array_get(scores, later, WITHIN) < ts_array_get(scores, earlier, WITHIN) ? later : earlier;
    return variance_ratio(problem, scores, later) > variance_ratio(problem, scores, earlier) ? later
                                                                                             : earlier;
}

gint64 ts_scores_best(const TsProblem *problem, const TsArray *scores, TsRange among)
{
    gint64 best = among.first;
    for (gint64 run = among.first + 1; run < among.first + among.size; run++)
        best = ts_scores_better(problem, scores, best, run);
    return best;
}

void ts_scores_report(const TsProblem *problem, const TsArray *scores, gint64 chosen)
{
    const TsRuns *runs = problem->plan;
    ts_report_count(problem, "k", ts_runs_k(runs, chosen));
    ts_report_count(problem, "chosen_seed", (gint64)ts_runs_problem(runs, problem, chosen).seed);
    ts_report_count(problem, "chosen_iterations", (gint64)ts_array_get(scores, chosen, ITERATIONS));
    if (ts_option(problem, "choose-k") == NULL)
        return;
    ts_report_text(problem, "criterion", "the greatest Calinski-Harabasz index");
    for (gint64 first = 0; first < ts_runs_count(runs); first += runs->starts) {
        gint64 run = ts_scores_best(problem, scores, (TsRange){first, runs->starts});
        g_autofree char *inertia =
            g_strdup_printf("tried.%" G_GINT64_FORMAT ".inertia", ts_runs_k(runs, run));
        g_autofree char *ratio =
            g_strdup_printf("tried.%" G_GINT64_FORMAT ".calinski_harabasz", ts_runs_k(runs, run));
        ts_report_number(problem, inertia, ts_array_get(scores, run, WITHIN));
        ts_report_number(problem, ratio, variance_ratio(problem, scores, run));
    }
}
