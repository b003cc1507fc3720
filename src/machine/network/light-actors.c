/* Turns on the shared stack, in the order of simulated time. */
#include "machine/network/light-actors.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/mesh/fiber.h"
#include "machine/network/light-agenda.h"
#include "taihusim.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)0)
#endif

#define STACK_BYTES (1 << 20)
#define CACHE_LINE 64

struct TsLightActor {
    TsFiber fiber; /* its context is the end of the stack's used part; NULL before the first turn */
    gpointer copy; /* of that part */
    gsize copy_room;
    void (*body)(gpointer data);
    gpointer data;
    TsOpenWait delay;
    TsLightActor *next; /* among those that are ready */
};

static struct {
    double now_s;
    TsLightAgenda agenda;
    TsLightActor *first_ready, *last_ready;
    TsLightActor *running; /* NULL once it has ended */
    TsFiber driver;
    char *stack;
} engine;

/* ---- Turns ---- */

static void make_ready(gpointer data)
{
    TsLightActor *actor = data;
    actor->next = NULL;
    if (engine.first_ready == NULL)
        engine.first_ready = actor;
    else
        engine.last_ready->next = actor;
    engine.last_ready = actor;
}

static void live(gpointer data)
{
    TsLightActor *actor = data;
    actor->body(actor->data);
    engine.running = NULL;
    ts_fiber_switch(&actor->fiber, &engine.driver);
}

static gsize used_bytes(const TsLightActor *actor)
{
    return engine.stack + STACK_BYTES - (char *)actor->fiber.context;
}

/* All the copies together are far larger than the caches, and the order of the turns is known. */
static void prefetch_turn(const TsLightActor *actor)
{
    if (actor == NULL || actor->fiber.context == NULL)
        return;
    __builtin_prefetch(actor->next);
    __builtin_prefetch(actor->delay.data);
    for (gsize offset = 0; offset < used_bytes(actor); offset += CACHE_LINE)
        __builtin_prefetch((const char *)actor->copy + offset);
}

static void give_turn(TsLightActor *actor)
{
    double left_s = actor->delay.left_s ? actor->delay.left_s(actor->delay.data) : 0;
    if (left_s > 0) {
        ts_light_schedule(engine.now_s + left_s, make_ready, actor);
        return;
    }
    actor->delay = (TsOpenWait){0};
    engine.running = actor;
    if (actor->fiber.context == NULL)
        ts_fiber_reset(&actor->fiber, engine.stack, STACK_BYTES, live, actor);
    else
        memcpy(actor->fiber.context, actor->copy, used_bytes(actor));
    prefetch_turn(engine.first_ready);

    ts_fiber_switch(&engine.driver, &actor->fiber);

    gsize bytes = used_bytes(actor);
    ASAN_UNPOISON_MEMORY_REGION(actor->fiber.context, bytes);
    if (engine.running == NULL) {
        g_free(actor->copy);
        g_free(actor);
        return;
    }
    if (bytes > actor->copy_room) {
        g_free(actor->copy);
        actor->copy = g_malloc(actor->copy_room = bytes);
    }
    memcpy(actor->copy, actor->fiber.context, bytes);
}

void ts_light_spawn(void (*body)(gpointer data), gpointer data)
{
    TsLightActor *actor = g_new(TsLightActor, 1);
    *actor = (TsLightActor){.body = body, .data = data};
    make_ready(actor);
}

static char *map_guarded_stack(void)
{
    gsize page = sysconf(_SC_PAGESIZE);
    char *guard = mmap(NULL, page + STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED)
        ts_fail(TS_ERROR_INPUT, "this computer has no memory left for the ranks' stack");
    mprotect(guard, page, PROT_NONE);
    return guard + page;
}

gboolean ts_light_stack_holds(gconstpointer address)
{
    return (guintptr)address - (guintptr)engine.stack < STACK_BYTES;
}

/* As in SimGrid, all that is due happens before any actor runs. */
static void finish_the_present(void)
{
    for (;;) {
        while (ts_light_agenda_next_s(&engine.agenda) <= engine.now_s + TS_ENGINE_PRECISION_S) {
            TsLightEvent event = ts_light_agenda_take(&engine.agenda);
            event.happen(event.data);
        }
        if (engine.first_ready == NULL)
            return;
        while (engine.first_ready != NULL) {
            TsLightActor *actor = engine.first_ready;
            engine.first_ready = actor->next;
            give_turn(actor);
        }
    }
}

void ts_light_run(void (*settle)(void))
{
    engine.stack = map_guarded_stack();
    for (;;) {
        finish_the_present();
        settle();
        if (engine.agenda.filled == 0)
            return;
        engine.now_s = MAX(engine.now_s, ts_light_agenda_next_s(&engine.agenda));
    }
}

/* ---- Waiting ---- */

double ts_light_now_s(void)
{
    return engine.now_s;
}

void ts_light_schedule(double time_s, void (*happen)(gpointer data), gpointer data)
{
    ts_light_agenda_add(&engine.agenda, (TsLightEvent){time_s, happen, data});
}

void ts_light_sleep_for(double seconds)
{
    ts_light_schedule(engine.now_s + seconds, make_ready, engine.running);
    ts_fiber_switch(&engine.running->fiber, &engine.driver);
}

void ts_light_block(TsLightActor **sleeper, TsOpenWait delay)
{
    engine.running->delay = delay;
    *sleeper = engine.running;
    ts_fiber_switch(&engine.running->fiber, &engine.driver);
}

void ts_light_wake(TsLightActor **sleeper)
{
    if (*sleeper != NULL)
        make_ready(g_steal_pointer(sleeper));
}
