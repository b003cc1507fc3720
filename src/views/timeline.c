/* Laying the logs of the ranks and their kernels out as tracks. */
#include "views/timeline.h"

#include <math.h>
#include <string.h>

#define LEAST_MESH_EVENTS 400 /* fewer would not show each CPE taking a step */

static const char *const kinds[TS_TIME_KINDS] = {"compute", "dma", "register", "network", "other"};

/* ---- Labels, tracks and events ---- */

/* A label before its name is written out. Compared as bytes: it has no padding. */
typedef struct {
    const char *before, *subject, *after, *category;
    guint32 bytes;
    TsSpanOrigin origin;
    const char *place, *sum_of;
} Phrase;

static const Phrase folded = {"", "folded", "", "folded", 0, TS_SPAN_FOLDED};
static const Phrase left_out = {"", "left out", "", "left-out", 0, TS_SPAN_LEFT_OUT};
static const Phrase waiting = {"", "wait for the group", "", "wait"};

static guint hash_phrase(gconstpointer key)
{
    const Phrase *phrase = key;
    return g_direct_hash(phrase->before) * 31 + g_direct_hash(phrase->subject) +
           g_direct_hash(phrase->place) + phrase->bytes;
}

static gboolean same_phrase(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Phrase)) == 0;
}

static const char *valid_text(const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    return g_intern_string(valid);
}

static guint32 label_of(TsTimeline *timeline, Phrase phrase)
{
    gpointer number = NULL;
    if (g_hash_table_lookup_extended(timeline->numbers, &phrase, NULL, &number))
        return GPOINTER_TO_UINT(number);
    g_autofree char *name = g_strconcat(phrase.before, phrase.subject, phrase.after, NULL);
    TsLabel label = {.name = valid_text(name),
                     .category = phrase.category,
                     .bytes = phrase.bytes,
                     .origin = phrase.origin,
                     .place = phrase.place,
                     .sum_of = valid_text(phrase.sum_of)};
    g_hash_table_insert(timeline->numbers, g_memdup2(&phrase, sizeof phrase),
                        GUINT_TO_POINTER(timeline->labels->len));
    return g_array_append_val(timeline->labels, label)->len - 1;
}

/* A rank's first CG has the rank's number, and any others come after those of all ranks. */
static gint64 number_of(const TsMpe *mpe)
{
    return mpe - mpe->system->mpes;
}

static guint add_track(TsTimeline *timeline, gint64 rank, int part)
{
    static const struct {
        const char *name;
        int first;
        gboolean numbered;
    } parts[] = {{"column bus", TS_PART_COLUMN, TRUE},
                 {"row bus", TS_PART_ROW, TRUE},
                 {"data bus", TS_PART_DATA_BUS, TRUE},
                 {"memory controller", TS_PART_CONTROLLER},
                 {"CPE", 0, TRUE},
                 {"kernels", TS_TRACK_KERNELS},
                 {"rank", TS_TRACK_RANK, TRUE},
                 {"phases", TS_TRACK_PHASES}};
    gsize i = 0;
    while (part < parts[i].first)
        i++;
    TsTrack track = {.rank = rank, .part = part};
    g_strlcpy(track.name, parts[i].name, sizeof track.name);
    gint64 ranks = timeline->run->system->count;
    if (part == TS_TRACK_RANK && rank >= ranks)
        g_snprintf(track.name, sizeof track.name, "rank %d, CG %d", (int)(rank % ranks), (int)(rank / ranks));
    else if (parts[i].numbered)
        g_snprintf(track.name, sizeof track.name, "%s %d", parts[i].name,
                   part == TS_TRACK_RANK ? (int)rank : part - parts[i].first);
    return g_array_append_val(timeline->tracks, track)->len - 1;
}

static void add_event(TsTimeline *timeline, guint track, double start_s, double end_s, Phrase phrase, int cpe)
{
    if (end_s <= start_s)
        return;
    TsEvent event = {start_s, end_s, label_of(timeline, phrase), track, cpe};
    g_array_append_val(timeline->events, event);
}

/* ---- A rank ---- */

