/* For --timing-only: kernels whose work follows the rank. The first argument names the case. A comment marks
 * the line that must be named. */
#include "cases.h"

#define ROW 64
#define LIGHT 1500 /* rounds */
#define HEAVY 15000

typedef struct {
    int rank, ranks;
    long first, last;
    float weight;
    int *counts;
    float *values;
    long next;
} __attribute__((aligned(32))) Job;

float results[64];
int own_rank;

#ifdef __sw_slave__
#include <simd.h>
#include <stdlib.h>

__thread_local Job job;
__thread_local float row[16 * ROW];
__thread_local int is_chosen, calls;
__thread int private_rank;

__attribute__((noinline)) static void get(void *to, const void *from, int bytes)
{
    volatile int reply = 0;
    athread_get(PE_MODE, (void *)from, to, bytes, &reply, 0, 0, 0);
    dma_wait(&reply, 1);
}

static inline void churn(int rounds)
{
    float x = 0.1f;
    for (int i = 0; i < rounds; i++) /* churn */
        x = x * x + 0.25f;
    results[_MYID] = x;
}

void by_argument(long rank)
{
    churn(rank == 37 ? HEAVY : LIGHT);
}

void by_member(const Job *given)
{
    churn(given->rank == 37 ? HEAVY : LIGHT);
}

void by_global(void)
{
    churn(LIGHT);
    if (own_rank >= 20 && own_rank < 23)
        churn(HEAVY);
}

void by_dma(const Job *given)
{
    get(&job, given, sizeof job);
    churn(job.rank % 5 == 3 ? HEAVY : LIGHT);
}

void by_switch(const Job *given)
{
    switch (given->rank) {
    case 11:
        churn(HEAVY / 2);
        break;
    case 29:
        get(row, given->values, sizeof row);
        churn(HEAVY);
        break;
    default:
        churn(LIGHT);
    }
}

void by_constants(const Job *given)
{
    static const int rounds[] = {LIGHT, LIGHT, HEAVY, LIGHT, LIGHT, LIGHT, LIGHT};
    churn(rounds[given->rank % 7]);
}

__attribute__((noinline)) int rounds_of(Job copy)
{
    return copy.rank == 37 ? HEAVY : LIGHT;
}

void by_value(const Job *given)
{
    get(&job, given, sizeof job);
    churn(rounds_of(job));
}

/* The last CPE of the first column hears of the job, and the rest do nothing. */
void by_bus(const Job *given)
{
    intv8 part;
    if (_MYID == 0) {
        get(&job, given, sizeof job);
        simd_load(part, (int *)&job);
        simd_putc(part, 7);
    } else if (_MYID == 56) {
        simd_store(simd_getc(part), (int *)&job);
        __asm__ volatile("memb" ::: "memory");
        churn(job.rank == 37 ? HEAVY : LIGHT);
    }
}

void one_cpe(const Job *given)
{
    get(&job, given, sizeof job);
    churn(LIGHT);
    if (_MYID == 5) {
        get(row, job.values, sizeof row);
        churn(job.rank == 37 ? HEAVY : 1);
    }
}

void longer_gets(const Job *given)
{
    get(&job, given, sizeof job);
    for (int i = 0; i < 10; i++)
        get(row, job.values, job.rank == 37 ? sizeof row : sizeof row / 16);
}

static void add_row(long i)
{
    get(row, job.values + (i - job.first) * ROW, ROW * sizeof(float));
    float sum = i;
    for (int u = 0; u < ROW; u++)
        sum += row[u];
    row[ROW] += sum;
}

void between_bounds(const Job *given)
{
    get(&job, given, sizeof job);
    for (long i = job.first + _MYID; i < job.last; i += 64)
        add_row(i);
}

void from_counter(Job *given)
{
    get(&job, given, sizeof job);
    for (long i; (i = __sync_fetch_and_add(&given->next, 1)) < job.last - job.first;)
        add_row(job.first + i);
}

/* ---- All CPEs of all ranks take turns at one range. ---- */

#define ALL (1 << 24)
#define PLACE (64 * job.rank + _MYID)

static void get_tile(int count)
{
    get(row, job.values, count * sizeof(float));
    for (int u = 0; u < count; u++)
        row[u] = row[u] * 0.5f + 1;
}

void in_turns(const Job *given)
{
    get(&job, given, sizeof job);
    float sum = 0;
    for (int i = PLACE; i < ALL; i += 64 * job.ranks)
        sum += 1.0f / (float)(i + 1);
    results[_MYID] = sum;
}

void tiles_in_turns(const Job *given)
{
    get(&job, given, sizeof job);
    for (int i = 50 * PLACE; i < ALL; i += 50 * 64 * job.ranks)
        get_tile(i + 50 > ALL ? ALL - i : 50);
}

