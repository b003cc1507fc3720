/* Folding a mesh kernel's loops: once the mesh only repeats itself, it jumps ahead in time, and each CPE by
 * the rounds that it would have made. Queues and phases carry over unchanged, so contention and overlap stay
 * as they were. A jump inside a window is part of that window, so folds nest.
 *
 * A watching CPE notes where all 64 stand at the start of one of its rounds, and compares later rounds with
 * that, over windows that double (Brent's search for a cycle). There are two ways to fold.
 *
 * Exactly: every CPE and every server stands just as it did. Whole windows are skipped, with no error.
 *
 * By the mean: CPEs with different periods may never stand the same again. Two long windows in a row must
 * then give every CPE the same mean period. CPEs that exchange with each other form a set, which must skip
 * the same exchanges even if their rounds differ in length (12 samples a tile beside 13).
 *
 * A loop that takes rounds from the data has no period, and is never folded. */
#include <math.h>
#include <string.h>

#include "replay/player.h"

#define SAME_TIME 1e-7 /* of a window: what rounding can add */
#define LEAST_MOVES \
    30000              /* in a window whose mean is used; shorter ones cost too little to be worth a risk */
#define LEAST_ROUNDS 4 /* of each CPE in such a window */
#define STEADY_A_ROUND 1e-3 /* two windows agree this closely, for each round of the second */
#define STEADY_AT_MOST 0.01
#define ROUNDING 0.005 /* of a jump: how far whole rounds of another set may miss it */

typedef struct {
    TsPosition at;
    double lead_s; /* of its clock over the watcher's */
    double spent_s[TS_TIME_KINDS];
    double period_s; /* in the window before, or 0 */
} Then;

typedef struct TsWatch {
    guint64 instance, moves;
    gint64 window; /* in the watcher's rounds */
    GArray *hardware, *hardware_now;
    Then then[TS_CPES];
} Watch;

/* How one CPE has moved through a window. */
typedef struct {
    const TsStep *loop; /* NULL if it stood still */
    int level;
    gint64 rounds, spare; /* made in the window; that it may skip */
    double period_s;
    int leader;       /* the member of its set whose rounds the others follow, or -1 */
    gboolean in_step; /* the set skips by rounds, not by exchanges */
} Pace;

/* ---- Watchers ---- */

/* Whether two CPEs do the same, though perhaps in different groups and at different addresses. */
static gboolean alike(const TsPlayer *a, const TsPlayer *b)
{
    if (a->end - a->steps != b->end - b->steps)
        return FALSE;
    for (const TsStep *own = a->steps, *other = b->steps; own < a->end; own++, other++)
        if (own->kind != other->kind || own->rounds != other->rounds)
            return FALSE;
    return TRUE;
}

void ts_fold_choose_watchers(TsPlay *play)
{
    for (TsPlayer *player = play->players; player < play->players + TS_CPES; player++) {
        player->watching = TRUE;
        for (const TsPlayer *other = play->players; other < player && player->watching; other++)
            player->watching = !(other->watching && alike(other, player));
    }
}

void ts_fold_forget(TsPlayer *player)
{
    for (int level = 0; level < TS_MAX_DEPTH; level++) {
        if (player->watches[level] == NULL)
            continue;
        g_array_unref(player->watches[level]->hardware);
        g_array_unref(player->watches[level]->hardware_now);
        g_free(player->watches[level]);
    }
}

/* `paces` are those of the window that has ended, or NULL if it tells nothing. */
static void open_window(const TsPlayer *watcher, Watch *watch, gint64 window, const Pace *paces)
{
    const TsPlay *play = watcher->play;
    watch->window = window;
    watch->moves = play->moves;
    ts_mesh_describe(play->mesh, watcher->core->now_s, g_array_set_size(watch->hardware, 0));
    for (int id = 0; id < TS_CPES; id++) {
        const TsPlayer *player = &play->players[id];
        Then *then = &watch->then[id];
        memcpy(&then->at, &player->at, offsetof(TsPosition, frames) + player->at.depth * sizeof(TsFrame));
        memcpy(then->spent_s, player->core->spent_s, sizeof then->spent_s);
        then->lead_s = player->core->now_s - watcher->core->now_s;
        then->period_s = paces ? paces[id].period_s : 0;
    }
}

