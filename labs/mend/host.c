/* The MPE's part: three kernels, one after the other. This file is right. */
#include <athread.h>

#include "lab.h"

extern void SLAVE_FUN(label)(void), SLAVE_FUN(count)(void), SLAVE_FUN(sum)(void);

void assign(void)
{
    athread_spawn(label, NULL);
    athread_join();
    athread_spawn(count, NULL);
    athread_join();
    athread_spawn(sum, NULL);
    athread_join();
}
