/* The time of a kernel from the recorded steps of two CPEs, without playing them.
 *
 * Each step has the machine's price. What is estimated is only how the CPEs meet at main memory. Those that
 * exchange in a loop keep in step, so they ask together and all wait for the last answer. Separate groups
 * drift apart, so that one computes while another is served, and the slower of the two sets the time. */
#include <math.h>

#include <taihusim/estimate.h>

#include "replay/recording.h"
#include "replay/work.h"

/* A set of CPEs is given by the bits in which their numbers differ. */
#define WHOLE_MESH (TS_CPES - 1)
#define OTHER_BUS 0x10 /* the bit that leads to the other data bus of a pair */
#define OTHER_PAIR 0x20

typedef struct {
    const TsMachine *machine;
    const TsRecording *recording;
    int cpe;
    double share; /* of the mesh that this CPE stands for */
    int reduced;  /* the set that it last reduced with */
} Walk;

/* Of some steps, taken once. */
typedef struct {
    double
        chain_s; /* from the first to the last, if the CPEs that are in step had main memory to themselves */
    double ahead_s;  /* the same for gets into double buffers, which go on beside that chain */
    double memory_s; /* that main memory works for the whole mesh */
    double burst_s;  /* the most of that for any one step */
} Load;

static int set_of(TsGroup group)
{
    int bits = 0;
    TS_FOR_MEMBERS (id, group)
        bits |= (int)id ^ ts_group_first(group);
    return bits;
}

static double size_of(int set)
{
    return 1 << __builtin_popcount(set);
}

static const TsStep *end_of(const TsRecording *recording, int cpe)
{
    return ts_recording_steps(recording, cpe) + ts_recording_length(recording, cpe);
}

/* ---- Main memory ---- */

static gboolean last_cpe_also_takes(const TsRecording *recording, const TsStep *like)
{
    const TsStep *step = ts_recording_steps(recording, TS_CPES - 1);
    while (step < end_of(recording, TS_CPES - 1)) {
        if (step->kind == like->kind && step->flags == like->flags && step->site.name == like->site.name)
            return TRUE;
        step = step->kind == TS_STEP_LOOP && step->rounds == 0 ? ts_step_after(step) : step + 1;
    }
    return FALSE;
}

/* A read that is passed on is made by one CPE of each group. So is, after a reduction, what not all make. */
static int requesters_of(const Walk *walk, const TsStep *step)
{
    if (step + 1 < end_of(walk->recording, walk->cpe) && step[1].flags & TS_STEP_RELAY)
        return WHOLE_MESH & ~set_of(step[1].group);
    return last_cpe_also_takes(walk->recording, step) ? WHOLE_MESH : WHOLE_MESH & ~walk->reduced;
}

/* The controller's time for a request by each of a set, or that of the data buses that they are on. */
static double service_s(const Walk *walk, const TsTally *request, int set)
{
    const TsMachine *machine = walk->machine;
    double bandwidth = machine->dma_bus_bandwidth;
    if (set & OTHER_BUS)
        bandwidth *= machine->dma_bus_pair;
    if (set & OTHER_PAIR)
        bandwidth *= 2;
    return walk->share * size_of(set) *
           fmax(request->controller_s, request->bytes[TS_TRAFFIC_DMA] / bandwidth);
}

static Load request_load(const Walk *walk, const TsStep *step, const TsTally *request, int in_step)
{
    int requesters = requesters_of(walk, step);
    double all_s = service_s(walk, request, requesters),
           own_s = service_s(walk, request, requesters & in_step);
    Load load = {.memory_s = all_s, .burst_s = all_s};
    if (step->flags & (TS_STEP_AHEAD | TS_STEP_ASYNC))
        load.ahead_s = fmax(own_s, request->alone_s - walk->machine->dma_latency_s);
    else
        load.chain_s = fmax(own_s + walk->machine->dma_latency_s, request->alone_s);
    return load;
}

/* ---- Loops ---- */

/* The first round waits for its gets. Those of each later one were issued a round ahead. */
static double rounds_s(const Walk *walk, Load round, double rounds)
{
    double fill_s = round.ahead_s > 0 ? round.ahead_s + walk->machine->dma_latency_s : 0;
    return fill_s + round.chain_s + (rounds - 1) * fmax(round.chain_s, round.ahead_s);
}

static Load load_of(Walk *walk, const TsStep *first, const TsStep *end, int in_step);

/* The CPEs of `in_step` begin and end the loop together, and within it drift apart into smaller groups. That
 * is a pipeline of two stages, which takes the time of the slower and one step of the other. */
static Load loop_load(Walk *walk, const TsStep *loop, int in_step)
{
    if (loop->rounds == 0)
        return (Load){0};
    int group = set_of(loop->group);
    Load round = load_of(walk, loop + 1, loop + 1 + loop->body, group);
    Load load = {.chain_s = rounds_s(walk, round, loop->rounds),
                 .memory_s = loop->rounds * round.memory_s,
                 .burst_s = round.burst_s};
    if (load.memory_s == 0)
        return load;
    double all_s = load.memory_s * size_of(in_step) / TS_CPES,
           own_s = load.memory_s * size_of(group) / TS_CPES;
    double steps = load.memory_s / load.burst_s;
    load.chain_s = fmax(load.chain_s, all_s) + fmax(fmin(load.chain_s, all_s) - own_s, 0) / steps;
    return load;
}

