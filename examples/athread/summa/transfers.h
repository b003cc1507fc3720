/* DMA that is started in one place and waited for in another. */
#pragma once

#include <slave.h>

typedef struct {
    volatile int reply;
    int started;
} Transfers;

/* `rows` runs of `columns` 4-byte values, which lie `pitch` values apart in main memory. */
static inline void start_get(Transfers *transfers, void *ldm, const void *memory, int rows, int columns,
                             long pitch)
{
    athread_get(PE_MODE, memory, ldm, 4 * rows * columns, &transfers->reply, 0, 4 * (pitch - columns),
                4 * columns);
    transfers->started++;
}

static inline void start_put(Transfers *transfers, void *memory, const void *ldm, int values)
{
    athread_put(PE_MODE, ldm, memory, 4 * values, &transfers->reply, 0, 0);
    transfers->started++;
}

static inline void wait_for(Transfers *transfers)
{
    while (transfers->reply != transfers->started)
        continue;
}

static inline void get(void *ldm, const void *memory, int values)
{
    Transfers transfers = {0, 0};
    start_get(&transfers, ldm, memory, 1, values, values);
    wait_for(&transfers);
}

static inline void put(void *memory, const void *ldm, int values)
{
    Transfers transfers = {0, 0};
    start_put(&transfers, memory, ldm, values);
    wait_for(&transfers);
}