/* FALSE unless the CPE has gone round one loop that can be folded, or has stood blocked. */
static gboolean measure(const TsPlayer *player, const Then *then, double now_s, Pace *pace)
{
    *pace = (Pace){.leader = -1};
    if (player->at.moves == then->at.moves)
        return ts_core_wait(player->core) != TS_WAIT_NONE && player->core->now_s <= now_s;
    /* Until it has skipped them, its rounds are out of step with its partners'. */
    if (player->at.exchanges_to_skip > 0 || then->at.exchanges_to_skip > 0)
        return FALSE;
    for (int level = 0; level < MIN(player->at.depth, then->at.depth); level++) {
        const TsFrame *old = &then->at.frames[level], *new = &player->at.frames[level];
        if (old->instance != new->instance)
            break;
        if (old->round == new->round)
            continue;
        pace->loop = new->head;
        pace->level = level;
        pace->rounds = new->round - old->round;
        /* The last round differs if it has nothing to fetch ahead. */
        pace->spare = new->rounds - 1 - new->round - ((pace->loop->flags & TS_STEP_AHEAD) != 0);
        pace->period_s = (new->began_s - old->began_s) / pace->rounds;
        return pace->period_s > 0 && !player->play->uneven[ts_step_number(player->play, pace->loop)];
    }
    return FALSE;
}

/* ---- Jumping ---- */

static void jump_player(TsPlayer *player, const Pace *pace, const Then *then, gint64 rounds, double jump_s)
{
    TsFrame *frames = player->at.frames;
    frames[pace->level].round += rounds;
    ts_player_place(player, pace->level, frames[pace->level].round, player->variables);
    for (int level = pace->level; level < player->at.depth; level++)
        frames[level].began_s += jump_s;

    double *spent_s = player->core->spent_s, window_s[TS_TIME_KINDS], all_s = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        window_s[kind] = fmax(spent_s[kind] - then->spent_s[kind], 0);
        all_s += window_s[kind];
    }
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        spent_s[kind] += jump_s * (all_s > 0 ? window_s[kind] / all_s : kind == TS_TIME_OTHER);
}

static void jump_mesh(const TsPlayer *watcher, double jump_s)
{
    watcher->play->skipped_s += jump_s;
    ts_mesh_skip(watcher->play->mesh, watcher->core->now_s, jump_s);
}

/* ---- Folding exactly ---- */

static gboolean stands_as_before(const TsPlayer *player, const Then *then, const Pace *pace)
{
    if (player->at.next != then->at.next || player->at.passed_bytes != then->at.passed_bytes ||
        pace->rounds % pace->loop->line_rounds != 0)
        return FALSE;
    for (int level = pace->level + 1; level < player->at.depth; level++)
        if (player->at.frames[level].round != then->at.frames[level].round)
            return FALSE;
    return TRUE;
}

static gboolean hardware_stands_as_before(const TsPlayer *watcher, const Watch *watch, double tolerance_s)
{
    const GArray *then = watch->hardware;
    GArray *now = g_array_set_size(watch->hardware_now, 0);
    ts_mesh_describe(watcher->play->mesh, watcher->core->now_s, now);
    for (guint i = 0; now->len == then->len && i < now->len; i++)
        if (fabs(g_array_index(now, double, i) - g_array_index(then, double, i)) > tolerance_s)
            return FALSE;
    return now->len == then->len;
}

