/* SimGrid, as the machine uses it: its clock and timers, its actors, and the flows and routes of its network.
 * There is one engine in a process.
 *
 * An actor runs until it calls ts_signal_wait(). Nothing else here lets another one run. */
#pragma once

#include <simgrid/forward.h>

#include "taihusim.h"

G_BEGIN_DECLS

typedef void TsCallback(gpointer data);

/* ---- The run ---- */

/* The stack that each of so many ranks gets. `computes` asks for one on which it can do real arithmetic. */
gsize ts_engine_stack_bytes(gint64 ranks, gboolean computes);
/* Before the start, if the ranks are to be made by ts_engine_spawn_program(). */
void ts_engine_expect_programs(gsize stack_bytes);
/* NULL, or what SimGrid found wrong with the platform. */
char *ts_engine_start(const char *platform_xml, gint64 ranks, gboolean computes);
/* The run ends when an actor ends the process. If none can go on, it calls `on_deadlock`, which must. */
G_GNUC_NORETURN void ts_engine_run(TsCallback *on_deadlock, gpointer data);

/* ---- Time ---- */

double ts_engine_now_s(void);
/* Calls back at that date, or once the actors have had their turn if it is past. The calls of one date are
 * made in the order in which they were asked for. They are no actors, and cannot wait. */
void ts_engine_at(double date_s, TsCallback *callback, gpointer data);

/* ---- Actors ---- */

/* A condition variable on which one actor waits. All zeros is a new one. */
typedef struct {
    sg_sem_t semaphore; /* made at the first wait */
    gboolean is_awaited;
} TsSignal;

void ts_signal_wait(TsSignal *signal);
/* From now on, the actor that runs calls this at the end of each of its waits. */
void ts_engine_on_waking(TsCallback *callback, gpointer data);
/* Does nothing unless the actor waits. */
void ts_signal_raise(TsSignal *signal);
void ts_signal_clear(TsSignal *signal);

/* A rank's actor, before the run. It stays on its host to the end, so `body` must not return. */
void ts_engine_spawn_rank(sg_host_t host, TsCallback *body, gpointer data);
/* The same, on a stack of the caller's choice. */
void ts_engine_spawn_program(sg_host_t host, gsize stack_bytes, TsCallback *body, gpointer data);
/* Ends the work of the rank that runs. */
G_GNUC_NORETURN void ts_engine_retire_rank(void);
/* Runs `body` in one more actor, during the run. */
void ts_engine_spawn_worker(sg_host_t host, TsCallback *body, gpointer data);

/* ---- The platform ---- */

/* From a callback: starts a flow between the hosts of two ranks, and calls back when it has arrived. */
void ts_engine_start_flow(sg_host_t from, sg_host_t to, gint64 bytes, TsCallback *arrived, gpointer data);
/* The sg_link_t between two hosts, in order. Their latencies are added to `latency_s`, unless it is NULL. */
GPtrArray *ts_engine_route(sg_host_t from, sg_host_t to, double *latency_s);
/* The host or link "cg<number>-<part>". Its absence ends the run, with a message about the platform at
 * `path`. */
sg_host_t ts_part_host(const char *path, gint64 number, const char *part);
sg_link_t ts_part_link(const char *path, gint64 number, const char *part);

G_END_DECLS