void clipped_blocks(const Job *given)
{
    get(&job, given, sizeof job);
    int each = ALL / 16 / (64 * job.ranks) + 1, first = PLACE * each;
    int last = first + each < ALL / 16 ? first + each : ALL / 16;
    for (int i = first; i < last; i += 100)
        get_tile(last - i < 100 ? last - i : 100);
}

/* ---- Each rank differs in what these follow. ---- */

void one_row(const Job *given)
{
    get(&job, given, sizeof job);
    churn(HEAVY);
    for (long i = job.first + _MYID; i < job.last; i += 64)
        if (i == 37 * 512 + 100) /* one_row */
            churn(HEAVY);
}

void overlap(const Job *given)
{
    get(&job, given, sizeof job);
    long first = job.first + 8 * _MYID, last = first + 8, from = 37 * 512 + 100, to = from + 30;
    churn(HEAVY);
    for (long i = first > from ? first : from; i < (last < to ? last : to); i++) /* overlap */
        churn(LIGHT);
}

void in_range(const Job *given)
{
    get(&job, given, sizeof job);
    churn(HEAVY);
    for (int i = PLACE; i < 5 * 64 * job.ranks; i += 64 * job.ranks)
        if (i >= 64 * (2 * job.ranks + 37) && i < 64 * (2 * job.ranks + 38)) /* in_range */
            churn(HEAVY);
}

void by_table(const Job *given)
{
    get(&job, given, sizeof job);
    churn(HEAVY * job.counts[job.rank]);
}

void by_weight(const Job *given)
{
    churn(HEAVY);
    if (given->weight > 36.5f && given->weight < 37.5f) /* by_weight */
        churn(HEAVY);
}

void by_draw(void)
{
    churn(_MYID == 0 ? LIGHT + rand() % HEAVY : 1);
}

/* ---- What one kernel leaves for another ---- */

void choose(const Job *given)
{
    is_chosen = given->rank == 37;
    private_rank = given->rank / 37;
}

void as_chosen(void)
{
    churn(is_chosen ? HEAVY : LIGHT);
}

void as_private(void)
{
    churn(private_rank == 1 ? HEAVY : LIGHT);
}

void idle(void)
{
    churn(10);
}

void count_calls(void)
{
    churn(LIGHT + HEAVY * calls++);
}
#else
#include <mpi.h>

/* clang-format off */
#define KERNELS(X) \
    X(by_member) X(by_global) X(by_dma) X(by_switch) X(by_constants) X(by_value) \
    X(by_bus) X(one_cpe) X(longer_gets) X(between_bounds) X(from_counter) X(one_row) \
    X(by_table) X(by_weight) X(by_draw) X(as_chosen) X(as_private) X(in_turns) \
    X(tiles_in_turns) X(clipped_blocks) X(overlap) X(in_range)
/* clang-format on */
KERNELS(DECLARE);
DECLARE(by_argument);
DECLARE(choose);
DECLARE(idle);
DECLARE(count_calls);

#define RUN(kernel, job) (athread_spawn(kernel, job), athread_join())
#define RUN_IF_ASKED(kernel) \
    if (ASKED(#kernel))      \
        RUN(kernel, &job);

static void fill(float *values, long count, int rank)
{
    for (long i = 0; i < count; i++)
        for (int u = 0; u < (rank % 13 == 11 ? 9 : 2); u++)
            values[i] = values[i] * 0.5f + (float)u;
}

int main(int argc, char **argv)
{
    Job job;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    athread_init();
    own_rank = job.weight = job.rank;
    srand(job.rank);
    job.first = 512L * job.rank;
    job.last = job.first + 512 * (argc > 2 && job.rank == 37 ? 4 : 1);
    job.next = 0;
    job.values = malloc(1 << 20);
    job.counts = malloc(job.ranks * sizeof(int));
    for (int rank = 0; rank < job.ranks; rank++)
        job.counts[rank] = rank == 37 ? 3 : 1;
    MPI_Barrier(MPI_COMM_WORLD);

    if (ASKED("as_chosen") || ASKED("as_private"))
        RUN(choose, &job);
    KERNELS(RUN_IF_ASKED)
    if (ASKED("by_argument"))
        RUN(by_argument, (void *)(long)job.rank);
    for (int round = 0; ASKED("in_turn") && round < 3; round++) {
        RUN(idle, NULL);
        RUN(count_calls, NULL);
    }
    if (ASKED("on_mpe"))
        fill(job.values, 20000, job.rank);
    MPI_Finalize();
    return 0;
}
#endif
