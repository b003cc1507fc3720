/* A rank's own work: its CPEs label its samples, and its MPE adds them up. */
#pragma once

#include <athread.h>

#include "lab.h"

extern void SLAVE_FUN(kernel)(void);

static inline void make_own_table(void)
{
    athread_spawn(kernel, NULL);
    athread_join();
    for (int i = 0; i < N; i++) {
        for (int u = 0; u < D; u++)
            table.sums[labels[i]][u] += samples[i][u];
        table.counts[labels[i]]++;
    }
}
