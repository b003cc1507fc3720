/* Starting, joining and ending threads, and their keys: for pthreads, and for std::thread. */
#include <errno.h>
#include <math.h>
#include <pthread.h>

#include "athread/cache.h"
#include "athread/cgs/races.h"
#include "athread/cgs/turns.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/libc.h"
#include "athread/waits.h"
#include "machine/actor-memory.h"

#define DESTRUCTOR_ROUNDS 4 /* of the keys, as POSIX asks */

typedef struct {
    void (*function)(gpointer object);
    gpointer object;
} Destructor;

/* ---- The end of a thread ---- */

static void run_destructors(TsTeam *team, TsThread *thread)
{
    while (thread->destructors != NULL && thread->destructors->len > 0) {
        Destructor last = g_array_index(thread->destructors, Destructor, thread->destructors->len - 1);
        g_array_set_size(thread->destructors, thread->destructors->len - 1);
        last.function(last.object);
    }
    for (int round = 0; round < DESTRUCTOR_ROUNDS && thread->values != NULL; round++) {
        for (guint key = 0; key < thread->values->len; key++) {
            void (*destructor)(gpointer value) = team->keys->pdata[key];
            if (destructor != NULL && thread->values->pdata[key] != NULL)
                destructor(g_steal_pointer(&thread->values->pdata[key]));
        }
    }
    g_clear_pointer(&thread->values, g_ptr_array_unref);
}

static gboolean has_other_threads(const TsTeam *team)
{
    TS_FOR_THREADS (thread, team)
        if (thread != team->running && ts_thread_is_alive(thread))
            return TRUE;
    return FALSE;
}

/* main() may end so too, and the process then lasts as long as its other threads. */
G_GNUC_NORETURN static void end_thread(TsProcessor *self, gpointer result)
{
    TsTeam *team = self->rank->team;
    TsThread *thread = team->running;
    run_destructors(team, thread);
    ts_clock_take_turn(self);
    if (!has_other_threads(team))
        ts_libc_exit(self, 0);
    ts_races_release(self, thread);
    ts_turns_wake(team, thread, G_MAXINT);
    thread->result = result;
    thread->state = thread->is_detached ? TS_THREAD_NONE : TS_THREAD_ENDED;
    ts_turns_take(team);
    ts_report_deadlock(self->rank, NULL);
}

/* ---- Its start ---- */

static void run_thread(gpointer data)
{
    TsThread *thread = data;
    TsProcessor *self = &thread->cg->host;
    if (self->host_stack_top == NULL) {
        self->host_stack_top = __builtin_frame_address(0);
        ts_cache_place_stack(thread->cg);
    }
    ts_races_acquire(self, thread);
    ts_clock_charge(self);
    end_thread(self, thread->function(thread->argument));
}

static TsThread *free_place(TsProcessor *self)
{
    const TsTeam *team = self->rank->team;
    for (TsThread *thread = team->threads + 1; thread <= team->threads + team->cgs; thread++)
        if (thread->state == TS_THREAD_NONE)
            return thread;
    gboolean has_node = team->cgs == (int)ts_machine_of(self)->cgs_per_node;
    ts_fault(self, TS_ERROR_FAILED,
             "starts more threads than the rank has CGs, which is not supported: it has %d, and as many "
             "threads beside main() that are not joined; start fewer%s",
             team->cgs,
             has_node ? ""
                      : ", or give it more CGs by exec's --cgs, or by bsub's -mpecg or -sw3runarg \"-a 1\"");
}

/* It keeps the stack and the room for variables that its place has had. */
static TsProcessor new_processor(const TsThread *thread, guint32 site)
{
    const TsRegisters *mpe = &thread->cg->host.registers;
    TsProcessor processor = {.registers = {.ldm = mpe->ldm,
                                           .private_data = thread->processor.registers.private_data,
                                           .cache_hits = mpe->cache_hits,
                                           .site = site,
                                           .checks = mpe->checks},
                             .rank = thread->cg,
                             .host_stack_top = thread->processor.host_stack_top};
    ts_ldm_set_private(&processor);
    return processor;
}

