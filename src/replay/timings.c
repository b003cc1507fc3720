/* The cache of kernel times, and the meshes that kernels are played on. */
#include "replay/timings.h"

#include <math.h>
#include <string.h>

#include "replay/play.h"

#define SAME_LOAD 0.01 /* of a kernel's time */
#define FEW_TIMINGS 32
#define SHORT_S 2e-3

#define ALL_SPANS (1 << 20) /* in the logs of all kernels */
#define MOST_SHARES 64      /* of those, where each launch has its own log */

/* ---- Meshes ---- */

/* Repeats take only half of a share, which leaves room for kernels that come late. */
static TsMeshLog *log_for(TsRank *rank, const TsRecording *recording)
{
    const TsSession *session = rank->session;
    gint64 share = ALL_SPANS, used = session->shared->logged_spans;
    gboolean is_repeat = recording->timings != NULL && recording->timings->len > 0;
    if (session->system.detailed || recording->carries_data) {
        if (rank->logged == NULL)
            rank->logged = g_hash_table_new(NULL, NULL);
        share /= session->system.detailed ? session->system.count : MIN(session->system.count, MOST_SHARES);
        used = rank->logged_spans;
        is_repeat = !g_hash_table_add(rank->logged, (gpointer)recording);
    }
    if (used >= share / (1 + is_repeat) || session->shared->logged_spans >= 2 * (gint64)ALL_SPANS)
        return NULL;
    return ts_mesh_log_new(share / 4);
}

TsMeshInUse ts_mesh_acquire(TsRank *rank, const TsRecording *recording)
{
    const TsSession *session = rank->session;
    GPtrArray *idle = session->shared->idle_meshes;
    TsMeshInUse in_use = {.mesh = rank->mesh};
    if (in_use.mesh == NULL && idle->len > 0)
        in_use.mesh = g_ptr_array_steal_index(idle, idle->len - 1);
    if (in_use.mesh == NULL)
        in_use.mesh = ts_mesh_new(session->system.platform, 0, TS_STACK_BYTES);
    if (session->system.tracing && !rank->mpe->clock_stopped)
        in_use.log = log_for(rank, recording);
    return in_use;
}

void ts_mesh_release(TsRank *rank, TsMeshInUse in_use)
{
    TsShared *shared = rank->session->shared;
    if (in_use.mesh != rank->mesh)
        g_ptr_array_add(shared->idle_meshes, in_use.mesh);
    if (in_use.log != NULL) {
        rank->logged_spans += in_use.log->spans->len;
        shared->logged_spans += in_use.log->spans->len;
    }
}

/* ---- Times ---- */

static TsTiming play(TsRank *rank, const TsRecording *recording, const TsLaunch *launch,
                     const TsCounts *counts)
{
    g_autofree gint64 *even_rounds = counts ? ts_counts_even_rounds(recording) : NULL;
    TsMeshInUse in_use = ts_mesh_acquire(rank, recording);
    TsPlaySetting setting = {.rank = rank,
                             .recording = recording,
                             .launch = launch,
                             .mesh = in_use.mesh,
                             .even_rounds = even_rounds,
                             .log = in_use.log};
    TsTiming timing = {.time = ts_play_end(ts_play_begin(&setting), NULL), .log = in_use.log};
    ts_mesh_release(rank, in_use);
    if (counts != NULL)
        memcpy(timing.load_s, counts->load_s, sizeof timing.load_s);
    return timing;
}

/* The timing whose counts were most like these, if any were like enough. */
static const TsTiming *nearest_timing(const GArray *timings, const TsCounts *counts)
{
    const TsTiming *nearest = NULL;
    double least = SAME_LOAD;
    for (guint i = 0; i < timings->len; i++) {
        const TsTiming *timing = &g_array_index(timings, TsTiming, i);
        double apart_s = 0;
        for (int way = 0; counts != NULL && way < TS_LOAD_WAYS; way++)
            apart_s = fmax(apart_s, fabs(counts->load_s[way] - timing->load_s[way]));
        if (apart_s == 0)
            return timing;
        if (apart_s < least * timing->time.total_s) {
            least = apart_s / timing->time.total_s;
            nearest = timing;
        }
    }
    return nearest;
}

/* Equal loads can still meet differently at the controller. That evens out in a long kernel but not in a
 * short one, which is also cheap to play again. */
static gboolean has_seen_little(const GArray *timings)
{
    if (timings->len >= FEW_TIMINGS)
        return FALSE;
    double played_s = 0;
    for (guint i = 0; i < timings->len; i++)
        played_s += g_array_index(timings, TsTiming, i).time.total_s;
    return played_s < SHORT_S;
}

TsTiming ts_timing_for(TsRank *rank, TsRecording *recording, const TsLaunch *launch, const TsCounts *counts)
{
    if (rank->session->system.detailed)
        return play(rank, recording, launch, counts);
    if (recording->timings == NULL)
        recording->timings = g_array_new(FALSE, FALSE, sizeof(TsTiming));
    gboolean afresh = counts != NULL && has_seen_little(recording->timings);
    const TsTiming *known = afresh ? NULL : nearest_timing(recording->timings, counts);
    if (known != NULL)
        return *known;
    TsTiming timing = play(rank, recording, launch, counts);
    g_array_append_val(recording->timings, timing);
    return timing;
}
