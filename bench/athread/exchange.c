/* Each rank's CPEs add a vector over the whole mesh ROUNDS times, as the k-means paper's code does for each
 * distance. That is 2 puts and 14 gets on each CPE. The ranks then add their sums. */
#ifdef __sw_slave__
#include <simd.h>
#include <slave.h>

extern float total;

void kernel(void)
{
    floatv4 sum, part;
    for (int round = 0; round < ROUNDS; round++) {
        sum = 1;
        simd_putr(sum, 8);
        for (int i = 0; i < 7; i++)
            sum += simd_getr(part);
        simd_putc(sum, 8);
        for (int i = 0; i < 7; i++)
            sum += simd_getc(part);
    }
    if (_MYID == 0)
        total = simd_vextf0(sum);
}
#else
#include <athread.h>
#include <mpi.h>

extern void SLAVE_FUN(kernel)(void);
float total;

int main(int argc, char **argv)
{
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    athread_init();
    athread_spawn(kernel, NULL);
    athread_join();
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return total != 64 * ranks;
}
#endif
