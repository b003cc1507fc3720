/* The MPE's part: it starts kernel() on the 64 CPEs, and waits for them. */
#include <athread.h>

#include "lab.h"

extern void SLAVE_FUN(kernel)(void);

void assign(void)
{
    athread_spawn(kernel, NULL);
    athread_join();
}
