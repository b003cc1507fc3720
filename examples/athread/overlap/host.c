/* Times one kernel with one buffer and with two. With two, a tile arrives while the last is worked on.
 * That helps one CPE. It does not help 64, which already take turns at the memory controller. */
#include <athread.h>

#include "overlap.h"

extern void SLAVE_FUN(one_buffer)(void), SLAVE_FUN(two_buffers)(void);

double values[64][SHARE] __attribute__((aligned(128))), sums[64];

static int run(const char *name, void *kernel, int cpes)
{
    struct timeval began, ended;
    memset(sums, 0, sizeof sums);
    athread_set_num_threads(cpes);
    gettimeofday(&began, NULL);
    __real_athread_spawn(kernel, NULL);
    athread_join();
    gettimeofday(&ended, NULL);

    int wrong = 0;
    for (int id = 0; id < cpes; id++)
        wrong += sums[id] != SHARE * polynomial(id);
    long us = (ended.tv_sec - began.tv_sec) * 1000000 + ended.tv_usec - began.tv_usec;
    printf("%s on %d: %ld us, %d wrong\n", name, cpes, us, wrong);
    return wrong;
}

int main(void)
{
    for (int id = 0; id < 64; id++)
        for (int i = 0; i < SHARE; i++)
            values[id][i] = id;
    athread_init();
    int wrong = 0;
    for (int cpes = 1; cpes <= 64; cpes *= 64) {
        wrong += run("one buffer", SLAVE_FUN(one_buffer), cpes);
        wrong += run("two buffers", SLAVE_FUN(two_buffers), cpes);
    }
    athread_halt();
    return wrong != 0;
}
