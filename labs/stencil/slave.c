/* The CPEs' part: each has a strip of rows, and reads three rows for each one that it writes. */
#include "cpe.h"
#include "lab.h"
#include "row.h"

#define SHARE (H / 64)

__thread_local float in[3][W + 2], out[W];

void kernel(void)
{
    for (int i = _MYID * SHARE; i < (_MYID + 1) * SHARE; i++) {
        get(in, grid[i], sizeof in);
        smooth_row(out, in[0], in[1], in[2]);
        put(smooth[i], out, sizeof out);
    }
}
