/* The MPE's part. The ranks add their tables by halving and doubling, with the nearest partner first. */
#include "lab.h"
#include "messages.h"
#include "own.h"

static float theirs[TABLE_VALUES];

/* Gives half of the values to the partner, finishes the other half with the ranks beyond, and swaps the
 * halves. */
static void halve_and_double(float *values, int count, int distance)
{
    if (distance == rank_count())
        return;
    int partner = own_rank() ^ distance, half = count / 2;
    float *kept = partner > own_rank() ? values : values + half;
    float *given = partner > own_rank() ? values + half : values;
    trade_with(partner, given, theirs, half);
    add_to(kept, theirs, half);
    halve_and_double(kept, half, 2 * distance);
    trade_with(partner, kept, given, half);
}

void assign(void)
{
    make_own_table();
    halve_and_double((float *)&table, TABLE_VALUES, 1);
}
