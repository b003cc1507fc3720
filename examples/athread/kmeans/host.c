/* The MPE's part of all levels: it cuts the job, has the CPEs assign, and adds the sums by MPI.
 * The first k samples are the first centroids. */
#include <athread.h>
#include <mpi.h>

#include "files.h"
#include "kmeans.h"

extern void SLAVE_FUN(level1)(), SLAVE_FUN(level2)(), SLAVE_FUN(level3)(), SLAVE_FUN(blocked)();
extern void SLAVE_FUN(move_to_means)();

typedef struct {
    void *kernel;
    Job job;
    int cgs; /* that share out the centroids */
    MPI_Comm same_samples, same_centroids;
    int *labels; /* of all samples; those of other ranks are 0 */
} Cg;

/* ---- Cutting ---- */

/* The smallest divisor of `workers` over which k centroids of d dimensions fit. */
static int smallest_group(int workers, int k, int d)
{
    for (int group = 1; group <= workers; group++)
        if (workers % group == 0 && samples_that_fit(share_of(k, group, 0).size, d) >= 1)
            return group;
    give_up(3, "%d centroids do not fit the LDM; take a higher level, or in level3 more ranks\n", k);
    return 0;
}

static Cg cut(const char *level, Samples all, int k)
{
    static Mailbox mailbox;
    int rank, ranks, group = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Cg cg = {.cgs = 1};
    if (strcmp(level, "level1") == 0 || strcmp(level, "blocked") == 0) {
        cg.kernel = strcmp(level, "level1") == 0 ? SLAVE_FUN(level1) : SLAVE_FUN(blocked);
        group = smallest_group(1, k, all.d);
    } else if (strcmp(level, "level2") == 0) {
        cg.kernel = SLAVE_FUN(level2);
        group = smallest_group(CPES, k, all.d);
    } else if (strcmp(level, "level3") == 0) {
        cg.kernel = SLAVE_FUN(level3);
        group = cg.cgs = smallest_group(ranks, k, share_of(all.d, CPES, 0).size);
    } else {
        give_up(2, "'%s' is not one of level1, level2, level3, blocked\n", level);
    }

    /* The CGs that share samples are neighbours, and so within a supernode. */
    MPI_Comm_split(MPI_COMM_WORLD, rank / cg.cgs, rank, &cg.same_samples);
    MPI_Comm_split(MPI_COMM_WORLD, rank % cg.cgs, rank, &cg.same_centroids);
    Share samples = share_of(all.n, ranks / cg.cgs, rank / cg.cgs), own = share_of(k, cg.cgs, rank % cg.cgs);
    long values = (long)own.size * all.d;
    float *centroids = memcpy(malloc(4 * values), all.values + (long)own.first * all.d, 4 * values);
    cg.labels = calloc(all.n, sizeof(int));
    float *table = calloc(values + own.size, sizeof(float));
    cg.job = (Job){.n = samples.size,
                   .k = own.size,
                   .d = all.d,
                   .first_centroid = own.first,
                   .group = group,
                   .samples = all.values + (long)samples.first * all.d,
                   .centroids = centroids,
                   .sums = table,
                   .counts = table + values,
                   .labels = cg.labels + samples.first,
                   .mailbox = &mailbox};
    return cg;
}

/* ---- An iteration ---- */

/* In Level 3, the CGs of a group find the nearest of their nearest, for each sample. */
static void answer_cpes(const Cg *cg)
{
    Mailbox *mailbox = cg->job.mailbox;
    for (int sample = 0; sample < cg->job.n; sample++) {
        while (mailbox->asked != sample + 1)
            continue;
        Nearest own = {mailbox->nearest.distance, mailbox->nearest.index}, nearest;
        MPI_Allreduce(&own, &nearest, 1, MPI_FLOAT_INT, MPI_MINLOC, cg->same_samples);
        mailbox->nearest.index = nearest.index;
        mailbox->answered = sample + 1;
    }
}

static void assign(Cg *cg)
{
    cg->job.mailbox->asked = cg->job.mailbox->answered = 0;
    __real_athread_spawn(cg->kernel, &cg->job);
    if (cg->cgs > 1)
        answer_cpes(cg);
    athread_join();
}

/* Returns whether any centroid has moved. */
static int update(Cg *cg)
{
    int k = cg->job.k, d = cg->job.d;
    MPI_Allreduce(MPI_IN_PLACE, cg->job.sums, k * d + k, MPI_FLOAT, MPI_SUM, cg->same_centroids);
    cg->job.mailbox->moved = 0;
    athread_spawn(move_to_means, &cg->job);
    athread_join();
    int moved = cg->job.mailbox->moved > 0;
    MPI_Allreduce(MPI_IN_PLACE, &moved, 1, MPI_INT, MPI_LOR, cg->same_samples);
    return moved;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc != 5 && argc != 6)
        give_up(2, "usage: kmeans level1|level2|level3|blocked DATA.csv K LABELS [ITERATIONS]\n");
    Samples all = read_samples(argv[2], strcmp(argv[1], "blocked") == 0 ? 4 : 1);
    int k = atoi(argv[3]), most = argc == 6 ? atoi(argv[5]) : 300;
    if (k < 1 || k > all.n || most < 1)
        give_up(2, "K must be from 1 to %d, and ITERATIONS at least 1\n", all.n);
    Cg cg = cut(argv[1], all, k);
    athread_init();

    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    int iterations = 0;
    for (int moved = 1; moved && iterations < most; iterations++) {
        assign(&cg);
        moved = update(&cg);
    }
    if (rank == 0)
        printf("%d iterations of %.6g s, in groups of %d\n", iterations, (MPI_Wtime() - began) / iterations,
               cg.job.group);

    MPI_Allreduce(MPI_IN_PLACE, cg.labels, all.n, MPI_INT, MPI_MAX, cg.same_centroids);
    if (rank == 0)
        write_labels(argv[4], cg.labels, all.n);
    athread_halt();
    MPI_Finalize();
    return 0;
}
