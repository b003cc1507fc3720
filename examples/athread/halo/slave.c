/* Each CPE keeps its tile in LDM for all the steps, and puts its edges into its neighbours' halos by RMA.
 *
 * No step needs a barrier. A neighbour can be one step ahead and no more, as it waits for this CPE's edge. So
 * two sets of halos, used by turns, are enough. */
#include <crts.h>

#include "halo.h"

enum {
    UP,
    DOWN,
    LEFT,
    RIGHT,
    SIDES
}; /* side ^ 1 is the opposite one */

__thread_local double tiles[2][TILE + 2][TILE + 2]; /* with a border for the halos */
__thread_local double edges[SIDES][TILE], halos[2][SIDES][TILE];
__thread_local crts_rply_t sent, arrived[2][SIDES];

/* -1 at the edge of the plate. */
static int neighbour(int side)
{
    int row = CRTS_rid + (side == DOWN) - (side == UP), column = CRTS_cid + (side == RIGHT) - (side == LEFT);
    return row >= 0 && row < 8 && column >= 0 && column < 8 ? 8 * row + column : -1;
}

/* The cell at place i along a side. Depth 0 is the border, and 1 the tile's own edge. */
static double *cell_of(double tile[][TILE + 2], int side, int depth, int i)
{
    int across = side == UP || side == LEFT ? depth : TILE + 1 - depth;
    return side == UP || side == DOWN ? &tile[across][i + 1] : &tile[i + 1][across];
}

static void exchange(double tile[][TILE + 2], int step)
{
    int turn = step % 2, puts = 0;
    sent = 0;
    for (int side = 0; side < SIDES; side++) {
        if (neighbour(side) < 0)
            continue;
        for (int i = 0; i < TILE; i++)
            edges[side][i] = *cell_of(tile, side, 1, i);
        CRTS_rma_iput(edges[side], &sent, sizeof edges[side], neighbour(side), halos[turn][side ^ 1],
                      &arrived[turn][side ^ 1]);
        puts++;
    }
    for (int side = 0; side < SIDES; side++) {
        if (neighbour(side) >= 0)
            CRTS_rma_wait_value(&arrived[turn][side], step / 2 + 1);
        for (int i = 0; i < TILE; i++)
            *cell_of(tile, side, 0, i) = neighbour(side) >= 0 ? halos[turn][side][i] : 0;
    }
    CRTS_rma_wait_value(&sent, puts);
}

static void relax(double (*restrict next)[TILE + 2], double (*restrict tile)[TILE + 2])
{
    for (int row = 1; row <= TILE; row++)
        for (int column = 1; column <= TILE; column++)
            next[row][column] = (tile[row - 1][column] + tile[row + 1][column] + tile[row][column - 1] +
                                 tile[row][column + 1]) /
                                4;
}

void spread(Job *shared)
{
    Job job = *shared;
    double *corner = job.plate + (CRTS_rid * SIDE + CRTS_cid) * TILE;
    for (int row = 0; row < TILE; row++)
        CRTS_dma_get(&tiles[0][row + 1][1], corner + row * SIDE, TILE * sizeof *corner);
    for (int side = 0; side < SIDES; side++)
        arrived[0][side] = arrived[1][side] = 0;
    CRTS_ssync_array(); /* no reply may come before its word is 0 */

    for (int step = 0; step < job.steps; step++) {
        exchange(tiles[step % 2], step);
        relax(tiles[(step + 1) % 2], tiles[step % 2]);
    }
    for (int row = 0; row < TILE; row++)
        CRTS_dma_put(corner + row * SIDE, &tiles[job.steps % 2][row + 1][1], TILE * sizeof *corner);
}
