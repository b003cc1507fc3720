/* A spawn is deferred until its join. If a sample can stand for it, it is charged then. Otherwise the rank
 * waits a moment for the others that are in the same case, and those that differ most from all samples are
 * executed, one after another, until each has a sample. So the first and the last rank are met, and uneven
 * shares.
 *
 * A spawn at which the MPE looks before the join is no unit that could be charged. Its rank executes that one
 * and all later ones. */
#include "athread/timing-only/spawns.h"

#include <math.h>
#include <string.h>

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/process.h"
#include "athread/spawn.h"
#include "athread/timing-only/cgs.h"
#include "athread/timing-only/paths.h"
#include "athread/timing-only/samples.h"
#include "athread/timing-only/steering.h"

/* A rank waits for others for this share of the kernel's time, which it would have waited for its CPEs. */
#define WAITING_SHARE 0.005
#define SLIGHT_SHARE 0.01 /* of a kernel's time, which may go to memory without its addresses mattering */
/* How many ranks may execute their n-th spawn of one kernel; and how many while that has taken little time.
 */
#define MOST_EXECUTIONS 24
#define MOST_SHORT_EXECUTIONS 256
#define SHORT_S 5e-3
/* After each, all that still wait are compared with all samples. That bounds the short ones too. */
#define MOST_COMPARISONS 4e6

enum {
    ARGUMENT,
    CPES,
    CG, /* its place in the node, if the program asks for that */
    HEAP_BYTES,
    VARIABLES_CHANGED, /* any of those that a sample has read as they first were */
    RANK,
    ARGUMENTS,
};

/* What was executed of all ranks' n-th spawns of a kernel. */
typedef struct {
    gint64 executions;
    double all_s, least_s;
} Round;

typedef struct {
    GArray *rounds;
    GArray *first_values_read; /* as in a trial, of all samples */
    GPtrArray *waiting;        /* of Join */
    gboolean knows_cg;
    gboolean watches_all; /* as some CPEs have gone where the usual ones did not */
} Kernel;

/* What a charged rank takes from a sample, beside its outputs. */
typedef struct {
    TsMeshTime time;
    double dma_bytes, register_bytes, cpe_cycles[TS_CPES];
    const TsLdmImage *ldm;
} Outcome;

typedef struct {
    TsProgramRank *rank;
    TsSampler *sampler;
    guint round;
    TsReading reading;
    TsSample *sample;
    gboolean is_executed, is_decided;
} Join;

/* ---- Kernels ---- */

static gboolean has_variable(const TsImage *image, const char *name)
{
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++)
        if (g_str_equal(
                ts_image_string(image, TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row)->name),
                name))
            return TRUE;
    return FALSE;
}

static TsSampler *sampler_of(const TsProgramRank *rank)
{
    const char *name = rank->spawn.run.name;
    TsSampler *sampler = ts_sampler_of(ts_timing_of(rank), name, name, rank->spawn.site);
    if (sampler->own == NULL) {
        Kernel kernel = {.rounds = g_array_new(FALSE, TRUE, sizeof(Round)),
                         .first_values_read = g_array_new(FALSE, FALSE, sizeof(guint32)),
                         .waiting = g_ptr_array_new(),
                         .knows_cg = has_variable(rank->execution->settings.image, "_CGN")};
        sampler->own = g_memdup2(&kernel, sizeof kernel);
    }
    return sampler;
}

static Round *round_of(const Join *join)
{
    GArray *rounds = ((Kernel *)join->sampler->own)->rounds;
    g_array_set_size(rounds, MAX(rounds->len, join->round + 1));
    return &g_array_index(rounds, Round, join->round);
}

static void list_arguments(const Join *join, gint64 arguments[ARGUMENTS])
{
    const TsProgramRank *rank = join->rank;
    const Kernel *kernel = join->sampler->own;
    const TsLdmImage *image = ts_timing_rank(rank)->ldm;
    arguments[ARGUMENT] = (gint64)rank->spawn.argument;
    arguments[CPES] = rank->spawned_cpes;
    arguments[CG] = kernel->knows_cg ? rank->mpe->id % rank->execution->settings.ranks_per_node : 0;
    arguments[HEAP_BYTES] = ts_ldm_image_heap_bytes(image);
    arguments[VARIABLES_CHANGED] = ts_ldm_image_has_changed(image, kernel->first_values_read);
    arguments[RANK] = rank->mpe->id;
}