static gboolean fold_exactly(const TsPlayer *watcher, const Watch *watch, double window_s)
{
    TsPlayer *players = watcher->play->players;
    double now_s = watcher->core->now_s, tolerance_s = SAME_TIME * window_s;
    Pace paces[TS_CPES];
    gint64 windows = G_MAXINT64;
    for (int id = TS_CPES - 1; id >= 0; id--) {
        const Then *then = &watch->then[id];
        if (!measure(&players[id], then, now_s, &paces[id]))
            return FALSE;
        if (paces[id].loop == NULL)
            continue;
        if (!stands_as_before(&players[id], then, &paces[id]) ||
            fabs(players[id].core->now_s - now_s - then->lead_s) > tolerance_s)
            return FALSE;
        windows = MIN(windows, paces[id].spare / paces[id].rounds);
    }
    if (windows <= 0 || !hardware_stands_as_before(watcher, watch, tolerance_s))
        return FALSE;
    for (int id = 0; id < TS_CPES; id++)
        if (paces[id].loop != NULL)
            jump_player(&players[id], &paces[id], &watch->then[id], windows * paces[id].rounds,
                        windows * window_s);
    jump_mesh(watcher, windows * window_s);
    return TRUE;
}

/* ---- Folding by the mean ---- */

/* All who exchange with this CPE, or with those who do. */
static TsGroup set_of(const Pace *paces, int id)
{
    TsGroup set = TS_CPE_BIT(id);
    for (TsGroup seen = 0; seen != set;) {
        int member = ts_group_first(set & ~seen);
        seen |= TS_CPE_BIT(member);
        if (paces[member].loop != NULL)
            set |= paces[member].loop->group;
    }
    return set;
}

/* Settles how the leader's set will skip; FALSE if it cannot. Exchanges can be counted off only if all are of
 * the whole set. */
static gboolean form_set(const TsPlay *play, Pace *paces, int leader)
{
    TsGroup set = set_of(paces, leader);
    gboolean by_rounds = FALSE;
    TS_FOR_MEMBERS (id, set) {
        const TsStep *loop = paces[id].loop;
        if (loop == NULL || paces[id].leader >= 0 || loop->flags & TS_STEP_USES_QUEUES ||
            (loop->group == 0 && set != TS_CPE_BIT(leader)))
            return FALSE;
        by_rounds |= loop->flags & TS_STEP_SEVERAL_GROUPS || loop->group != set || loop->exchanges == 0;
    }
    const TsFrame *leading = &play->players[leader].at.frames[paces[leader].level];
    TS_FOR_MEMBERS (id, set) {
        Pace *pace = &paces[id];
        pace->leader = leader;
        pace->in_step = by_rounds || pace->loop->exchanges == leading->head->exchanges;
        if (by_rounds && (pace->level != paces[leader].level ||
                          play->players[id].at.frames[pace->level].rounds != leading->rounds))
            return FALSE;
    }
    return TRUE;
}

static gboolean survey(const TsPlayer *watcher, const Watch *watch, Pace *paces)
{
    const TsPlay *play = watcher->play;
    for (int id = 0; id < TS_CPES; id++)
        if (!measure(&play->players[id], &watch->then[id], watcher->core->now_s, &paces[id]))
            return FALSE;
    if (!form_set(play, paces, watcher->core->id))
        return FALSE;
    for (int id = 0; id < TS_CPES; id++)
        if (paces[id].loop != NULL && paces[id].leader < 0 && !form_set(play, paces, id))
            return FALSE;
    return TRUE;
}

/* Rounds of different lengths slip against each other, and their period can depend on how they stand: 75
 * exchanges beside 76 may look steady for a dozen rounds, but have a mean only over 75. */
static gboolean spans_a_beat(const Pace *pace, const Pace *leader)
{
    gint64 slip = ABS(pace->loop->exchanges - leader->loop->exchanges);
    return pace->in_step || pace->rounds * slip >= leader->loop->exchanges;
}

static gboolean is_steady(const TsPlayer *watcher, const Watch *watch, const Pace *paces)
{
    if (watcher->play->moves - watch->moves < LEAST_MOVES)
        return FALSE;
    for (int id = 0; id < TS_CPES; id++) {
        const Pace *pace = &paces[id];
        double tolerance = fmin(STEADY_A_ROUND * pace->rounds, STEADY_AT_MOST);
        if (pace->loop != NULL &&
            (pace->rounds < LEAST_ROUNDS || !spans_a_beat(pace, &paces[pace->leader]) ||
             fabs(pace->period_s - watch->then[id].period_s) > tolerance * pace->period_s))
            return FALSE;
    }
    return TRUE;
}

