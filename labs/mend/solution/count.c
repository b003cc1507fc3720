/* Counts the samples of each cluster. */
#include "combine.h"
#include "cpe.h"
#include "lab.h"

#define SHARE (N / 64)

void count(void)
{
    int own_labels[SHARE];
    float own[K] = {0};
    volatile int reply = 0;
    athread_get(PE_MODE, &labels[_MYID * SHARE], own_labels, sizeof own_labels, &reply, 0, 0, 0);
    while (reply != 1)
        continue;
    for (int i = 0; i < SHARE; i++)
        own[own_labels[i]]++;
    add_over_cpes(own, K);
    if (_MYID == 0)
        put(table.counts, own, sizeof own);
}
