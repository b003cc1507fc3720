/* Programs for --timing-only. The first argument names the case. A comment marks the line that must be named.
 */
#include "cases.h"

#define ROW 256
#define ROWS 1031 /* of a rank, at least */

typedef struct {
    int first, rows, rounds;
    float *values, *sums;
    int *work;
} Job;

float lengths[64];
int total;
volatile int asked, answered;

#ifdef __sw_slave__
__thread_local float row[ROW], *kept;
__thread_local int calls;

static void get(void *to, const void *from, int bytes)
{
    volatile int reply = 0;
    athread_get(PE_MODE, (void *)from, to, bytes, &reply, 0, 0, 0);
    dma_wait(&reply, 1);
}

static float churn(float x, int rounds)
{
    for (int i = 0; i < rounds; i++) /* churn */
        x = x * x + 0.25f;
    return x;
}

static float sum_rows(const Job *shared, float *buffer)
{
    Job job;
    get(&job, shared, sizeof job);
    float sum = job.first;
    for (int i = _MYID; i < job.rows; i += 64) {
        get(buffer, job.values + (long)i * ROW, sizeof row);
        for (int u = 0; u < ROW; u++)
            sum += buffer[u];
    }
    return sum + churn(0.1f, job.rounds);
}

void add(const Job *job)
{
    job->sums[_MYID] = sum_rows(job, row);
}

void follow_data(const Job *job)
{
    int rounds;
    get(&rounds, job->work + _MYID * ROW, sizeof rounds);
    lengths[_MYID] = churn(0.1f, rounds);
}

void follow_rank(const Job *job)
{
    lengths[_MYID] = churn(0.1f, job->first == 0 ? 5000 : 100);
}

void count(void)
{
    if (_MYID == 0)
        total = 3;
}

void allocate(void)
{
    kept = ldm_malloc(sizeof row);
}

void use_kept(const Job *job)
{
    job->sums[_MYID] = sum_rows(job, kept);
}

void remember(void)
{
    lengths[_MYID] = churn(0.1f, 10 + 5000 * calls++);
}

void ask(void)
{
    if (_MYID != 0)
        return;
    asked = 1;
    while (!answered)
        continue;
    lengths[0] = churn(0.1f, 1000);
}
#else
#include <mpi.h>

extern void SLAVE_FUN(add)(), SLAVE_FUN(follow_data)(), SLAVE_FUN(follow_rank)(), SLAVE_FUN(count)(),
    SLAVE_FUN(allocate)(), SLAVE_FUN(use_kept)(), SLAVE_FUN(remember)(), SLAVE_FUN(ask)();

#define RUN(kernel, job) (athread_spawn(kernel, job), athread_join())

extern __thread int calls;
static int rank, ranks, from_left;

static void add_everywhere(void *values, int count, MPI_Datatype type)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, MPI_SUM, MPI_COMM_WORLD);
}

/* The first third of the ranks have larger shares. */
static Job share(long rows)
{
    Job job = {.first = rank * rows, .rows = rows + 200 * (rank < ranks / 3)};
    job.values = malloc(sizeof(float) * job.rows * ROW);
    job.work = (int *)job.values;
    job.sums = malloc(sizeof lengths);
    return job;
}

static void iterate(Job *job)
{
    for (long i = 0; i < (long)job->rows * ROW; i++) /* fill */
        job->values[i] = (job->first + i) * 0.5f;
    for (int round = 0; round < 3; round++) {
        RUN(add, job); /* add */
        add_everywhere(job->sums, 64, MPI_FLOAT);
        MPI_Sendrecv_replace(job->values, 20 * ROW, MPI_FLOAT, (rank + 1) % ranks, 0,
                             (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* Through globals, which each rank must have for itself while it waits. */
static int pass_ranks_round(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&from_left, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Issend(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    total = from_left == (rank + ranks - 1) % ranks;
    add_everywhere(&total, 1, MPI_INT);
    return total;
}

static void take_pointers(void)
{
    char **table = malloc(1 << 21);
    table[rank] = malloc(1);
    MPI_Barrier(MPI_COMM_WORLD);
    *table[rank] = 1; /* pointers */
}

static void talk(void)
{
    athread_spawn(ask, NULL);
    while (!asked) /* talk */
        continue;
    MPI_Barrier(MPI_COMM_WORLD);
    answered = 1;
    athread_join();
}

/* Rank 0 has really counted. It hears from the last rank, which has not. */
static void relay(void)
{
    int heard = 0;
    RUN(count, NULL);
    MPI_Sendrecv(&total, 1, MPI_INT, rank == ranks - 1 ? 0 : MPI_PROC_NULL, 0, &heard, 1, MPI_INT,
                 rank == 0 ? ranks - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (heard > 2) /* relay */
        puts("heard");
}

static void converge(int most)
{
    for (int round = 0, left = 1; left > 0 && round < most; round++) { /* converge */
        RUN(count, NULL);
        left = total;
        add_everywhere(&left, 1, MPI_INT);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    athread_init();
    Job job = share(ASKED("huge") ? 1000000 : ROWS);
    if (ASKED("even"))
        iterate(&job);
    if (ASKED("huge")) {
        memset(job.values, 0, sizeof(float) * job.rows * ROW);
        MPI_Bcast(job.values, 1000000 * ROW, MPI_FLOAT, 0, MPI_COMM_WORLD);
    }
    if (ASKED("globals") && pass_ranks_round() == ranks && rank == 0)
        printf("right %d\n", total);
    if (ASKED("ramp") || ASKED("outlier")) {
        job.rows = 0;
        job.rounds = ASKED("ramp") ? 20000 + 2000 * rank : rank == 37 ? 9000 : 100;
        RUN(add, &job);
    }
    for (int batch = 0; ASKED("batches") && batch < 100; batch++) {
        job.first = batch;
        job.rows = 64;
        RUN(add, &job);
    }
    if (ASKED("follow_rank"))
        RUN(follow_rank, &job);
    if (ASKED("follow_data")) {
        for (int cpe = 0; cpe < 64; cpe++)
            job.work[cpe * ROW] = rank == 5 ? 9000 : 10;
        MPI_Barrier(MPI_COMM_WORLD);
        RUN(follow_data, &job);
    }
    if (ASKED("kept")) {
        RUN(allocate, NULL);
        RUN(use_kept, &job);
    }
    for (int round = 0; ASKED("remember") && round < 2; round++)
        RUN(remember, NULL);
    if (ASKED("converge"))
        converge(atoi(argv[2]));
    if (ASKED("relay"))
        relay();
    if (ASKED("talk"))
        talk();
    if (ASKED("pointers"))
        take_pointers();
    if (ASKED("reach"))
        printf("%d\n", h2ldm(calls, 0, 0)); /* reach */
    MPI_Finalize();
    return 0;
}
#endif
