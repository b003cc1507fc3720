/* The MPE's part. It adds up the 64 tables of the CPEs. */
#include <athread.h>

#include "lab.h"

extern void SLAVE_FUN(kernel)(void);
extern Table parts[64];

void assign(void)
{
    athread_spawn(kernel, NULL);
    athread_join();
    for (int cpe = 0; cpe < 64; cpe++)
        for (int i = 0; i < TABLE_VALUES; i++)
            ((float *)&table)[i] += ((float *)&parts[cpe])[i];
}
