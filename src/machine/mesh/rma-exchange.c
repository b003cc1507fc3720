/* The protocols of broadcasts and reductions on a chip with RMA, as templates/kmeans/sw26010-pro/lines.h has
 * them.
 *
 * A transfer does not ask whether the other CPE is ready, so the members first meet at a barrier. What is to
 * be combined lands in an inbox, which has a slot for each member. */
#include "machine/mesh/rma-exchange.h"

#define SLOT_BYTES 256

static TsGroup members_of(const TsCore *core, const TsLineExchange *line)
{
    return ts_line_members(core->id, line->axis, line->places);
}

static TsGroup others_of(const TsCore *core, const TsLineExchange *line)
{
    return members_of(core, line) & ~TS_CPE_BIT(core->id);
}

static int index_of(const TsCore *core, const TsLineExchange *line)
{
    return ts_group_size(members_of(core, line) & (TS_CPE_BIT(core->id) - 1));
}

/* One request for each other member, and then the wait for them all. The members do not all begin with the
 * same one. */
static void request_of_each(TsCore *core, const TsLineExchange *line, TsRma rma)
{
    TsGroup others = others_of(core, line), later = others >> core->id << core->id;
    const TsGroup in_turn[] = {later, others & ~later};
    TsRmaTicket last = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(in_turn); i++) {
        TS_FOR_MEMBERS (id, in_turn[i]) {
            rma.others = TS_CPE_BIT(id);
            TsRmaTicket ticket = ts_core_rma(core, &rma);
            if (ticket.done_s > last.done_s)
                last = ticket;
        }
    }
    ts_core_rma_wait(core, last);
}

/* A broadcast reaches a whole line, so part of one needs a put for each member. */
static void send_to_others(TsCore *core, const TsLineExchange *line, gint64 bytes)
{
    TsRma put = {.others = others_of(core, line), .bytes = bytes};
    if (line->places == TS_WHOLE_LINE)
        ts_core_rma_wait(core, ts_core_rma(core, &put));
    else
        request_of_each(core, line, put);
}

static void receive_from(TsCore *core, TsGroup senders)
{
    TS_FOR_MEMBERS (id, senders)
        ts_core_rma_receive(core, (int)id);
}

static gint64 vectors_in(const TsLineExchange *line, gint64 bytes)
{
    return (bytes + line->part_bytes - 1) / line->part_bytes;
}

static void combine_slots(TsCore *core, const TsLineExchange *line, gint64 bytes)
{
    gint64 parts = (ts_group_size(line->places) - 1) * vectors_in(line, bytes);
    ts_core_issue(core, TS_TIME_REGISTER, (double)parts * line->combine_cycles);
}

static void broadcast(TsCore *core, const TsLineExchange *line)
{
    TsGroup root = ts_line_members(core->id, line->axis, TS_CPE_BIT(line->root));
    if (root == TS_CPE_BIT(core->id))
        send_to_others(core, line, line->bytes);
    else
        receive_from(core, root);
}

static void reduce_all_to_all(TsCore *core, const TsLineExchange *line)
{
    send_to_others(core, line, line->bytes);
    receive_from(core, others_of(core, line));
    combine_slots(core, line, line->bytes);
}

/* Each member answers for a share of a longer block. It gets the others' parts of that a slot at a time,
 * combines them with its own, and sends the result round. */
static void reduce_by_shares(TsCore *core, const TsLineExchange *line)
{
    TsRange vectors =
        ts_share(vectors_in(line, line->bytes), ts_group_size(line->places), index_of(core, line));
    gint64 bytes = CLAMP(line->bytes - vectors.first * line->part_bytes, 0, vectors.size * line->part_bytes);
    for (gint64 done = 0; done < bytes; done += SLOT_BYTES) {
        gint64 part_bytes = MIN(SLOT_BYTES, bytes - done);
        request_of_each(core, line, (TsRma){.get = TRUE, .bytes = part_bytes});
        combine_slots(core, line, part_bytes);
    }
    send_to_others(core, line, bytes);
    receive_from(core, others_of(core, line));
}

void ts_rma_exchange_run(TsCore *core, const TsLineExchange *line)
{
    ts_core_barrier(core, members_of(core, line));
    if (!line->reduces)
        broadcast(core, line);
    else if (line->bytes <= SLOT_BYTES)
        reduce_all_to_all(core, line);
    else
        reduce_by_shares(core, line);
}