static Phrase rank_phrase(const TsRankSpan *span)
{
    static const char *const shares[] = {": compute", ": DMA", ": register", ": network", ": launches"};
    Phrase phrase = {"", span->name, "", kinds[span->kind], 0, span->origin};
    phrase.place = span->site != NULL ? span->site->name : NULL;
    if (span->in_kernel || span->origin != TS_SPAN_SIMULATED) {
        phrase.sum_of = span->name;
        phrase.after = shares[span->kind];
    } else if (span->in_collective) {
        phrase.before = "MPI ";
        phrase.subject = strrchr(span->name, ' ') ? strrchr(span->name, ' ') + 1 : span->name;
    } else if (span->kind == TS_TIME_COMPUTE) {
        phrase.after = " on the MPE";
    }
    return phrase;
}

/* Returns whether any of its time is left out. */
static gboolean add_rank(TsTimeline *timeline, const TsMpe *rank, guint limit)
{
    const GArray *spans = ts_mpe_log_finish(rank)->spans;
    guint track = add_track(timeline, number_of(rank), TS_TRACK_RANK);
    double now_s = 0, rest_s[TS_TIME_KINDS] = {0};
    gboolean lacking = spans->len > limit;
    for (guint i = 0; i < spans->len; i++) {
        const TsRankSpan *span = &g_array_index(spans, TsRankSpan, i);
        lacking |= span->origin == TS_SPAN_LEFT_OUT;
        if (i < limit) {
            add_event(timeline, track, now_s, span->end_s, rank_phrase(span), -1);
            now_s = span->end_s;
        } else {
            rest_s[span->kind] += span->end_s - span[-1].end_s;
        }
    }
    for (int kind = 0; kind < TS_TIME_KINDS; now_s += rest_s[kind++])
        add_event(timeline, track, now_s, now_s + rest_s[kind],
                  rank_phrase(&(TsRankSpan){.name = "left out", .kind = kind, .origin = TS_SPAN_LEFT_OUT}),
                  -1);
    return lacking;
}

static void add_phases(TsTimeline *timeline, const TsMpe *rank)
{
    const GArray *spans = ts_mpe_log_finish(rank)->spans;
    guint track = add_track(timeline, rank->id, TS_TRACK_PHASES);
    double began_s = 0;
    for (guint i = 0; i < spans->len; i++) {
        const TsRankSpan *span = &g_array_index(spans, TsRankSpan, i);
        if (i + 1 < spans->len && span[1].phase == span->phase)
            continue;
        if (span->phase >= 0 && rank->system->phases[0] != NULL)
            add_event(timeline, track, began_s, span->end_s,
                      (Phrase){"", rank->system->phases[span->phase], "", "phase"}, -1);
        began_s = span->end_s;
    }
}

/* ---- One launch on a mesh ---- */

typedef struct {
    double now_s, folded_s; /* on the kernel's clock */
    guint jumps;            /* that it has passed */
} Cursor;

typedef struct {
    TsTimeline *timeline;
    guint first_track;
    double origin_s, slowdown;
    GArray *jumps; /* of TsMeshSpan, in order of time */
    Cursor cursors[TS_PARTS];
} Launch;

/* Without a phrase, the part is idle. */
static void put(const Launch *launch, int part, double length_s, const Phrase *phrase, int cpe)
{
    double start_s = launch->cursors[part].now_s + launch->cursors[part].folded_s;
    if (phrase != NULL && length_s > 1e-13)
        add_event(launch->timeline, launch->first_track + part, launch->origin_s + start_s * launch->slowdown,
                  launch->origin_s + (start_s + length_s) * launch->slowdown, *phrase, cpe);
}

/* A jump splits whatever the part was doing. */
static void advance(Launch *launch, int part, double until_s, const Phrase *phrase, int cpe)
{
    Cursor *cursor = &launch->cursors[part];
    for (; cursor->jumps < launch->jumps->len; cursor->jumps++) {
        const TsMeshSpan *jump = &g_array_index(launch->jumps, TsMeshSpan, cursor->jumps);
        if (jump->start_s >= until_s)
            break;
        put(launch, part, jump->start_s - cursor->now_s, phrase, cpe);
        cursor->now_s = jump->start_s;
        put(launch, part, jump->end_s - jump->start_s, &folded, -1);
        cursor->folded_s += jump->end_s - jump->start_s;
    }
    put(launch, part, until_s - cursor->now_s, phrase, cpe);
    cursor->now_s = fmax(cursor->now_s, until_s);
}

