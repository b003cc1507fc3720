/* Each call, on SimGrid or on the light engine. */
#include "machine/network/actors.h"

#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/mailbox.h>
#include <simgrid/semaphore.h>

#include "machine/engine.h"
#include "machine/network/light-flows.h"

static gboolean is_light;

void ts_actors_use_light(const TsMachine *machine)
{
    ts_light_flows_begin(machine);
    is_light = TRUE;
}

void ts_actor_spawn(sg_host_t host, void (*body)(gpointer data), gpointer data)
{
    if (is_light)
        ts_light_spawn(body, data);
    else
        ts_engine_spawn(host, body, data);
}

void ts_actors_run(void (*on_deadlock)(gpointer data), gpointer data)
{
    if (is_light)
        ts_light_run(ts_light_flows_settle);
    else
        ts_engine_run(on_deadlock, data);
    on_deadlock(data);
}

gboolean ts_actors_can_share(gconstpointer address)
{
    return !is_light || !ts_light_stack_holds(address);
}

double ts_actor_now_s(void)
{
    return is_light ? ts_light_now_s() : simgrid_get_clock();
}

void ts_actor_sleep_for(double seconds)
{
    if (is_light)
        ts_light_sleep_for(seconds);
    else
        sg_actor_sleep_for(seconds);
}

/* ---- Signals ---- */

void ts_signal_raise(TsSignal *signal)
{
    if (!signal->is_awaited) {
        signal->count++;
        return;
    }
    signal->is_awaited = FALSE;
    if (is_light)
        ts_light_wake(&signal->sleeper);
    else
        sg_sem_release(signal->semaphore);
}

void ts_signal_wait(TsSignal *signal)
{
    if (!is_light && signal->semaphore == NULL)
        signal->semaphore = sg_sem_init(0);
    if (signal->count > 0) {
        signal->count--;
        return;
    }
    signal->is_awaited = TRUE;
    if (is_light)
        ts_light_block(&signal->sleeper, (TsOpenWait){0});
    else
        sg_sem_acquire(signal->semaphore);
}

void ts_signal_clear(TsSignal *signal)
{
    g_clear_pointer(&signal->semaphore, sg_sem_destroy);
}

/* ---- Long messages ---- */

struct TsLongMessage {
    const TsNode *from, *to;
    gint64 bytes;
    /* SimGrid's. */
    sg_mailbox_t mailbox;
    sg_comm_t ends[2];
    gpointer token;
    /* The light engine's. */
    int posted;
    gboolean has_arrived;
    TsLightActor *sleepers[2];
};

/* SimGrid never frees a mailbox, so they are used again. */
static GQueue idle_mailboxes;

void ts_long_message_prepare(void)
{
    static guint made;
    if (is_light || idle_mailboxes.length > 0)
        return;
    char name[16];
    g_snprintf(name, sizeof name, "%u", made++);
    sg_mailbox_t mailbox = sg_mailbox_by_name(name);
    g_queue_push_head(&idle_mailboxes, mailbox);
}

TsLongMessage *ts_long_message_new(const TsNode *from, const TsNode *to, gint64 bytes)
{
    TsLongMessage *message = g_slice_new(TsLongMessage);
    *message =
        (TsLongMessage){.from = from, .to = to, .bytes = bytes, .mailbox = g_queue_pop_head(&idle_mailboxes)};
    return message;
}

static void arrive(gpointer data)
{
    TsLongMessage *message = data;
    message->has_arrived = TRUE;
    ts_light_wake(&message->sleepers[TRUE]);
    ts_light_wake(&message->sleepers[FALSE]);
}

void ts_long_message_post(TsLongMessage *message, gboolean sending)
{
    if (!is_light && sending)
        message->ends[TRUE] = sg_mailbox_put_async(message->mailbox, message, message->bytes);
    else if (!is_light)
        message->ends[FALSE] = sg_mailbox_get_async(message->mailbox, &message->token);
    else if (++message->posted == 2)
        ts_light_flow_start(*message->from, *message->to, message->bytes, arrive, message);
}

void ts_long_message_wait(TsLongMessage *message, gboolean sending, TsOpenWait delay)
{
    if (is_light && !message->has_arrived) {
        ts_light_block(&message->sleepers[sending], delay);
        return;
    }
    if (!is_light)
        sg_comm_wait(message->ends[sending]);
    for (double left_s = 0; (left_s = delay.left_s(delay.data)) > 0;)
        ts_actor_sleep_for(left_s);
}

void ts_long_message_free(TsLongMessage *message)
{
    if (message->mailbox != NULL)
        g_queue_push_head(&idle_mailboxes, message->mailbox);
    g_slice_free(TsLongMessage, message);
}
