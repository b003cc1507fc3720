/* The broadcast and the reductions of the vendor's MPI, as far as they are known: MPICH's algorithms (Thakur,
 * Rabenseifner and Gropp, 2005), with the arithmetic on the MPE. SMPI has the same algorithms, but they take
 * no time to copy or to add, which on this machine is most of it. Its own serve for the other collectives,
 * and for operations that do not commute and types with holes. */
#include <string.h>

#include "athread/mpi-calls.h"
#include "machine/network/network.h"
#include "machine/network/smpi.h"

#define TAG 0

typedef struct {
    TsProcessor *self;
    MPI_Comm comm; /* a private copy of the program's */
    int me, size;
    MPI_Datatype type;
    int type_bytes;
    MPI_Op op;
    char *data, *scratch;
    int count;
    int result; /* the first error */
} Collective;

/* ---- Setting out ---- */

/* FALSE if the call is one for SMPI, which also judges bad arguments. */
static gboolean begin(Collective *call, MPI_Comm comm, int root)
{
    MPI_Aint lower, extent;
    int commutes = TRUE;
    if (call->count <= 0 || PMPI_Comm_size(comm, &call->size) != MPI_SUCCESS || root < 0 ||
        root >= call->size || PMPI_Type_size(call->type, &call->type_bytes) != MPI_SUCCESS ||
        PMPI_Type_get_extent(call->type, &lower, &extent) != MPI_SUCCESS || lower != 0 ||
        extent != call->type_bytes)
        return FALSE;
    if (call->op != MPI_OP_NULL && (PMPI_Op_commutative(call->op, &commutes) != MPI_SUCCESS || !commutes))
        return FALSE;
    PMPI_Comm_rank(comm, &call->me);
    call->comm = ts_mpi_private_copy(call->self->rank, comm);
    return TRUE;
}

static gsize bytes_of(const Collective *call, gint64 count)
{
    return (gsize)count * call->type_bytes;
}

/* ---- Steps ---- */

static void note(Collective *call, int result)
{
    if (call->result == MPI_SUCCESS)
        call->result = result;
}

static void combine(Collective *call, TsRange part)
{
    const TsMpe *mpe = call->self->rank->mpe;
    double bytes = (double)bytes_of(call, part.size);
    note(call, PMPI_Reduce_local(call->scratch, call->data + bytes_of(call, part.first), (int)part.size,
                                 call->type, call->op));
    ts_smpi_work(mpe, bytes / mpe->system->machine.mpi_add_bandwidth);
}

static void send_all(Collective *call, int to)
{
    note(call, ts_mpi_send(call->self, call->data, call->count, call->type, to, TAG, call->comm));
}

static void receive_all(Collective *call, int from, gboolean combines)
{
    note(call, ts_mpi_receive(call->self, combines ? call->scratch : call->data, call->count, call->type,
                              from, TAG, call->comm, MPI_STATUS_IGNORE));
    if (combines)
        combine(call, (TsRange){0, call->count});
}

/* Sends one part while another arrives. That passes through the library's buffer, out of which the MPE copies
 * it. */
static void trade(Collective *call, int partner, TsRange sent, TsRange received, gboolean combines)
{
    note(call,
         ts_mpi_exchange(call->self, call->data + bytes_of(call, sent.first), (int)sent.size, call->type,
                         partner, TAG, combines ? call->scratch : call->data + bytes_of(call, received.first),
                         (int)received.size, call->type, partner, TAG, call->comm, MPI_STATUS_IGNORE));
    ts_smpi_work(call->self->rank->mpe,
                 bytes_of(call, received.size) / call->self->rank->mpe->copy_bandwidth);
    if (combines)
        combine(call, received);
}

/* ---- Binomial trees ---- */

