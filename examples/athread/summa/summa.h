/* k-means with its distances cut as SUMMA cuts a product of matrices (van de Geijn and Watts, 1997). The rows
 * of the mesh share out a tile of samples, and its columns a block of centroids. Each value is fetched by one
 * CPE, which hands it to the other seven of its row or column. */
#pragma once

#define SIDE 8 /* of the mesh */
#define CPES (SIDE * SIDE)

/* What one CPE works on at a time. Each is a multiple of 4. */
#ifndef SAMPLES
#define SAMPLES 32
#endif
#ifndef CENTROIDS
#define CENTROIDS 32
#endif
#ifndef PANEL
#define PANEL 32 /* dimensions */
#endif

/* Whether a tile is reduced into the sums during the next tile, or before it. */
#ifndef OVERLAP
#define OVERLAP 1
#endif

#define TILE (SIDE * SAMPLES)
#define BLOCK (SIDE * CENTROIDS)

/* One CG's part. Zeros fill the samples and labels to whole tiles, the centroids to whole blocks, and each
 * row to `d` values, which are whole panels for a side of the mesh and whole vectors for each CPE. */
typedef struct {
    long k, d;
    float *samples, *centroids;
    float *sums, *counts; /* one table, for MPI */
    int *labels;
    long first_to_label;             /* the tile of this launch */
    long first_to_add, count_to_add; /* an earlier tile, which is labelled and not yet in the sums */
} Job;

static inline long round_up(long count, long unit)
{
    return (count + unit - 1) / unit * unit;
}