static int create(TsProcessor *self, pthread_t *id, const pthread_attr_t *attributes,
                  gpointer (*function)(gpointer argument), gpointer argument)
{
    TsTeam *team = self->rank->team;
    gsize stack_bytes = self->rank->execution->settings.host_stack_bytes;
    int detach_state = PTHREAD_CREATE_JOINABLE;
    if (attributes != NULL)
        pthread_attr_getdetachstate(attributes, &detach_state);
    double began_s = ts_clock_begin_wait(self);
    ts_mpe_spend(self->rank->mpe, TS_TIME_OTHER,
                 ts_machine_of(self)->thread_start_s * self->rank->mpe->slowdown);
    ts_clock_end_wait(self, TS_DELAY_THREAD, began_s);
    ts_clock_take_turn(self);

    TsThread *thread = free_place(self);
    *thread =
        (TsThread){.cg = thread->cg,
                   .state = TS_THREAD_READY,
                   .id = ++team->started,
                   .last_turn = ++team->turns,
                   .fiber = thread->fiber,
                   .processor = new_processor(thread, self->registers.site),
                   .stack = thread->stack != NULL ? thread->stack : ts_actor_stack_new(stack_bytes, TRUE),
                   .function = function,
                   .argument = argument,
                   .is_detached = detach_state == PTHREAD_CREATE_DETACHED,
                   .destructors = thread->destructors};
    ts_fiber_reset(&thread->fiber, thread->stack, stack_bytes, run_thread, thread);
    ts_mpe_wait_for_cg(thread->cg->mpe, self->rank->mpe->ledger.spent_s);
    thread->cg->halted = FALSE; /* the library's state belongs to the thread */
    ts_races_watch(team);
    ts_races_release(self, thread);
    *id = thread->id;
    return 0;
}

/* ---- Joining ---- */

/* NULL if it has been joined or detached, or never was. */
static TsThread *find_joinable(const TsTeam *team, pthread_t id)
{
    TS_FOR_THREADS (thread, team)
        if (thread->id == id && thread->state != TS_THREAD_NONE && !thread->is_detached)
            return thread;
    return NULL;
}

static int join(TsProcessor *self, pthread_t id, gpointer *result)
{
    TsTeam *team = self->rank->team;
    ts_clock_take_turn(self);
    TsThread *thread = find_joinable(team, id);
    if (thread == NULL || thread == team->running)
        return thread == NULL ? ESRCH : EDEADLK;
    if (thread->state != TS_THREAD_ENDED)
        ts_wait_for_thread(self, thread, "waits to join a thread", INFINITY);
    ts_races_acquire(self, thread);
    if (result != NULL)
        *result = thread->result;
    thread->state = TS_THREAD_NONE;
    ts_races_watch(team);
    return 0;
}

static int detach(TsProcessor *self, pthread_t id)
{
    ts_clock_take_turn(self);
    TsThread *thread = find_joinable(self->rank->team, id);
    if (thread == NULL)
        return ESRCH;
    thread->is_detached = TRUE;
    if (thread->state == TS_THREAD_ENDED)
        thread->state = TS_THREAD_NONE;
    return 0;
}

static pthread_t own_id(TsProcessor *self)
{
    return self->rank->team->running->id;
}

static int yield(TsProcessor *self)
{
    ts_clock_execute(self, ts_machine_of(self)->system_call_s / ts_clock_cycle_s(self));
    ts_clock_take_turn(self);
    return 0;
}

/* ---- Keys. The number of a deleted one is not used again. ---- */

static int create_key(TsProcessor *self, pthread_key_t *key, void (*destructor)(gpointer value))
{
    *key = self->rank->team->keys->len;
    g_ptr_array_add(self->rank->team->keys, destructor);
    return 0;
}

static int delete_key(TsProcessor *self, pthread_key_t key)
{
    if (key >= self->rank->team->keys->len)
        return EINVAL;
    self->rank->team->keys->pdata[key] = NULL;
    return 0;
}

