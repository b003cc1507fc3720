/* The CPEs double BYTES of floats in place, in tiles of TILE that are dealt round. */
#define COUNT (BYTES / sizeof(float))

float *values;

#ifdef __sw_slave__
#include <slave.h>

__thread_local float tile[TILE];
__thread_local volatile int reply;

void twice(void)
{
    float *all = values;
    for (size_t first = _MYID * TILE; first + TILE <= COUNT; first += 64 * TILE) {
        reply = 0;
        athread_get(PE_MODE, all + first, tile, sizeof tile, &reply, 0, 0, 0);
        while (reply != 1)
            continue;
        for (int i = 0; i < TILE; i++)
            tile[i] *= 2;
        athread_put(PE_MODE, tile, all + first, sizeof tile, &reply, 0, 0);
        while (reply != 2)
            continue;
    }
}

#else
#include <athread.h>
#include <mpi.h>

extern void SLAVE_FUN(twice)(void);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    values = calloc(COUNT, sizeof *values);
    athread_init();
    athread_spawn(twice, NULL);
    /* So that all ranks have a kernel under way at once. */
    MPI_Barrier(MPI_COMM_WORLD);
    athread_join();
    MPI_Finalize();
    return 0;
}
#endif
