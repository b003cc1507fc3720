/* The CPEs' part. They add their tables over the buses, and one of them writes the sum. */
#include "mesh.h"
#include "share.h"

__thread_local Table own;

void kernel(void)
{
    do_own_share(&own);
    add_over_mesh((float *)&own, TABLE_VALUES);
    if (_MYID == 0)
        put(&table, &own, sizeof own);
}
