/* What the MPE and the CPEs share, in the k-means of Li et al., "Large-Scale Hierarchical k-means for
 * Heterogeneous Many-Core Supercomputers", SC 2018. */
#pragma once

#define CPES 64
#define LDM_BYTES (63 * 1024) /* for buffers; the rest is for the stack */

typedef struct {
    int first, size;
} Share;

/* Shares differ by at most one, and the first are the larger. */
static inline Share share_of(int whole, int parts, int part)
{
    int size = whole / parts, extra = whole % parts;
    return (Share){part * size + (part < extra ? part : extra), size + (part < extra)};
}

/* A centroid, and how far it is. It has the layout of MPI_FLOAT_INT. */
typedef struct {
    float distance;
    int index;
} Nearest;

/* In Level 3, how CPE 0 has its MPE ask the other CGs. Each side writes `nearest`, and then its count. */
typedef struct {
    volatile Nearest nearest;
    volatile int asked, answered;
    int moved; /* CPEs that have moved a centroid in this iteration */
} Mailbox;

/* One CG's part of an iteration. */
typedef struct {
    int n, k, d;
    int first_centroid; /* of the k that this CG has */
    int group;          /* CPEs in Level 2, and CGs in Level 3, that share out the centroids */
    const float *samples;
    float *centroids, *sums, *counts;
    int *labels;
    Mailbox *mailbox;
} Job;

/* The samples that fit the LDM, with their labels, beside k centroids, sums and counts of d dimensions. Each
 * of the buffers may lose 32 bytes to its alignment. Less than 1 breaks the paper's constraint C1. */
static inline int samples_that_fit(int k, int d)
{
    return (LDM_BYTES - 8L * k * d - 8L * k - 6 * 32) / (4L * d + 4);
}
