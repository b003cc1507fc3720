/* Random legal MPI programs. The arguments are a name, a number of steps and seeds. All ranks draw the same
 * numbers, and so agree on each step. Each writes to NAME.RANK a digest of what the standard says that it
 * must have got, so any two libraries must write the same files. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(i, count) for (int i = 0; i < (count); i++)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define MOST_RANKS 16
#define MOST_MESSAGES 12
/* Makes a collective call in either of its forms. */
#define EITHER(blocking, other, ...)                  \
    do {                                              \
        MPI_Request request;                          \
        if (draw(2)) {                                \
            MPI_##blocking(__VA_ARGS__, comm);        \
        } else {                                      \
            MPI_##other(__VA_ARGS__, comm, &request); \
            MPI_Wait(&request, MPI_STATUS_IGNORE);    \
        }                                             \
    } while (0)

static uint64_t state, digest;
static const char *name;
static MPI_Comm comm;
static int rank, ranks, world_rank;

static int draw(int choices)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int)((state >> 33) % choices);
}

/* Nothing, a little, or more than an eager message. */
static int draw_count(void)
{
    int kind = draw(6);
    return kind == 0 ? 0 : kind < 4 ? 1 + draw(3) : 30 + draw(700);
}

static void note(long value)
{
    digest = (digest ^ (uint64_t)value) * 1099511628211u + 1;
}

/* ---- Datatypes. Their bytes lie within their bounds, and no two are the same. ---- */

typedef struct {
    MPI_Datatype handle;
    MPI_Aint lower, extent;
    int bytes;
} Type;

static MPI_Datatype made[256];
static int made_count;

static Type measure(MPI_Datatype handle)
{
    Type type = {handle};
    MPI_Type_get_extent(handle, &type.lower, &type.extent);
    MPI_Type_size(handle, &type.bytes);
    return type;
}

static Type keep(MPI_Datatype handle)
{
    MPI_Type_commit(&handle);
    made[made_count++] = handle;
    return measure(handle);
}

static Type draw_type(int depth, int mixes, int may_resize);

/* Libraries differ on the bounds of a structure with a resized member, so it gets none. */
static Type draw_structure(int depth, int mixes)
{
    int count = 1 + draw(3), lengths[3], is_reversed = draw(2);
    MPI_Aint offsets[3], next = 8 * draw(3);
    MPI_Datatype types[3], handle;
    EACH(turn, count)
    {
        int i = is_reversed ? count - 1 - turn : turn;
        Type member = draw_type(depth - 1, mixes, 0);
        types[i] = member.handle;
        lengths[i] = 1 + draw(2);
        offsets[i] = next - member.lower;
        next = (next + lengths[i] * member.extent + 7) / 8 * 8 + 8 * draw(2);
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &handle);
    return keep(handle);
}