/* The longest jump, in whole rounds of the watcher, that leaves every CPE inside its loop; or 0. */
static double longest_jump_s(const Pace *paces, const Pace *own)
{
    double jump_s = INFINITY;
    for (const Pace *pace = paces; pace < paces + TS_CPES; pace++) {
        if (pace->loop == NULL)
            continue;
        const Pace *leader = &paces[pace->leader];
        gint64 spare = pace->spare;
        if (!pace->in_step)
            spare = (spare - 1) * pace->loop->exchanges / leader->loop->exchanges;
        jump_s = fmin(jump_s, (spare + 0.25) * leader->period_s);
    }
    jump_s = floor(jump_s / own->period_s) * own->period_s;
    for (const Pace *pace = paces; pace < paces + TS_CPES; pace++)
        if (pace->loop != NULL && fabs(remainder(jump_s, paces[pace->leader].period_s)) > ROUNDING * jump_s)
            return 0;
    return jump_s;
}

static gboolean fold_by_mean(const TsPlayer *watcher, const Watch *watch, const Pace *paces)
{
    double jump_s = is_steady(watcher, watch, paces) ? longest_jump_s(paces, &paces[watcher->core->id]) : 0;
    if (jump_s <= 0)
        return FALSE;
    for (int id = 0; id < TS_CPES; id++) {
        const Pace *pace = &paces[id];
        if (pace->loop == NULL)
            continue;
        TsPlayer *player = &watcher->play->players[id];
        gint64 rounds = llround(jump_s / paces[pace->leader].period_s);
        if (!pace->in_step) {
            gint64 exchanges = rounds * paces[pace->leader].loop->exchanges;
            rounds = exchanges / pace->loop->exchanges;
            player->at.exchanges_to_skip = exchanges % pace->loop->exchanges;
        }
        jump_player(player, pace, &watch->then[id], rounds, jump_s);
    }
    jump_mesh(watcher, jump_s);
    return TRUE;
}

void ts_fold_skip_exchanges(TsPlayer *player)
{
    for (;;) {
        const TsStep *step = player->at.next;
        gboolean is_exchange = step->kind == TS_STEP_EXCHANGE || step->kind == TS_STEP_BARRIER;
        if (is_exchange && player->at.exchanges_to_skip == 0)
            return;
        player->at.exchanges_to_skip -= is_exchange;
        if (step->kind == TS_STEP_END || (step->kind == TS_STEP_LOOP && step->exchanges > 0))
            ts_player_turn(player);
        else
            player->at.next = ts_step_after(step);
    }
}

/* ---- A watcher's round ---- */

void ts_fold_consider(TsPlayer *watcher)
{
    int level = watcher->at.depth - 1;
    const TsFrame *frame = &watcher->at.frames[level];
    if (frame->rounds - frame->round < 3 || watcher->play->uneven[ts_step_number(watcher->play, frame->head)])
        return;
    Watch *watch = watcher->watches[level];
    if (watch == NULL) {
        watch = watcher->watches[level] = g_new0(Watch, 1);
        watch->hardware = g_array_new(FALSE, FALSE, sizeof(double));
        watch->hardware_now = g_array_new(FALSE, FALSE, sizeof(double));
    }
    if (watch->instance != frame->instance) {
        watch->instance = frame->instance;
        open_window(watcher, watch, 1, NULL);
        return;
    }

    const TsFrame *then = &watch->then[watcher->core->id].at.frames[level];
    if (fold_exactly(watcher, watch, frame->began_s - then->began_s)) {
        open_window(watcher, watch, 1, NULL);
        return;
    }
    if (frame->round - then->round < watch->window)
        return;
    Pace paces[TS_CPES];
    if (!survey(watcher, watch, paces))
        open_window(watcher, watch, 2 * watch->window, NULL);
    else if (fold_by_mean(watcher, watch, paces))
        open_window(watcher, watch, 1, NULL);
    else
        open_window(watcher, watch, 2 * watch->window, paces);
}
