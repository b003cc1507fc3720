/* Sending a cluster's samples to the CGs of its subtree. They keep their order, so a CG exchanges them only
 * with the few whose shares overlap its own. */
#include "tree.h"

TsLocalPart *ts_local_part_new(const TsTree *tree, gint64 samples)
{
    TsLocalPart *part = g_new0(TsLocalPart, 1);
    part->samples = ts_allocate(tree->rank, tree->problem->real, samples, tree->problem->d);
    part->numbers = ts_allocate(tree->rank, TS_I32, samples, 1);
    return part;
}

void ts_local_part_drop_samples(const TsTree *tree, TsLocalPart *part)
{
    ts_release(tree->rank, part->samples);
    ts_release(tree->rank, part->numbers);
    part->samples = part->numbers = (TsArray){0};
}

typedef struct {
    TsRank *rank;
    const TsNode *node;
    TsArray counts; /* of each holder's samples */
    GPtrArray *requests;
} Move;

/* The samples of `holder`, by their places in the cluster. Those before it end at `first`. */
static TsRange held_by(const Move *move, gint64 holder, gint64 first)
{
    if (move->counts.data == NULL)
        return ts_share(move->node->size, move->counts.rows, holder);
    return (TsRange){first, (gint64)ts_array_get(&move->counts, holder, 0)};
}

static TsRange due_to(const Move *move, gint64 holder)
{
    const TsNode *node = move->node;
    gint64 member = node->holders.first + holder - node->splitters.first;
    return member >= 0 && member < node->splitters.size ? ts_share(node->size, node->splitters.size, member)
                                                        : (TsRange){0, 0};
}

/* Of `own`, the rows that are also in `other`. */
static TsRange overlap(TsRange own, TsRange other)
{
    gint64 first = MAX(own.first, other.first), end = MIN(own.first + own.size, other.first + other.size);
    return (TsRange){first - own.first, end - first};
}

static void post(const Move *move, TsRequest *(*start)(TsRank *, TsComm, gint64, TsArray), gint64 peer,
                 const TsLocalPart *part, TsRange rows)
{
    if (rows.size <= 0)
        return;
    TsComm comm = move->node->holders;
    g_ptr_array_add(move->requests, start(move->rank, comm, peer, ts_array_rows(part->samples, rows)));
    g_ptr_array_add(move->requests, start(move->rank, comm, peer, ts_array_rows(part->numbers, rows)));
}

static void copy_own(const Move *move, const TsLocalPart *to, TsRange due, const TsLocalPart *from,
                     TsRange held)
{
    TsRange target = overlap(due, held), source = overlap(held, due);
    if (target.size <= 0)
        return;
    ts_apply(move->rank, TS_ON_EITHER, &ts_op_copy, ts_array_rows(to->samples, target),
             ts_array_rows(from->samples, source));
    ts_apply(move->rank, TS_ON_EITHER, &ts_op_copy, ts_array_rows(to->numbers, target),
             ts_array_rows(from->numbers, source));
}

static void exchange(const Move *move, const TsLocalPart *to, const TsLocalPart *from)
{
    gint64 me = ts_comm_rank(move->rank, move->node->holders);
    TsRange held = {0, 0}, due = due_to(move, me);
    for (gint64 peer = 0; peer < move->counts.rows; peer++) {
        held = held_by(move, peer, held.first + held.size);
        if (peer != me)
            post(move, ts_receive_async, peer, to, overlap(due, held));
    }
    held = (TsRange){0, 0};
    for (gint64 peer = 0; peer <= me; peer++)
        held = held_by(move, peer, held.first + held.size);
    for (gint64 peer = 0; peer < move->counts.rows; peer++)
        if (peer != me)
            post(move, ts_send_async, peer, from, overlap(held, due_to(move, peer)));
    copy_own(move, to, due, from, held);
    for (guint i = 0; i < move->requests->len; i++)
        ts_wait(move->rank, move->requests->pdata[i]);
}

void ts_tree_move(const TsTree *tree, TsNode *node)
{
    if (node->splitters.size == node->holders.size || !ts_tree_is_in(tree, node->holders))
        return;
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    Move move = {tree->rank, node, ts_allocate(tree->rank, TS_I32, node->holders.size, 1), requests};
    gint64 me = ts_comm_rank(tree->rank, node->holders);
    if (tree->problem->has_data)
        ts_array_set(&move.counts, me, 0, (double)node->own->samples.rows);
    ts_allgather(tree->rank, node->holders, move.counts);

    g_autofree TsLocalPart *before = node->own;
    node->own = ts_local_part_new(tree, due_to(&move, me).size);
    node->own->centroid = before->centroid;
    exchange(&move, node->own, before);
    ts_local_part_drop_samples(tree, before);
    ts_release(tree->rank, move.counts);
}
