/* How threads wait for each other. Each object keeps its state in its own bytes, and is awaited by its
 * address. The C library's own functions set up and destroy those that begin as zeros. */
#include <errno.h>
#include <math.h>
#include <pthread.h>

#include "athread/cgs/races.h"
#include "athread/cgs/turns.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/waits.h"

#define AT_ONCE (-INFINITY) /* as a deadline */
#define MUTEX_TYPE_BITS 3   /* of its kind */

/* Each call fetches the object's line, which another MPE may have. */
static void begin(TsProcessor *self)
{
    ts_clock_execute(self, ts_machine_of(self)->memory_latency_cycles);
    ts_clock_take_turn(self);
}

static int own_id(const TsProcessor *self)
{
    return (int)self->rank->team->running->id;
}

static void release(TsProcessor *self, gconstpointer object, int most_woken)
{
    ts_races_release(self, object);
    ts_turns_wake(self->rank->team, object, most_woken);
}

/* Sleeps, and returns 0 if the object may have changed; or else why it has not. */
static int await(TsProcessor *self, gconstpointer object, const char *wait, double deadline_s)
{
    if (deadline_s == AT_ONCE)
        return EBUSY;
    return ts_wait_for_thread(self, object, wait, deadline_s) ? 0 : ETIMEDOUT;
}

/* ---- Mutexes ---- */

static int take_mutex(TsProcessor *self, pthread_mutex_t *mutex, double deadline_s)
{
    int type = mutex->__data.__kind & MUTEX_TYPE_BITS;
    gboolean is_own = mutex->__data.__owner == own_id(self);
    if (is_own && type == PTHREAD_MUTEX_ERRORCHECK && deadline_s != AT_ONCE)
        return EDEADLK;
    while (mutex->__data.__count > 0 && !(is_own && type == PTHREAD_MUTEX_RECURSIVE)) {
        int error =
            await(self, mutex, is_own ? "waits for a mutex that it holds" : "waits for a mutex", deadline_s);
        if (error != 0)
            return error;
    }
    mutex->__data.__owner = own_id(self);
    mutex->__data.__count++;
    ts_races_acquire(self, mutex);
    return 0;
}

static int lock_mutex(TsProcessor *self, pthread_mutex_t *mutex)
{
    begin(self);
    return take_mutex(self, mutex, INFINITY);
}

static int try_mutex(TsProcessor *self, pthread_mutex_t *mutex)
{
    begin(self);
    return take_mutex(self, mutex, AT_ONCE);
}

static int lock_mutex_until(TsProcessor *self, pthread_mutex_t *mutex, const struct timespec *time)
{
    begin(self);
    return take_mutex(self, mutex, ts_clock_seconds_at(time));
}

static int lock_mutex_on_clock(TsProcessor *self, pthread_mutex_t *mutex, clockid_t clock G_GNUC_UNUSED,
                               const struct timespec *time)
{
    return lock_mutex_until(self, mutex, time);
}

/* As in the C library, any thread may unlock a plain one. */
static int unlock_mutex(TsProcessor *self, pthread_mutex_t *mutex)
{
    begin(self);
    if ((mutex->__data.__kind & MUTEX_TYPE_BITS) != PTHREAD_MUTEX_NORMAL &&
        mutex->__data.__owner != own_id(self))
        return EPERM;
    if (mutex->__data.__count > 0 && --mutex->__data.__count == 0) {
        mutex->__data.__owner = 0;
        release(self, mutex, 1);
    }
    return 0;
}

/* ---- Conditions ---- */

static int await_condition(TsProcessor *self, gconstpointer condition, pthread_mutex_t *mutex,
                           double deadline_s)
{
    int error = unlock_mutex(self, mutex);
    if (error != 0)
        return error;
    error = await(self, condition, "waits for a condition", deadline_s);
    take_mutex(self, mutex, INFINITY);
    ts_races_acquire(self, condition);
    return error;
}

static int wait_for_condition(TsProcessor *self, gconstpointer condition, pthread_mutex_t *mutex)
{
    return await_condition(self, condition, mutex, INFINITY);
}

static int wait_until(TsProcessor *self, gconstpointer condition, pthread_mutex_t *mutex,
                      const struct timespec *time)
{
    return await_condition(self, condition, mutex, ts_clock_seconds_at(time));
}

static int wait_on_clock(TsProcessor *self, gconstpointer condition, pthread_mutex_t *mutex,
                         clockid_t clock G_GNUC_UNUSED, const struct timespec *time)
{
    return wait_until(self, condition, mutex, time);
}

/* A std::unique_lock begins with the address of its mutex. */
static void wait_with_lock(TsProcessor *self, gconstpointer condition, pthread_mutex_t *const *lock)
{
    wait_for_condition(self, condition, *lock);
}

