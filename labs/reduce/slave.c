/* The CPEs' part. Each puts its own table into main memory, for the MPE to add. */
#include "share.h"

Table parts[64]; /* in main memory */

__thread_local Table own;

void kernel(void)
{
    do_own_share(&own);
    put(&parts[_MYID], &own, sizeof own);
}
