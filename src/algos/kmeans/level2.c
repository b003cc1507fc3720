/* Level 2, the paper's Algorithm 2: the samples are cut over groups of m_group CPEs, and the centroids over
 * the members of a group.
 *
 * Constraint C1': d(1 + 2k) + k values fit the LDMs of a group, which is at most a CG; C2': one sample still
 * fits one LDM. Every member reads each of its group's samples, and they exchange a candidate for it. Numbers
 * are the lines of the algorithm. lloyd.c has those that all levels share: the loop (3 and 16), the AllReduce
 * among the CGs (14) and the division (15).
 *
 * `level2` takes the smallest group that fits, and a group of one is Level 1. `level2-released` takes all 64
 * CPEs, and streams the centroids and sums that do not fit. */
#include "levels.h"
#include "steps/sums.h"

static void assign(const TsPart *part, TsTile x)
{
    ts_find_nearest(part, x); /* 9: a(i)' = arg min dis(x_i, c_j), over this CPE's centroids */
    TS_FOR_EXCHANGES (part, i, x) {
        ts_agree_on_nearest(part, x, i);               /* 10: a(i) = min a(i)', over the group */
        ts_accumulate(part, ts_tile_rows(part, x, i)); /* 11, 12: by the CPE that has centroid a(i) */
    }
}

static void level2(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan); /* 5: this group's samples */
    ts_load_centroids(&part);             /* 2: k / m_group of them */
    ts_clear_sums(&part);                 /* 6 */
    ts_for_each_sample(&part, assign);    /* 7, 8: the whole group loads x_i */
    ts_reduce_sums(&part);                /* 13, 14: over the CPEs that have the same centroids */
}

static const TsKernel kernel = {.name = "assign", .program = level2, .shortcut = &ts_shortcut_label_and_sum};

void ts_level2_assign(const TsCg *cg)
{
    ts_cg_run(cg, &kernel, ts_cg_all_samples(cg));
}
