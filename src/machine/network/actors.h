/* What the actors of MPEs need from an engine: time, waiting for each other, and long messages.
 *
 * They are SimGrid's, unless ts_actors_use_light() has chosen those of light-actors.h. Those are a shortcut
 * for large runs: the same events at the same times, for a fraction of the host's time and memory.
 */
#pragma once

#include "machine/network/light-actors.h"
#include "machine/network/routes.h"

G_BEGIN_DECLS

/* Before anything else here. */
void ts_actors_use_light(const TsMachine *machine);
void ts_actor_spawn(sg_host_t host, void (*body)(gpointer data), gpointer data);
/* `on_deadlock` must not return. */
void ts_actors_run(void (*on_deadlock)(gpointer data), gpointer data);

/* Whether other actors can reach these bytes while their owner waits. */
gboolean ts_actors_can_share(gconstpointer address);

double ts_actor_now_s(void);
void ts_actor_sleep_for(double seconds);

/* ---- A semaphore on which only one actor waits. All zeros is a new one. It must not lie on a stack. ---- */

typedef struct {
    int count;
    sg_sem_t semaphore; /* made at the first wait */
    gboolean is_awaited;
    TsLightActor *sleeper;
} TsSignal;

void ts_signal_raise(TsSignal *signal);
void ts_signal_wait(TsSignal *signal);
void ts_signal_clear(TsSignal *signal);

/* ---- A long message, which sets out when both its ends are posted. ---- */

typedef struct TsLongMessage TsLongMessage;

/* This lets other actors run, so that the next ts_long_message_new() need not. */
void ts_long_message_prepare(void);
TsLongMessage *ts_long_message_new(const TsNode *from, const TsNode *to, gint64 bytes);
void ts_long_message_post(TsLongMessage *message, gboolean sending);
/* For its arrival, and then for `delay`. */
void ts_long_message_wait(TsLongMessage *message, gboolean sending, TsOpenWait delay);
void ts_long_message_free(TsLongMessage *message);

G_END_DECLS
