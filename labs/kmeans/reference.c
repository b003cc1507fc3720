/* `reference SEED` writes the data of one check. `reference SEED ANSWER` names the first fault of an answer.
 *
 * The values are small whole numbers. Their distances and sums are exact in f32, in any order and in the
 * expanded form, so a right answer has no rounding to be forgiven. */
#include <stdio.h>
#include <stdlib.h>

#include "lab.h"

static struct {
    float centroids[K][D], samples[RANKS][N][D];
} data;

static struct {
    int labels[N];
    Table table;
} answers[RANKS];

static Table right; /* for the program's own labels */

static void fill(float *values, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        values[i] = lrand48() >> 27;
}

static float distance(const float *x, int centroid)
{
    float sum = 0;
    for (int u = 0; u < D; u++)
        sum += (x[u] - data.centroids[centroid][u]) * (x[u] - data.centroids[centroid][u]);
    return sum;
}

#define FAIL(rank, ...) (RANKS > 1 && printf("on rank %d, ", rank), printf(__VA_ARGS__), exit(EXIT_FAILURE))

/* It also adds the sample to the right table. */
static void judge_label(int rank, int i)
{
    const float *x = data.samples[rank][i];
    int label = answers[rank].labels[i];
    if (label < 0 || label >= K)
        FAIL(rank, "labels[%d] is %d, which is no centroid's number\n", i, label);
    float own = distance(x, label);
    for (int j = 0; j < K; j++)
        if (distance(x, j) < own)
            FAIL(rank, "labels[%d] is %d, at a squared distance of %.0f, but centroid %d is at %.0f\n", i,
                 label, own, j, distance(x, j));
    for (int u = 0; u < D; u++)
        right.sums[label][u] += x[u];
    right.counts[label]++;
}

static void judge_table(int rank)
{
    const Table *own = &answers[rank].table;
    for (int j = 0; j < K; j++)
        for (int u = 0; u < D; u++)
            if (own->sums[j][u] != right.sums[j][u])
                FAIL(rank, "table.sums[%d][%d] is %.9g, and should be %.0f\n", j, u, own->sums[j][u],
                     right.sums[j][u]);
    for (int j = 0; j < K; j++)
        if (own->counts[j] != right.counts[j])
            FAIL(rank, "table.counts[%d] is %.9g, and should be %.0f\n", j, own->counts[j], right.counts[j]);
}

int main(int argc, char **argv)
{
    srand48(atol(argv[1]));
    fill((float *)&data, sizeof data);
    if (argc == 2)
        return fwrite(&data, sizeof data, 1, stdout) != 1;

    FILE *file = fopen(argv[2], "rb");
    if (file == NULL || fread(answers, sizeof answers, 1, file) != 1) {
        puts("the program ended before assign() had returned");
        return EXIT_FAILURE;
    }
    for (int rank = 0; rank < RANKS; rank++)
        for (int i = 0; i < N; i++)
            judge_label(rank, i);
    for (int rank = 0; WANTS_TABLE && rank < RANKS; rank++)
        judge_table(rank);
    return EXIT_SUCCESS;
}
