/* A process of several CGs, with a thread for each. Its first argument names the case. */
#include "cases.h"

#define PARTS 4
#define FLOATS 2048 /* of each CPE */

float values[PARTS][64][FLOATS] __attribute__((aligned(128)));
int cg_of_part[PARTS], baton;
volatile int stage;

#ifdef __sw_slave__
__thread_local float own[FLOATS];
__thread_local volatile int reply;

void twice(void *argument)
{
    long part = (long)argument;
    reply = 0;
    athread_get(PE_MODE, values[part][_MYID], own, sizeof own, &reply, 0, 0, 0);
    dma_wait(&reply, 1);
    for (int i = 0; i < FLOATS; i++)
        own[i] *= 2;
    athread_put(PE_MODE, own, values[part][_MYID], sizeof own, &reply, 0, 0); /* puts */
    dma_wait(&reply, 2);
    if (_MYID == 0)
        cg_of_part[part] = _CGN;
}

/* The baton goes from CPE 1 of each CG to the next CG's, and then round again, by their CPEs 2. */
void relay(void *argument)
{
    int own_stage = (_MYID - 1) * PARTS + (int)(long)argument;
    if (_MYID != 1 && _MYID != 2)
        return;
    while (stage != own_stage)
        continue;
    baton = 3 * baton + own_stage;
    stage = own_stage + 1;
}

void load(void)
{
    if (_MYID != 0)
        return;
    unsigned long began = RTC();
    for (int i = 0; i < 1000; i++)
        (void)stage;
    printf("load %lu\n", (RTC() - began + 500) / 1000);
}

void wait_for_ever(void)
{
    while (_MYID == 0 && stage == 0) /* spins */
        continue;
}

#else
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

DECLARE(twice)
DECLARE(relay)
DECLARE(load)
DECLARE(wait_for_ever)

static pthread_t threads[2 * PARTS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static double now_us(void)
{
    return 1e6 * MPI_Wtime();
}

static void start(int count, void *(*function)(void *))
{
    for (long part = 0; part < count; part++)
        pthread_create(&threads[part], NULL, function, (void *)part); /* starts */
}

/* Returns the sum of their results. */
static long join(int count)
{
    long sum = 0;
    for (int part = 0; part < count; part++) {
        void *result;
        pthread_join(threads[part], &result); /* joins */
        sum += (long)result;
    }
    return sum;
}

static long on_each_cg(void *(*function)(void *))
{
    start(PARTS, function);
    return join(PARTS);
}

/* ---- Kernels ---- */

static void *double_part(void *part)
{
    athread_init();
    athread_spawn(twice, part);
    athread_join();
    athread_halt();
    return NULL;
}

static void *double_first_part(void *part)
{
    return double_part(NULL);
}

static void run_layers(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int part = 0; part < PARTS; part++)
        values[part][63][FLOATS - 1] = 1 + part + 10 * rank;
    on_each_cg(double_part);
    double began_us = now_us();
    on_each_cg(double_part);
    double took_us = now_us() - began_us, sum = 0;
    for (int part = 0; part < PARTS; part++)
        sum += values[part][63][FLOATS - 1];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("sum %g\ncgs %d%d%d%d\nus %g\n", sum, cg_of_part[0], cg_of_part[1], cg_of_part[2],
               cg_of_part[3], took_us);
}

static void run_alone(void)
{
    athread_init();
    athread_spawn(load, NULL);
    athread_join();
    double began_us = now_us();
    athread_spawn(twice, NULL);
    athread_join();
    printf("us %g\n", now_us() - began_us);
}

static void *run_relay(void *part)
{
    athread_init();
    athread_spawn(relay, part);
    while (stage != 2 * PARTS)
        continue;
    long seen = baton;
    athread_join();
    return (void *)seen;
}

/* ---- The library ---- */

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin_lock;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t semaphore;
static int counts[5], own_lock, turn, order, onces, destroyed, arrived[PARTS];
static __thread int mine = 7;
static _Thread_local long also_mine;

/* Another thread would run during the sleep. */
static void add_slowly(int *count)
{
    int old = *count; /* reads */
    usleep(3);
    *count = old + 1; /* adds */
}

static void destroy(void *value)
{
    __sync_fetch_and_add(&destroyed, (int)(long)value);
}

static void set_up(void)
{
    add_slowly(&onces);
    usleep(500);
    pthread_key_create(&key, destroy);
}

