/* Counts the rounds of loops that follow the data, without playing the kernel. */
#include "replay/counts.h"

#include <string.h>

#include "replay/work.h"

/* A loop that is entered more often is taken to fall evenly on the lines of memory, whichever rows it visits.
 */
#define MANY_ENTRIES 2000

/* The rows of the targets that some CPEs look for, and what they found in this launch. */
typedef struct {
    TsRange rows;
    gint64 now, total, most; /* at this entry, at all, and at the fullest */
} Share;

/* Compared as bytes: it has no padding. */
typedef struct {
    gint64
        rounds[TS_MAX_DEPTH]; /* of the loops around, by the depths of their variables; 0 if there is none */
    gint64 target_steps[TS_MAX_DEPTH];
    gint64 targets; /* their array, or -1 if this is a count */
    TsSpan rows, columns;
    gint64 stored;
} Source;

/* Labels or counts that some loops go through together. */
typedef struct {
    Source source;
    const TsStep *loop; /* one of them */
    int cpe;
    GArray *shares;  /* they do not overlap */
    TsRange covered; /* by all the shares */
    int *share_of;   /* for each row that is covered, or -1 */
    gint64 entries, fullest_total;
    double alone_s; /* the longest round */
} Pass;

typedef struct {
    const TsStep *step;
    int cpe;
    Pass *pass;
    guint share;
    TsTally round;
} Loop;

typedef struct TsCounter {
    TsWork fixed;
    GPtrArray *passes;
    GArray *loops;
    gint64 most_entries;
} TsCounter;

gint64 ts_count_read(const TsRecording *recording, int cpe, const TsStep *loop, const TsArray *count)
{
    gint64 rounds = *(const gint32 *)count->data;
    if (rounds < 0 || rounds > loop->most_rounds)
        ts_fail(
            TS_ERROR_FAILED, "kernel '%s', CPE %d: the data gives a count of %s, where 0 to %s is allowed",
            recording->kernel->name, cpe, ts_text_count(rounds).text, ts_text_count(loop->most_rounds).text);
    return rounds;
}

/* ---- Finding the passes, once for a recording ---- */

/* The share with these rows, which is added if need be; or -1 if they overlap another's. */
static int share_in(Pass *pass, TsRange rows)
{
    for (guint i = 0; i < pass->shares->len; i++) {
        TsRange other = g_array_index(pass->shares, Share, i).rows;
        if (other.first == rows.first && other.size == rows.size)
            return (int)i;
        if (other.first < rows.first + rows.size && rows.first < other.first + other.size)
            return -1;
    }
    g_array_append_vals(pass->shares, &(Share){rows}, 1);
    return (int)pass->shares->len - 1;
}

static void join_pass(TsCounter *counter, Loop *loop, const Source *source, TsRange rows)
{
    for (guint i = counter->passes->len; i-- > 0;) {
        loop->pass = counter->passes->pdata[i];
        int share =
            memcmp(&loop->pass->source, source, sizeof *source) == 0 ? share_in(loop->pass, rows) : -1;
        if (share >= 0) {
            loop->share = share;
            return;
        }
    }
    Pass *pass = loop->pass = g_new(Pass, 1);
    *pass = (Pass){*source, loop->step, loop->cpe, .shares = g_array_new(FALSE, FALSE, sizeof(Share)),
                   .entries = 1};
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        pass->entries *= MAX(source->rounds[depth], 1);
    loop->share = share_in(pass, rows);
    counter->most_entries = MAX(counter->most_entries, pass->entries);
    g_ptr_array_add(counter->passes, pass);
}

