/* Reading, measuring and reporting the shares of survival.h. */
#include "survival.h"

#include <taihusim/text.h>

#include "ops.h"

#define COLUMNS 2

gboolean ts_survival_check(const TsProblem *problem, const TsPlan *plan, GError **error)
{
    gboolean reads = ts_option(problem, "survival") != NULL;
    const char *fault = NULL;
    if (!ts_plan_prunes(plan) && (reads || ts_option(problem, "save-survival") != NULL))
        fault = "--survival and --save-survival are for pruned runs: add --schedule prune=hamerly or "
                "prune=yinyang";
    else if (reads && problem->has_data)
        fault = "--survival is for a run by --shape, and data shows its own; --save-survival writes that";
    if (fault != NULL) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, fault);
        return FALSE;
    }
    if (!ts_plan_prunes(plan) || problem->has_data)
        return TRUE;
    ts_report_text(problem, "assumes", "that each search survives pruning by chance; real data is less even");
    if (!reads && plan->schedule.survival_ppm == 0)
        ts_warn(problem,
                "a run by shape cannot tell what is pruned, so every distance is charged; give --schedule "
                "survival=SHARE, or --survival FILE from a run on data with --save-survival");
    return TRUE;
}

GArray *ts_survival_read(TsRank *rank, const TsProblem *problem)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(TsShares));
    const char *path = ts_option(problem, "survival");
    if (path == NULL)
        return shares;
    TsArray file = ts_input(rank, "survival");
    if (file.columns != COLUMNS)
        ts_fail(TS_ERROR_INPUT,
                "--survival: %s has %s values a row; give two, as --save-survival writes them", path,
                ts_text_count(file.columns).text);
    for (gint64 i = 0; i < file.rows; i++) {
        TsShares row = {ts_array_get(&file, i, 0), ts_array_get(&file, i, 1)};
        if (MIN(row.survival, row.moved) < 0 || MAX(row.survival, row.moved) > 1)
            ts_fail(TS_ERROR_INPUT, "--survival: row %s of %s has %s and %s; shares are from 0 to 1",
                    ts_text_count(i + 1).text, path, ts_text_number(row.survival, 6).text,
                    ts_text_number(row.moved, 6).text);
        g_array_append_val(shares, row);
    }
    ts_release(rank, file);
    return shares;
}

TsShares ts_survival_measure(const TsCg *cg)
{
    gint64 k = cg->problem.k, tile = cg->plan->tiles.centroids, blocks = 0;
    for (gint64 first = 0; first < k; first += tile)
        blocks += ts_search_blocks((TsRange){first, MIN(tile, k - first)}, cg->plan->group_size);
    return (TsShares){.survival = ts_array_get(&cg->searched, 0, 0) / blocks / cg->problem.n,
                      .moved = ts_array_get(&cg->changes, 0, 0) / cg->problem.n};
}

void ts_survival_report(const TsCg *cg, const GArray *shares)
{
    TsShares mean = {0}, last = g_array_index(shares, TsShares, shares->len - 1);
    for (guint i = 0; i < shares->len; i++) {
        mean.survival += g_array_index(shares, TsShares, i).survival;
        mean.moved += g_array_index(shares, TsShares, i).moved;
    }
    ts_report_number(&cg->problem, "survival", mean.survival / shares->len);
    ts_report_number(&cg->problem, "moved", mean.moved / shares->len);
    ts_report_number(&cg->problem, "last_iteration.survival", last.survival);
    ts_report_number(&cg->problem, "last_iteration.moved", last.moved);
    TsArray rows = {
        .data = shares->data, .type = TS_F64, .rows = shares->len, .columns = COLUMNS, .stride = COLUMNS};
    if (ts_option(&cg->problem, "save-survival") != NULL)
        ts_output(cg->rank, "save-survival", rows.rows, COLUMNS, rows, 0);
}