/* Again only if the kernel has been seen to read more. */
static void read_inputs(Join *join)
{
    if (join->reading.count == join->sampler->inputs.list->len)
        return;
    gint64 arguments[ARGUMENTS];
    list_arguments(join, arguments);
    ts_process_switch(join->rank->execution, join->rank);
    ts_inputs_read(&join->sampler->inputs, join->rank, arguments, &join->reading);
}

static void match(Join *join)
{
    read_inputs(join);
    join->sample = ts_sampler_match(join->sampler, &join->reading, TRUE);
}

/* Once the time is a sample's anyway, the host is spared what looks alike. */
static void guess(Join *join)
{
    join->sample = ts_sampler_match(join->sampler, &join->reading, FALSE);
    join->sampler->guessed += join->sample != NULL;
}

/* ---- Executing ---- */

static void note_first_values(Kernel *kernel, const GArray *words)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < kernel->first_values_read->len; i++)
        g_hash_table_add(known, GUINT_TO_POINTER(g_array_index(kernel->first_values_read, guint32, i)));
    for (guint i = 0; i < words->len; i++)
        if (g_hash_table_add(known, GUINT_TO_POINTER(g_array_index(words, guint32, i))))
            g_array_append_vals(kernel->first_values_read, &g_array_index(words, guint32, i), 1);
}

/* How long the memory controller has worked for it, and its CPEs have waited for loads. */
static double memory_s(const TsSample *sample, const TsMachine *machine)
{
    double seconds = 0;
    for (guint i = 0; i < sample->sites->len; i++) {
        const TsProgramSite *site = &g_array_index(sample->sites, TsProgramSite, i);
        seconds += (double)site->dma.bytes / machine->dma_bandwidth + site->dma.lost_s +
                   site->delay_s[TS_DELAY_MEMORY];
    }
    return seconds;
}

/* Where data steers it, they cover the rest, and the time is a sample's whichever CPEs were watched. */
static void find_conditions(TsSample *sample, const TsSampler *sampler, const TsTimingTrial *trial)
{
    const Kernel *kernel = sampler->own;
    sample->is_partial =
        sample->steered == NULL && !kernel->watches_all && !ts_path_was_watched(trial, sample->spent_ticks);
    sample->ignores_addresses =
        !sample->follows_own_data &&
        memory_s(sample, &trial->rank->execution->system.machine) < SLIGHT_SHARE * sample->seconds;
    sample->conditions = ts_conditions_new((const gint64 *)sample->values->data);
    for (int argument = CPES; argument < RANK; argument++)
        ts_conditions_require_input(sample->conditions, argument, sampler->site);
    const TsProgramSite *foreign =
        ts_path_find_conditions(trial, sample->spent_ticks, &sampler->inputs, sample->conditions);
    if (sample->steered == NULL)
        sample->steered = foreign;
    ts_conditions_close(sample->conditions);
}

static void doubt_trial(const TsProgramRank *rank, TsSampler *sampler)
{
    const TsTimingRank *own = ts_timing_rank(rank);
    if (sampler->steered == NULL && (own->trial->reads_uncomputed || own->has_skipped))
        sampler->steered = own->trial->steered;
}

static Outcome *outcome_of(const TsProgramRank *rank)
{
    Outcome *outcome = g_new(Outcome, 1);
    *outcome = (Outcome){.time = rank->spawn.run.time,
                         .dma_bytes = ts_mesh_bytes(rank->mesh, TS_TRAFFIC_DMA),
                         .register_bytes = ts_mesh_bytes(rank->mesh, TS_TRAFFIC_REGISTER)};
    for (int id = 0; id < TS_CPES; id++)
        outcome->cpe_cycles[id] = rank->cpes[id].core->cycles;
    return outcome;
}

/* The rank need not be the one whose actor runs. */
static void execute(Join *join)
{
    TsProgramRank *rank = join->rank;
    TsSampler *sampler = join->sampler;
    ts_process_switch(rank->execution, rank);
    TsSample *sample = ts_sample_begin(rank);
    Kernel *kernel = sampler->own;
    ts_cg_borrow(rank, kernel->watches_all ? TS_ALL_CPES : ts_cg_usual_cpes(rank, sampler->samples->len));
    ts_spawn_finish(rank);

    TsTimingTrial *trial = ts_timing_rank(rank)->trial;
    gint64 arguments[ARGUMENTS];
    note_first_values(kernel, trial->first_values_read);
    list_arguments(join, arguments);
    ts_sample_end(sample, sampler, trial, arguments, ARGUMENTS, rank->spawn.run.time.total_s);
    find_conditions(sample, sampler, trial);
    kernel->watches_all |= sample->is_partial;
    ts_sampler_add(sampler, sample, rank->execution);
    doubt_trial(rank, sampler);
    Outcome *outcome = sample->own = outcome_of(rank);
    ts_cg_return(rank);
    outcome->ldm = ts_timing_rank(rank)->ldm;

    Round *round = round_of(join);
    round->least_s = round->executions++ == 0 ? sample->seconds : fmin(round->least_s, sample->seconds);
    round->all_s += sample->seconds;
    join->sample = sample;
    join->is_executed = TRUE;
}