static void add_under_each_lock(void)
{
    pthread_mutex_lock(&mutex);
    add_slowly(&counts[0]);
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_wrlock(&table_lock);
    add_slowly(&counts[1]);
    pthread_rwlock_unlock(&table_lock);
    pthread_spin_lock(&spin_lock);
    add_slowly(&counts[2]);
    pthread_spin_unlock(&spin_lock);
    sem_wait(&semaphore);
    add_slowly(&counts[3]);
    sem_post(&semaphore);
    while (__sync_lock_test_and_set(&own_lock, 1))
        continue;
    add_slowly(&counts[4]);
    __sync_lock_release(&own_lock);
}

/* Returns 1 if all that is its own has stayed so. */
static void *use_library(void *argument)
{
    long part = (long)argument;
    pthread_once(&once, set_up);
    pthread_setspecific(key, (void *)(part + 1));
    mine += part;
    also_mine += part;
    errno = 100 + part;
    arrived[part] = 1;
    pthread_barrier_wait(&barrier);
    int is_right = arrived[0] + arrived[1] + arrived[2] + arrived[3] == PARTS;
    for (int i = 0; i < 25; i++)
        add_under_each_lock();

    pthread_mutex_lock(&mutex);
    while (turn != PARTS - 1 - part)
        pthread_cond_wait(&changed, &mutex);
    order = 10 * order + part;
    turn++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    pthread_exit((void *)(long)(is_right && mine == 7 + part && also_mine == part && errno == 100 + part &&
                                pthread_getspecific(key) == (void *)(part + 1)));
}

static void run_library(void)
{
    pthread_barrier_init(&barrier, NULL, PARTS);
    pthread_spin_init(&spin_lock, 0);
    sem_init(&semaphore, 0, 1);
    printf("right %ld\n", on_each_cg(use_library));
    for (int i = 0; i < 5; i++)
        printf("count%d %d\n", i, counts[i]);
    printf("order %d\nonces %d\ndestroyed %d\nmine %d\n", order, onces, destroyed, mine);
}

/* ---- Times ---- */

static double locked_us[3];

/* The later it starts, the sooner it asks. */
static void *hold_mutex(void *part)
{
    usleep(1000 * (3 - (long)part));
    pthread_mutex_lock(&mutex);
    locked_us[(long)part] = now_us();
    usleep(10000);
    pthread_mutex_unlock(&mutex);
    printf("thread%ld %g\n", (long)part, locked_us[(long)part]);
    return NULL;
}

static void run_times(void)
{
    start(3, hold_mutex);
    join(3);
    double joined_us = now_us();
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    pthread_mutex_lock(&mutex);
    if (pthread_cond_timedwait(&changed, &mutex, &until) == ETIMEDOUT)
        printf("timeout %g\n", now_us() - joined_us);
}

/* ---- Mistakes, and ends ---- */

static void *add_unlocked(void *part)
{
    add_slowly(&counts[0]);
    return NULL;
}

static void *get_stuck(void *part)
{
    athread_init();
    if (part == NULL)
        athread_spawn(wait_for_ever, NULL);
    pthread_mutex_lock(&mutex); /* locks */
    athread_join();
    return NULL;
}

static void *call_mpi(void *part)
{
    MPI_Barrier(MPI_COMM_WORLD); /* calls MPI */
    return NULL;
}

static void *end_late(void *part)
{
    usleep(4000 + 1000 * (long)part);
    puts("late");
    if (part != NULL)
        exit(5);
    return NULL;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (ASKED("layers"))
        run_layers();
    if (ASKED("alone"))
        run_alone();
    if (ASKED("relay"))
        printf("baton %ld\n", on_each_cg(run_relay) / PARTS);
    if (ASKED("library"))
        run_library();
    if (ASKED("times"))
        run_times();
    if (ASKED("threads-race"))
        on_each_cg(add_unlocked);
    if (ASKED("meshes-race"))
        on_each_cg(double_first_part);
    if (ASKED("deadlock"))
        on_each_cg(get_stuck);
    if (ASKED("too-many"))
        start(PARTS + 1, add_unlocked);
    if (ASKED("mpi"))
        on_each_cg(call_mpi);
    MPI_Finalize();
    if (ASKED("exit"))
        on_each_cg(end_late);
    if (ASKED("return") || ASKED("outlive"))
        start(1, end_late);
    if (ASKED("outlive"))
        pthread_exit(NULL);
    return 0;
}
#endif
