/* From the options to the runs and their plans. */
#include "runs.h"

#include <string.h>

#include <taihusim/host.h>
#include <taihusim/start.h>
#include <taihusim/text.h>

#include "../prune/survival.h"
#include "../schedule/strategy.h"

#define MOST_RUNS 100000
#define MOST_KS 1000 /* each has a search for its schedule */

static gboolean refuse(GError **error, const char *reason)
{
    g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, reason);
    return FALSE;
}

/* The criterion has no value for one cluster, or for one to each sample. */
static gboolean read_ks(const TsProblem *problem, TsRange *ks, GError **error)
{
    const char *text = ts_option(problem, "choose-k");
    *ks = (TsRange){problem->k, 1};
    if (text == NULL)
        return TRUE;
    if (problem->k > 0)
        return refuse(error, "--choose-k finds k itself; leave out -k, and give --init no file");
    if (problem->n < 3)
        return refuse(error, "--choose-k needs at least 3 samples; give -k instead");
    g_auto(GStrv) ends = g_strsplit(text, "..", -1);
    if (g_strv_length(ends) != 2) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--choose-k: '%s' is not A..B, such as 2..10", text);
        return FALSE;
    }
    gint64 most = MIN(problem->n - 1, G_MAXINT32), last = 0;
    if (!ts_parse_integer("--choose-k, A", ends[0], 2, most, &ks->first, error) ||
        !ts_parse_integer("--choose-k, B", ends[1], ks->first, MIN(most, ks->first + MOST_KS - 1), &last,
                          error))
        return FALSE;
    ks->size = last - ks->first + 1;
    return TRUE;
}

static gboolean check_usage(const TsProblem *problem, const TsRuns *runs, GError **error)
{
    int choice = 0;
    if (runs->starts > 1 &&
        !ts_parse_choice("", ts_option(problem, "init"), "kmeans++|kmeans-parallel|random", &choice, NULL))
        return refuse(error,
                      "--starts would repeat one start; use --init kmeans++, kmeans-parallel or random");
    if (ts_runs_count(runs) > MOST_RUNS)
        return refuse(error, "--starts and --choose-k make over 100,000 runs together; ask for fewer");
    if (ts_option(problem, "verify") == NULL)
        return TRUE;
    if (ts_option(problem, "weights") != NULL || ts_option(problem, "tolerance") != NULL)
        return refuse(error, "--verify knows neither --weights nor --tolerance; use --check");
    if (ts_runs_count(runs) > 1)
        return refuse(
            error,
            "--verify follows a single run; give it the -k and --seed that were chosen, or use --check");
    return TRUE;
}

/* The fewest teams that need no more turns than one CG to a team would. */
static void form_teams(TsRuns *runs, gint64 cgs)
{
    gint64 turns = ts_ceil_div(ts_runs_count(runs), cgs);
    runs->teams = ts_ceil_div(ts_runs_count(runs), turns);
    runs->team_cgs = cgs / runs->teams;
}

TsProblem ts_runs_problem(const TsRuns *runs, const TsProblem *problem, gint64 run)
{
    TsProblem own = *problem;
    own.k = ts_runs_k(runs, run);
    own.seed += run % runs->starts;
    own.ranks = runs->team_cgs;
    return own;
}

/* Each plan reports itself, so that of the largest k is left in the result. */
static gboolean make_plans(TsProblem *problem, TsRuns *runs, GError **error)
{
    for (gint64 i = 0; i < runs->ks.size; i++) {
        TsProblem own = ts_runs_problem(runs, problem, i * runs->starts);
        if (!ts_strategy_plan(&own, &runs->plans[i], error)) {
            if (runs->teams > 1)
                g_prefix_error(error, "k = %s on each of %s teams of %s CG%s: ", ts_text_count(own.k).text,
                               ts_text_count(runs->teams).text, ts_text_count(own.ranks).text,
                               own.ranks == 1 ? "" : "s");
            return FALSE;
        }
        problem->measured = own.measured && ts_runs_count(runs) == 1;
        problem->k = own.k;
    }
    return TRUE;
}

gboolean ts_runs_check(TsProblem *problem, GError **error)
{
    TsRuns head = {.starts = (gint64)ts_option_number(problem, "starts")};
    if (!read_ks(problem, &head.ks, error) || !check_usage(problem, &head, error))
        return FALSE;
    form_teams(&head, problem->ranks);
    TsRuns *runs = problem->plan = g_malloc(sizeof head + head.ks.size * sizeof(TsPlan));
    memcpy(runs, &head, sizeof head);
    if (!make_plans(problem, runs, error))
        return FALSE;

    const TsPlan *largest = &runs->plans[runs->ks.size - 1];
    ts_report_count(problem, "k", problem->k);
    if (ts_runs_count(runs) > 1)
        ts_report_count(problem, "teams", runs->teams);
    if (runs->teams * ts_plan_cgs(largest) < problem->ranks)
        ts_report_count(problem, "idle_cgs", problem->ranks - runs->teams * ts_plan_cgs(largest));
    if (!ts_kmeans_start_is_timed(problem))
        ts_report_text(problem, "start", "not timed; give --init to time it");
    return ts_survival_check(problem, largest, error) &&
           (!problem->has_data ||
            ts_host_can_hold(runs->teams * ts_plan_host_bytes(largest), "holding every CG's table", error));
}