static gboolean may_execute(const Join *join, guint waiting)
{
    const Round *round = round_of(join);
    double comparisons = (double)(round->executions * round->executions) * waiting;
    gboolean is_cheap = round->all_s < SHORT_S && comparisons < MOST_COMPARISONS;
    return round->executions < (is_cheap ? MOST_SHORT_EXECUTIONS : MOST_EXECUTIONS);
}

/* ---- Choosing among those that wait ---- */

/* Those that have no sample even now. */
static GPtrArray *find_unmatched(const GPtrArray *joins)
{
    GPtrArray *unmatched = g_ptr_array_new();
    for (guint i = 0; i < joins->len; i++) {
        Join *join = joins->pdata[i];
        if (join->sample == NULL)
            match(join);
        if (join->sample == NULL)
            g_ptr_array_add(unmatched, join);
    }
    return unmatched;
}

static double *spans_of(const TsSampler *sampler, const GPtrArray *joins)
{
    g_autofree const TsReading **readings = g_new(const TsReading *, joins->len);
    for (guint i = 0; i < joins->len; i++)
        readings[i] = &((const Join *)joins->pdata[i])->reading;
    return ts_sampler_spans(sampler, readings, joins->len);
}

/* The one that is furthest from all samples, of those that may still be executed. */
static Join *choose(const TsSampler *sampler, const GPtrArray *unmatched, const double *spans)
{
    Join *furthest = NULL;
    double most = -1;
    for (guint i = 0; i < unmatched->len; i++) {
        Join *join = unmatched->pdata[i];
        double distance = 0;
        if (may_execute(join, unmatched->len) &&
            ts_sampler_nearest(sampler, &join->reading, spans, &distance) != NULL && distance > most) {
            furthest = join;
            most = distance;
        }
    }
    return furthest;
}

/* Returns FALSE once every one has a sample. */
static gboolean execute_another(TsSampler *sampler, const GPtrArray *joins)
{
    g_autoptr(GPtrArray) unmatched = find_unmatched(joins);
    g_autofree double *spans = spans_of(sampler, unmatched);
    Join *chosen = choose(sampler, unmatched, spans);
    if (chosen != NULL) {
        execute(chosen);
        return TRUE;
    }
    for (guint i = 0; i < unmatched->len; i++) {
        Join *join = unmatched->pdata[i];
        double distance;
        join->sample = ts_sampler_nearest(sampler, &join->reading, spans, &distance);
        sampler->guessed++;
        if (sampler->uneven == NULL)
            sampler->uneven = ts_conditions_broken(join->sample->conditions, join->reading.values);
    }
    return FALSE;
}

static void decide_all(TsSampler *sampler)
{
    GPtrArray *waiting = ((Kernel *)sampler->own)->waiting;
    while (execute_another(sampler, waiting))
        continue;
    for (guint i = 0; i < waiting->len; i++)
        ((Join *)waiting->pdata[i])->is_decided = TRUE;
    g_ptr_array_set_size(waiting, 0);
}

static void wake(gpointer mpe)
{
    ts_signal_raise(&((TsMpe *)mpe)->wake);
}

static void wait_for_others(Join *join)
{
    TsProgramRank *rank = join->rank;
    const TsKernelRun *run = &rank->spawn.run;
    double until_s = run->launched_s + run->overhead_s + WAITING_SHARE * round_of(join)->least_s;
    g_ptr_array_add(((Kernel *)join->sampler->own)->waiting, join);
    until_s = fmax(until_s, rank->mpe->now_s);
    ts_engine_at(until_s, wake, rank->mpe);
    do
        ts_signal_wait(&rank->mpe->wake);
    while (ts_engine_now_s() < until_s);
    if (!join->is_decided)
        decide_all(join->sampler);
    ts_process_switch(rank->execution, rank);
}

/* ---- Charging ---- */

