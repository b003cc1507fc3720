/* The program around a student's assign(): it reads the data that the check has made, and writes the answer.
 */
#include <athread.h>
#include <mpi.h>

#include "lab.h"

#define ON_A_LINE __attribute__((aligned(128)))

float samples[N][D] ON_A_LINE, centroids[K][D] ON_A_LINE;
int labels[N] ON_A_LINE;
Table table ON_A_LINE;

static int read_data(const char *path, int rank)
{
    FILE *file = fopen(path, "rb");
    return file != NULL && fread(centroids, sizeof centroids, 1, file) == 1 &&
           fseek(file, rank * sizeof samples, SEEK_CUR) == 0 &&
           fread(samples, sizeof samples, 1, file) == 1 && fclose(file) == 0;
}

static int write_answer(const char *path, int rank)
{
    FILE *file = fopen(path, "r+b");
    return file != NULL && fseek(file, rank * (sizeof labels + sizeof table), SEEK_SET) == 0 &&
           fwrite(labels, sizeof labels, 1, file) == 1 && fwrite(&table, sizeof table, 1, file) == 1 &&
           fclose(file) == 0;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc != 3 || !read_data(argv[1], rank))
        return EXIT_FAILURE;
    athread_init();
    assign();
    if (!write_answer(argv[2], rank))
        return EXIT_FAILURE;
    MPI_Finalize();
    return EXIT_SUCCESS;
}
