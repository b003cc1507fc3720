/* Folding a mesh kernel's loops.
 *
 * A watching CPE compares where all 64 stand at two starts of its own rounds. If, over that window, each has
 * either gone round some loop or stood blocked, and the period has stopped changing, the whole mesh jumps
 * ahead in time, and each CPE by the rounds that it would have made. Queues and phases carry over unchanged,
 * so contention and overlap stay as they were. A jump inside a window is part of that window, so folds nest.
 *
 * CPEs that meet each other form a team, which must skip the same meetings. Their rounds may differ in length
 * (12 samples a tile beside 13), and then the window has to cover a common multiple. */
#include <math.h>

#include "machine/trace.h"

#define STEADY 0.003   /* two windows agree this closely */
#define SETTLED 0.03   /* and those of another team this closely */
#define LONG_WINDOW 48 /* rounds over which the mean period is trusted as it is */
#define ROUNDING 0.01  /* of a jump: how far whole rounds of another team may miss it */

struct TsWatch {
    guint64 instance;
    gint64 window;    /* rounds */
    double period_s;  /* in the window before, or 0 */
    double backlog_s; /* of the watcher's DMA, when this window opened */
    TsPosition then[TS_CPES];
    double periods_s[TS_CPES]; /* of each CPE, in the window before */
};

/* How one CPE has moved through a window. */
typedef struct {
    const TsStep *loop; /* NULL if it stood still */
    int level;
    gint64 rounds, spare; /* made in the window; still to start */
    double period_s;
    int pacer;        /* the member of its team with most meetings a round */
    gboolean in_step; /* the team skips by rounds, not by meetings */
} Pace;

typedef enum {
    FOLDABLE,
    DISTURBED,
    TOO_SHORT
} Verdict;

static Verdict measure(const TsCore *core, const TsPosition *then, double now_s, Pace *pace)
{
    *pace = (Pace){.pacer = -1};
    if (core->at.moves == then->moves)
        return core->blocked && core->now_s <= now_s ? FOLDABLE : TOO_SHORT;
    if (core->meetings_to_skip > 0)
        return DISTURBED;
    for (int level = 0; level < MIN(core->at.depth, then->depth); level++) {
        const TsFrame *old = &then->frames[level], *new = &core->at.frames[level];
        if (old->instance != new->instance)
            break;
        if (old->round == new->round)
            continue;
        pace->loop = &core->steps[new->head];
        pace->level = level;
        pace->rounds = new->round - old->round;
        pace->spare = pace->loop->rounds - 1 - new->round;
        pace->period_s = (new->began_s - old->began_s) / pace->rounds;
        return pace->period_s > 0 ? FOLDABLE : DISTURBED;
    }
    return TOO_SHORT;
}

static TsGroup team_of(const Pace *paces, int id)
{
    TsGroup team = TS_CPE_BIT(id);
    for (TsGroup seen = 0; seen != team;) {
        int member = ts_group_first(team & ~seen);
        seen |= TS_CPE_BIT(member);
        if (paces[member].loop != NULL)
            team |= paces[member].loop->group;
    }
    return team;
}