static void charge(Join *join)
{
    TsProgramRank *rank = join->rank;
    const Outcome *outcome = join->sample->own;
    TsLedger *ledger = &rank->mpe->ledger;
    ts_sample_charge(join->sample, join->sampler, rank, &join->reading);
    ledger->bytes[TS_TRAFFIC_DMA] += outcome->dma_bytes;
    ledger->bytes[TS_TRAFFIC_REGISTER] += outcome->register_bytes;
    for (int id = 0; id < TS_CPES; id++)
        ledger->cpe_cycles[id] += outcome->cpe_cycles[id];
    rank->spawn.run.time = outcome->time;
    ts_timing_rank(rank)->ldm =
        ts_ldm_image_after(ts_timing_of(rank), ts_timing_rank(rank)->ldm, outcome->ldm);
    ts_timing_rank(rank)->has_skipped = TRUE;
}

static void join_deferred(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    double began_s = ts_clock_begin_wait(self);
    Join join = {.rank = rank, .sampler = sampler_of(rank)};
    join.round = (guint)ts_sampler_visit(join.sampler, rank);
    match(&join);
    if (join.sample == NULL && join.sampler->guessed > 0)
        guess(&join);
    if (join.sample == NULL && round_of(&join)->executions == 0)
        execute(&join);
    else if (join.sample == NULL)
        wait_for_others(&join);
    if (!join.is_executed) {
        read_inputs(&join);
        charge(&join);
    }
    ts_reading_clear(&join.reading);
    ts_spawn_end(self, began_s);
}

/* ---- In front of the runtime's calls ---- */

static int spawn(TsProcessor *self, TsFunction function, gpointer argument)
{
    TsProgramRank *rank = self->rank;
    int (*plain)(TsProcessor *, TsFunction, gpointer) = (gpointer)ts_timing_of(rank)->plain.spawn;
    int status = plain(self, function, argument);
    if (rank->mesh != NULL) {
        sampler_of(rank)->executed++;
        ts_cg_begin_trial(rank);
    }
    return status;
}

static int join(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    int (*plain)(TsProcessor *) = (gpointer)ts_timing_of(rank)->plain.join;
    if (rank->spawn.function == NULL)
        return 0;
    if (rank->mesh == NULL) {
        join_deferred(self);
        return 0;
    }
    TsSampler *sampler = sampler_of(rank);
    plain(self);
    TsTimingTrial *trial = ts_timing_rank(rank)->trial;
    ts_path_find_data(trial, rank->spent_ticks);
    if (trial->steered == NULL)
        trial->steered = trial->chooses; /* it leaves no sample by which to weigh that */
    doubt_trial(rank, sampler);
    return 0;
}

static void stop_deferring(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    if (rank->spawn.function == NULL || rank->mesh != NULL)
        return;
    ts_cg_give(self);
    sampler_of(rank)->executed++;
    ts_cg_begin_trial(rank);
    ts_spawn_start(rank);
}

static void poll(TsProcessor *self, gconstpointer address, gboolean writes)
{
    void (*plain)(TsProcessor *, gconstpointer, gboolean) = (gpointer)ts_timing_of(self->rank)->plain.poll;
    stop_deferring(self);
    plain(self, address, writes);
}

static void spin(TsProcessor *self, gboolean again, gboolean counts)
{
    void (*plain)(TsProcessor *, gboolean, gboolean) = (gpointer)ts_timing_of(self->rank)->plain.spin;
    stop_deferring(self);
    plain(self, again, counts);
}

static TsGroup idle_cpes(TsProcessor *self)
{
    TsGroup (*plain)(TsProcessor *) = (gpointer)ts_timing_of(self->rank)->plain.idle;
    stop_deferring(self);
    return plain(self);
}

static void meet_cpes(TsProcessor *self)
{
    void (*plain)(TsProcessor *) = (gpointer)ts_timing_of(self->rank)->plain.meet;
    stop_deferring(self);
    plain(self);
}

TsFunction ts_spawns_wrap(TsTimingOnly *timing, const char *name, TsFunction plain)
{
    const struct {
        const char *name;
        TsFunction wrapper, *plain;
    } calls[] = {
        {"__real_athread_spawn", (TsFunction)spawn, &timing->plain.spawn},
        {"athread_join", (TsFunction)join, &timing->plain.join},
        {"ts.poll", (TsFunction)poll, &timing->plain.poll},
        {"ts.spin", (TsFunction)spin, &timing->plain.spin},
        {"athread_idle", (TsFunction)idle_cpes, &timing->plain.idle},
        {"__sw_meet_cpes", (TsFunction)meet_cpes, &timing->plain.meet},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (g_str_equal(calls[i].name, name)) {
            *calls[i].plain = plain;
            return calls[i].wrapper;
        }
    }
    return plain;
}
