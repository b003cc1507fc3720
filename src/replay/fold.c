/* Folding a mesh kernel's loops: once the mesh only repeats itself, it jumps ahead in time, and each CPE by
 * the rounds that it would have made. Queues and phases carry over unchanged, so contention and overlap stay
 * as they were. A jump inside a window is part of that window, so folds nest.
 *
 * One CPE of each program is a detector. It notes where all 64 stand at the start of one of its rounds, and
 * compares later rounds with that, over windows that double (Brent's search for a cycle). There are two ways
 * to fold.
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

/* Where one CPE stood when a window opened. */
typedef struct {
    TsPosition at;
    double lead_s; /* of its clock over the detector's */
    double spent_s[TS_TIME_KINDS];
    double period_s; /* in the window before, or 0 */
} Snapshot;

/* The stretch of one of a detector's loops that is being looked at. */
typedef struct TsWindow {
    guint64 instance, moves;         /* of the loop, and of the whole mesh, when it opened */
    gint64 rounds;                   /* of the detector, after which it closes */
    GArray *hardware, *hardware_now; /* from ts_mesh_describe() */
    Snapshot then[TS_CPES];
} Window;

/* How one CPE has moved through a window. */
typedef struct {
    const TsStep *loop; /* NULL if it stood still */
    int level;
    gint64 rounds, spare; /* made in the window; that it may skip */
    double period_s;
    int leader;       /* the member of its set whose rounds the others follow, or -1 */
    gboolean in_step; /* the set skips by rounds, not by exchanges */
} Progress;

/* ---- Detectors ---- */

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

void ts_fold_choose_detectors(TsPlay *play)
{
    for (TsPlayer *player = play->players; player < play->players + TS_CPES; player++) {
        player->is_detector = TRUE;
        for (const TsPlayer *other = play->players; other < player && player->is_detector; other++)
            player->is_detector = !(other->is_detector && alike(other, player));
    }
}

void ts_fold_forget(TsPlayer *player)
{
    for (int level = 0; level < TS_MAX_DEPTH; level++) {
        if (player->windows[level] == NULL)
            continue;
        g_array_unref(player->windows[level]->hardware);
        g_array_unref(player->windows[level]->hardware_now);
        g_free(player->windows[level]);
    }
}

/* `moved` are those of the window that has ended, or NULL if it tells nothing. */
static void open_window(const TsPlayer *detector, Window *window, gint64 rounds, const Progress *moved)
{
    const TsPlay *play = detector->play;
    window->rounds = rounds;
    window->moves = play->moves;
    ts_mesh_describe(play->mesh, detector->core->now_s, g_array_set_size(window->hardware, 0));
    for (int id = 0; id < TS_CPES; id++) {
        const TsPlayer *player = &play->players[id];
        Snapshot *then = &window->then[id];
        memcpy(&then->at, &player->at, offsetof(TsPosition, frames) + player->at.depth * sizeof(TsFrame));
        memcpy(then->spent_s, player->core->spent_s, sizeof then->spent_s);
        then->lead_s = player->core->now_s - detector->core->now_s;
        then->period_s = moved ? moved[id].period_s : 0;
    }
}

/* FALSE unless the CPE has gone round one loop that can be folded, or has stood blocked. */
static gboolean measure(const TsPlayer *player, const Snapshot *then, double now_s, Progress *progress)
{
    *progress = (Progress){.leader = -1};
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
        progress->loop = new->head;
        progress->level = level;
        progress->rounds = new->round - old->round;
        /* The last round differs if it has nothing to fetch ahead. */
        progress->spare = new->rounds - 1 - new->round - ((progress->loop->flags & TS_STEP_AHEAD) != 0);
        progress->period_s = (new->began_s - old->began_s) / progress->rounds;
        return progress->period_s > 0 && !player->play->uneven[ts_step_number(player->play, progress->loop)];
    }
    return FALSE;
}

/* ---- Jumping ---- */

/* The skipped time is put down to the kinds of time in the shares that they had in the window. */
static void jump_player(TsPlayer *player, const Progress *progress, const Snapshot *then, gint64 rounds,
                        double jump_s)
{
    TsFrame *frames = player->at.frames;
    frames[progress->level].round += rounds;
    ts_player_place(player, progress->level, frames[progress->level].round, player->variables);
    for (int level = progress->level; level < player->at.depth; level++)
        frames[level].began_s += jump_s;

    double *spent_s = player->core->spent_s, window_s[TS_TIME_KINDS], all_s = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        window_s[kind] = fmax(spent_s[kind] - then->spent_s[kind], 0);
        all_s += window_s[kind];
    }
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        spent_s[kind] += jump_s * (all_s > 0 ? window_s[kind] / all_s : kind == TS_TIME_OTHER);
}

