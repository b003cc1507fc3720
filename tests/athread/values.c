/* The values that MPI's messages and collectives must give, for the count of integers in the argument. It
 * needs nothing but the standard, so any MPI can check the checks. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EACH(i, count) for (int i = 0; i < (count); i++)

static MPI_Comm comm;
static int rank, ranks, count, next, last;
static int *in, *out, *counts, *places;

static int value(int owner, int i)
{
    return 100000 * owner + i;
}

static void reset(void)
{
    EACH(i, 2 * ranks * (count + ranks))
    {
        in[i] = value(rank, i);
        out[i] = -1;
    }
}

/* ---- Messages ---- */

static void check_order_and_statuses(void)
{
    MPI_Request sends[2];
    MPI_Status status;
    int size;
    MPI_Isend(in, count, MPI_INT, next, 7, comm, &sends[0]);
    MPI_Isend(in + 1, 1, MPI_INT, next, 8, comm, &sends[1]);
    MPI_Probe(last, MPI_ANY_TAG, comm, &status);
    MPI_Get_count(&status, MPI_INT, &size);
    assert(status.MPI_TAG == 7 && size == count);
    MPI_Recv(out, count + 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status);
    assert(status.MPI_SOURCE == last && status.MPI_TAG == 7 && out[count] == -1);
    EACH(i, count) assert(out[i] == value(last, i));
    MPI_Recv(out, count + 1, MPI_INT, last, MPI_ANY_TAG, comm, &status);
    assert(status.MPI_TAG == 8 && out[0] == value(last, 1));
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    MPI_Recv(out, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &status);
    assert(status.MPI_SOURCE == MPI_PROC_NULL);
}

static void check_requests(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int ended = 0, index, indices[2];
    MPI_Recv_init(out, count, MPI_INT, last, 1, comm, &requests[0]);
    MPI_Ssend_init(in, count, MPI_INT, next, 1, comm, &requests[1]);
    for (MPI_Startall(2, requests); !ended;)
        MPI_Testall(2, requests, &ended, statuses);
    assert(statuses[0].MPI_SOURCE == last);
    MPI_Startall(2, requests);
    for (int left = 2; left > 0; left -= ended)
        MPI_Waitsome(2, requests, &ended, indices, statuses);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    assert(index == MPI_UNDEFINED);
    EACH(i, count) assert(out[i] == value(last, i));
    EACH(i, 2) MPI_Request_free(&requests[i]);

    MPI_Irecv(out, 1, MPI_INT, MPI_ANY_SOURCE, 99, comm, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &statuses[0]);
    MPI_Test_cancelled(&statuses[0], &ended);
    assert(ended && requests[0] == MPI_REQUEST_NULL);
}

static void check_copies(void)
{
    int bytes = count * sizeof(int) + MPI_BSEND_OVERHEAD + 1;
    void *room = malloc(bytes);
    MPI_Buffer_attach(room, bytes);
    MPI_Bsend(in, count, MPI_INT, next, 0, comm);
    EACH(i, count) in[i] = 0;
    MPI_Recv(out, count, MPI_INT, last, 0, comm, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&room, &bytes);
    MPI_Sendrecv_replace(out, count, MPI_INT, last, 1, next, 1, comm, MPI_STATUS_IGNORE);
    EACH(i, count) assert(out[i] == value(rank, i));
}

