/* The message for a job that does not fit: the constraint, the buffers, and what would fit. */
#include <taihusim/text.h>

#include "plan.h"

static gboolean fits_with(TsProblem problem, const TsSchedule *schedule, gint64 k, gint64 d)
{
    TsPlan plan;
    problem.k = k;
    problem.d = d;
    return ts_plan_make(&problem, schedule, &plan, NULL);
}

/* The largest k, or else d, below the job's own that fits; or 0. */
static gint64 largest(const TsProblem *problem, const TsSchedule *schedule, gboolean of_k)
{
    gint64 size = 0, too_large = of_k ? problem->k : problem->d;
    while (too_large - size > 1) {
        gint64 middle = size + (too_large - size) / 2;
        if (fits_with(*problem, schedule, of_k ? middle : problem->k, of_k ? problem->d : middle))
            size = middle;
        else
            too_large = middle;
    }
    return size;
}

/* In the paper, C2 bounds d alone, C3 bounds k alone, and C1 their product. Each level adds a prime. */
static void name_constraint(GString *text, const TsProblem *problem, const TsSchedule *schedule,
                            const TsPlan *plan)
{
    int number = 1;
    if (!fits_with(*problem, schedule, 1, problem->d))
        number = 2;
    else if (!fits_with(*problem, schedule, problem->k, 1))
        number = 3;
    const char *primes = plan->schedule.cpe.d > 1 ? "''" : plan->schedule.cpe.k > 1 ? "'" : "";
    g_string_append_printf(text, " (constraint C%d%s)", number, primes);
}

static void list_buffers(GString *text, const TsPlan *plan)
{
    TsLayout layout = ts_plan_layout(plan, plan->tiles, plan->cpe_share.k);
    if (plan->flow == TS_FLOW_PASSES && ts_layout_fits(plan, &layout))
        layout = ts_plan_gather_layout(plan, plan->gather_tiles);
    for (int i = 0; i < TS_LDM_BUFFERS; i++) {
        double bytes = ts_plan_buffer_bytes(plan, &layout.buffers[i]);
        if (bytes > 0)
            g_string_append_printf(text, "\n  %-10s %9s B", layout.buffers[i].name,
                                   ts_text_count((gint64)MIN(bytes, 9e18)).text);
    }
}

static void name_others(GString *text, const TsProblem *problem)
{
    for (const TsStrategy *other = ts_strategies; other->name != NULL; other++) {
        TsPlan plan;
        if (!ts_plan_make(problem, &other->schedule, &plan, NULL))
            continue;
        g_string_append_printf(text, "\n  %s fits", other->name);
        if (other->schedule.cpe.k == TS_SPLIT_FIT)
            g_string_append_printf(text, " with groups of %d CPE%s", (int)plan.schedule.cpe.k,
                                   plan.schedule.cpe.k == 1 ? "" : "s");
        if (other->schedule.cg.k == TS_SPLIT_FIT)
            g_string_append_printf(text, " with groups of %s CG%s", ts_text_count(plan.schedule.cg.k).text,
                                   plan.schedule.cg.k == 1 ? "" : "s");
    }
}

static void name_limits(GString *text, const TsProblem *problem, const char *name, const TsSchedule *schedule,
                        const TsPlan *plan)
{
    gint64 k = largest(problem, schedule, TRUE), d = k > 0 ? 0 : largest(problem, schedule, FALSE);
    if (k > 0 || d > 0)
        g_string_append_printf(text, "\n  %s fits up to %s = %s", name, k > 0 ? "k" : "d",
                               ts_text_count(k + d).text);
    if (k > 0 && schedule->cg.k == TS_SPLIT_FIT) {
        gint64 cgs = ts_ceil_div(problem->k, ts_ceil_div(k, plan->schedule.cg.k)) *
                     (problem->ranks / plan->schedule.cg.k);
        g_string_append_printf(
            text, ", or with groups of %s CGs on %s nodes", ts_text_count(cgs).text,
            ts_text_count(ts_ceil_div(cgs, (gint64)ts_machine_constant(problem, "cgs-per-node"))).text);
    }
    if (!g_str_equal(name, "auto"))
        g_string_append(text, "\n  --strategy auto looks for a schedule that fits");
}

char *ts_plan_explain_misfit(const TsProblem *problem, const char *name, const TsSchedule *schedule)
{
    TsPlan plan;
    ts_plan_make(problem, schedule, &plan, NULL);
    GString *text = g_string_new(name);
    if (schedule->max_d > 0 && problem->d > schedule->max_d) {
        g_string_append_printf(text,
                               " does not fit d = %s: it keeps whole samples in LDM only up to d = %s "
                               "(constraint max-d)",
                               ts_text_count(problem->d).text, ts_text_count(schedule->max_d).text);
    } else {
        g_string_append(text, " does not fit the ");
        if (schedule->ldm_reserve_bytes > 0)
            g_string_append_printf(text, "%s B that it uses of the ", ts_text_count(plan.budget_bytes).text);
        g_string_append_printf(text, "%s B LDM", ts_text_count(problem->ldm_bytes).text);
        name_constraint(text, problem, schedule, &plan);
    }
    list_buffers(text, &plan);
    name_others(text, problem);
    name_limits(text, problem, name, schedule, &plan);
    return g_string_free(text, FALSE);
}
