/* Where the CPEs begin. CPE 0 reads the MPE's orders, and passes them on. */
#include "assign.h"
#include "second-pass.h"
#include "stream.h"

static __thread_local Mailbox own_mailbox;

static void carry_out(Step step, Order order)
{
    if (step == SECOND_PASS)
        second_pass(order);
    else if (step >= ASSIGN && step <= STORE_SUMS)
        assign(step, order);
    else
        stream(step, order);
}

static void wait_for_order(Mailbox *mailbox)
{
    if (leads(WHOLE_MESH)) {
        long step;
        while ((step = mailbox->step) == IDLE)
            continue;
        MEMORY_FENCE();
        Words order;
        simd_load(order, &mailbox->order);
        simd_store(order, &own_mailbox.order);
        own_mailbox.step = step;
    }
    broadcast(WHOLE_MESH, &own_mailbox, offsetof(Mailbox, cg) / 4);
}

void serve(Mailbox *mailbox)
{
    get_for(WHOLE_MESH, &own_mailbox, run_of(mailbox, sizeof *mailbox / 4));
    cg = own_mailbox.cg;
    int stays = own_mailbox.step == STAY;
    while (own_mailbox.step != LEAVE) {
        carry_out(own_mailbox.step, own_mailbox.order);
        if (!stays)
            return;
        meet_whole_mesh();
        if (leads(WHOLE_MESH))
            mailbox->step = IDLE;
        wait_for_order(mailbox);
    }
}
