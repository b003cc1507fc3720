/* The CPEs' part: one request of DMA each way. */
#include <slave.h>

#include "lab.h"

#define SHARE (N / 64)

__thread_local float own[SHARE];
__thread_local volatile int reply;

void kernel(void)
{
    reply = 0;
    athread_get(PE_MODE, &in[_MYID * SHARE], own, sizeof own, &reply, 0, 0, 0);
    while (reply != 1)
        continue;
    for (int i = 0; i < SHARE; i++)
        own[i] *= 2;
    athread_put(PE_MODE, own, &out[_MYID * SHARE], sizeof own, &reply, 0, 0);
    while (reply != 2)
        continue;
}
