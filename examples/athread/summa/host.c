/* The MPE's part: the ranks share out the samples, and add up their sums by MPI.
 *
 *     summa N D K ITERATIONS [SAMPLES LABELS]
 *
 * SAMPLES holds N rows of D raw f32 values, of which the first K are the first centroids. Without it all
 * samples are 0, which takes the same time. */
#include <athread.h>
#include <mpi.h>

#include "summa.h"

extern void SLAVE_FUN(assign)(), SLAVE_FUN(reduce)(), SLAVE_FUN(move_to_means)();

static int rank, ranks;

static void give_up(const char *message, const char *subject)
{
    fprintf(stderr, "summa: %s %s\n", message, subject);
    exit(2);
}

/* DMA is fastest from the start of a line of 128 B. */
static void *zeros(long values)
{
    char *block = calloc(4 * values + 128, 1);
    if (block == NULL)
        give_up("there is no memory for", "the arrays");
    return block + round_up((long)block, 128) - (long)block;
}

static long first_sample(long n, int of_rank)
{
    return n * of_rank / ranks;
}

static Job make_job(long own, long d, long k)
{
    Job job = {.k = k};
    job.d = round_up(d, 4 * CPES);
    while (job.d % (SIDE * PANEL) != 0)
        job.d += 4 * CPES;
    job.samples = zeros(round_up(own, TILE) * job.d);
    job.labels = zeros(round_up(own, TILE));
    job.centroids = zeros(round_up(k, BLOCK) * job.d);
    job.sums = zeros(k * job.d + k);
    job.counts = job.sums + k * job.d;
    return job;
}

static void read_rows(const char *path, long d, long first, long count, float *rows, long pitch)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL || fseek(file, 4 * first * d, SEEK_SET) != 0)
        give_up("cannot read", path);
    for (long i = 0; i < count; i++)
        if (fread(rows + i * pitch, 4, d, file) != (size_t)d)
            give_up("there are too few samples in", path);
    fclose(file);
}

/* The ranks take turns. */
static void write_labels(const char *path, const int *labels, long own)
{
    for (int writer = 0; writer < ranks; writer++) {
        if (rank == writer) {
            FILE *file = fopen(path, rank == 0 ? "w" : "a");
            for (long i = 0; file != NULL && i < own; i++)
                fprintf(file, "%d\n", labels[i]);
            if (file == NULL || fclose(file) != 0)
                give_up("cannot write", path);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void iterate(Job *job, long own)
{
    for (long first = 0; first < own; first += TILE) {
        job->first_to_label = first;
        athread_spawn(assign, job);
        athread_join();
        job->first_to_add = first;
        job->count_to_add = own - first < TILE ? own - first : TILE;
        if (!OVERLAP || first + TILE >= own) {
            athread_spawn(reduce, job);
            athread_join();
            job->count_to_add = 0;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, job->sums, job->k * job->d + job->k, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    athread_spawn(move_to_means, job);
    athread_join();
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 5 && argc != 7)
        give_up("give", "N D K ITERATIONS [SAMPLES LABELS]");
    long n = atol(argv[1]), d = atol(argv[2]), k = atol(argv[3]);
    if (d < 1 || k < 1 || k > n)
        give_up("D must be at least 1, and K", "from 1 to N");
    long first = first_sample(n, rank), own = first_sample(n, rank + 1) - first;
    static Job job;
    job = make_job(own, d, k);
    if (argc == 7) {
        read_rows(argv[5], d, first, own, job.samples, job.d);
        read_rows(argv[5], d, 0, k, job.centroids, job.d);
    }
    athread_init();

    MPI_Barrier(MPI_COMM_WORLD);
    for (int iteration = 1; iteration <= atoi(argv[4]); iteration++) {
        double began = MPI_Wtime();
        iterate(&job, own);
        if (rank == 0)
            printf("iteration %d %.6g\n", iteration, MPI_Wtime() - began);
    }

    if (argc == 7)
        write_labels(argv[6], job.labels, own);
    athread_halt();
    MPI_Finalize();
    return 0;
}
