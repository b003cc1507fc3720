/* What the MPE and the CPEs share, in Lloyd's k-means as Li et al. cut it over samples, centroids and
 * dimensions ("Large-Scale Hierarchical k-means for Heterogeneous Many-Core Supercomputers", SC 2018).
 *
 * All the schedules are one program. Its choices are the constants of schedule.h, so the compiler leaves out
 * the paths that this one does not take. */
#pragma once

#include <float.h>

#include "chip.h"

/* The values of those constants. */
enum {
    FUSED,    /* one kernel labels each tile of samples and adds it up */
    LOCKSTEP, /* the same, but the tile waits in LDM while MPI agrees on its labels */
    PASSES    /* all the samples are labelled, and then read again to be added up */
};
enum {
    SCALAR,
    VECTOR,
    REGISTER_BLOCKED
};
enum {
    PAIR,
    SAMPLE,
    TILE
};
enum {
    AUTO,
    REDUCE_BROADCAST,
    RECURSIVE_DOUBLING,
    RABENSEIFNER,
    RING,
    SUPERNODE_AWARE,
    VENDOR
};

#include "schedule.h"

#define CPES 64
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MEMORY_FENCE() __asm__ volatile("memb" ::: "memory")

typedef struct {
    long first, size;
} Share;

/* Shares differ by at most one, and the first are the larger. */
static inline Share share_of(unsigned long whole, unsigned long parts, unsigned long part)
{
    unsigned long size = whole / parts, extra = whole % parts;
    return (Share){part * size + MIN(part, extra), size + (part < extra)};
}

/* A centroid, and how far it is. Its number is a float too, so that a vector can hold these. */
typedef struct {
    float number, distance;
} __attribute__((aligned(8))) Nearest;

#define NO_CENTROID ((Nearest){0, FLT_MAX})

/* Floats that are not negative have the order of their bits, which compare in one cycle and not in seven. */
typedef int __attribute__((may_alias)) FloatBits;
/* So the lesser of two of these is the nearer, or in a tie the lower number. */
typedef long __attribute__((may_alias)) NearestBits;

/* One CG's part of the job. All its rows have its own `d` dimensions only. */
typedef struct {
    long n, k, d;
    long first_centroid;
    long invents_labels; /* there are no samples, and the work is to fall evenly on the centroids */
    float *samples, *centroids;
    float *origin;        /* which has been subtracted from both */
    float *sums, *counts; /* the table; after the counts it has the number of labels that changed */
    float *distances;     /* of one batch, if other CGs have other dimensions */
} Cg;

/* What the MPE can have the CPEs do. */
typedef enum {
    IDLE,
    /* On `count` samples from `first` on, whose labels are at `to`. */
    ASSIGN,
    LOAD_CENTROIDS,
    LABEL,
    ADD_TILE,
    STORE_SUMS,
    PICK_NEAREST,
    SECOND_PASS,
    /* On `count` elements of the arrays `to` and `from`. */
    CLEAR,
    COPY,
    ADD,
    KEEP_NEAREST,
    COUNT_CHANGES,
    MOVE_TO_MEANS,
    /* Between these two the CPEs stay alive, keep their LDM, and wait for orders. */
    STAY,
    LEAVE
} Step;

typedef struct {
    long first, count;
    void *to;
    const void *from;
} Order;

/* The MPE writes the order, and then its step. CPEs that stay set the step to IDLE when they are through. */
typedef struct {
    Order order;
    volatile long step;
    Cg cg;
} ALIGNED Mailbox;
