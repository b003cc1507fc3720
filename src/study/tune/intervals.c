/* How far the tuner's predictions could be out, given what is known of the constants' errors.
 *
 * Constants that were fitted to one benchmark, or that price one thing, are wrong together, so they vary
 * together. A time is simulated with all the groups at their fast ends, and with all at their slow ends. For
 * the gain each group is first varied alone, to see which way it moves that; then all go the way that lowers
 * it, and all the way that raises it. Every end of an interval is thus the time of one simulation. */
#include <math.h>

#include "study/tune/analysis.h"

typedef enum {
    BOTH_CHIPS,
    SW26010,
    PRO,
} Chips;

#define LOOP_RATES                              \
    {                                           \
        "blocked-efficiency", "blocked-ceiling" \
    }
#define LOOP_COSTS                                                                    \
    {                                                                                 \
        "scalar-term", "vector-term", "vector-tail", "scalar-stream", "vector-stream" \
    }
#define MPI_COSTS                                                                       \
    {                                                                                   \
        "network-latency", "mpi-send-overhead", "mpi-receive-overhead", "mpi-handshake" \
    }

/* Capacities, clocks, lanes and the SW26010's latencies are published, and taken as exact. A factor that
 * names a benchmark covers nine in ten of its values in `validate`, and tests/test_tune.py holds it to that.
 */
static const struct {
    Chips chips;
    const char *name, *origin;
    double factor;
    double fast_factor;              /* if it is another */
    const char *rates[5], *costs[8]; /* of which more is faster, and slower */
} groups[] = {
    {SW26010, "DMA", "dma", 1.2, /* of its requests from 1 KiB on */
     .rates = {"dma-bandwidth", "dma-port-bandwidth", "dma-bus-bandwidth"},
     .costs = {"dma-latency", "dma-block-gap", "dma-short-put-gap"}},
    /* The logs of whole programs have 11 ns for one, and that benchmark 80. */
    {SW26010, "short DMA requests", "disputed", 7, .costs = {"dma-request-gap"}},
    {SW26010, "spawns and signals", "spawn", 1.15, .costs = {"spawn", "signal"}},
    {SW26010, "MPI between nodes", "mpi", 1.15, .rates = {"network-bandwidth", "mpi-eager-bandwidth"},
     .costs = MPI_COSTS},
    {SW26010, "the vendor's allreduce", "allreduce", 2.2, .rates = {"mpi-add-bandwidth"}},

    /* Of this chip only DMA and single puts have been measured. For the rest it has the SW26010's values. */
    {PRO, "DMA", "pro-dma", 1.25, .rates = {"dma-bandwidth", "dma-port-bandwidth", "dma-bus-bandwidth"},
     .costs = {"dma-latency", "dma-get-start", "dma-short-put-gap"}},
    {PRO, "RMA and barriers", "assumed", 2, .rates = {"rma-bandwidth", "register-bandwidth"},
     .costs = {"rma-issue", "rma-latency", "rma-hop", "rma-reply", "barrier"}},
    {PRO, "spawns, signals and main memory", "assumed", 2, .rates = {"mpe-copy-bandwidth"},
     .costs = {"spawn", "signal", "memory-latency"}},
    /* It will hardly be slower than the TaihuLight's 6 GB/s a port, and Chips and Cheese suppose 56. */
    {PRO, "the network's bandwidth", "assumed", 1.15, 9.4, .rates = {"network-bandwidth"}},
    {PRO, "MPI's software", "assumed", 2.2, .rates = {"mpi-eager-bandwidth", "mpi-add-bandwidth"},
     .costs = MPI_COSTS},
    /* A sister chip's multiply-add takes 5 cycles, and not 7. */
    {PRO, "the latencies of instructions", "assumed", 1.4,
     .costs = {"float-latency", "multiply-latency", "load-latency", "integer-load-latency", "divide",
               "branch-miss"}},

    /* No microbenchmark has measured this; only the paper's timings are fitted by it. */
    {BOTH_CHIPS, "messages inside a node", "assumed", 4, .rates = {"mpi-local-bandwidth"}},
    /* The fit to the paper's timings knows only what these add to the loops of the paper's code. */
    {BOTH_CHIPS, "the compiler's overheads", "assumed", 2,
     .costs = {"loop-overhead", "scalar-overhead", "register-overhead"}},
    /* The vendor's compiler is known only by the times of whole programs. */
    {SW26010, "arithmetic loops", "programs", 1.25, .rates = LOOP_RATES, .costs = LOOP_COSTS},
    /* A price that is set no longer follows the latencies, so it takes their factor. At the fast end the
       blocked loop already fills the pipe. */
    {PRO, "arithmetic loops", "assumed", 1.4, 1.25, .rates = LOOP_RATES, .costs = LOOP_COSTS},
};