static Type draw_array(Type old)
{
    int sizes[2], lengths[2], firsts[2], kinds[2], grid[] = {2, 1},
                                                   order = draw(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    MPI_Datatype handle;
    EACH(i, 2)
    {
        sizes[i] = 3 + draw(3);
        firsts[i] = draw(2);
        lengths[i] = 1 + draw(2);
        kinds[i] = draw(2) ? MPI_DISTRIBUTE_CYCLIC : MPI_DISTRIBUTE_BLOCK;
    }
    if (draw(2)) {
        MPI_Type_create_subarray(2, sizes, lengths, firsts, order, old.handle, &handle);
        return keep(handle);
    }
    EACH(i, 2) lengths[i] = kinds[i] == MPI_DISTRIBUTE_CYCLIC ? lengths[i] : MPI_DISTRIBUTE_DFLT_DARG;
    MPI_Type_create_darray(2, draw(2), 2, sizes, kinds, lengths, grid, order, old.handle, &handle);
    return keep(handle);
}

static Type draw_type(int depth, int mixes, int may_resize)
{
    const MPI_Datatype basic[] = {MPI_INT, MPI_CHAR, MPI_SHORT, MPI_DOUBLE};
    int kind = depth > 0 ? draw(may_resize ? 12 : 10) : 0;
    if (kind == 0)
        return measure(basic[mixes ? draw(COUNT_OF(basic)) : 0]);
    if (kind <= 2)
        return draw_structure(depth, mixes);
    Type old = draw_type(depth - 1, mixes, may_resize);
    int count = 1 + draw(3), length = 1 + draw(2), stride = length + draw(3), first = draw(3), places[3],
        lengths[3];
    MPI_Aint offsets[3];
    MPI_Datatype handle;
    stride *= draw(4) == 0 ? -1 : 1;
    EACH(i, count)
    {
        lengths[i] = i == 1 && draw(3) == 0 ? 0 : length;
        places[i] = first + i * stride;
        offsets[i] = places[i] * old.extent;
    }
    if (kind == 3)
        MPI_Type_contiguous(count, old.handle, &handle);
    else if (kind == 4)
        MPI_Type_vector(count, length, stride, old.handle, &handle);
    else if (kind == 5)
        MPI_Type_create_hvector(count, length, stride * old.extent, old.handle, &handle);
    else if (kind == 6)
        MPI_Type_indexed(count, lengths, places, old.handle, &handle);
    else if (kind == 7 && first > 0)
        MPI_Type_create_hindexed(count, lengths, offsets, old.handle, &handle);
    else if (kind == 7)
        MPI_Type_create_hindexed_block(count, length, offsets, old.handle, &handle);
    else if (kind == 8)
        MPI_Type_create_indexed_block(count, length, places, old.handle, &handle);
    else if (kind == 9)
        MPI_Type_dup(old.handle, &handle);
    else if (kind == 10 || old.lower != 0)
        MPI_Type_create_resized(old.handle, old.lower - 8 * first, old.extent + 8 * (first + length),
                                &handle);
    else
        return draw_array(old);
    return keep(handle);
}

/* Two types, and how many of each hold the same values. */
typedef struct {
    Type sent, received;
    int sent_count, received_count;
} Match;

static Match draw_match(void)
{
    if (draw(2)) {
        Type type = draw_type(draw(4), 1, 1);
        return (Match){type, type, 1, 1};
    }
    Type sent = draw_type(draw(3), 0, 1), received = draw_type(draw(3), 0, 1);
    return (Match){sent, received, received.bytes / 4, sent.bytes / 4};
}

/* So many times a match is at most a few pages. */
static int draw_times(Match match)
{
    int times = draw_count(), most = 6000 / (match.sent.bytes * match.sent_count) + 1;
    return times < most ? times : most;
}

/* ---- Buffers. The digest has their gaps too. ---- */

static struct {
    unsigned *words;
    long count;
} blocks[4 * MOST_MESSAGES];
static int block_count;

static void *new_buffer(Type type, long count)
{
    long words = (labs(type.lower) + count * type.extent + 3) / 4 + 4;
    unsigned *block = malloc(4 * words),
             first = (unsigned)(state >> 40) + 1000003 * world_rank + 77 * block_count;
    for (long i = 0; i < words; i++)
        block[i] = (first + i) * 2654435761u >> 2; /* no NaN */
    blocks[block_count].words = block;
    blocks[block_count++].count = words;
    return (char *)(block + 2) + (type.lower < 0 ? -type.lower : 0);
}

static void end_step(void)
{
    EACH(i, block_count)
    {
        for (long word = 0; word < blocks[i].count; word++)
            note(blocks[i].words[word]);
        free(blocks[i].words);
    }
    EACH(i, made_count) MPI_Type_free(&made[i]);
    block_count = made_count = 0;
}

/* ---- Steps on one rank ---- */

static void pack(void)
{
    Type type = draw_type(3, 1, 1), bytes = measure(MPI_BYTE);
    MPI_Aint true_lower, true_extent;
    MPI_Type_get_true_extent(type.handle, &true_lower, &true_extent);
    const long measures[] = {type.lower, type.extent, type.bytes, true_lower, true_extent};
    EACH(i, COUNT_OF(measures)) note(measures[i]);
    int count = draw(4), room = count * type.bytes, end = 0, start = 0;
    void *packed = new_buffer(bytes, room);
    MPI_Pack(new_buffer(type, count), count, type.handle, packed, room, &end, comm);
    MPI_Unpack(packed, end, &start, new_buffer(type, count), count, type.handle, comm);
    note(start);
}

/* ---- Messages ---- */

static void note_status(const MPI_Status *status, Type type)
{
    int count, elements;
    MPI_Get_count(status, type.handle, &count);
    MPI_Get_elements(status, type.handle, &elements);
    note(status->MPI_SOURCE);
    note(status->MPI_TAG);
    note(count == MPI_UNDEFINED ? -1 : count);
    /* MPICH 4.0 miscounts those of nested structures, so it is asked only where the count cannot tell. */
    note(count == MPI_UNDEFINED ? elements : 0);
}

static void complete(int way, int count, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Status some[MOST_MESSAGES];
    int ended = 0, indices[MOST_MESSAGES];
    if (way == 0)
        MPI_Waitall(count, requests, statuses);
    while (way == 1 && !ended)
        MPI_Testall(count, requests, &ended, statuses);
    EACH(i, way == 2 ? count : 0)
    {
        MPI_Waitany(count, requests, indices, some);
        statuses[indices[0]] = some[0];
    }
    for (int left = way == 3 ? count : 0; left > 0; left -= ended) {
        MPI_Waitsome(count, requests, &ended, indices, some);
        EACH(i, ended) statuses[indices[i]] = some[i];
    }
}

/* Long and short ones between the same ranks must keep their order, whatever the tags and the modes. */
static void pass_messages(void)
{
    Match match = draw_match();
    int count = 1 + draw(MOST_MESSAGES), sends = 0, receives = 0, probes = draw(3) == 0, way = draw(4);
    int from[MOST_MESSAGES], to[MOST_MESSAGES], tags[MOST_MESSAGES], rooms[MOST_MESSAGES];
    MPI_Request sent[MOST_MESSAGES], received[MOST_MESSAGES];
    MPI_Status statuses[MOST_MESSAGES];
    EACH(i, count)
    {
        int repeats = draw(2) && i > 0, source = draw(720), target = draw(720), tag = draw(3);
        int times = draw_times(match), is_synchronous = draw(4) == 0;
        from[i] = repeats ? from[i - 1] : source % ranks;
        to[i] = repeats ? to[i - 1] : target % ranks;
        tags[i] = draw(2) ? tag : MPI_ANY_TAG;
        rooms[i] = times * match.received_count + draw(3);
        if (from[i] == rank)
            (is_synchronous ? MPI_Issend : MPI_Isend)(new_buffer(match.sent, times * match.sent_count),
                                                      times * match.sent_count, match.sent.handle, to[i], tag,
                                                      comm, &sent[sends++]);
    }
    EACH(i, count)
    {
        if (to[i] != rank)
            continue;
        void *buffer = new_buffer(match.received, rooms[i]);
        MPI_Message message;
        if (!probes) {
            MPI_Irecv(buffer, rooms[i], match.received.handle, from[i], tags[i], comm, &received[receives++]);
            continue;
        }
        MPI_Mprobe(from[i], tags[i], comm, &message, statuses);
        note_status(statuses, match.received);
        MPI_Imrecv(buffer, rooms[i], match.received.handle, &message, &received[receives++]);
    }
    complete(way, receives, received, statuses);
    EACH(i, receives) note_status(&statuses[i], match.received);
    complete(way, sends, sent, statuses);
}

static void shift(void)
{
    Type type = draw_type(2, 1, 1);
    int count = draw_times((Match){type, type, 1, 1}), by = draw(720) % ranks, wraps = draw(2);
    int to = wraps || rank + by < ranks ? (rank + by) % ranks : MPI_PROC_NULL;
    int from = wraps || rank >= by ? (rank + ranks - by) % ranks : MPI_PROC_NULL;
    MPI_Sendrecv_replace(new_buffer(type, count), count, type.handle, to, 5, from, 5, comm,
                         MPI_STATUS_IGNORE);
}

static void note_error(MPI_Comm *where, int *error, ...)
{
    int class;
    MPI_Error_class(*error, &class);
    note((*where == comm) + 2 * (class == MPI_ERR_TRUNCATE) + 4 * (class == MPI_ERR_RANK));
}

static void make_errors(void)
{
    int count = 2 + draw_count(), *values = calloc(2 * count, sizeof(int));
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    note(MPI_Send(values, 1, MPI_INT, ranks, 0, comm) != MPI_SUCCESS);
    MPI_Isend(values, count, MPI_INT, (rank + 1) % ranks, 0, comm, &request);
    note(MPI_Recv(values + count, count / 2, MPI_INT, (rank + ranks - 1) % ranks, 0, comm,
                  MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    free(values);
}

/* ---- Collectives that move data ---- */

static void move_even_blocks(void)
{
    Match match = draw_match();
    int times = draw_times(match), root = draw(720) % ranks, kind = draw(5), in_place = draw(3) == 0;
    int sent = times * match.sent_count, received = times * match.received_count;
    MPI_Datatype from = match.sent.handle, to = match.received.handle;
    void *in = new_buffer(match.sent, ranks * sent), *out = new_buffer(match.received, ranks * received);
    void *own_in = in_place && rank == root ? MPI_IN_PLACE : in,
         *own_out = in_place && rank == root ? MPI_IN_PLACE : out;
    if (kind == 0)
        EITHER(Bcast, Ibcast, rank == root ? in : out, rank == root ? sent : received,
               rank == root ? from : to, root);
    else if (kind == 1)
        EITHER(Gather, Igather, own_in, sent, from, out, received, to, root);
    else if (kind == 2)
        EITHER(Scatter, Iscatter, in, sent, from, own_out, received, to, root);
    else if (kind == 3)
        EITHER(Allgather, Iallgather, in_place ? MPI_IN_PLACE : in, sent, from, out, received, to);
    else
        EITHER(Alltoall, Ialltoall, in_place ? MPI_IN_PLACE : in, sent, from, out, received, to);
}

/* Some are empty, and they lie in reverse with gaps. */
static void move_uneven_blocks(void)
{
    Match match = draw_match();
    int times = draw_times(match), root = draw(720) % ranks, kind = draw(4), salt = draw(3),
        in_place = draw(3) == 0;
    int sent[MOST_RANKS], received[MOST_RANKS], sent_at[MOST_RANKS], received_at[MOST_RANKS];
    EACH(r, ranks)
    {
        int share = (r + salt + (kind == 3 ? rank : 0)) % 3 * times / 2;
        sent[r] = share * match.sent_count;
        received[r] = share * match.received_count;
        sent_at[r] = (ranks - 1 - r) * (times * match.sent_count + 1);
        received_at[r] = (ranks - 1 - r) * (times * match.received_count + 1);
    }
    MPI_Datatype from = match.sent.handle, to = match.received.handle;
    void *in = new_buffer(match.sent, ranks * (times * match.sent_count + 1));
    void *out = new_buffer(match.received, ranks * (times * match.received_count + 1));
    if (kind == 0)
        EITHER(Gatherv, Igatherv, in_place && rank == root ? MPI_IN_PLACE : in, sent[rank], from, out,
               received, received_at, to, root);
    else if (kind == 1)
        EITHER(Scatterv, Iscatterv, in, sent, sent_at, from, in_place && rank == root ? MPI_IN_PLACE : out,
               received[rank], to, root);
    else if (kind == 2)
        EITHER(Allgatherv, Iallgatherv, in_place ? MPI_IN_PLACE : in, sent[rank], from, out, received,
               received_at, to);
    else
        EITHER(Alltoallv, Ialltoallv, in_place ? MPI_IN_PLACE : in, sent, sent_at, from, out, received,
               received_at, to);
}

static void trade_with_neighbours(void)
{
    int sizes[2] = {0}, periods[2], count = draw_count(), wraps = draw(2);
    Type type = measure(MPI_INT);
    MPI_Comm parent = comm;
    MPI_Dims_create(ranks, 2, sizes);
    /* Older libraries differ where both neighbours are one rank. */
    EACH(i, 2) periods[i] = wraps && sizes[i] > 2;
    MPI_Cart_create(parent, 2, sizes, periods, 0, &comm);
    void *in = new_buffer(type, 4 * count), *out = new_buffer(type, 4 * count);
    if (draw(2))
        EITHER(Neighbor_alltoall, Ineighbor_alltoall, in, count, MPI_INT, out, count, MPI_INT);
    else
        EITHER(Neighbor_allgather, Ineighbor_allgather, in, count, MPI_INT, out, count, MPI_INT);
    MPI_Comm_free(&comm);
    comm = parent;
}

/* ---- Reductions ---- */

/* Words 0 and 2 are a and b of the map x -> a x + b. Composing such maps does not commute. */
static void compose(void *left, void *right, int *count, MPI_Datatype *type)
{
    unsigned(*first)[3] = left, (*second)[3] = right;
    EACH(i, *count)
    {
        second[i][2] += second[i][0] * first[i][2];
        second[i][0] *= first[i][0];
    }
}

static void reduce(void)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN, MPI_BXOR, MPI_BAND, MPI_BOR};
    const MPI_Datatype integers[] = {MPI_INT, MPI_LONG, MPI_SHORT, MPI_SIGNED_CHAR};
    MPI_Op op = ops[draw(COUNT_OF(ops))];
    Type type = measure(integers[draw(COUNT_OF(integers))]);
    int count = draw_count(), root = draw(720) % ranks, kind = draw(6), in_place = draw(3) == 0,
        family = draw(6);
    int counts[MOST_RANKS], total = kind < 4 ? count : 0;
    EACH(r, ranks) counts[r] = kind == 5 ? r % 3 * count / 2 : count;
    EACH(r, kind < 4 ? 0 : ranks) total += counts[r];
    if (family == 0) {
        type = measure(MPI_2INT);
        op = draw(2) ? MPI_MAXLOC : MPI_MINLOC;
    } else if (family == 1) {
        type = measure(MPI_DOUBLE);
        op = draw(2) ? MPI_SUM : MPI_MIN;
    } else if (family <= 3) {
        MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &type.handle);
        type = keep(type.handle);
        MPI_Op_create(compose, 0, &op);
    }
    char *out = new_buffer(type, total), *in = new_buffer(type, total);
    char *values = in_place && (kind != 0 || rank == root) ? out : in,
         *from = values == out ? MPI_IN_PLACE : in;
    EACH(i, family == 0 ? total : 0)((int *)values)[2 * i] %= 3;
    EACH(i, family == 1 ? total : 0)((double *)values)[i] = ((unsigned *)values)[2 * i] % 1000;

    if (kind == 0)
        EITHER(Reduce, Ireduce, from, out, count, type.handle, op, root);
    else if (kind == 1)
        EITHER(Allreduce, Iallreduce, from, out, count, type.handle, op);
    else if (kind == 2)
        EITHER(Scan, Iscan, from, out, count, type.handle, op);
    else if (kind == 3)
        EITHER(Exscan, Iexscan, from, out, count, type.handle, op);
    else if (kind == 4)
        EITHER(Reduce_scatter_block, Ireduce_scatter_block, from, out, count, type.handle, op);
    else
        EITHER(Reduce_scatter, Ireduce_scatter, from, out, counts, type.handle, op);
    int defined = (kind == 0 && rank != root) || (kind == 3 && rank == 0) ? 0 : counts[rank];
    memset(out + defined * type.extent, 0, (total - defined) * type.extent);
    if (family == 2 || family == 3)
        MPI_Op_free(&op);
}

