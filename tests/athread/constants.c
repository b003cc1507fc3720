/* Uses every part of the machine once, so that each constant has a say in its result. */
#include "cases.h"

#define FLOATS 1024

float rows[64][2 * FLOATS] __attribute__((aligned(128))), total;
int rounds;

#ifdef __sw_slave__
__thread_local float own[FLOATS];
__thread_local int numbers[64];
__thread_local volatile int reply;

static void move_data(void)
{
    float *row = rows[_MYID];
    athread_get(PE_MODE, row, own, sizeof own, &reply, 0, 0, 0);
    dma_wait(&reply, 1);
    athread_get(PE_MODE, row, own, 512, &reply, 0, 96, 32);
    for (int i = 0; i < 8; i++)
        athread_get(PE_MODE, row + 64 * i, own + 128 + 8 * i, 32, &reply, 0, 0, 0);
    athread_put(PE_MODE, own + 512, row + FLOATS, 2048, &reply, 0, 0);
    athread_put(PE_MODE, own + 512, row + FLOATS + 512, 4, &reply, 0, 0);
    dma_wait(&reply, 12);
    /* Puts with no get among the last few, and of parts of a line. */
    for (int i = 0; i < 4; i++)
        athread_put(PE_MODE, own, row + FLOATS + 256 * i, i < 2 ? 1024 : 32 * i, &reply, 0, 0);
    dma_wait(&reply, 16);
}

static void pass_messages(void)
{
    long word = 0;
    for (int i = 0; i < 32; i++) {
        if (_COL == 0)
            simd_putr(word, 8);
        else
            own[0] /= simd_getr(word) + own[1];
    }
    athread_syn(ARRAY_SCOPE, 0xffff);
}

void kernel(void)
{
    move_data();
    pass_messages();
    for (int i = 0, count = rounds; i < count; i++) {
        numbers[i + 1] = numbers[numbers[i] * count];
        own[i + 1] = own[numbers[i]] / (own[i] + 1);
    }
    total = own[20];
}

#else
#include <mpi.h>
#include <time.h>

DECLARE(kernel)

static int by_value(const void *a, const void *b)
{
    return *(const float *)a > *(const float *)b;
}

static void use_mpe(void)
{
    for (int i = 0; i < 4; i++)
        memcpy(rows[4], rows[0], 4 * sizeof rows[0]);
    for (int i = 0; i < 10 * rounds; i++)
        total += rows[i % 64][0];
    qsort(rows[0], 8, sizeof(float), by_value);
    total += time(NULL) < 0;
    fputs("\n", stderr);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    rounds = 20;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) {
        athread_init();
        athread_spawn(kernel, NULL);
        athread_join();
    }
    use_mpe();
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, rows, 8 * FLOATS, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Scatter(rows[0], 1, MPI_FLOAT, rows[1], 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
    int opposite = (rank + ranks / 2) % ranks;
    MPI_Sendrecv(rows[0], 32 * FLOATS, MPI_FLOAT, opposite, 0, rows[32], 32 * FLOATS, MPI_FLOAT, opposite, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
#endif
