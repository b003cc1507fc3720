/* An MPI program for SMPI to time: one broadcast of 4,000,000 floats. */
#include <mpi.h>
#include <stdio.h>

#define COUNT 4000000

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    float *values = SMPI_SHARED_MALLOC(COUNT * sizeof *values);
    MPI_Bcast(values, COUNT, MPI_FLOAT, 0, MPI_COMM_WORLD);
    printf("%.9f\n", MPI_Wtime());
    SMPI_SHARED_FREE(values);
    return MPI_Finalize();
}