static gint64 common_divisor(gint64 a, gint64 b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Settles how the team of `id` will skip. `multiple` becomes the pacer's rounds in which all come round. */
static Verdict form_team(Pace *paces, int id, gint64 *multiple)
{
    TsGroup team = team_of(paces, id);
    int pacer = id;
    gboolean in_step = FALSE;
    for (TsGroup rest = team; rest != 0; rest &= rest - 1) {
        const TsStep *loop = paces[ts_group_first(rest)].loop;
        if (loop == NULL || (loop->meetings == 0 && team != TS_CPE_BIT(id)) ||
            paces[ts_group_first(rest)].pacer >= 0)
            return DISTURBED;
        in_step |= (loop->flags & TS_STEP_SEVERAL) || (loop->meetings > 0 && loop->group != team);
        if (loop->meetings > paces[pacer].loop->meetings)
            pacer = ts_group_first(rest);
    }

    const TsStep *longest = paces[pacer].loop;
    *multiple = 1;
    for (TsGroup rest = team; rest != 0; rest &= rest - 1) {
        Pace *pace = &paces[ts_group_first(rest)];
        pace->pacer = pacer;
        pace->in_step = in_step || pace->loop->meetings == longest->meetings;
        if (in_step && (pace->loop->rounds != longest->rounds || pace->level != paces[pacer].level))
            return DISTURBED;
        if (!pace->in_step && *multiple < LONG_WINDOW)
            *multiple *=
                pace->loop->meetings / common_divisor(*multiple * longest->meetings, pace->loop->meetings);
    }
    *multiple = MIN(*multiple, LONG_WINDOW);
    return FOLDABLE;
}

static Verdict survey(const TsCore *watcher, const TsWatch *watch, Pace *paces, gint64 *own_multiple)
{
    for (int id = 0; id < TS_CPES; id++) {
        Verdict verdict = measure(&watcher->mesh->cores[id], &watch->then[id], watcher->now_s, &paces[id]);
        if (verdict != FOLDABLE)
            return verdict;
    }
    const Pace *own = &paces[watcher->id];
    if (form_team(paces, watcher->id, own_multiple) != FOLDABLE || own->pacer != watcher->id)
        return DISTURBED;

    for (int id = 0; id < TS_CPES; id++) {
        gint64 multiple = 1;
        if (paces[id].loop == NULL || paces[id].pacer >= 0)
            continue;
        if (form_team(paces, id, &multiple) != FOLDABLE)
            return DISTURBED;
        const Pace *pacer = &paces[paces[id].pacer];
        gboolean came_round = pacer->rounds % multiple == 0 || pacer->rounds >= LONG_WINDOW;
        if (!came_round || pacer->period_s > 1.5 * own->rounds * own->period_s)
            return TOO_SHORT;
    }
    return FOLDABLE;
}

/* The longest jump, in whole rounds of the watcher, that leaves every CPE inside its loop; or 0. */
static double longest_jump_s(const Pace *paces, const Pace *own)
{
    double jump_s = INFINITY;
    for (const Pace *pace = paces; pace < paces + TS_CPES; pace++) {
        if (pace->loop == NULL)
            continue;
        const Pace *pacer = &paces[pace->pacer];
        gint64 spare =
            pace->in_step ? pace->spare : (pace->spare - 1) * pace->loop->meetings / pacer->loop->meetings;
        jump_s = fmin(jump_s, (spare + 0.25) * pacer->period_s);
    }
    jump_s = floor(jump_s / own->period_s) * own->period_s;
    for (const Pace *pace = paces; pace < paces + TS_CPES; pace++)
        if (pace->loop != NULL && fabs(remainder(jump_s, paces[pace->pacer].period_s)) > ROUNDING * jump_s)
            return 0;
    return jump_s;
}

static void jump_core(TsCore *core, const Pace *paces, const TsPosition *then, double jump_s)
{
    const Pace *pace = &paces[core->id], *pacer = &paces[pace->pacer];
    gint64 rounds = llround(jump_s / pacer->period_s);
    if (!pace->in_step) {
        gint64 meetings = rounds * pacer->loop->meetings;
        rounds = meetings / pace->loop->meetings;
        core->meetings_to_skip = meetings % pace->loop->meetings;
    }
    core->at.frames[pace->level].round += rounds;
    for (int level = pace->level; level < core->at.depth; level++)
        core->at.frames[level].began_s += jump_s;

    double spent_s[TS_TIME_KINDS], window_s = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        spent_s[kind] = fmax(core->at.spent_s[kind] - then->spent_s[kind], 0);
        window_s += spent_s[kind];
    }
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        core->at.spent_s[kind] += jump_s * (window_s > 0 ? spent_s[kind] / window_s : kind == TS_TIME_OTHER);
}

