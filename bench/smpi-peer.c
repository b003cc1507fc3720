/* For scale.py: the update of one k-means iteration with k = 256 and d = 1,024, as an MPI program. */
#include <mpi.h>
#include <stdlib.h>

#define VALUES (1 << 18)

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    float *table = calloc(VALUES, sizeof *table);
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : table, table, VALUES, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Bcast(table, VALUES, MPI_FLOAT, 0, MPI_COMM_WORLD);
    free(table);
    MPI_Finalize();
    return 0;
}
