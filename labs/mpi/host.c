/* The MPE's part. Rank 0 adds up every rank's table, and sends the sum back to each. */
#include "lab.h"
#include "messages.h"
#include "own.h"

static float theirs[TABLE_VALUES];

static void add_over_ranks(float *values, int count)
{
    if (own_rank() != 0) {
        send_to(0, values, count);
        receive_from(0, values, count);
        return;
    }
    for (int rank = 1; rank < rank_count(); rank++) {
        receive_from(rank, theirs, count);
        add_to(values, theirs, count);
    }
    for (int rank = 1; rank < rank_count(); rank++)
        send_to(rank, values, count);
}

void assign(void)
{
    make_own_table();
    add_over_ranks((float *)&table, TABLE_VALUES);
}
