/* How much of each pruned iteration is left to do: the share of the n k distances that are searched, and the
 * share of the samples that change cluster. A run with data measures them, and a run by shape assumes them.
 */
#pragma once

#include "../steps/cg.h"

typedef struct {
    double survival, moved;
} TsShares;

/* For the check: refuses --survival and --save-survival where they have no meaning, and says what a run by
 * shape assumes. */
gboolean ts_survival_check(const TsProblem *problem, const TsPlan *plan, GError **error);

/* The TsShares of --survival, one for each iteration from the first; or none. */
GArray *ts_survival_read(TsRank *rank, const TsProblem *problem);

/* Of the iteration that has just ended. The CG must have the table of all the CGs. */
TsShares ts_survival_measure(const TsCg *cg);
/* Reports the TsShares of a run's iterations, and hands them to --save-survival. */
void ts_survival_report(const TsCg *cg, const GArray *shares);
