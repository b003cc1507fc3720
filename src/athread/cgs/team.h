/* A rank of several CGs: its threads, each of which keeps to one MPE, and the meshes that they spawn on.
 *
 * They are all fibers of the rank's one actor. turns.c runs them in the order of simulated time, threads.c
 * and locks.c are the calls of pthreads, and races.c is --check between CGs. */
#pragma once

#include "athread/cxx-library.h"
#include "athread/runtime.h"
#include "machine/mesh/fiber.h"

typedef enum {
    TS_THREAD_NONE, /* its place is free */
    TS_THREAD_READY,
    TS_THREAD_SPINNING, /* asleep, until memory may have changed */
    TS_THREAD_BLOCKED,
    TS_THREAD_ENDED, /* and not joined yet */
} TsThreadState;

typedef struct {
    TsProgramRank *cg;
    TsThreadState state;
    guint64 id;        /* as pthread_self() gives it */
    guint64 last_turn; /* of the team's count */

    /* What it waits for. */
    gconstpointer awaited;
    const char *wait; /* in a deadlock's message */
    double deadline_s;
    gboolean has_news; /* memory may have changed since its spin last looked */
    gboolean was_woken;

    /* While another runs. */
    TsFiber fiber;
    TsProcessor processor;
    int error_number;
    TsCxxThread cxx;

    /* threads.c */
    char *stack;
    gpointer (*function)(gpointer argument);
    gpointer argument, result;
    gboolean is_detached;
    GPtrArray *values;   /* of the keys */
    GArray *destructors; /* of its thread_local objects */
} TsThread;

struct TsTeam {
    int cgs;
    /* That of main(), one for each further CG, and one that shares the first CG with main(). */
    TsThread *threads;
    TsThread *running;
    guint64 turns, started;
    double latest_s[TS_TIME_KINDS]; /* the time of the latest turn, by kinds */
    GPtrArray *keys;                /* the destructor of each */

    struct {
        int arrived;
        guint round;
    } node_barrier;

    /* Under --check. */
    TsHazards *hazards;
    gboolean is_watched;       /* more than one CG or thread is at work */
    const TsProcessor *judged; /* whose access it is looking at */
};

#define TS_FOR_THREADS(thread, team) \
    for (TsThread *thread = (team)->threads; thread <= (team)->threads + (team)->cgs; thread++)

static inline gboolean ts_thread_is_alive(const TsThread *thread)
{
    return thread->state != TS_THREAD_NONE && thread->state != TS_THREAD_ENDED;
}

/* Of an MPE. */
static inline gboolean ts_runs_main_thread(const TsProcessor *self)
{
    return self->rank->team == NULL || self->rank->team->running == self->rank->team->threads;
}
