/* The CPEs' part. Each of the 64 runs kernel(), and knows its own number as _MYID. */
#include <slave.h>

#include "lab.h"
#include "nearest.h"

void kernel(void)
{
}