/* ---- Windows, files and communicators ---- */

static void use_window(void)
{
    Match match = draw_match();
    int times = draw_times(match), by = draw(720) % ranks, gets = draw(2), target = (rank + by) % ranks;
    int own = times * match.sent_count, exposed = times * match.received_count;
    char *origin = new_buffer(match.sent, own), *memory = new_buffer(match.received, exposed);
    char *base = (char *)blocks[1].words; /* MPICH 4.0 misplaces a window that is not aligned */
    MPI_Aint before = memory - base;
    MPI_Win window;
    MPI_Win_create(base, 4 * blocks[1].count, 1, MPI_INFO_NULL, comm, &window);
    MPI_Win_fence(0, window);
    if (gets)
        MPI_Get(origin, own, match.sent.handle, target, before, exposed, match.received.handle, window);
    else
        MPI_Put(origin, own, match.sent.handle, target, before, exposed, match.received.handle, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void use_file(void)
{
    int count = 1 + draw_count(), sizes[] = {count, 2 * ranks}, lengths[] = {count, 2},
        firsts[] = {0, 2 * rank};
    int leader = world_rank, header = 4 * draw(3);
    Type ints = measure(MPI_INT), type = draw_type(2, 0, 1);
    int elements = (count * ranks * 8 + header) / type.bytes;
    char path[256];
    MPI_Datatype columns;
    MPI_File file;
    MPI_Offset bytes;
    MPI_Bcast(&leader, 1, MPI_INT, 0, comm);
    snprintf(path, sizeof path, "%s-file-%d", name, leader);
    MPI_Type_create_subarray(2, sizes, lengths, firsts, MPI_ORDER_C, MPI_INT, &columns);
    MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_set_view(file, header, MPI_INT, keep(columns).handle, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, new_buffer(ints, 2 * count), 2 * count, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(comm);
    MPI_File_sync(file);
    MPI_File_get_size(file, &bytes);
    note(bytes);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_read_at(file, 0, new_buffer(type, elements), elements, type.handle, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Barrier(comm);
}

static void change_communicator(void)
{
    int colors = 1 + draw(2), salt = 1 + draw(10);
    if (comm != MPI_COMM_WORLD)
        MPI_Comm_free(&comm);
    MPI_Comm_split(MPI_COMM_WORLD, (world_rank + salt) / 2 % colors, world_rank * salt % 5, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    note(100 * ranks + rank);
}

int main(int argc, char **argv)
{
#define STEP(step)  \
    {               \
#step, step \
    }
    const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {STEP(pack),
                 STEP(pack),
                 STEP(pass_messages),
                 STEP(pass_messages),
                 STEP(shift),
                 STEP(make_errors),
                 STEP(move_even_blocks),
                 STEP(move_even_blocks),
                 STEP(move_uneven_blocks),
                 STEP(move_uneven_blocks),
                 STEP(trade_with_neighbours),
                 STEP(reduce),
                 STEP(reduce),
                 STEP(reduce),
                 STEP(use_window),
                 STEP(use_file),
                 STEP(change_communicator)};
    char path[256];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    name = argv[1];
    snprintf(path, sizeof path, "%s.%d", name, world_rank);
    FILE *log = fopen(path, "w");
    comm = MPI_COMM_WORLD;
    for (int seed = 3; seed < argc; seed++) {
        state = atoi(argv[seed]);
        change_communicator();
        EACH(step, atoi(argv[2]))
        {
            int kind = draw(COUNT_OF(steps));
            digest = 0;
            steps[kind].take();
            end_step();
            fprintf(log, "seed %s step %d %s %016llx\n", argv[seed], step, steps[kind].name,
                    (unsigned long long)digest);
        }
    }
    fclose(log);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
