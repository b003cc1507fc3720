/* Patterns of messages, for each count of floats among the arguments. All ranks begin each at the same time,
 * and print how long they took. plugins/patterns.c has the same as a recorded program. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
#define APART_S 0.05

static int rank, ranks;
static float *own, *all;

static void ping_pong(int count)
{
    if (rank == 0) {
        MPI_Send(own, count, MPI_FLOAT, ranks - 1, 0, WORLD);
        MPI_Recv(own, count, MPI_FLOAT, ranks - 1, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == ranks - 1) {
        MPI_Recv(own, count, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(own, count, MPI_FLOAT, 0, 0, WORLD);
    }
}

static void ring(int count)
{
    for (int round = 0; round < 3; round++)
        MPI_Sendrecv(own, count, MPI_FLOAT, (rank + 1) % ranks, 0, all, count, MPI_FLOAT,
                     (rank + ranks - 1) % ranks, 0, WORLD, MPI_STATUS_IGNORE);
}

static void gather(int count)
{
    MPI_Gather(own, count, MPI_FLOAT, all, count, MPI_FLOAT, 0, WORLD);
}

static void broadcast(int count)
{
    MPI_Bcast(own, count, MPI_FLOAT, 0, WORLD);
}

static void allreduce(int count)
{
    MPI_Allreduce(own, all, count, MPI_FLOAT, MPI_SUM, WORLD);
}

static void allreduce_and_wait(int count)
{
    MPI_Request request;
    MPI_Iallreduce(own, all, count, MPI_FLOAT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void time_pattern(const char *name, void (*pattern)(int count), int count)
{
    static double start_s;
    start_s += APART_S;
    /* Recorded ranks that tie are served in their order. Rounding must not change that here. */
    long left_ns = (long)(1e9 * (start_s - MPI_Wtime())) + 2 * rank;
    nanosleep(&(struct timespec){.tv_nsec = left_ns}, NULL);
    double began_s = MPI_Wtime();
    pattern(count);
    double took_s = MPI_Wtime() - began_s;
    printf("%s %d %.6g\n", name, count, took_s);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (int i = 1; i < argc; i++) {
        int count = atoi(argv[i]);
        own = calloc(count, sizeof(float));
        all = calloc(count, (rank == 0 ? ranks : 1) * sizeof(float));
        time_pattern("ping-pong", ping_pong, count);
        time_pattern("ring", ring, count);
        time_pattern("gather", gather, count);
        time_pattern("broadcast", broadcast, count);
        time_pattern("allreduce", allreduce, count);
        time_pattern("allreduce-and-wait", allreduce_and_wait, count);
    }
    return MPI_Finalize();
}
