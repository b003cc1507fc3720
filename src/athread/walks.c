/* The MPE's waits in a long counted loop. Its addresses move evenly, so the code reports them once, when the
 * loop has ended, and runs meanwhile at the host's speed.
 *
 * Two shortcuts, which --no-fold turns off, spare the host most of the lines. The middle of a loop that walks
 * far more than the cache holds goes as its end does. And when one loop runs again and again over the same
 * blocks, with little else missing, and two stretches of such runs have taken the same time, the next ones
 * are charged that. */
#include <math.h>
#include <string.h>

#include "athread/cache.h"

#define STRETCH_CACHES 2 /* a stretch comes to so many times the lines that the cache holds */
#define LEAST_FOLDED_STRETCHES 6
#define SKIPPED_STRETCHES 64 /* after three: one to warm the cache, and two to compare */
#define MOST_DIFFERENCE 0.02 /* between the times of those two */
#define MOST_LONE_MISSES 0.1 /* of other code, for each line of the loop */

typedef struct {
    const TsWalk *walks;
    int count;
    gint64 rounds, began_ticks, round_ticks;
} Loop;

/* Runs of one loop in a row. */
struct TsRepeats {
    struct {
        gint64 rounds, count;
        struct {
            gint64 site, stride;
            gsize block;
        } walks[TS_MOST_WALKS];
    } shape;
    gint64 runs; /* since the cache began to be warmed */
    gint64 stretch_runs;
    gsize firsts[TS_MOST_WALKS];                        /* of the first of those runs */
    gint64 lone_misses;                                 /* the rank's, then */
    double stretch_ticks[2], wait_ticks[TS_MOST_WALKS]; /* of the two stretches; of each walk in both */
};

/* ---- Line by line ---- */

/* How many rounds stay in the line of an address. */
static gint64 rounds_in_line(gsize address, gint64 stride)
{
    const gint32 line_bytes = 1 << TS_CACHE_LINE_SHIFT;
    gint32 offset = (gint32)(address % line_bytes);
    if (stride >= line_bytes || stride <= -line_bytes)
        return 1;
    if (stride == 0)
        return G_MAXINT64 / 2;
    return (stride > 0 ? line_bytes - 1 - offset : offset) / (gint32)ABS(stride) + 1;
}

/* Adds to each walk's waits those of the rounds from `first` to before `end`. */
static void simulate(const TsProgramRank *rank, const Loop *loop, gint64 first, gint64 end,
                     double *wait_ticks)
{
    gint64 next[TS_MOST_WALKS], window_ticks[TS_MOST_WALKS], waited_ticks[TS_MOST_WALKS] = {0};
    for (int i = 0; i < loop->count; i++) {
        next[i] = first;
        window_ticks[i] = rank->execution->sites[loop->walks[i].site].window_ticks;
    }
    for (gint64 round = first; round < end;) {
        gint64 now_ticks = loop->began_ticks + (round + 1) * loop->round_ticks, soonest = end;
        for (int i = 0; i < loop->count; i++) {
            if (next[i] == round) {
                gsize address = loop->walks[i].first + round * loop->walks[i].stride;
                waited_ticks[i] += ts_cache_fetch(rank->cache, address, now_ticks, window_ticks[i]);
                next[i] += rounds_in_line(address, loop->walks[i].stride);
            }
            soonest = MIN(soonest, next[i]);
        }
        round = soonest;
    }
    for (int i = 0; i < loop->count; i++)
        wait_ticks[i] += (double)waited_ticks[i];
}

/* ---- Shortcuts ---- */

static double lines_in_round(const Loop *loop)
{
    double lines = 0;
    for (int i = 0; i < loop->count; i++)
        lines += fmin(fabs((double)loop->walks[i].stride) / (1 << TS_CACHE_LINE_SHIFT), 1);
    return lines;
}

static void simulate_folded(const TsProgramRank *rank, const Loop *loop, gint64 stretch_rounds,
                            double *wait_ticks)
{
    gint64 rounds = loop->rounds;
    if (rounds < LEAST_FOLDED_STRETCHES * stretch_rounds) {
        simulate(rank, loop, 0, rounds, wait_ticks);
        return;
    }
    double warming_ticks[TS_MOST_WALKS] = {0}, end_ticks[TS_MOST_WALKS] = {0};
    simulate(rank, loop, 0, stretch_rounds, wait_ticks);
    simulate(rank, loop, rounds - 2 * stretch_rounds, rounds - stretch_rounds, warming_ticks);
    simulate(rank, loop, rounds - stretch_rounds, rounds, end_ticks);
    for (int i = 0; i < loop->count; i++)
        wait_ticks[i] += end_ticks[i] * (double)(rounds - stretch_rounds) / (double)stretch_rounds;
}

