/* The CPEs' part: each reads its strip once, with a halo of one row above and one below. */
#include "cpe.h"
#include "lab.h"
#include "row.h"

#define SHARE (H / 64)

__thread_local float in[SHARE + 2][W + 2], out[W];

void kernel(void)
{
    get(in, grid[_MYID * SHARE], sizeof in);
    for (int i = 0; i < SHARE; i++) {
        smooth_row(out, in[i], in[i + 1], in[i + 2]);
        put(smooth[_MYID * SHARE + i], out, sizeof out);
    }
}