static void add_loop(const TsMachine *machine, const TsRecording *recording, int cpe, const TsStep *step,
                     Source source)
{
    const TsBlock *stored = ts_step_block(recording, step, TS_BLOCK_MEMORY);
    source.rows = stored->rows;
    source.columns = stored->columns;
    source.stored = stored->number;
    source.targets = -1;
    TsRange rows = {0, 1};
    if (step->flags & TS_STEP_MATCHES) {
        const TsBlock *targets = ts_step_block(recording, step, TS_BLOCK_TARGETS);
        memcpy(source.target_steps, targets->rows.step, sizeof source.target_steps);
        source.targets = targets->number;
        rows = (TsRange){targets->rows.first, targets->rows.size};
    }
    Loop loop = {step, cpe, .round = ts_tally_steps(machine, cpe, step + 1, step->body, TS_ROUNDS_NONE)};
    join_pass(recording->counter, &loop, &source, rows);
    loop.pass->alone_s = MAX(loop.pass->alone_s, loop.round.alone_s);
    g_array_append_val(recording->counter->loops, loop);
}

/* `around` has the rounds of the loops that hold these steps. */
static void find_loops(const TsMachine *machine, const TsRecording *recording, int cpe, const TsStep *steps,
                       int length, const Source *around)
{
    for (const TsStep *step = steps; step < steps + length; step = ts_step_after(step)) {
        if (step->kind != TS_STEP_LOOP)
            continue;
        if (step->flags & TS_STEP_FOLLOWS_DATA) {
            add_loop(machine, recording, cpe, step, *around);
            continue;
        }
        Source inner = *around;
        inner.rounds[step->depth] = step->rounds;
        find_loops(machine, recording, cpe, step + 1, step->body, &inner);
    }
}

static void index_shares(Pass *pass)
{
    const Share *shares = (gconstpointer)pass->shares->data;
    gint64 first = G_MAXINT64, end = 0;
    for (guint i = 0; i < pass->shares->len; i++) {
        first = MIN(first, shares[i].rows.first);
        end = MAX(end, shares[i].rows.first + shares[i].rows.size);
    }
    pass->covered = (TsRange){first, end - first};
    pass->share_of = memset(g_new(int, end - first), 0xff, (end - first) * sizeof(int));
    for (guint i = 0; i < pass->shares->len; i++)
        for (gint64 row = 0; row < shares[i].rows.size; row++)
            pass->share_of[shares[i].rows.first - first + row] = (int)i;
}

static void make_counter(const TsMachine *machine, TsRecording *recording)
{
    TsCounter *counter = recording->counter = g_new(TsCounter, 1);
    *counter = (TsCounter){.fixed = ts_recording_work(machine, recording, TS_ROUNDS_NONE),
                           .passes = g_ptr_array_new(),
                           .loops = g_array_new(FALSE, FALSE, sizeof(Loop))};
    for (int cpe = 0; cpe < TS_CPES; cpe++)
        find_loops(machine, recording, cpe, ts_recording_steps(recording, cpe),
                   ts_recording_length(recording, cpe), &(Source){0});
    for (guint i = 0; i < counter->passes->len; i++)
        index_shares(counter->passes->pdata[i]);
}

/* ---- Counting, for each launch ---- */

static gint64 settle(Share *share)
{
    gint64 rounds = share->now;
    share->total += rounds;
    share->most = MAX(share->most, rounds);
    share->now = 0;
    return rounds;
}

/* Returns the rounds of the fullest share. `first` is the index of the first row that is covered. */
static gint64 count_matches(const Pass *pass, const TsArray *labels, gint64 first)
{
    Share *shares = (gpointer)pass->shares->data;
    int found[TS_CPES + 1], count = 0;
    for (gint64 i = 0; i < labels->rows; i++) {
        guint64 row = ((const TsBest *)labels->data)[i * labels->stride].index - first;
        int share = row < (guint64)pass->covered.size ? pass->share_of[row] : -1;
        if (share >= 0 && shares[share].now++ == 0 && count <= TS_CPES)
            found[count++] = share;
    }
    gint64 fullest = 0;
    gboolean too_many = count > TS_CPES;
    for (int i = 0; i < (too_many ? (int)pass->shares->len : count); i++) {
        gint64 rounds = settle(&shares[too_many ? i : found[i]]);
        fullest = MAX(fullest, rounds);
    }
    return fullest;
}

