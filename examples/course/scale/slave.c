/* The CPEs' part. Each of the 64 knows its own number as _MYID. */
#include <slave.h>

#include "lab.h"

#define SHARE (N / 64)

void kernel(void)
{
    for (int i = _MYID * SHARE; i < (_MYID + 1) * SHARE; i++)
        out[i] = 2 * in[i];
}
