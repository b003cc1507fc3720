/* The root's time for two scatters in a row, of so many bytes a rank. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, ranks, bytes = atoi(argv[1]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *parts = calloc(ranks, bytes), *own = calloc(1, bytes);
    double took[2];
    for (int i = 0; i < 2; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double began = MPI_Wtime();
        MPI_Scatter(parts, bytes, MPI_BYTE, own, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
        took[i] = MPI_Wtime() - began;
    }
    if (rank == 0)
        printf("first %g\nsecond %g\n", took[0], took[1]);
    MPI_Finalize();
    return 0;
}