static void jump_mesh(const TsPlayer *detector, double jump_s)
{
    detector->play->skipped_s += jump_s;
    ts_mesh_skip(detector->play->mesh, detector->core->now_s, jump_s);
}

/* ---- Folding exactly ---- */

static gboolean stands_as_before(const TsPlayer *player, const Snapshot *then, const Progress *progress)
{
    if (player->at.next != then->at.next || player->at.passed_bytes != then->at.passed_bytes ||
        progress->rounds % progress->loop->line_rounds != 0)
        return FALSE;
    for (int level = progress->level + 1; level < player->at.depth; level++)
        if (player->at.frames[level].round != then->at.frames[level].round)
            return FALSE;
    return TRUE;
}

static gboolean hardware_stands_as_before(const TsPlayer *detector, const Window *window, double tolerance_s)
{
    const GArray *then = window->hardware;
    GArray *now = g_array_set_size(window->hardware_now, 0);
    ts_mesh_describe(detector->play->mesh, detector->core->now_s, now);
    for (guint i = 0; now->len == then->len && i < now->len; i++)
        if (fabs(g_array_index(now, double, i) - g_array_index(then, double, i)) > tolerance_s)
            return FALSE;
    return now->len == then->len;
}

static gboolean fold_exactly(const TsPlayer *detector, const Window *window, double window_s)
{
    TsPlayer *players = detector->play->players;
    double now_s = detector->core->now_s, tolerance_s = SAME_TIME * window_s;
    Progress moved[TS_CPES];
    gint64 windows = G_MAXINT64;
    for (int id = TS_CPES - 1; id >= 0; id--) {
        const Snapshot *then = &window->then[id];
        if (!measure(&players[id], then, now_s, &moved[id]))
            return FALSE;
        if (moved[id].loop == NULL)
            continue;
        if (!stands_as_before(&players[id], then, &moved[id]) ||
            fabs(players[id].core->now_s - now_s - then->lead_s) > tolerance_s)
            return FALSE;
        windows = MIN(windows, moved[id].spare / moved[id].rounds);
    }
    if (windows <= 0 || !hardware_stands_as_before(detector, window, tolerance_s))
        return FALSE;
    for (int id = 0; id < TS_CPES; id++)
        if (moved[id].loop != NULL)
            jump_player(&players[id], &moved[id], &window->then[id], windows * moved[id].rounds,
                        windows * window_s);
    jump_mesh(detector, windows * window_s);
    return TRUE;
}

/* ---- Folding by the mean ---- */

/* All who exchange with this CPE, or with those who do. */
static TsGroup set_of(const Progress *moved, int id)
{
    TsGroup set = TS_CPE_BIT(id);
    for (TsGroup seen = 0; seen != set;) {
        int member = ts_group_first(set & ~seen);
        seen |= TS_CPE_BIT(member);
        if (moved[member].loop != NULL)
            set |= moved[member].loop->group;
    }
    return set;
}

/* Settles how the leader's set will skip; FALSE if it cannot. Exchanges can be counted off only if all are of
 * the whole set. */
static gboolean form_set(const TsPlay *play, Progress *moved, int leader)
{
    TsGroup set = set_of(moved, leader);
    gboolean by_rounds = FALSE;
    TS_FOR_MEMBERS (id, set) {
        const TsStep *loop = moved[id].loop;
        if (loop == NULL || moved[id].leader >= 0 || loop->flags & TS_STEP_USES_QUEUES ||
            (loop->group == 0 && set != TS_CPE_BIT(leader)))
            return FALSE;
        by_rounds |= loop->flags & TS_STEP_SEVERAL_GROUPS || loop->group != set || loop->exchanges == 0;
    }
    const TsFrame *leading = &play->players[leader].at.frames[moved[leader].level];
    TS_FOR_MEMBERS (id, set) {
        Progress *progress = &moved[id];
        progress->leader = leader;
        progress->in_step = by_rounds || progress->loop->exchanges == leading->head->exchanges;
        if (by_rounds && (progress->level != moved[leader].level ||
                          play->players[id].at.frames[progress->level].rounds != leading->rounds))
            return FALSE;
    }
    return TRUE;
}

/* Measures all the CPEs, and forms their sets. FALSE if the window cannot be folded by its mean. */
static gboolean survey(const TsPlayer *detector, const Window *window, Progress *moved)
{
    const TsPlay *play = detector->play;
    for (int id = 0; id < TS_CPES; id++)
        if (!measure(&play->players[id], &window->then[id], detector->core->now_s, &moved[id]))
            return FALSE;
    if (!form_set(play, moved, detector->core->id))
        return FALSE;
    for (int id = 0; id < TS_CPES; id++)
        if (moved[id].loop != NULL && moved[id].leader < 0 && !form_set(play, moved, id))
            return FALSE;
    return TRUE;
}

