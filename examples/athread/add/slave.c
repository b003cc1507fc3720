/* Each CPE brings its part of the arrays into its LDM a tile at a time, adds there, and puts the sums back.
 */
#include <slave.h>

#define N (64 * 16384)
#define TILE 2048

extern float a[N], b[N], c[N]; /* in main memory */

__thread_local float x[TILE], y[TILE]; /* in the LDM of each CPE */
__thread_local volatile int reply;

void add(void)
{
    int first = athread_get_id(-1) * (N / 64);
    for (int at = first; at < first + N / 64; at += TILE) {
        reply = 0;
        athread_get(PE_MODE, &a[at], x, sizeof x, &reply, 0, 0, 0);
        athread_get(PE_MODE, &b[at], y, sizeof y, &reply, 0, 0, 0);
        while (reply != 2)
            continue;
        for (int i = 0; i < TILE; i++)
            x[i] += y[i];
        athread_put(PE_MODE, x, &c[at], sizeof x, &reply, 0, 0);
        while (reply != 3)
            continue;
    }
}
