/* The life of a session's ranks, from loading the platform to adding up what they did. */
#include <string.h>

#include "replay/cost.h"

static void finish(TsSession *session)
{
    for (const TsMpe *mpe = session->system.mpes; mpe < session->system.mpes + session->system.count; mpe++)
        if (mpe->unexpected.length > 0 || mpe->posted.length > 0)
            ts_fail(TS_ERROR_FAILED, "rank %s finished without receiving all that was sent to it",
                    ts_text_count(mpe->id).text);
    if (session->outcome.findings->len > 0)
        ts_fail(TS_ERROR_FAILED, "the run ended, but its result cannot be trusted");
    session->outcome.usage = ts_system_add_up(&session->system);
    session->on_finished(session);
}

static void rank_actor(gpointer data)
{
    TsRank *rank = data;
    TsSession *session = rank->session;
    session->algorithm->run(rank, &session->problem);
    if (rank->flight != NULL)
        ts_join(rank);
    while (rank->resident_depth > 0)
        ts_resident_end(rank);
    rank->mpe->finished = TRUE;
    /* The process ends here, which spares it tearing down every actor and link. */
    if (--session->shared->unfinished == 0)
        finish(session);
    ts_engine_retire_rank();
}

static void fail_deadlocked(gpointer system)
{
    ts_fail(TS_ERROR_FAILED, "%s", ts_system_describe_deadlock(system));
}

/* Every launch looks up a key of some hundreds of bytes, which g_bytes_hash() would take one by one. */
static guint hash_words(gconstpointer key)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data((GBytes *)key, &size);
    guint64 hash = size, word = 0;
    for (gsize done = 0; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15 + (hash >> 32);
    }
    return (guint)(hash >> 32);
}

static TsShared *shared_new(const TsSession *session)
{
    TsShared *shared = g_new(TsShared, 1);
    *shared = (TsShared){
        .ranks = g_new(TsRank, session->system.count),
        .unfinished = session->system.count,
        .recordings = g_hash_table_new(hash_words, g_bytes_equal),
        .key = g_byte_array_new(),
        .streams = g_hash_table_new(NULL, NULL),
        .loops = g_hash_table_new(g_bytes_hash, g_bytes_equal),
        .idle_meshes = g_ptr_array_new(),
        .found = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (!ts_is_built_in((gconstpointer)session->algorithm->run))
        shared->priced = g_hash_table_new(NULL, NULL);
    return shared;
}

void ts_session_run(TsSession *session)
{
    TsSystem *system = &session->system;
    ts_system_load(system, session->problem.has_data);
    ts_system_place(system, (gint64)system->machine.cgs_per_node);
    session->shared = shared_new(session);
    if (!system->detailed)
        g_ptr_array_add(session->shared->idle_meshes, ts_mesh_new(system->platform, 0, TS_STACK_BYTES));
    session->on_loaded(session);

    for (gint64 id = 0; id < system->count; id++) {
        TsRank *rank = &session->shared->ranks[id];
        *rank = (TsRank){.session = session, .mpe = &system->mpes[id]};
        if (system->detailed)
            rank->mesh = ts_mesh_new(system->platform, id, TS_STACK_BYTES);
        ts_engine_spawn_rank(system->hosts[rank->mpe->node], rank_actor, rank);
    }
    ts_engine_run(fail_deadlocked, system);
}