/* Rounds of different lengths slip against each other, and their period can depend on how they stand: 75
 * exchanges beside 76 may look steady for a dozen rounds, but have a mean only over 75. */
static gboolean spans_a_beat(const Progress *progress, const Progress *leader)
{
    gint64 slip = ABS(progress->loop->exchanges - leader->loop->exchanges);
    return progress->in_step || progress->rounds * slip >= leader->loop->exchanges;
}

static gboolean is_steady(const TsPlayer *detector, const Window *window, const Progress *moved)
{
    if (detector->play->moves - window->moves < LEAST_MOVES)
        return FALSE;
    for (int id = 0; id < TS_CPES; id++) {
        const Progress *progress = &moved[id];
        double tolerance = fmin(STEADY_A_ROUND * progress->rounds, STEADY_AT_MOST);
        if (progress->loop != NULL &&
            (progress->rounds < LEAST_ROUNDS || !spans_a_beat(progress, &moved[progress->leader]) ||
             fabs(progress->period_s - window->then[id].period_s) > tolerance * progress->period_s))
            return FALSE;
    }
    return TRUE;
}

/* The longest jump, in whole rounds of the detector, that leaves every CPE inside its loop; or 0. */
static double longest_jump_s(const Progress *moved, const Progress *own)
{
    double jump_s = INFINITY;
    for (const Progress *progress = moved; progress < moved + TS_CPES; progress++) {
        if (progress->loop == NULL)
            continue;
        const Progress *leader = &moved[progress->leader];
        gint64 spare = progress->spare;
        if (!progress->in_step)
            spare = (spare - 1) * progress->loop->exchanges / leader->loop->exchanges;
        jump_s = fmin(jump_s, (spare + 0.25) * leader->period_s);
    }
    jump_s = floor(jump_s / own->period_s) * own->period_s;
    for (const Progress *progress = moved; progress < moved + TS_CPES; progress++)
        if (progress->loop != NULL &&
            fabs(remainder(jump_s, moved[progress->leader].period_s)) > ROUNDING * jump_s)
            return 0;
    return jump_s;
}

static gboolean fold_by_mean(const TsPlayer *detector, const Window *window, const Progress *moved)
{
    double jump_s =
        is_steady(detector, window, moved) ? longest_jump_s(moved, &moved[detector->core->id]) : 0;
    if (jump_s <= 0)
        return FALSE;
    for (int id = 0; id < TS_CPES; id++) {
        const Progress *progress = &moved[id];
        if (progress->loop == NULL)
            continue;
        TsPlayer *player = &detector->play->players[id];
        gint64 rounds = llround(jump_s / moved[progress->leader].period_s);
        if (!progress->in_step) {
            gint64 exchanges = rounds * moved[progress->leader].loop->exchanges;
            rounds = exchanges / progress->loop->exchanges;
            player->at.exchanges_to_skip = exchanges % progress->loop->exchanges;
        }
        jump_player(player, progress, &window->then[id], rounds, jump_s);
    }
    jump_mesh(detector, jump_s);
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

/* ---- A detector's round ---- */

void ts_fold_consider(TsPlayer *detector)
{
    int level = detector->at.depth - 1;
    const TsFrame *frame = &detector->at.frames[level];
    if (frame->rounds - frame->round < 3 ||
        detector->play->uneven[ts_step_number(detector->play, frame->head)])
        return;
    Window *window = detector->windows[level];
    if (window == NULL) {
        window = detector->windows[level] = g_new0(Window, 1);
        window->hardware = g_array_new(FALSE, FALSE, sizeof(double));
        window->hardware_now = g_array_new(FALSE, FALSE, sizeof(double));
    }
    if (window->instance != frame->instance) {
        window->instance = frame->instance;
        open_window(detector, window, 1, NULL);
        return;
    }

    const TsFrame *then = &window->then[detector->core->id].at.frames[level];
    if (fold_exactly(detector, window, frame->began_s - then->began_s)) {
        open_window(detector, window, 1, NULL);
        return;
    }
    if (frame->round - then->round < window->rounds)
        return;
    Progress moved[TS_CPES];
    if (!survey(detector, window, moved))
        open_window(detector, window, 2 * window->rounds, NULL);
    else if (fold_by_mean(detector, window, moved))
        open_window(detector, window, 1, NULL);
    else
        open_window(detector, window, 2 * window->rounds, moved);
}
