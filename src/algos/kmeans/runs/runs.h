/* The runs of one job: a run for each of --starts, and for each k of --choose-k. Teams of neighbouring CGs
 * take them side by side, and in turns if they outnumber the CGs. A plain job is one run by one team. */
#pragma once

#include "../schedule/plan.h"

/* The job's `plan`. */
typedef struct {
    gint64 starts;
    TsRange ks;
    gint64 teams, team_cgs;
    TsPlan plans[]; /* for each k, on one team */
} TsRuns;

/* The check of ts_kmeans. */
gboolean ts_runs_check(TsProblem *problem, GError **error);

static inline gint64 ts_runs_count(const TsRuns *runs)
{
    return runs->starts * runs->ks.size;
}

/* Runs are numbered by their k, and then by their start. */
static inline gint64 ts_runs_k(const TsRuns *runs, gint64 run)
{
    return runs->ks.first + run / runs->starts;
}

/* The job as one run sees it. Start number i has the job's seed plus i. */
TsProblem ts_runs_problem(const TsRuns *runs, const TsProblem *problem, gint64 run);