#define GROUPS G_N_ELEMENTS(groups)

typedef enum {
    FAST = -1,
    AS_IT_IS,
    SLOW,
} End;

static gboolean applies(const TsJob *job, gsize group)
{
    Chips own = ts_has_pro_interface(ts_platform_machine(job->platform)) ? PRO : SW26010;
    return groups[group].chips == BOTH_CHIPS || groups[group].chips == own;
}

static double fast_factor_of(gsize group)
{
    return groups[group].fast_factor > 0 ? groups[group].fast_factor : groups[group].factor;
}

char *ts_tune_scaled(const TsJob *job, const TsConstant *constant, double factor)
{
    double value = factor * ts_constant_value(constant, ts_platform_machine(job->platform));
    if (value == 0 || value < constant->least || value > constant->most ||
        (constant->unit == TS_UNIT_COUNT && value != floor(value)))
        return NULL;
    return g_strconcat(constant->key, "=", ts_unit_format(value, constant->unit).text, NULL);
}

static void scale_all(const TsJob *job, const char *const *keys, double factor, GString *changes)
{
    for (; *keys != NULL; keys++) {
        const TsConstant *constant = ts_constant_find(*keys, NULL);
        double most = constant->most / ts_constant_value(constant, ts_platform_machine(job->platform));
        g_autofree char *change = ts_tune_scaled(job, constant, MIN(factor, nextafter(most, 0)));
        if (change != NULL)
            g_string_append_printf(changes, "%s%s", changes->len > 0 ? "\n" : "", change);
    }
}

/* The machine with each group at that end, as a trial's changes. */
static char *machine_at(const TsJob *job, const End ends[GROUPS])
{
    GString *changes = g_string_new(NULL);
    for (gsize i = 0; i < GROUPS; i++) {
        if (ends[i] == AS_IT_IS || !applies(job, i))
            continue;
        double factor = ends[i] == FAST ? fast_factor_of(i) : groups[i].factor;
        scale_all(job, groups[i].rates, pow(factor, -ends[i]), changes);
        scale_all(job, groups[i].costs, pow(factor, ends[i]), changes);
    }
    return g_string_free(changes, FALSE);
}

static void set_interval(JsonObject *object, const char *key, double low, double high)
{
    if (!isfinite(low) || !isfinite(high))
        return;
    JsonArray *interval = ts_json_add_list(object, key);
    json_array_add_double_element(interval, low);
    json_array_add_double_element(interval, high);
}

/* ---- Times ---- */

static gboolean bound_times(const TsTuning *tuning, JsonObject *report, GError **error)
{
    JsonArray *ranking = ts_json_list(report, "ranking");
    guint listed = json_array_get_length(ranking), count = listed + (tuning->baseline != NULL);
    End fast[GROUPS], slow[GROUPS];
    for (gsize i = 0; i < GROUPS; i++) {
        fast[i] = FAST;
        slow[i] = SLOW;
    }
    g_autofree char *fastest = machine_at(tuning->job, fast), *slowest = machine_at(tuning->job, slow);
    g_autoptr(GPtrArray) lows = ts_trials_new(), highs = ts_trials_new(), all = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        const TsTrial *trial = i < listed ? tuning->ranking->pdata[i] : tuning->baseline;
        g_ptr_array_add(all, ts_trial_add_changed(lows, trial, fastest));
        g_ptr_array_add(all, ts_trial_add_changed(highs, trial, slowest));
    }
    if (!ts_trials_run(tuning, all, "the interval of each time, trial", error))
        return FALSE;

    for (guint i = 0; i < count; i++) {
        const TsTrial *low = lows->pdata[i], *high = highs->pdata[i];
        JsonObject *entry =
            i < listed ? json_array_get_object_element(ranking, i) : ts_json_object(report, "baseline");
        set_interval(entry, "interval_s", low->iteration_s, high->iteration_s);
        if (i == 0)
            set_interval(ts_json_object(report, "best"), "interval_s", low->iteration_s, high->iteration_s);
    }
    return TRUE;
}