/* The type is freed while its receive is under way, and the message ends inside it. */
static void check_holes(void)
{
    MPI_Datatype every_other;
    MPI_Request request;
    MPI_Type_vector(count + 1, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Irecv(out, 1, every_other, last, 0, comm, &request);
    MPI_Type_free(&every_other);
    MPI_Send(in, count, MPI_INT, next, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EACH(i, count) assert(out[2 * i] == value(last, i) && out[2 * i + 1] == -1);
    assert(out[2 * count] == -1);
}

/* ---- Collectives ---- */

static void check_rooted(void)
{
    int root = ranks / 2;
    MPI_Gatherv(in, counts[rank], MPI_INT, out, counts, places, MPI_INT, root, comm);
    EACH(r, rank == root ? ranks : 0) EACH(i, counts[r]) assert(out[places[r] + i] == value(r, i));
    MPI_Scatterv(in, counts, places, MPI_INT, out, counts[rank], MPI_INT, root, comm);
    EACH(i, counts[rank]) assert(out[i] == value(root, places[rank] + i));
    MPI_Bcast(in, count, MPI_INT, root, comm);
    EACH(i, count) assert(in[i] == value(root, i));
}

static void check_exchanges(void)
{
    MPI_Request requests[2];
    MPI_Allgatherv(in, counts[rank], MPI_INT, out, counts, places, MPI_INT, comm);
    EACH(r, ranks) EACH(i, counts[r]) assert(out[places[r] + i] == value(r, i));
    MPI_Ialltoall(MPI_IN_PLACE, 0, MPI_INT, in, count, MPI_INT, comm, &requests[0]);
    MPI_Ibarrier(comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EACH(r, ranks) EACH(i, count) assert(in[r * count + i] == value(r, rank * count + i));
}

static int sum_below(int end, int i)
{
    return 100000 * end * (end - 1) / 2 + end * i;
}

static void check_sums(void)
{
    MPI_Request request;
    MPI_Reduce_scatter_block(in, out, count, MPI_INT, MPI_SUM, comm);
    EACH(i, count) assert(out[i] == sum_below(ranks, rank * count + i));
    MPI_Exscan(in, out, count, MPI_INT, MPI_SUM, comm);
    EACH(i, rank > 0 ? count : 0) assert(out[i] == sum_below(rank, i));
    MPI_Iallreduce(MPI_IN_PLACE, in, count, MPI_INT, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EACH(i, count) assert(in[i] == sum_below(ranks, i));
}

/* An interval [first, end) joins only the one that follows it. */
static void join(void *left, void *right, int *length, MPI_Datatype *type)
{
    int(*a)[2] = left, (*b)[2] = right;
    EACH(i, *length) b[i][0] = a[i][1] == b[i][0] ? a[i][0] : -1000;
}

static void check_order_of_operands(void)
{
    MPI_Datatype interval;
    MPI_Op op;
    MPI_Type_contiguous(2, MPI_INT, &interval);
    MPI_Type_commit(&interval);
    MPI_Op_create(join, 0, &op);
    EACH(i, 2 * count) in[i] = rank + i % 2;
    MPI_Reduce(in, out, count, interval, op, ranks - 1, comm);
    EACH(i, rank == ranks - 1 ? 2 * count : 0) assert(out[i] == i % 2 * ranks);
    MPI_Scan(in, out, count, interval, op, comm);
    EACH(i, 2 * count) assert(out[i] == i % 2 * (rank + 1));
    MPI_Request request;
    MPI_Iallreduce(in, out, count, interval, op, comm, &request);
    usleep(1000); /* so that the operation runs while the rank is busy */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EACH(i, 2 * count) assert(out[i] == i % 2 * ranks);
}

static void check_windows(void)
{
    MPI_Win window;
    MPI_Win_create(out, count * sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &window);
    MPI_Win_fence(0, window);
    MPI_Put(in, count, MPI_INT, next, 0, count, MPI_INT, window);
    MPI_Win_fence(0, window);
    EACH(i, count) assert(out[i] == value(last, i));
    MPI_Win_free(&window);
}

/* Each takes a ticket from rank 0, and adds to a word there by hand, which only the lock protects. */
static void check_locks(void)
{
    MPI_Win window;
    int *words, ticket, sum;
    MPI_Win_allocate(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &words, &window);
    words[0] = words[1] = 0;
    MPI_Barrier(comm);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, 0, MPI_SUM, window);
    MPI_Get(&sum, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    assert(sum == 10 * ticket);
    sum += 10;
    MPI_Put(&sum, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
    MPI_Allreduce(&ticket, &sum, 1, MPI_INT, MPI_SUM, comm);
    assert(sum == ranks * (ranks - 1) / 2);

    MPI_Group all, from, to;
    MPI_Win_get_group(window, &all);
    MPI_Group_incl(all, 1, &last, &from);
    MPI_Group_incl(all, 1, &next, &to);
    words[0] = 5;
    MPI_Win_post(from, 0, window);
    MPI_Win_start(to, 0, window);
    MPI_Accumulate(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    assert(words[0] == 5 + last);
    MPI_Win_free(&window);
}

/* Rank 0 is on one side, and the rest on the other. */
static void check_intercommunicator(void)
{
    MPI_Comm side, across, merged;
    int sum, place;
    if (ranks == 1)
        return;
    MPI_Comm_split(comm, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, comm, rank > 0 ? 0 : 1, 3, &across);
    MPI_Allreduce(&(int){rank + 1}, &sum, 1, MPI_INT, MPI_SUM, across);
    assert(sum == (rank > 0 ? 1 : ranks * (ranks + 1) / 2 - 1));
    MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, rank > 0 ? 0 : MPI_ROOT, across);
    EACH(r, rank > 0 ? 0 : ranks - 1) EACH(i, count) assert(out[r * count + i] == value(r + 1, i));
    MPI_Intercomm_merge(across, rank == 0, &merged);
    MPI_Comm_rank(merged, &place);
    assert(place == last);
}

static void check_all(void)
{
    void (*const checks[])(void) = {check_order_and_statuses,
                                    check_requests,
                                    check_copies,
                                    check_holes,
                                    check_rooted,
                                    check_exchanges,
                                    check_sums,
                                    check_order_of_operands,
                                    check_windows,
                                    check_locks,
                                    check_intercommunicator};
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    next = (rank + 1) % ranks;
    last = (rank + ranks - 1) % ranks;
    in = malloc(2 * ranks * (count + ranks) * sizeof(int));
    out = malloc(2 * ranks * (count + ranks) * sizeof(int));
    counts = malloc(ranks * sizeof(int));
    places = malloc(ranks * sizeof(int));
    EACH(r, ranks)
    { /* uneven, one of them empty, and in reverse with gaps */
        counts[r] = r == 1 ? 0 : count + r;
        places[r] = (ranks - 1 - r) * (count + ranks);
    }
    EACH(i, sizeof checks / sizeof *checks)
    {
        reset();
        checks[i]();
        MPI_Barrier(comm);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    count = atoi(argv[1]);
    comm = MPI_COMM_WORLD;
    check_all();
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comm);
    check_all();
    puts("right");
    return MPI_Finalize();
}
