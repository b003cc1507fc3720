/* Mistakes with MPI that only --check finds, and right programs that look like them. The argument names one.
 */
#include "cases.h"

#define COUNT 64

#ifdef __sw_slave__

void fill(int *values)
{
    volatile int reply = 0;
    int id = _MYID;
    athread_put(PE_MODE, &id, values + id, sizeof id, (void *)&reply, 0, 0); /* dma */
    while (reply != 1)
        ;
}

#else

#include <mpi.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

DECLARE(fill)

int in[COUNT], out[COUNT], next, last;

static void use_buffers(char **argv)
{
    MPI_Request requests[2];
    MPI_Datatype every_other;
    MPI_Type_vector(COUNT / 2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Irecv(out, 1, every_other, last, 0, WORLD, &requests[0]);
    MPI_Isend(in, COUNT / 2, MPI_INT, next, 0, WORLD, &requests[1]);
    out[1] = in[0]; /* a gap, and what is only being read */
    if (ASKED("write_sent"))
        in[3] = 1; /* write_sent */
    if (ASKED("read_received"))
        out[3] = out[2]; /* read_received */
    if (ASKED("send_received"))
        MPI_Allreduce(out, out + 1, 1, MPI_INT, MPI_SUM, WORLD); /* send_received */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    MPI_Iallreduce(MPI_IN_PLACE, out, COUNT, MPI_INT, MPI_SUM, WORLD, requests);
    if (ASKED("read_reduced"))
        in[0] = out[5]; /* read_reduced */
    for (int ended = 0; !ended;)
        MPI_Test(requests, &ended, IGNORE);
    in[0] = out[0];
}

static void use_kernel(char **argv)
{
    int *block, count = ASKED("beyond_block") ? COUNT - 1 : COUNT;
    MPI_Alloc_mem(count * sizeof *block, MPI_INFO_NULL, &block); /* block */
    athread_init();
    athread_spawn(fill, block);
    MPI_Allreduce(in, out, 8, MPI_INT, MPI_SUM, WORLD);
    if (ASKED("before_join"))
        MPI_Allreduce(block, out, 8, MPI_INT, MPI_SUM, WORLD); /* before_join */
    athread_join();
    MPI_Allreduce(block, out, 8, MPI_INT, MPI_SUM, WORLD);
    MPI_Free_mem(block);
}

/* Rank 0 breaks the ring, or the receives come first. */
static void send_safely(int rank)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Send(in, 1, MPI_INT, next, 0, WORLD);
    MPI_Recv(out, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    if (rank != 0)
        MPI_Send(in, 1, MPI_INT, next, 0, WORLD);
    MPI_Irecv(out, 1, MPI_INT, last, 1, WORLD, &request);
    MPI_Send(in, 1, MPI_INT, next, 1, WORLD);
    MPI_Barrier(WORLD);
    MPI_Wait(&request, IGNORE);
    MPI_Sendrecv(in, 1, MPI_INT, next, 2, out, 1, MPI_INT, last, 2, WORLD, IGNORE);
    MPI_Bsend(in, 1, MPI_INT, next, 3, WORLD);
    MPI_Recv(out, 1, MPI_INT, last, 3, WORLD, IGNORE);
}

static void send_unsafely(char **argv, int rank)
{
    MPI_Request request;
    if (ASKED("all_send_first")) {
        MPI_Send(in, 1, MPI_INT, next, 4, WORLD); /* all_send_first */
        MPI_Recv(out, 1, MPI_INT, last, 4, WORLD, IGNORE);
    }
    if (ASKED("all_wait_first")) {
        MPI_Isend(in, 1, MPI_INT, next, 4, WORLD, &request); /* all_wait_first */
        MPI_Wait(&request, IGNORE);
        MPI_Recv(out, 1, MPI_INT, last, 4, WORLD, IGNORE);
    }
    if (ASKED("across_barrier") && rank == 0)
        MPI_Send(in, 1, MPI_INT, 1, 4, WORLD); /* across_barrier */
    MPI_Barrier(WORLD);
    if (ASKED("across_barrier") && rank == 1)
        MPI_Recv(out, 1, MPI_INT, 0, 4, WORLD, IGNORE);
    if (ASKED("never_received") && rank == 0)
        MPI_Send(in, 1, MPI_INT, 1, 4, WORLD); /* never_received */
}

int main(int argc, char **argv)
{
    static char room[1024];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    MPI_Buffer_attach(room, sizeof room);
    next = (rank + 1) % ranks;
    last = (rank + ranks - 1) % ranks;
    use_buffers(argv);
    use_kernel(argv);
    for (int round = 0; round < 200; round++) /* more than the checker keeps */
        send_safely(rank);
    send_unsafely(argv, rank);
    return MPI_Finalize();
}

#endif
