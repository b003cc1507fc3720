/* Collectives in which each member has a part of the array. */
#include "machine/network/collectives.h"

static gint64 offset_of(const TsCollective *call, gint64 member)
{
    if (call->offsets != NULL)
        return call->offsets[member];
    if (call->row_size == 0)
        return member * call->part_size;
    return ts_share(call->count / call->row_size, call->members.size, member).first * call->row_size;
}

static TsRange parts_between(const TsCollective *call, gint64 first, gint64 end)
{
    gint64 offset = offset_of(call, first);
    return (TsRange){offset, offset_of(call, end) - offset};
}

TsRange ts_collective_part(const TsCollective *call, gint64 member)
{
    return parts_between(call, member, member + 1);
}

/* ---- To and from a root, which takes the members in turn, as the vendor's measured scatter does ---- */

/* The root copies at the rate at which the library copies a short message: the logs have 1.6 cycles a byte.
 */
static void copy_at_root(const TsCollective *call, gint64 count)
{
    ts_collective_flush(call);
    double seconds = (double)(count * call->charged_bytes) / call->machine->mpi_eager_bandwidth;
    ts_mpe_spend(call->mpe, TS_TIME_NETWORK, seconds * call->mpe->slowdown);
}

/* In the logs, MPI_Gather copies all the parts once more, and MPI_Gatherv only the root's own. */
void ts_collective_gather(const TsCollective *call, gint64 root, TsRange own)
{
    if (call->me != root) {
        ts_collective_step(call, (TsCollectiveStep){.to = root, .sent = own, .from = TS_NOBODY});
        return;
    }
    for (gint64 member = 0; member < call->members.size; member++)
        if (member != root)
            ts_collective_step(call, (TsCollectiveStep){.to = TS_NOBODY,
                                                        .from = member,
                                                        .received = ts_collective_part(call, member)});
    copy_at_root(call, call->offsets == NULL ? offset_of(call, call->members.size)
                                             : ts_collective_part(call, root).size);
}

/* From the start, a rank is connected to its partners in a barrier, and to its neighbours in the ring. */
static gboolean start_connected(const TsMpe *a, const TsMpe *b)
{
    gint64 bits = a->id ^ b->id, apart = ABS(a->id - b->id);
    return a->node == b->node || (bits & (bits - 1)) == 0 || apart == 1 || apart == a->system->count - 1;
}

/* Whether the root has to open a connection to a member, which it then keeps. The logs show none for short
 * parts on many ranks, which the vendor's library must pass down a tree. */
static gboolean opens_connection(const TsCollective *call, gint64 member)
{
    const gint64 most_direct_members = 64; /* the logs have 16 and 128 */
    TsMpe *mpes = call->mpe->system->mpes;
    TsMpe *root = &mpes[call->mpe->id], *peer = &mpes[ts_member_rank(&call->members, member)];
    gint64 bytes = ts_collective_part(call, member).size * call->charged_bytes;
    if (bytes == 0 || start_connected(root, peer))
        return FALSE;
    if (call->members.size > most_direct_members && bytes <= call->machine->mpi_eager_limit_bytes)
        return FALSE;
    if (root->connected == NULL)
        root->connected = g_hash_table_new(NULL, NULL);
    return g_hash_table_add(root->connected, peer);
}

/* Connections are opened while the parts before travel. */
void ts_collective_scatter(const TsCollective *call, gint64 root, TsRange own)
{
    if (call->me != root) {
        ts_collective_step(call, (TsCollectiveStep){.to = TS_NOBODY, .from = root, .received = own});
        return;
    }
    copy_at_root(call, ts_collective_part(call, root).size);
    double connected_s = call->mpe->now_s;
    for (gint64 member = 0; member < call->members.size; member++) {
        if (member == root)
            continue;
        if (opens_connection(call, member))
            connected_s += call->machine->mpi_connect_s;
        ts_collective_step(call, (TsCollectiveStep){.to = member,
                                                    .sent = ts_collective_part(call, member),
                                                    .from = TS_NOBODY,
                                                    .not_before_s = connected_s});
    }
}

/* ---- Bruck's allgather: what a rank holds doubles in each step. The reduce-scatter takes the same steps
 * backwards. Both need about log2 p steps for any number of ranks. ---- */

/* The parts of `count` members from `first` on: in piece 0 up to the last member, and in piece 1 from 0. */
static TsRange piece_of(const TsCollective *call, gint64 first, gint64 count, int piece)
{
    gint64 size = call->members.size;
    if (piece == 0)
        return parts_between(call, first, MIN(first + count, size));
    return parts_between(call, 0, MAX(first + count - size, 0));
}

static void take_bruck_step(const TsCollective *call, gint64 held, gboolean is_backwards)
{
    gint64 size = call->members.size, count = MIN(held, size - held);
    gint64 behind = (call->me - held + size) % size, ahead = (call->me + held) % size;
    for (int piece = 0; piece < 2; piece++) {
        TsRange own = piece_of(call, call->me, count, piece), further = piece_of(call, ahead, count, piece);
        TsCollectiveStep step = {.to = behind, .sent = own, .from = ahead, .received = further};
        if (is_backwards)
            step = (TsCollectiveStep){
                .to = ahead, .sent = further, .from = behind, .received = own, .is_combined = TRUE};
        if (step.sent.size == 0)
            step.to = TS_NOBODY;
        if (step.received.size == 0)
            step.from = TS_NOBODY;
        if (step.to != TS_NOBODY || step.from != TS_NOBODY)
            ts_collective_step(call, step);
    }
}

void ts_collective_allgather(const TsCollective *call)
{
    for (gint64 held = 1; held < call->members.size; held *= 2)
        take_bruck_step(call, held, FALSE);
}

void ts_collective_reduce_scatter(const TsCollective *call)
{
    gint64 held = 1;
    while (held < call->members.size)
        held *= 2;
    for (held /= 2; held > 0; held /= 2)
        take_bruck_step(call, held, TRUE);
}

/* ---- Pairwise exchange ---- */

void ts_collective_alltoall(const TsCollective *call)
{
    gint64 size = call->members.size;
    for (gint64 apart = 1; apart < size; apart++) {
        gint64 to = (call->me + apart) % size, from = (call->me - apart + size) % size;
        ts_collective_step(call, (TsCollectiveStep){.to = to,
                                                    .sent = ts_collective_part(call, to),
                                                    .from = from,
                                                    .received = ts_collective_part(call, size + from)});
    }
}
