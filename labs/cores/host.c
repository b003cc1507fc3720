/* The MPE's part. So far it does all the work itself. */
#include <athread.h>

#include "lab.h"
#include "nearest.h"

extern void SLAVE_FUN(kernel)(void);

void assign(void)
{
    for (int i = 0; i < N; i++)
        labels[i] = nearest_to(samples[i], centroids);
}