static int set_value(TsProcessor *self, pthread_key_t key, gpointer value)
{
    TsThread *thread = self->rank->team->running;
    if (key >= self->rank->team->keys->len)
        return EINVAL;
    if (thread->values == NULL)
        thread->values = g_ptr_array_new();
    g_ptr_array_set_size(thread->values, (int)MAX(thread->values->len, key + 1));
    thread->values->pdata[key] = value;
    return 0;
}

static gpointer get_value(TsProcessor *self, pthread_key_t key)
{
    const GPtrArray *values = self->rank->team->running->values;
    return values != NULL && key < values->len ? values->pdata[key] : NULL;
}

/* ---- C++. A std::thread holds only its pthread_t. ---- */

/* A std::thread::_State, as the Itanium ABI lays it out. */
typedef struct Task {
    const struct {
        void (*destroy)(struct Task *task), (*destroy_and_free)(struct Task *task), (*run)(struct Task *task);
    } * methods;
} Task;

static gpointer run_task(gpointer data)
{
    Task *task = data;
    task->methods->run(task);
    task->methods->destroy_and_free(task);
    return NULL;
}

/* It takes the task out of its unique_ptr. */
static void start_task(TsProcessor *self, pthread_t *id, Task **task)
{
    create(self, id, NULL, run_task, g_steal_pointer(task));
}

static void forget_id(TsProcessor *self, pthread_t *id, int error)
{
    if (error != 0)
        ts_fault(self, TS_ERROR_FAILED, "joins or detaches a std::thread that is not joinable");
    *id = 0;
}

static void join_task(TsProcessor *self, pthread_t *id)
{
    forget_id(self, id, join(self, *id, NULL));
}

static void detach_task(TsProcessor *self, pthread_t *id)
{
    forget_id(self, id, detach(self, *id));
}

static int count_mpes(TsProcessor *self)
{
    return self->rank->team->cgs;
}

static int add_destructor(TsProcessor *self, void (*function)(gpointer object), gpointer object)
{
    TsThread *thread = self->rank->team->running;
    if (ts_runs_main_thread(self))
        return ts_libc_at_exit(self, function, object);
    if (thread->destructors == NULL)
        thread->destructors = g_array_new(FALSE, FALSE, sizeof(Destructor));
    g_array_append_vals(thread->destructors, &(Destructor){function, object}, 1);
    return 0;
}

/* A thread keeps to its CG, and its name is not shown. */
static int ignore(TsProcessor *self G_GNUC_UNUSED)
{
    return 0;
}

const TsImport ts_thread_imports[] = {
    TS_THREADED_IMPORT("pthread_create", create),
    TS_THREADED_IMPORT("pthread_join", join),
    TS_THREADED_IMPORT("pthread_detach", detach),
    TS_THREADED_IMPORT("pthread_exit", end_thread),
    TS_THREADED_IMPORT("pthread_self", own_id),
    TS_THREADED_IMPORT("sched_yield", yield),
    TS_THREADED_IMPORT("pthread_key_create", create_key),
    TS_THREADED_IMPORT("pthread_key_delete", delete_key),
    TS_THREADED_IMPORT("pthread_setspecific", set_value),
    TS_THREADED_IMPORT("pthread_getspecific", get_value),
    TS_THREADED_IMPORT("pthread_setaffinity_np", ignore),
    TS_THREADED_IMPORT("sched_setaffinity", ignore),
    TS_THREADED_IMPORT("pthread_setname_np", ignore),
    TS_THREADED_IMPORT("pthread_setconcurrency", ignore),
    TS_THREADED_IMPORT(TS_START_STD_THREAD, start_task),
    TS_THREADED_IMPORT("_ZNSt6thread4joinEv", join_task),
    TS_THREADED_IMPORT("_ZNSt6thread6detachEv", detach_task),
    TS_THREADED_IMPORT("_ZNSt6thread20hardware_concurrencyEv", count_mpes),
    TS_THREADED_IMPORT("__cxa_thread_atexit", add_destructor),
    {NULL},
};