static Load step_load(Walk *walk, const TsStep *step, int in_step)
{
    if (step->kind == TS_STEP_LOOP)
        return loop_load(walk, step, in_step);
    if (step->flags & TS_STEP_REDUCE)
        walk->reduced = set_of(step->group);
    TsTally tally = ts_tally_steps(walk->machine, walk->cpe, step, 1, TS_ROUNDS_ASSUMED);
    if (tally.controller_s > 0)
        return request_load(walk, step, &tally, in_step);
    return (Load){.chain_s = tally.alone_s};
}

static Load load_of(Walk *walk, const TsStep *first, const TsStep *end, int in_step)
{
    Load all = {0};
    for (const TsStep *step = first; step < end; step = ts_step_after(step)) {
        Load one = step_load(walk, step, in_step);
        all.chain_s += one.chain_s;
        all.ahead_s += one.ahead_s;
        all.memory_s += one.memory_s;
        all.burst_s = fmax(all.burst_s, one.burst_s);
    }
    return all;
}

/* If `cpes` of the mesh do as this one does, and the others nothing. */
static double program_s(const TsMachine *machine, const TsRecording *recording, int cpe, int cpes)
{
    Walk walk = {.machine = machine, .recording = recording, .cpe = cpe, .share = (double)cpes / TS_CPES};
    Load load = load_of(&walk, ts_recording_steps(recording, cpe), end_of(recording, cpe), WHOLE_MESH);
    return rounds_s(&walk, load, 1);
}

/* ---- CPEs that differ ---- */

static double cycles_of(const TsMachine *machine, const TsRecording *recording, int cpe)
{
    return ts_tally_steps(machine, cpe, ts_recording_steps(recording, cpe),
                          ts_recording_length(recording, cpe), TS_ROUNDS_ASSUMED)
        .cycles;
}

/* The exchanges in a round of the CPE's first loop in which the whole mesh keeps in step; or 0. */
static gint64 period_of(const TsRecording *recording, int cpe)
{
    for (const TsStep *step = ts_recording_steps(recording, cpe); step < end_of(recording, cpe);
         step = ts_step_after(step))
        if (step->kind == TS_STEP_LOOP && step->group == TS_ALL_CPES &&
            !(step->flags & TS_STEP_SEVERAL_GROUPS))
            return step->exchanges;
    return 0;
}

/* By bisection: how many CPEs, from the first on, have its period. */
static int count_like_first(TsSession *session, const TsLaunch *launch, TsRecording *recording)
{
    int like = 0, unlike = TS_CPES - 1;
    while (unlike - like > 1) {
        int middle = (like + unlike) / 2;
        ts_record_cpes(session, launch, recording, TS_CPE_BIT(0) | TS_CPE_BIT(middle));
        if (period_of(recording, middle) == period_of(recording, 0))
            like = middle;
        else
            unlike = middle;
    }
    return unlike;
}

/* CPEs with rounds of different lengths do their work between different exchanges, and so take turns. They
 * work at the same time only when both begin a round. */
static double in_turns_s(TsSession *session, const TsLaunch *launch, TsRecording *recording)
{
    const TsMachine *machine = &session->system.machine;
    int cpes = count_like_first(session, launch, recording);
    ts_record_cpes(session, launch, recording, TS_CPE_BIT(0) | TS_CPE_BIT(TS_CPES - 1));
    double first_s = program_s(machine, recording, 0, cpes);
    double last_s = program_s(machine, recording, TS_CPES - 1, TS_CPES - cpes);
    gint64 first = period_of(recording, 0), last = period_of(recording, TS_CPES - 1), both = first;
    while (both % last != 0)
        both += first;
    return first_s + last_s - fmin(first_s * first, last_s * last) / both;
}

double ts_estimate_kernel_s(const TsProblem *problem, const TsLaunch *launch)
{
    TsSession *session = ts_session_of(problem);
    const TsMachine *machine = &session->system.machine;
    g_autoptr(GArray) steps = g_array_sized_new(FALSE, FALSE, sizeof(TsStep), TS_CPES);
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(TsBlock));
    TsRecording recording = {.kernel = launch->kernel, .steps = steps, .blocks = blocks};
    ts_record_cpes(session, launch, &recording, TS_CPE_BIT(0) | TS_CPE_BIT(TS_CPES - 1));

    gint64 first = period_of(&recording, 0), last = period_of(&recording, TS_CPES - 1);
    if (first > 0 && last > 0 && first != last)
        return in_turns_s(session, launch, &recording);
    double time_s = program_s(machine, &recording, 0, TS_CPES);
    if (!recording.follows_data)
        return time_s;
    /* The last CPE may assume more rounds than the first. */
    double more_cycles = cycles_of(machine, &recording, TS_CPES - 1) - cycles_of(machine, &recording, 0);
    return time_s + fmax(more_cycles, 0) / machine->cpe_clock_hz;
}
