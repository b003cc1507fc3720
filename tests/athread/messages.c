/* MPI: one timed step, or one mistake. The arguments are its name and a count of floats. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASKED(name) (strcmp(argv[1], name) == 0)
#define WORLD MPI_COMM_WORLD

int MPI_Session_finalize(void *session); /* of MPI 4 */

int rank, ranks; /* each rank has its own */

static void check_collectives(void)
{
    int all[64], part[2], total, pair[2] = {rank % 3, rank}, least[2];
    MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, WORLD);
    for (int i = 0; i < 2 * ranks; i++)
        all[i] = i < ranks ? 10 * all[i] : i;
    MPI_Scatter(all, 2, MPI_INT, part, 2, MPI_INT, 1, WORLD);
    assert(part[0] == all[2 * rank] && part[1] == all[2 * rank + 1]);
    MPI_Reduce(&rank, &total, 1, MPI_INT, MPI_SUM, 2, WORLD);
    assert(rank != 2 || total == ranks * (ranks - 1) / 2);
    MPI_Allreduce(pair, least, 1, MPI_2INT, MPI_MAXLOC, WORLD);
    assert(least[0] == 2 && least[1] == 2);

    MPI_Comm odd_or_even;
    MPI_Datatype every_other;
    MPI_Comm_split(WORLD, rank % 2, -rank, &odd_or_even);
    MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    int row[3] = {rank, rank, rank};
    MPI_Bcast(row, 1, every_other, 0, odd_or_even);
    assert(row[0] >= ranks - 2 && row[1] == rank && row[2] == row[0]);

    MPI_Request requests[2];
    MPI_Irecv(&total, 1, MPI_INT, MPI_ANY_SOURCE, 5, WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % ranks, 5, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    assert(total == (rank + ranks - 1) % ranks);

    /* Messages of two communicators do not mix, though their ends and tags are the same. */
    MPI_Comm twin;
    MPI_Comm_dup(WORLD, &twin);
    MPI_Send(&(int){1}, 1, MPI_INT, (rank + 1) % ranks, 0, WORLD);
    MPI_Send(&(int){2}, 1, MPI_INT, (rank + 1) % ranks, 0, twin);
    MPI_Recv(&part[1], 1, MPI_INT, (rank + ranks - 1) % ranks, 0, twin, MPI_STATUS_IGNORE);
    MPI_Recv(&part[0], 1, MPI_INT, (rank + ranks - 1) % ranks, 0, WORLD, MPI_STATUS_IGNORE);
    assert(part[0] == 1 && part[1] == 2);
}

__attribute__((noinline)) static void work(float *values)
{
    values[0] = values[0] > 100 ? 0 : values[0] + 1;
}

/* The loops of these two wait for a message that nobody sends. */
static void poll_for_ever(char **argv, float *values, MPI_Request request)
{
    int found = 0;
    if (ASKED("test"))
        while (!found)
            MPI_Test(&request, &found, MPI_STATUS_IGNORE); /* test */
    if (ASKED("probe_and_work")) {
        do {
            work(values);
            MPI_Iprobe(0, 8, WORLD, &found, MPI_STATUS_IGNORE); /* probe_and_work */
        } while (!found);
    }
}

static void poll_and_give_up(MPI_Request request)
{
    const int patience = 110000; /* more than a loop gets that only its polls can end */
    int found = 0;
    for (int round = 0; round < patience && !found; round++)
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    for (double end_s = MPI_Wtime() + 1e-3; !found && MPI_Wtime() < end_s;)
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    for (int round = 0; !found; round++) {
        if (round == patience)
            MPI_Cancel(&request);
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    }
}

static void put(float *values, int count)
{
    MPI_Win window;
    MPI_Win_create(values, count * sizeof *values, sizeof *values, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Put(values, count, MPI_FLOAT, ranks - 1, 0, count, MPI_FLOAT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* The last rank spins until rank 0 has put a value into its window. */
static void watch(volatile float *value)
{
    MPI_Win window;
    MPI_Win_create((float *)value, sizeof *value, sizeof *value, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock_all(0, window);
    for (double end_s = MPI_Wtime() + 1e-3; rank == 0 && MPI_Wtime() < end_s;)
        ;
    if (rank == 0)
        MPI_Put(&(float){7}, 1, MPI_FLOAT, ranks - 1, 0, 1, MPI_FLOAT, window);
    if (rank == ranks - 1)
        while (*value != 7)
            ;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* As a profiler would. */
int MPI_Barrier(MPI_Comm comm)
{
    puts("barriers 1");
    return PMPI_Barrier(comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    int count = atoi(argv[2]), last = ranks - 1;
    float *values = calloc(count, sizeof(float));
    values[count - 1] = rank + 1;

    if (ASKED("send") && rank == 0)
        MPI_Send(values, count, MPI_FLOAT, last, 0, WORLD);
    if (ASKED("send") && rank == last)
        MPI_Recv(values, count, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (ASKED("collectives"))
        check_collectives();
    if (ASKED("deadlock"))
        MPI_Recv(values, count, MPI_FLOAT, last - rank, 0, WORLD, MPI_STATUS_IGNORE); /* deadlock */
    if (ASKED("bad_rank"))
        MPI_Send(values, count, MPI_FLOAT, ranks, 0, WORLD); /* bad_rank */
    if (ASKED("truncated")) {
        MPI_Isend(values, count, MPI_FLOAT, rank, 0, WORLD, &(MPI_Request){0});
        MPI_Recv(&last, 1, MPI_FLOAT, rank, 0, WORLD, MPI_STATUS_IGNORE); /* truncated */
    }
    if (ASKED("spawn"))
        MPI_Comm_spawn("a", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &(MPI_Comm){0}, NULL); /* spawn */
    if (ASKED("newer"))
        MPI_Session_finalize(NULL); /* newer */
    if (ASKED("put"))
        put(values, count);
    if (ASKED("watch"))
        watch(values);
    if (ASKED("profile"))
        MPI_Barrier(WORLD);

    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 0, 9, WORLD, &request);
    poll_for_ever(argv, values, request);
    if (ASKED("give_up"))
        poll_and_give_up(request);

    if (rank == last)
        printf("value %g\n", values[count - 1]);
    MPI_Finalize();
    return 0;
}
