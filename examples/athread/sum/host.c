/* Pi as an integral, on every CPE of every rank. The CPEs add over their register buses, and the ranks by
 * MPI. */
#include <athread.h>
#include <math.h>
#include <mpi.h>

extern void SLAVE_FUN(integrate)(void);

int rank, ranks;
double area;

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    athread_init();

    double began = MPI_Wtime(), pi;
    athread_spawn(integrate, NULL);
    athread_join();
    MPI_Allreduce(&area, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("pi is %.9f, on %d CPEs in %.1f us\n", pi, 64 * ranks, 1e6 * (MPI_Wtime() - began));

    athread_halt();
    MPI_Finalize();
    return fabs(pi - M_PI) > 1e-9;
}
