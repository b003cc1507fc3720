/* Giving orders to the CPEs: by a spawn for each, or through the mailbox while they stay. */
#pragma once

#include <athread.h>

#include "arrays.h"

extern void SLAVE_FUN(serve)();

static UNCACHED Mailbox mailbox;
static int stays, is_ldm_kept;

static void post(Step step, Order order)
{
    mailbox.order = order;
    MEMORY_FENCE();
    mailbox.step = step;
}

static void wait_until_idle(void)
{
    while (mailbox.step != IDLE)
        continue;
    MEMORY_FENCE();
}

/* Returns when they are through. */
CALLED void on_cpes(Step step, Order order)
{
    post(step, order);
    if (stays > 0) {
        wait_until_idle();
        return;
    }
    athread_spawn(serve, &mailbox);
    athread_join();
}

/* Until end_stay() the CPEs are spawned only once. The pairs nest. */
static void begin_stay(int keeps_ldm)
{
    is_ldm_kept = keeps_ldm;
    if (stays++ > 0)
        return;
    post(STAY, (Order){0});
    athread_spawn(serve, &mailbox);
    wait_until_idle();
}

static void end_stay(void)
{
    is_ldm_kept = 0;
    if (--stays > 0)
        return;
    post(LEAVE, (Order){0});
    athread_join();
}

static void pick_from_distances(const Cg *cg, Nearest *nearest, long count)
{
    for (long i = 0; i < count; i++) {
        nearest[i] = NO_CENTROID;
        pick_nearest(&nearest[i], cg->distances + i * cg->k, cg->first_centroid, cg->k);
    }
}

static void on_mpe(Step step, Order order)
{
    const Cg *cg = &mailbox.cg;
    if (step == CLEAR)
        memset(order.to, 0, order.count * sizeof(float));
    else if (step == ADD)
        add_values(order.to, order.from, order.count);
    else if (step == KEEP_NEAREST)
        keep_nearest(order.to, order.from, order.count);
    else if (step == COUNT_CHANGES)
        cg->counts[cg->k] = count_changes(order.to, order.from, order.count);
    else if (step == PICK_NEAREST)
        pick_from_distances(cg, order.to, order.count);
    else
        for (long j = 0; j < cg->k; j++)
            move_to_mean(cg->centroids + j * cg->d, cg->sums + j * cg->d, cg->counts[j], cg->origin, cg->d);
}

/* The MPE does it, if the arrays are too short to repay a launch or the CPEs keep their LDM. */
CALLED void on_either(Step step, Order order)
{
    static const long least_on_cpes[] = {[CLEAR] = CLEAR_ON_CPES_FROM,
                                         [ADD] = ADD_ON_CPES_FROM,
                                         [KEEP_NEAREST] = KEEP_NEAREST_ON_CPES_FROM,
                                         [COUNT_CHANGES] = COUNT_CHANGES_ON_CPES_FROM,
                                         [MOVE_TO_MEANS] = MOVE_TO_MEANS_ON_CPES_FROM};
    if (is_ldm_kept || order.count < least_on_cpes[step])
        on_mpe(step, order);
    else
        on_cpes(step, order);
}