static Phrase mesh_phrase(const TsMeshSpan *span)
{
    static const char *const verbs[] = {[TS_ACTION_PLAIN] = "",
                                        [TS_ACTION_GET] = "get ",
                                        [TS_ACTION_PUT] = "put ",
                                        [TS_ACTION_SHARE] = "share ",
                                        [TS_ACTION_LOAD] = "load ",
                                        [TS_ACTION_STORE] = "store ",
                                        [TS_ACTION_RMA_GET] = "RMA get: ",
                                        [TS_ACTION_RMA_PUT] = "RMA put: ",
                                        [TS_ACTION_RMA_WAIT] = "wait for RMA: "};
    if (span->action == TS_ACTION_WAIT)
        return (Phrase){"", "wait for DMA", "", kinds[span->kind]};
    return (Phrase){verbs[span->action], span->site ? span->site->name : "", "", kinds[span->kind],
                    span->bytes};
}

/* A compiled program's sites are lines, which do not say what is done there. */
static Phrase program_phrase(const TsMeshSpan *span)
{
    static const char *const verbs[] = {[TS_ACTION_GET] = "get at ",
                                        [TS_ACTION_PUT] = "put at ",
                                        [TS_ACTION_SHARE] = "share at ",
                                        [TS_ACTION_LOAD] = "load from main memory at ",
                                        [TS_ACTION_STORE] = "store to main memory at ",
                                        [TS_ACTION_WAIT] = "wait for DMA at ",
                                        [TS_ACTION_RMA_GET] = "RMA get at ",
                                        [TS_ACTION_RMA_PUT] = "RMA put at ",
                                        [TS_ACTION_RMA_WAIT] = "wait for RMA at "};
    static const char *const plain[TS_TIME_KINDS] = {[TS_TIME_COMPUTE] = "arithmetic, most of it at ",
                                                     [TS_TIME_DMA] = "wait for memory at ",
                                                     [TS_TIME_REGISTER] = "message or barrier at ",
                                                     [TS_TIME_NETWORK] = "at ",
                                                     [TS_TIME_OTHER] = "at "};
    return (Phrase){.before = span->action == TS_ACTION_PLAIN ? plain[span->kind] : verbs[span->action],
                    .subject = span->site->name,
                    .after = "",
                    .category = kinds[span->kind],
                    .bytes = span->bytes,
                    .place = span->site->name};
}

static int by_start(gconstpointer a, gconstpointer b)
{
    double first_s = ((const TsMeshSpan *)a)->start_s, second_s = ((const TsMeshSpan *)b)->start_s;
    return (first_s > second_s) - (first_s < second_s);
}

/* Returns whether all of it was added. */
static gboolean add_launch(TsTimeline *timeline, guint first_track, const TsKernelRun *log, double slowdown,
                           guint limit)
{
    const TsMeshSpan *span = (gconstpointer)log->spans->data, *end = span + log->spans->len;
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof *span);
    for (const TsMeshSpan *jump = span; jump < end; jump++)
        if (jump->origin == TS_SPAN_FOLDED)
            g_array_append_vals(jumps, jump, 1);
    g_array_sort(jumps, by_start);

    Launch launch = {timeline, first_track, log->launched_s, slowdown, jumps};
    guint most = timeline->events->len + limit - TS_PARTS;
    for (; span < end && span->origin != TS_SPAN_LEFT_OUT && timeline->events->len < most; span++) {
        if (span->origin == TS_SPAN_FOLDED)
            continue;
        gboolean has_place = timeline->run->listing != NULL && span->site != NULL;
        Phrase phrase = has_place ? program_phrase(span) : mesh_phrase(span), wait = waiting;
        wait.place = phrase.place; /* of the barrier that follows */
        gboolean is_cpe = span->part < TS_CPES;
        advance(&launch, span->part, span->start_s, is_cpe ? &wait : NULL, -1);
        advance(&launch, span->part, span->end_s, &phrase, is_cpe ? -1 : span->cpe);
    }
    for (int part = 0; span < end && part < TS_PARTS; part++) {
        const Cursor *cursor = &launch.cursors[part];
        put(&launch, part, log->time.total_s - cursor->now_s - cursor->folded_s, &left_out, -1);
    }
    return span == end;
}