static int broadcast(TsProcessor *self, void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    Collective call = {.self = self, .type = type, .op = MPI_OP_NULL, .data = buffer, .count = count};
    if (buffer == NULL || !begin(&call, comm, root))
        return PMPI_Bcast(buffer, count, type, root, comm);
    int place = (call.me - root + call.size) % call.size, bit = 1;
    while (bit < call.size && !(place & bit))
        bit *= 2;
    if (place != 0)
        receive_all(&call, (place - bit + root) % call.size, FALSE);
    for (bit /= 2; bit > 0; bit /= 2)
        if (place + bit < call.size)
            send_all(&call, (place + bit + root) % call.size);
    return call.result;
}

static int reduce(TsProcessor *self, const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                  int root, MPI_Comm comm)
{
    Collective call = {.self = self, .type = type, .op = op, .count = count};
    if (from == NULL || op == MPI_OP_NULL || !begin(&call, comm, root))
        return PMPI_Reduce(from, to, count, type, op, root, comm);
    g_autofree char *own = call.me != root ? g_malloc(bytes_of(&call, count)) : NULL;
    g_autofree char *scratch = call.scratch = g_malloc(bytes_of(&call, count));
    call.data = call.me == root ? to : own;
    if (from != MPI_IN_PLACE)
        memmove(call.data, from, bytes_of(&call, count));

    int place = (call.me - root + call.size) % call.size, bit = 1;
    for (; bit < call.size && !(place & bit); bit *= 2)
        if (place + bit < call.size)
            receive_all(&call, (place + bit + root) % call.size, TRUE);
    if (place != 0)
        send_all(&call, (place - bit + root) % call.size);
    return call.result;
}

/* ---- Allreduce. It needs a power of two of members, so each of the first `extra` pairs of ranks acts as
 * one. ---- */

typedef struct {
    int count, extra, me;
} Members;

static int partner_of(const Members *members, int bit)
{
    int member = members->me ^ bit;
    return member + MIN(member, members->extra);
}

/* Rabenseifner's: halves the part that this member answers for, finishes that half, and swaps halves. */
static void halve_and_double(Collective *call, const Members *members, TsRange part, int bit)
{
    if (bit == 0)
        return;
    TsRange low = {part.first, part.size / 2}, high = {part.first + low.size, part.size - low.size};
    TsRange kept = members->me & bit ? high : low, given = members->me & bit ? low : high;
    trade(call, partner_of(members, bit), given, kept, TRUE);
    halve_and_double(call, members, kept, bit / 2);
    trade(call, partner_of(members, bit), kept, given, FALSE);
}

static int allreduce(TsProcessor *self, const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                     MPI_Comm comm)
{
    Collective call = {.self = self, .type = type, .op = op, .data = to, .count = count};
    if (from == NULL || to == NULL || op == MPI_OP_NULL || !begin(&call, comm, 0))
        return PMPI_Allreduce(from, to, count, type, op, comm);
    g_autofree char *scratch = call.scratch = g_malloc(bytes_of(&call, count));
    if (from != MPI_IN_PLACE)
        memmove(to, from, bytes_of(&call, count));

    Members members = {.count = 1 << (g_bit_storage(call.size) - 1)};
    members.extra = call.size - members.count;
    gboolean is_paired = call.me < 2 * members.extra;
    if (is_paired && call.me % 2 == 1) {
        send_all(&call, call.me - 1);
        receive_all(&call, call.me - 1, FALSE);
        return call.result;
    }
    members.me = is_paired ? call.me / 2 : call.me - members.extra;
    if (is_paired)
        receive_all(&call, call.me + 1, TRUE);
    TsRange all = {0, count};
    if (bytes_of(&call, count) > TS_VENDOR_SHORT_BYTES && count >= members.count)
        halve_and_double(&call, &members, all, members.count / 2);
    else
        for (int bit = 1; bit < members.count; bit *= 2)
            trade(&call, partner_of(&members, bit), all, all, TRUE);
    if (is_paired)
        send_all(&call, call.me + 1);
    return call.result;
}

const TsImport ts_collective_imports[] = {
    TS_IMPORT("MPI_Bcast", broadcast, TS_SIDE_MPE),
    TS_IMPORT("MPI_Reduce", reduce, TS_SIDE_MPE),
    TS_IMPORT("MPI_Allreduce", allreduce, TS_SIDE_MPE),
    {NULL},
};
