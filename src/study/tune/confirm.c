/* Checks the tuner's prediction by the other kind of program: the winner and the baseline are emitted as C,
 * compiled, and timed on all their ranks. */
#include <math.h>

#include "athread/execution.h"
#include "study/compiled.h"
#include "study/tune/analysis.h"

#define AGREEMENT 0.1 /* the most by which a compiled time may differ, and still confirm a recorded one */

typedef struct {
    const TsTuning *tuning;
    const TsTrial *timed[2]; /* for each side */
    JsonObject *report;
} Confirmation;

static const char *const sides[] = {"best", "baseline"};

static const TsTrial *trial_of(const TsTuning *tuning, guint side)
{
    return side == 0 ? ts_tuning_best(tuning) : tuning->baseline;
}

/* Resident CPEs cannot be timed on so many ranks. The same schedule with a spawn for each kernel can, and is
 * held to its own recorded time. `twins` owns it. */
static const TsTrial *timeable(const TsTuning *tuning, const TsTrial *trial, GPtrArray *twins)
{
    if (trial->schedule.control != TS_CONTROL_RESIDENT || tuning->job->problem.ranks <= TS_MOST_OWN_CGS)
        return trial;
    TsSchedule spawning = trial->schedule;
    spawning.control = TS_CONTROL_MPE;
    return ts_trial_add_schedule(twins, &spawning);
}

static char *time_side(guint side, gpointer data, GError **error)
{
    static const char *const of_job[] = {"shape", "k", "nodes", "precision", "strategy"};
    const Confirmation *confirmation = data;
    const TsTuning *tuning = confirmation->tuning;
    g_autoptr(TsCompiledJob) job = ts_compiled_job_new();
    ts_command_add(job->emit, "kmeans");
    for (gsize i = 0; i < G_N_ELEMENTS(of_job); i++)
        ts_command_add(job->emit, "--%s=%s", of_job[i], ts_job_get(tuning->job, of_job[i]));
    for (GStrv option = confirmation->timed[side]->options; *option != NULL; option++)
        ts_command_add(job->emit, "--%s", *option);

    job->platform = g_strdup(ts_job_get(tuning->job, "platform"));
    const char *set = ts_job_get(tuning->job, "set");
    g_auto(GStrv) changes = g_strsplit(set != NULL ? set : "", "\n", -1);
    for (GStrv change = changes; *change != NULL; change++)
        ts_command_add(job->changes, "%s", *change);
    ts_command_add(job->options, "--ranks=%" G_GINT64_FORMAT, tuning->job->problem.ranks);
    ts_command_add(job->options, "--timing-only");
    g_ptr_array_extend_and_steal(job->arguments, ts_command_new("-", "-", "1", NULL));

    g_autoptr(JsonObject) result = ts_compiled_time(job, error);
    return result != NULL ? ts_json_format(result) : NULL;
}

/* A program that cannot be emitted or timed costs the user no other part of the report. */
static gboolean on_timed(guint side, const TsExit *exit, gpointer data, GError **error G_GNUC_UNUSED)
{
    const Confirmation *confirmation = data;
    g_autoptr(GError) fault = NULL;
    g_autoptr(JsonObject) result = ts_exit_json(exit, &fault);
    JsonObject *entry = json_object_new();
    json_object_set_object_member(confirmation->report, sides[side], entry);
    if (result == NULL) {
        ts_json_set_text(entry, "failure", fault->message);
        return TRUE;
    }
    double iteration_s = ts_json_number(result, "time.iteration_s");
    ts_json_set_number(entry, "iteration_s", iteration_s);
    const TsTrial *timed = confirmation->timed[side];
    ts_json_set_number(entry, "difference", iteration_s / timed->iteration_s - 1);
    if (timed != trial_of(confirmation->tuning, side))
        ts_json_set_number(entry, "spawning_s", timed->iteration_s);
    json_object_set_member(entry, "timing_only", json_object_dup_member(result, "timing_only"));
    return TRUE;
}

gboolean ts_tune_confirm(const TsTuning *tuning, JsonObject *report, GError **error)
{
    g_autoptr(JsonObject) confirmed = json_object_new();
    guint count = tuning->baseline != NULL ? 2 : 1;
    g_autoptr(GPtrArray) twins = ts_trials_new();
    Confirmation confirmation = {.tuning = tuning, .report = confirmed};
    for (guint side = 0; side < count; side++)
        confirmation.timed[side] = timeable(tuning, trial_of(tuning, side), twins);
    if (!ts_trials_run(tuning, twins, "with spawns, schedule", error))
        return FALSE;
    TsPool pool = tuning->pool;
    pool.workers = 1; /* each may take gigabytes */
    if (!ts_pool_fork(&pool, "confirming, program", count, time_side, on_timed, &confirmation, error))
        return FALSE;

    gboolean agrees = TRUE;
    for (guint side = 0; side < count; side++)
        agrees &= fabs(ts_json_number(ts_json_object(confirmed, sides[side]), "difference")) <= AGREEMENT;
    json_object_set_boolean_member(confirmed, "agrees", agrees);
    ts_json_set_number(confirmed, "speedup",
                       ts_json_number(confirmed, "baseline.iteration_s") /
                           ts_json_number(confirmed, "best.iteration_s"));
    json_object_set_object_member(report, "confirmed", g_steal_pointer(&confirmed));
    return TRUE;
}