static void start_again(TsProgramRank *rank)
{
    *rank->repeats = (TsRepeats){.shape = rank->repeats->shape, .lone_misses = rank->lone_misses};
}

/* Whether the loop is the last one again. If not, it becomes that. */
static gboolean repeats_last(TsProgramRank *rank, const Loop *loop)
{
    TsRepeats now = {.shape = {.rounds = loop->rounds, .count = loop->count}};
    for (int i = 0; i < loop->count; i++) {
        now.shape.walks[i].site = loop->walks[i].site;
        now.shape.walks[i].stride = loop->walks[i].stride;
        now.shape.walks[i].block = ts_cache_block_at(rank->cache, loop->walks[i].first);
    }
    if (rank->repeats == NULL)
        rank->repeats = g_new0(TsRepeats, 1);
    if (memcmp(&now.shape, &rank->repeats->shape, sizeof now.shape) == 0)
        return TRUE;
    rank->repeats->shape = now.shape;
    return FALSE;
}

/* A walk down a column comes to new lines only once in so many runs, of which this is the second. */
static gint64 period_of(const TsRepeats *repeats, const Loop *loop)
{
    const gint64 line_bytes = 1 << TS_CACHE_LINE_SHIFT;
    gint64 period = 1;
    for (int i = 0; i < loop->count; i++)
        while (ABS(loop->walks[i].stride) > line_bytes &&
               (loop->walks[i].first - repeats->firsts[i]) * period % line_bytes != 0)
            period *= 2;
    return period;
}

static void simulate_or_repeat(TsProgramRank *rank, const Loop *loop, double *wait_ticks)
{
    double stretch_lines =
        STRETCH_CACHES * rank->execution->system.machine.mpe_cache_bytes / (1 << TS_CACHE_LINE_SHIFT);
    double round_lines = lines_in_round(loop), run_lines = round_lines * (double)loop->rounds;
    if (run_lines < 1) {
        simulate(rank, loop, 0, loop->rounds, wait_ticks);
        return;
    }
    if (!repeats_last(rank, loop))
        start_again(rank);
    TsRepeats *repeats = rank->repeats;
    gint64 stretch = repeats->runs > 1 ? repeats->runs / repeats->stretch_runs : 0;
    if (stretch >= 3) {
        gboolean agree = fabs(repeats->stretch_ticks[1] / repeats->stretch_ticks[0] - 1) <= MOST_DIFFERENCE;
        gboolean is_alone = (double)(rank->lone_misses - repeats->lone_misses) <=
                            MOST_LONE_MISSES * run_lines * (double)repeats->runs;
        if (agree && is_alone && stretch < 3 + SKIPPED_STRETCHES) {
            repeats->runs++;
            for (int i = 0; i < loop->count; i++)
                wait_ticks[i] = repeats->wait_ticks[i] / (double)(2 * repeats->stretch_runs);
            return;
        }
        start_again(rank);
        stretch = 0;
    }

    for (int i = 0; repeats->runs == 0 && i < loop->count; i++)
        repeats->firsts[i] = loop->walks[i].first;
    if (repeats->runs == 1) {
        gint64 period = period_of(repeats, loop);
        repeats->stretch_runs = period * (gint64)ceil(stretch_lines / run_lines / (double)period);
        stretch = repeats->runs / repeats->stretch_runs;
    }
    repeats->runs++;
    simulate_folded(rank, loop, (gint64)ceil(stretch_lines / round_lines), wait_ticks);
    if (stretch == 0)
        return;
    repeats->stretch_ticks[stretch - 1] += (double)(loop->rounds * loop->round_ticks);
    for (int i = 0; i < loop->count; i++) {
        repeats->stretch_ticks[stretch - 1] += wait_ticks[i];
        repeats->wait_ticks[i] += wait_ticks[i];
    }
}

/* ---- What compiled code calls ---- */

static void end_loop(TsProcessor *self, const TsWalk *walks, int count, gint64 rounds, gint64 began_ticks)
{
    Loop loop = {.walks = walks,
                 .count = count,
                 .rounds = rounds,
                 .began_ticks = began_ticks,
                 .round_ticks = (self->registers.ticks - began_ticks) / rounds};
    double wait_ticks[TS_MOST_WALKS] = {0};
    if (self->rank->execution->settings.folds)
        simulate_or_repeat(self->rank, &loop, wait_ticks);
    else
        simulate(self->rank, &loop, 0, rounds, wait_ticks);
    for (int i = 0; i < count; i++) {
        self->registers.site = (guint32)walks[i].site;
        ts_cache_wait(self, llround(wait_ticks[i]));
    }
}

const TsImport ts_walk_imports[] = {
    TS_IMPORT("ts.walk", end_loop, TS_SIDE_MPE),
    {NULL},
};