static void jump(TsMesh *mesh, const TsWatch *watch, const Pace *paces, double jump_s)
{
    for (int id = 0; id < TS_CPES; id++)
        if (paces[id].loop != NULL)
            jump_core(&mesh->cores[id], paces, &watch->then[id], jump_s);
    mesh->folded_s += jump_s;
}

static double backlog_s(const TsCore *core)
{
    return fmax(ts_core_dma_done_s(core) - core->now_s, 0);
}

static void open_window(const TsCore *watcher, TsWatch *watch, gint64 window, double period_s)
{
    watch->window = window;
    watch->period_s = period_s;
    watch->backlog_s = backlog_s(watcher);
    for (int id = 0; id < TS_CPES; id++)
        watch->then[id] = watcher->mesh->cores[id].at;
}

static gboolean is_near(double period_s, double other_s)
{
    return fabs(period_s - other_s) <= SETTLED * period_s;
}

static gboolean is_steady(const TsCore *watcher, const TsWatch *watch, const Pace *paces)
{
    const Pace *own = &paces[watcher->id];
    if (own->rounds >= LONG_WINDOW)
        return TRUE;
    /* A team that has only just entered its loop may have waited in its first round. */
    for (int id = 0; id < TS_CPES; id++)
        if (paces[id].pacer == id && !is_near(paces[id].period_s, own->period_s) &&
            !is_near(paces[id].period_s, watch->periods_s[id]))
            return FALSE;
    /* While asynchronous requests pile up, the rounds are regular but too quick to last. */
    return fabs(own->period_s - watch->period_s) <= STEADY * own->period_s &&
           fabs(backlog_s(watcher) - watch->backlog_s) <= STEADY * own->rounds * own->period_s;
}

void ts_fold_consider(TsCore *core)
{
    int level = core->at.depth - 1;
    const TsFrame *frame = &core->at.frames[level];
    if (core->steps[frame->head].rounds - frame->round < 2)
        return;
    if (core->watches[level] == NULL)
        core->watches[level] = g_new0(TsWatch, 1);
    TsWatch *watch = core->watches[level];
    if (watch->instance != frame->instance) {
        watch->instance = frame->instance;
        open_window(core, watch, 1, 0);
        return;
    }
    if (frame->round - watch->then[core->id].frames[level].round < watch->window)
        return;

    Pace paces[TS_CPES];
    const Pace *own = &paces[core->id];
    gint64 multiple = 1;
    Verdict verdict = survey(core, watch, paces, &multiple);
    if (verdict != FOLDABLE) {
        gboolean widen = verdict == TOO_SHORT && watch->window < LONG_WINDOW;
        open_window(core, watch, widen ? watch->window + 1 : 1, 0);
    } else if (own->rounds % multiple != 0 && own->rounds < LONG_WINDOW) {
        watch->window = (own->rounds / multiple + 1) * multiple;
    } else if (!is_steady(core, watch, paces)) {
        for (int id = 0; id < TS_CPES; id++)
            watch->periods_s[id] = paces[id].period_s;
        open_window(core, watch, watch->period_s > 0 ? 2 * watch->window : watch->window, own->period_s);
    } else {
        double jump_s = longest_jump_s(paces, own);
        if (jump_s > 0) {
            TS_TRACE(ts_trace_jump(core, jump_s));
            jump(core->mesh, watch, paces, jump_s);
        }
        open_window(core, watch, jump_s > 0 ? 1 : MIN(2 * watch->window, LONG_WINDOW), 0);
    }
}

void ts_fold_skip_meetings(TsCore *core)
{
    while (core->meetings_to_skip > 0 || core->steps[core->next].kind != TS_STEP_MEET) {
        const TsStep *step = &core->steps[core->next];
        if (step->kind == TS_STEP_LOOP && step->meetings == 0) {
            core->next += step->body + 2;
        } else if (step->kind == TS_STEP_LOOP || step->kind == TS_STEP_END) {
            ts_core_turn(core);
        } else {
            core->meetings_to_skip -= step->kind == TS_STEP_MEET;
            core->next++;
        }
    }
}