/* ---- The gain ---- */

/* The winner and the baseline on one machine. */
typedef struct {
    const TsTrial *best, *baseline;
} Pair;

static Pair add_pair(const TsTuning *tuning, const End ends[GROUPS], GPtrArray *trials)
{
    g_autofree char *changes = machine_at(tuning->job, ends);
    Pair pair = {ts_trial_add_changed(trials, ts_tuning_best(tuning), changes)};
    pair.baseline = ts_trial_add_changed(trials, tuning->baseline, changes);
    return pair;
}

static double gain_of(Pair pair)
{
    return pair.baseline->iteration_s / pair.best->iteration_s;
}

static void describe_group(JsonObject *entry, gsize group, Pair slow, Pair usual)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (const char *const *key = groups[group].rates; *key != NULL; key++)
        g_ptr_array_add(keys, (gpointer)*key);
    for (const char *const *key = groups[group].costs; *key != NULL; key++)
        g_ptr_array_add(keys, (gpointer)*key);
    ts_json_set_text(entry, "group", groups[group].name);
    ts_json_set_texts(entry, "constants", keys);
    ts_json_set_text(entry, "origin", groups[group].origin);
    ts_json_set_number(entry, "factor", groups[group].factor);
    ts_json_set_number(entry, "fast_factor", fast_factor_of(group));
    ts_json_set_number(entry, "best_ratio", slow.best->iteration_s / usual.best->iteration_s);
    ts_json_set_number(entry, "baseline_ratio", slow.baseline->iteration_s / usual.baseline->iteration_s);
}

static void describe_end(JsonObject *report, const char *key, Pair pair)
{
    JsonObject *end = json_object_new();
    g_autofree char *changes =
        g_strdelimit(g_strdup(pair.best->changes ? pair.best->changes : ""), "\n", ' ');
    ts_json_set_text(end, "changes", changes);
    ts_json_set_number(end, "iteration_s", pair.best->iteration_s);
    ts_json_set_number(end, "baseline_s", pair.baseline->iteration_s);
    ts_json_set_number(end, "speedup", gain_of(pair));
    json_object_set_object_member(report, key, end);
}

static gboolean bound_gain(const TsTuning *tuning, JsonObject *report, GError **error)
{
    g_autoptr(GPtrArray) trials = ts_trials_new();
    Pair usual = {ts_tuning_best(tuning), tuning->baseline}, alone[GROUPS];
    for (gsize i = 0; i < GROUPS; i++) {
        End ends[GROUPS] = {AS_IT_IS};
        ends[i] = SLOW;
        alone[i] = applies(tuning->job, i) ? add_pair(tuning, ends, trials) : usual;
    }
    if (!ts_trials_run(tuning, trials, "the interval of the gain, trial", error))
        return FALSE;

    End lowering[GROUPS], raising[GROUPS];
    for (gsize i = 0; i < GROUPS; i++) {
        lowering[i] = gain_of(alone[i]) <= gain_of(usual) ? SLOW : FAST;
        raising[i] = -lowering[i];
    }
    Pair least = add_pair(tuning, lowering, trials), most = add_pair(tuning, raising, trials);
    if (!ts_trials_run(tuning, trials, "the ends of that interval, trial", error))
        return FALSE;

    /* Where one cost hides another, the gain need not be at its least or most with all groups at an end. */
    JsonArray *errors = ts_json_add_list(report, "errors");
    for (gsize i = 0; i <= GROUPS; i++) {
        Pair pair = i < GROUPS ? alone[i] : usual;
        if (gain_of(pair) < gain_of(least))
            least = pair;
        if (gain_of(pair) > gain_of(most))
            most = pair;
        if (i < GROUPS && applies(tuning->job, i))
            describe_group(ts_json_add_object(errors), i, pair, usual);
    }
    describe_end(report, "pessimistic", least);
    describe_end(report, "optimistic", most);
    set_interval(report, "speedup_interval", gain_of(least), gain_of(most));
    return TRUE;
}

gboolean ts_tune_intervals(const TsTuning *tuning, JsonObject *report, GError **error)
{
    return (tuning->baseline == NULL || bound_gain(tuning, report, error)) &&
           bound_times(tuning, report, error);
}