static gint64 count_entry(const TsRecording *recording, const TsLaunch *launch, const Pass *pass,
                          const gint64 *variables)
{
    TsArray stored =
        ts_block_at(ts_step_block(recording, pass->loop, TS_BLOCK_MEMORY), launch->arrays, variables);
    if (pass->source.targets < 0) {
        Share *only = (gpointer)pass->shares->data;
        only->now = ts_count_read(recording, pass->cpe, pass->loop, &stored);
        return settle(only);
    }
    gint64 first = launch->arrays[pass->source.targets].first_row + pass->covered.first;
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        first += pass->source.target_steps[depth] * variables[depth];
    return count_matches(pass, &stored, first);
}

/* `slowest_s` has the longest that any CPE spends at each entry. */
static void make_pass(const TsRecording *recording, const TsLaunch *launch, Pass *pass, double *slowest_s)
{
    for (guint i = 0; i < pass->shares->len; i++) {
        Share *share = &g_array_index(pass->shares, Share, i);
        *share = (Share){share->rows};
    }
    pass->fullest_total = 0;
    gint64 variables[TS_MAX_DEPTH] = {0};
    for (gint64 entry = 0; entry < pass->entries; entry++) {
        gint64 fullest = count_entry(recording, launch, pass, variables);
        pass->fullest_total += fullest;
        slowest_s[entry] = MAX(slowest_s[entry], fullest * pass->alone_s);
        for (int depth = pass->loop->depth - 1;
             depth >= 0 && ++variables[depth] >= pass->source.rounds[depth]; depth--)
            variables[depth] = 0;
    }
}

static const Share *share_of(const Loop *loop)
{
    return &g_array_index(loop->pass->shares, Share, loop->share);
}

TsCounts ts_counts_take(const TsMachine *machine, TsRecording *recording, const TsLaunch *launch)
{
    if (recording->counter == NULL)
        make_counter(machine, recording);
    const TsCounter *counter = recording->counter;
    TsCounts counts = {.work = counter->fixed};
    g_autofree double *slowest_s = g_new0(double, counter->most_entries + 1);
    for (guint i = 0; i < counter->passes->len; i++)
        make_pass(recording, launch, counter->passes->pdata[i], slowest_s);
    for (gint64 entry = 0; entry < counter->most_entries; entry++)
        counts.load_s[TS_LOAD_IN_STEP] += slowest_s[entry];

    double own_s[TS_CPES] = {0}, in_groups_s[TS_CPES] = {0};
    for (guint i = 0; i < counter->loops->len; i++) {
        const Loop *loop = &g_array_index(counter->loops, Loop, i);
        double rounds = share_of(loop)->total;
        ts_work_add(&counts.work, loop->cpe, &loop->round, rounds);
        own_s[loop->cpe] += rounds * loop->round.alone_s;
        in_groups_s[loop->cpe] += loop->pass->fullest_total * loop->round.alone_s;
        counts.load_s[TS_LOAD_CONTROLLER] += rounds * loop->round.controller_s;
    }
    for (int cpe = 0; cpe < TS_CPES; cpe++) {
        counts.load_s[TS_LOAD_OWN] = MAX(counts.load_s[TS_LOAD_OWN], own_s[cpe]);
        counts.load_s[TS_LOAD_IN_GROUPS] = MAX(counts.load_s[TS_LOAD_IN_GROUPS], in_groups_s[cpe]);
    }
    return counts;
}

gint64 *ts_counts_even_rounds(const TsRecording *recording)
{
    gint64 *rounds =
        memset(g_new(gint64, recording->steps->len + 1), 0xff, recording->steps->len * sizeof(gint64));
    for (guint i = 0; i < recording->counter->loops->len; i++) {
        const Loop *loop = &g_array_index(recording->counter->loops, Loop, i);
        const Share *share = share_of(loop);
        gboolean rows_matter =
            loop->step->line_rounds > 1 && share->most > 0 && loop->pass->entries < MANY_ENTRIES;
        if (share->total == share->most * loop->pass->entries && !rows_matter)
            rounds[loop->step - ts_recording_steps(recording, 0)] = share->most;
    }
    return rounds;
}
