/* Which of a job's runs to keep. Of one k it is the run of least inertia W. Among several k it is that of the
 * greatest variance ratio of Calinski and Harabasz (1974), ((T - W) / (k - 1)) / (W / (n - k)), where T is
 * the squared error about the mean of all the samples. Ties go to the least k, and then to the first start.
 */
#pragma once

#include "runs.h"
#include "scatter.h"

/* A wide row for each run, which is zeros until it is noted. */
TsArray ts_scores_new(TsRank *rank, const TsRuns *runs);
void ts_scores_note(const TsArray *scores, gint64 run, TsScatter scatter, gint64 iterations);

/* The better of two runs that have been noted; `earlier` is the one of the lower number. */
gint64 ts_scores_better(const TsProblem *problem, const TsArray *scores, gint64 earlier, gint64 later);
/* These need all the runs. */
gint64 ts_scores_best(const TsProblem *problem, const TsArray *scores, TsRange among);
void ts_scores_report(const TsProblem *problem, const TsArray *scores, gint64 chosen);