/* ---- A mesh ---- */

typedef struct {
    const TsKernelRun *log;
    gboolean repeat;
} Candidate;

/* Each kernel once, the longest first; then the repeats, in order. */
static int by_worth(gconstpointer a, gconstpointer b)
{
    const Candidate *first = a, *second = b;
    if (first->repeat || second->repeat)
        return first->repeat - second->repeat;
    return (first->log->time.total_s < second->log->time.total_s) -
           (first->log->time.total_s > second->log->time.total_s);
}

typedef struct {
    gint64 all, shown, cut;
} LaunchCounts;

/* Its tracks stand under the CG of this number. */
static void add_mesh(TsTimeline *timeline, const TsMpe *rank, gint64 number, guint limit,
                     LaunchCounts *counts)
{
    const TsMpeLog *log = ts_mpe_log_finish(rank);
    guint track = add_track(timeline, number, TS_TRACK_KERNELS);
    for (int part = 0; part < TS_PARTS; part++)
        add_track(timeline, number, part);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < log->launches->len; i++) {
        const TsKernelRun *launch = &g_array_index(log->launches, TsKernelRun, i);
        Candidate candidate = {launch, !g_hash_table_add(seen, (gpointer)launch->identity)};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, by_worth);

    counts->all += llround(rank->ledger.launches);
    /* The launches' own events are set aside first: where one is missing, the mesh looks idle. */
    guint listed = MIN(candidates->len, limit / 2), most = timeline->events->len + limit - listed;
    for (guint i = 0; i < listed; i++, most++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const TsKernelRun *launch = candidate->log;
        guint room = (most - MIN(timeline->events->len, most)) * 3 / 4;
        gboolean shown = launch->spans != NULL && room >= LEAST_MESH_EVENTS &&
                         (!candidate->repeat || 2 * launch->spans->len <= room);
        counts->shown += shown;
        counts->cut += shown && !add_launch(timeline, track + 1, launch, rank->slowdown, room);
        add_event(
            timeline, track, launch->launched_s, launch->launched_s + launch->time.total_s * rank->slowdown,
            (Phrase){"", launch->name, "", "kernel", 0, shown ? TS_SPAN_SIMULATED : TS_SPAN_LEFT_OUT}, -1);
    }
}

/* ---- The whole ---- */

static void choose_cgs(GPtrArray *chosen, const TsSystem *system, gint64 rank)
{
    for (gint64 number = rank; number < ts_system_cgs(system); number += system->count)
        g_ptr_array_add(chosen, &system->mpes[number]);
}

/* The CGs of each. The busiest comes first. */
static GPtrArray *choose_ranks(const TsFinishedRun *run, int most)
{
    GPtrArray *chosen = g_ptr_array_new();
    choose_cgs(chosen, run->system, run->busiest_rank);
    gint64 logged = MIN(run->system->count, TS_TRACE_RANKS), count = MIN(logged, most);
    for (gint64 i = 0; i < count; i++) {
        gint64 id = ts_system_chosen_rank(
            run->system, count == logged || i < count / 2 ? i : (i + 1) * logged / count - 1);
        if (id != run->busiest_rank)
            choose_cgs(chosen, run->system, id);
    }
    return chosen;
}

