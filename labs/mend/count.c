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
    while (reply != SHARE)
        continue;
    for (int i = 0; i < SHARE; i++)
        own[own_labels[i]]++;
    for (int j = 0; j < K; j++)
        table.counts[j] += own[j];
}