static int wake_one(TsProcessor *self, gconstpointer condition)
{
    begin(self);
    release(self, condition, 1);
    return 0;
}

static int wake_all(TsProcessor *self, gconstpointer condition)
{
    begin(self);
    release(self, condition, G_MAXINT);
    return 0;
}

/* ---- Barriers ---- */

typedef struct {
    guint count, arrived;
} Barrier;

static int open_barrier(TsProcessor *self G_GNUC_UNUSED, Barrier *barrier,
                        gconstpointer attributes G_GNUC_UNUSED, guint count)
{
    *barrier = (Barrier){.count = count};
    return count > 0 ? 0 : EINVAL;
}

static int meet(TsProcessor *self, Barrier *barrier)
{
    begin(self);
    if (barrier->count == 0)
        ts_fault(self, TS_ERROR_FAILED, "waits in a barrier before pthread_barrier_init; call that first");
    gboolean is_last = ++barrier->arrived == barrier->count;
    release(self, barrier, is_last ? G_MAXINT : 0);
    if (is_last)
        barrier->arrived = 0;
    else
        await(self, barrier, "waits in a barrier of threads", INFINITY);
    ts_races_acquire(self, barrier);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

static int close_object(TsProcessor *self G_GNUC_UNUSED)
{
    return 0;
}

/* ---- Semaphores, and spin locks, which are semaphores of one ---- */

static int take_unit(TsProcessor *self, int *units, const char *wait, double deadline_s)
{
    begin(self);
    while (*units == 0) {
        int error = await(self, units, wait, deadline_s);
        if (error != 0)
            return error;
    }
    --*units;
    ts_races_acquire(self, units);
    return 0;
}

static int give_unit(TsProcessor *self, int *units)
{
    begin(self);
    ++*units;
    release(self, units, 1);
    return 0;
}

static int open_semaphore(TsProcessor *self G_GNUC_UNUSED, int *units, int is_shared G_GNUC_UNUSED, int count)
{
    *units = count;
    return 0;
}

static int take_semaphore(TsProcessor *self, int *units, double deadline_s)
{
    int error = take_unit(self, units, "waits for a semaphore", deadline_s);
    if (error != 0)
        errno = error == EBUSY ? EAGAIN : error;
    return error != 0 ? -1 : 0;
}

static int wait_for_semaphore(TsProcessor *self, int *units)
{
    return take_semaphore(self, units, INFINITY);
}

static int try_semaphore(TsProcessor *self, int *units)
{
    return take_semaphore(self, units, AT_ONCE);
}

static int wait_for_semaphore_until(TsProcessor *self, int *units, const struct timespec *time)
{
    return take_semaphore(self, units, ts_clock_seconds_at(time));
}

static int read_semaphore(TsProcessor *self, const int *units, int *count)
{
    begin(self);
    *count = *units;
    return 0;
}

static int open_spin_lock(TsProcessor *self, int *units)
{
    return open_semaphore(self, units, FALSE, 1);
}

static int lock_spin_lock(TsProcessor *self, int *units)
{
    return take_unit(self, units, "waits for a spin lock", INFINITY);
}

static int try_spin_lock(TsProcessor *self, int *units)
{
    return take_unit(self, units, NULL, AT_ONCE);
}

/* ---- Locks for readers and writers. Their first word counts the readers, and is -1 for a writer. ---- */

static int take_access(TsProcessor *self, int *holders, gboolean writes, double deadline_s)
{
    begin(self);
    while (writes ? *holders != 0 : *holders < 0) {
        int error = await(self, holders, "waits for a read-write lock", deadline_s);
        if (error != 0)
            return error;
    }
    *holders += writes ? -1 : 1;
    ts_races_acquire(self, holders);
    return 0;
}

static int lock_to_read(TsProcessor *self, int *holders)
{
    return take_access(self, holders, FALSE, INFINITY);
}

static int try_to_read(TsProcessor *self, int *holders)
{
    return take_access(self, holders, FALSE, AT_ONCE);
}

static int lock_to_write(TsProcessor *self, int *holders)
{
    return take_access(self, holders, TRUE, INFINITY);
}

static int try_to_write(TsProcessor *self, int *holders)
{
    return take_access(self, holders, TRUE, AT_ONCE);
}

static int end_access(TsProcessor *self, int *holders)
{
    begin(self);
    *holders = MAX(*holders - 1, 0);
    release(self, holders, G_MAXINT);
    return 0;
}

/* ---- What is done once: by pthread_once(), or for a static variable of C++, whose code tests `is_done` ----
 */

typedef struct {
    guint8 is_done, is_begun;
} Once;

/* Whether the caller is to do it. */
static gboolean begin_once(TsProcessor *self, Once *once)
{
    begin(self);
    while (once->is_begun)
        await(self, once, "waits for an initialisation", INFINITY);
    ts_races_acquire(self, once);
    once->is_begun = !once->is_done;
    return once->is_begun;
}

static void abandon_once(TsProcessor *self, Once *once)
{
    begin(self);
    once->is_begun = FALSE;
    release(self, once, G_MAXINT);
}

static void end_once(TsProcessor *self, Once *once)
{
    abandon_once(self, once);
    once->is_done = TRUE;
}

static int do_once(TsProcessor *self, Once *once, void (*function)(void))
{
    if (begin_once(self, once)) {
        function();
        end_once(self, once);
    }
    return 0;
}

/* ---- The word on which a std::future waits. Both return FALSE once the time has come. ---- */

static gboolean wait_for_word(TsProcessor *self, gconstpointer future G_GNUC_UNUSED, const guint *word,
                              guint old, guint8 has_deadline, gint64 seconds, gint64 nanoseconds)
{
    double deadline_s =
        has_deadline ? ts_clock_seconds_at(&(struct timespec){.tv_sec = seconds, .tv_nsec = nanoseconds})
                     : INFINITY;
    begin(self);
    return *word != old || await(self, word, "waits for a future", deadline_s) == 0;
}

#define FUTEX "_ZNSt28__atomic_futex_unsigned_base"
#define FUTEX_WAIT_PARAMETERS "EPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"

const TsImport ts_lock_imports[] = {
    TS_IMPORT("ts.atomic", begin, TS_SIDE_MPE),
    TS_THREADED_IMPORT("pthread_mutex_lock", lock_mutex),
    TS_THREADED_IMPORT("pthread_mutex_trylock", try_mutex),
    TS_THREADED_IMPORT("pthread_mutex_timedlock", lock_mutex_until),
    TS_THREADED_IMPORT("pthread_mutex_clocklock", lock_mutex_on_clock),
    TS_THREADED_IMPORT("pthread_mutex_unlock", unlock_mutex),
    TS_THREADED_IMPORT("pthread_cond_wait", wait_for_condition),
    TS_THREADED_IMPORT("pthread_cond_timedwait", wait_until),
    TS_THREADED_IMPORT("pthread_cond_clockwait", wait_on_clock),
    TS_THREADED_IMPORT("pthread_cond_signal", wake_one),
    TS_THREADED_IMPORT("pthread_cond_broadcast", wake_all),
    TS_THREADED_IMPORT("pthread_barrier_init", open_barrier),
    TS_THREADED_IMPORT("pthread_barrier_wait", meet),
    TS_THREADED_IMPORT("pthread_barrier_destroy", close_object),
    TS_THREADED_IMPORT("sem_init", open_semaphore),
    TS_THREADED_IMPORT("sem_wait", wait_for_semaphore),
    TS_THREADED_IMPORT("sem_trywait", try_semaphore),
    TS_THREADED_IMPORT("sem_timedwait", wait_for_semaphore_until),
    TS_THREADED_IMPORT("sem_getvalue", read_semaphore),
    TS_THREADED_IMPORT("sem_post", give_unit),
    TS_THREADED_IMPORT("pthread_spin_init", open_spin_lock),
    TS_THREADED_IMPORT("pthread_spin_lock", lock_spin_lock),
    TS_THREADED_IMPORT("pthread_spin_trylock", try_spin_lock),
    TS_THREADED_IMPORT("pthread_spin_unlock", give_unit),
    TS_THREADED_IMPORT("pthread_rwlock_rdlock", lock_to_read),
    TS_THREADED_IMPORT("pthread_rwlock_tryrdlock", try_to_read),
    TS_THREADED_IMPORT("pthread_rwlock_wrlock", lock_to_write),
    TS_THREADED_IMPORT("pthread_rwlock_trywrlock", try_to_write),
    TS_THREADED_IMPORT("pthread_rwlock_unlock", end_access),
    TS_THREADED_IMPORT("pthread_once", do_once),
    TS_THREADED_IMPORT("__cxa_guard_acquire", begin_once),
    TS_THREADED_IMPORT("__cxa_guard_release", end_once),
    TS_THREADED_IMPORT("__cxa_guard_abort", abandon_once),
    TS_THREADED_IMPORT("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE", wait_with_lock),
    TS_THREADED_IMPORT("_ZNSt18condition_variable10notify_oneEv", wake_one),
    TS_THREADED_IMPORT("_ZNSt18condition_variable10notify_allEv", wake_all),
    TS_THREADED_IMPORT(FUTEX "19_M_futex_wait_until" FUTEX_WAIT_PARAMETERS, wait_for_word),
    TS_THREADED_IMPORT(FUTEX "26_M_futex_wait_until_steady" FUTEX_WAIT_PARAMETERS, wait_for_word),
    TS_THREADED_IMPORT(FUTEX "19_M_futex_notify_allEPj", wake_all),
    {NULL},
};
