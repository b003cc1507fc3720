/* DMA that waits for its end. */
#pragma once

#include <slave.h>

static inline void get(void *ldm, const void *memory, int bytes)
{
    volatile int reply = 0;
    athread_get(PE_MODE, memory, ldm, bytes, &reply, 0, 0, 0);
    while (reply != 1)
        continue;
}

static inline void put(void *memory, const void *ldm, int bytes)
{
    volatile int reply = 0;
    athread_put(PE_MODE, ldm, memory, bytes, &reply, 0, 0);
    while (reply != 1)
        continue;
}
