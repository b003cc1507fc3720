/* What --strategy and --schedule ask for, and its plan. */
#include "strategy.h"

#include <string.h>

#include "search.h"

/* If nothing fits, the plainest schedule is left to say why. */
static TsSchedule choose_automatically(const TsProblem *problem)
{
    g_autoptr(GArray) candidates = ts_strategy_search(problem, TS_AUTO_BREADTH).candidates;
    return candidates->len > 0 ? g_array_index(candidates, TsCandidate, 0).schedule : ts_plain_schedule;
}

gboolean ts_strategy_read(const char *name, TsSchedule *schedule, GError **error)
{
    const TsStrategy *named = ts_strategy_find(name);
    if (named != NULL) {
        *schedule = named->schedule;
        return TRUE;
    }
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        return ts_schedule_read(schedule, name, error);
    g_set_error(
        error, TS_ERROR, TS_ERROR_INPUT,
        "--strategy: '%s' is no file, and is not one of auto, level1, level2, level3, level1-released, "
        "level2-released, level3-released",
        name);
    return FALSE;
}

gboolean ts_strategy_schedule(const TsProblem *problem, TsSchedule *schedule, GError **error)
{
    if (problem->k == 0) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, "kmeans needs the number of clusters: add -k K");
        return FALSE;
    }
    const char *name = ts_option(problem, "strategy");
    if (g_str_equal(name, "auto"))
        *schedule = choose_automatically(problem);
    else if (!ts_strategy_read(name, schedule, error))
        return FALSE;
    return ts_schedule_change(schedule, ts_option(problem, "schedule"), error);
}

static gboolean is_measured(const TsProblem *problem, const TsSchedule *schedule)
{
    if (ts_option(problem, "weights") != NULL || ts_option(problem, "tolerance") != NULL)
        return FALSE;
    const TsStrategy *named = ts_strategy_find(ts_option(problem, "strategy"));
    return named != NULL && named->measured && problem->real == TS_F32 &&
           memcmp(&named->schedule, schedule, sizeof *schedule) == 0;
}

void ts_strategy_report(const TsProblem *problem, const TsPlan *plan)
{
    TsSchedule schedule = plan->schedule;
    schedule.cg = plan->written_cg;
    schedule.cpe = plan->written_cpe;
    for (int i = 0; ts_schedule_key(i) != NULL; i++) {
        g_autofree char *key = g_strconcat("schedule.", ts_schedule_key(i), NULL);
        g_autofree char *value = ts_schedule_get(&schedule, i);
        ts_report_text(problem, key, value);
    }
    const TsSplit *cg = &plan->schedule.cg, *cpe = &plan->schedule.cpe;
    const struct {
        const char *key;
        gint64 value;
    } sizes[] = {
        {"partition.cgs.n", cg->n},
        {"partition.cgs.k", cg->k},
        {"partition.cgs.d", cg->d},
        {"partition.cpes.n", cpe->n},
        {"partition.cpes.k", cpe->k},
        {"partition.cpes.d", cpe->d},
        {"partition.tile.n", plan->tiles.samples},
        {"partition.tile.k", plan->tiles.centroids},
        {"partition.tile.d", plan->tiles.dimensions},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
        ts_report_count(problem, sizes[i].key, sizes[i].value);
}

gboolean ts_strategy_plan_schedule(const TsProblem *problem, const char *name, const TsSchedule *schedule,
                                   TsPlan *plan, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (ts_plan_make(problem, schedule, plan, &fault))
        return TRUE;
    g_autofree char *why = fault->code == TS_ERROR_FIT ? ts_plan_explain_misfit(problem, name, schedule)
                                                       : g_strconcat(name, ": ", fault->message, NULL);
    g_set_error_literal(error, TS_ERROR, fault->code, why);
    return FALSE;
}

gboolean ts_strategy_plan(TsProblem *problem, TsPlan *plan, GError **error)
{
    const char *name = ts_option(problem, "strategy");
    TsSchedule schedule;
    if (!ts_strategy_schedule(problem, &schedule, error) ||
        !ts_strategy_plan_schedule(problem, name, &schedule, plan, error))
        return FALSE;
    problem->measured = is_measured(problem, &schedule);
    ts_report_text(problem, "strategy", name);
    ts_strategy_report(problem, plan);
    return TRUE;
}
