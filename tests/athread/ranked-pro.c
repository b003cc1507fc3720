/* For --timing-only: how the rank reaches the last CPE of an SW26010-Pro, which works longer on rank 7. The
 * first argument names the way. */
#include <crts.h>

typedef struct {
    int rank, rounds;
    long spare[3];
} Job;

#ifdef __sw_slave__
__thread_local Job job;
float results[64 * 64];

__attribute__((noinline)) void churn(Job copy)
{
    float x = 0.1f;
    for (int i = 0; CRTS_tid == 63 && i < copy.rounds * (copy.rank == 7 ? 10 : 1); i++)
        x = x * x + 0.25f;
    results[64 * CRTS_tid] = x;
}

void by_cache(Job *given)
{
    churn(*given);
}

void by_rma(Job *given)
{
    if (CRTS_tid == 0)
        CRTS_dma_get(&job, given, sizeof job);
    CRTS_rma_bcast_coll(&job, &job, sizeof job, 0);
    churn(job);
}
#else
#include <mpi.h>
#include <string.h>

extern void SLAVE_FUN(by_cache)(), SLAVE_FUN(by_rma)();

int main(int argc, char **argv)
{
    Job job = {.rounds = 2000};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    athread_init();
    if (strcmp(argv[1], "by_cache") == 0)
        athread_spawn(by_cache, &job);
    else
        athread_spawn(by_rma, &job);
    athread_join();
    MPI_Finalize();
    return 0;
}
#endif
