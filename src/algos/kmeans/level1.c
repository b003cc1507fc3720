/* Level 1, the paper's Algorithm 1: the samples are cut over all the CPEs, and each holds every centroid.
 *
 * Constraint C1: the centroids, their sums and counts and a sample, d(1 + 2k) + k values, fit one LDM. A CPE
 * computes n k d / m terms, where m is the number of CPEs. Numbers are the lines of the algorithm. lloyd.c
 * has those that all levels share: the loop (3 and 16), the AllReduce among the CGs (14) and the division
 * (15).
 *
 * `level1` reads one sample at a time, and `level1-released` tiles of them into a double buffer. */
#include "levels.h"
#include "steps/sums.h"

static void assign(const TsPart *part, TsTile x)
{
    ts_find_nearest(part, x); /* 10: a(i) = arg min dis(x_i, c_j) */
    ts_accumulate(part, x);   /* 11, 12: add x_i to the sum and count of a(i) */
}

static void level1(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan); /* 5: this CPE's samples */
    ts_load_centroids(&part);             /* 2: all of them */
    ts_clear_sums(&part);                 /* 6, 7 */
    ts_for_each_sample(&part, assign);    /* 8, 9: load x_i */
    ts_reduce_sums(&part);                /* 13, 14: over the 64 CPEs */
}

static const TsKernel kernel = {.name = "assign", .program = level1, .shortcut = &ts_shortcut_label_and_sum};

void ts_level1_assign(const TsCg *cg)
{
    ts_cg_run(cg, &kernel, ts_cg_all_samples(cg));
}