static void add_notes(const TsFinishedRun *run, GPtrArray *notes, guint ranks, guint cut_ranks, guint meshes,
                      LaunchCounts launches)
{
    gint64 all = run->system->count;
    if (ranks < all)
        g_ptr_array_add(
            notes, g_strdup_printf("Only %u of the %s ranks have a track.", ranks, ts_text_count(all).text));
    if (cut_ranks > 0)
        g_ptr_array_add(notes, g_strdup_printf("On %u of the ranks' tracks some steps are left out, and "
                                               "stand as one sum for each kind of time.",
                                               cut_ranks));
    if (meshes < all)
        g_ptr_array_add(notes, g_strdup_printf("Only the CPEs and buses of rank %s have tracks.",
                                               ts_text_count(run->busiest_rank).text));
    if (launches.shown < launches.all)
        g_ptr_array_add(notes, g_strdup_printf("The CPEs' tracks show %s of the %s kernel launches.",
                                               ts_text_count(launches.shown).text,
                                               ts_text_count(launches.all).text));
    if (launches.cut > 0)
        g_ptr_array_add(notes, g_strdup_printf("In %s of the launches shown, the end is left out.",
                                               ts_text_count(launches.cut).text));
}

TsTimeline *ts_timeline_new(const TsFinishedRun *run, TsTimelineBudget budget)
{
    TsTimeline *timeline = g_new(TsTimeline, 1);
    *timeline = (TsTimeline){g_array_new(FALSE, FALSE, sizeof(TsTrack)),
                             g_array_new(FALSE, FALSE, sizeof(TsLabel)),
                             g_array_sized_new(FALSE, FALSE, sizeof(TsEvent), budget.events),
                             g_ptr_array_new_with_free_func(g_free),
                             .numbers = g_hash_table_new_full(hash_phrase, same_phrase, g_free, NULL),
                             .run = run};
    g_autoptr(GPtrArray) ranks = choose_ranks(run, budget.ranks);
    add_phases(timeline, ranks->pdata[0]);
    timeline->busiest_track = timeline->tracks->len;
    guint cut_ranks = 0;
    for (guint i = 0; i < ranks->len; i++)
        cut_ranks +=
            add_rank(timeline, ranks->pdata[i], i == 0 ? G_MAXUINT : budget.rank_events / ranks->len);

    LaunchCounts launches = {0};
    guint cgs = 1 + run->system->other_cgs, meshes = budget.every_mesh ? ranks->len
                                                     : budget.every_cg ? cgs
                                                                       : 1;
    g_assert(cgs > 0);
    guint share = (budget.events - timeline->events->len) / MAX(meshes, 1);
    guint first = 0;
    while (meshes < cgs && first + 1 < cgs && ((TsMpe *)ranks->pdata[first])->ledger.launches == 0)
        first++;
    for (guint i = 0; i < meshes; i++)
        add_mesh(timeline, ranks->pdata[first + i], number_of(ranks->pdata[i]), share, &launches);
    if (meshes < cgs)
        g_ptr_array_add(timeline->notes,
                        g_strdup_printf("Of a rank's %u CGs, only the CPEs of CG %u are shown.", cgs, first));
    add_notes(run, timeline->notes, ranks->len / cgs, cut_ranks, MAX(meshes / cgs, 1), launches);
    return timeline;
}

void ts_timeline_free(TsTimeline *timeline)
{
    g_array_unref(timeline->tracks);
    g_array_unref(timeline->labels);
    g_array_unref(timeline->events);
    g_ptr_array_unref(timeline->notes);
    g_hash_table_unref(timeline->numbers);
    g_free(timeline);
}

static int by_track(gconstpointer a, gconstpointer b)
{
    const TsEvent *first = a, *second = b;
    if (first->track != second->track)
        return first->track - second->track;
    return (first->start_s > second->start_s) - (first->start_s < second->start_s);
}

TsTimeline *ts_timeline_for_trace(const TsFinishedRun *run)
{
    TsTimeline *timeline =
        ts_timeline_new(run, (TsTimelineBudget){TS_TRACE_RANKS, 50000, 250000, run->system->detailed, TRUE});
    g_array_sort(timeline->events, by_track);
    for (guint i = 0; i < timeline->events->len; i++) {
        TsEvent *event = &g_array_index(timeline->events, TsEvent, i);
        double free_s = i > 0 && event[-1].track == event->track ? event[-1].end_s : 0;
        event->start_s = fmax(round(event->start_s * 1e9) / 1e9, free_s);
        event->end_s = fmax(round(event->end_s * 1e9) / 1e9, event->start_s);
    }
    return timeline;
}
