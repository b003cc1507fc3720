/* Level 3, the paper's Algorithm 3: the samples are cut over groups of m'_group CGs, the centroids over the
 * CGs of a group, and the dimensions over the CPEs of a CG.
 *
 * Constraint C1'': d(1 + 2k) + k values fit the LDMs of a group, which may be the whole machine; C2'': one
 * sample fits those of a CG. Each distance costs an exchange in the mesh, and each sample an allreduce in its
 * group. Numbers are the lines of the algorithm. lloyd.c has those that all levels share: the loop (3 and
 * 17), the AllReduce among the groups (15) and the division (16).
 *
 * `level3` takes the smallest group that fits. `level3-released` has groups of one CG, and streams the
 * centroids and sums that do not fit. Beyond the paper, a schedule may also cut k within the mesh, and d over
 * the CGs of a group. */
#include "levels.h"
#include "steps/sums.h"

/* ---- Line 10: a(i)' = arg min dis(x_i, c_j), over this CG's centroids ---- */

void ts_level3_sum_distances(const TsPart *part, TsTile x, TsSpan centroids, const TsBlock *c)
{
    const TsSchedule *schedule = &part->plan->schedule;
    gboolean by_pair = schedule->exchange == TS_EXCHANGE_PAIR;
    gint64 samples_at_once = schedule->exchange == TS_EXCHANGE_TILE ? x.best.rows.size : 1;
    TS_FOR_TILES (part->cpe, i, x.best.rows.size, samples_at_once) {
        ts_part_spend(part, ts_cycles_for_tile());
        TS_FOR_TILES (part->cpe, j, centroids.size, by_pair ? 1 : centroids.size) {
            TsBlock partial = part->ldm[TS_LDM_DISTANCES];
            if (c == NULL) {
                partial = ts_columns(ts_rows(partial, i), j);
            } else {
                partial = ts_corner(partial, i.size, j.size);
                ts_part_spend(part,
                              ts_cycles_for_distances(schedule->kernel, by_pair ? TS_KEEP_ONE : TS_STORE_ALL,
                                                      i.size, j.size));
                ts_compute(part->cpe, &ts_op_distances, ts_rows(x.values, i), ts_rows(*c, j), partial);
            }
            ts_part_reduce(part, part->d_group, &ts_op_add, partial);
            if (schedule->cg.d == 1)
                ts_part_compute(part, by_pair ? &ts_op_pick : &ts_op_pick_rows, partial, ts_rows(x.best, i),
                                ts_rows(ts_rows(part->centroids, centroids), j));
            else if (part->place.d == 0)
                ts_part_put(part, ts_columns(ts_columns(ts_rows(x.distances, i), centroids), j), partial);
        }
    }
}

static void find_nearest(const TsPart *part, TsTile x)
{
    if (part->split.d == 1 && part->plan->schedule.cg.d == 1) {
        ts_find_nearest(part, x);
        return;
    }
    ts_part_compute(part, &ts_op_clear, x.best);
    TS_FOR_CENTROIDS (part, centroids) {
        TsBlock c = ts_bring_centroids(part, centroids);
        ts_level3_sum_distances(part, x, centroids, &c);
    }
}

/* ---- A group of one CG needs no MPI, so one kernel does all ---- */

static void assign(const TsPart *part, TsTile x)
{
    find_nearest(part, x); /* 10 */
    TS_FOR_EXCHANGES (part, i, x) {
        ts_agree_on_nearest(part, x, i);               /* 11: a(i) = min a(i)' */
        ts_accumulate(part, ts_tile_rows(part, x, i)); /* 12, 13: each CPE adds its dimensions of x_i */
    }
}

static void level3(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan); /* 5, 8: this CG's samples, and this CPE's dimensions */
    ts_load_centroids(&part);             /* 2 */
    ts_clear_sums(&part);                 /* 6 */
    ts_for_each_sample(&part, assign);    /* 7, 9: each CPE loads its dimensions of x_i */
    ts_reduce_sums(&part);                /* 14, 15: within the CG */
}

static const TsKernel kernel = {.name = "assign", .program = level3, .shortcut = &ts_shortcut_label_and_sum};

/* ---- In a larger group line 11 is the MPE's, so the same steps are four kernels that keep their LDM ---- */

static void load(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan);
    ts_load_centroids(&part);
    ts_clear_sums(&part);
}

void ts_level3_label(const TsPart *part, TsTile x)
{
    find_nearest(part, x);
    TS_FOR_EXCHANGES (part, i, x)
        ts_agree_on_nearest(part, x, i);
}

static void label(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan);
    ts_for_each_sample(&part, ts_level3_label);
}

/* The samples are still in LDM. Their labels have come by MPI. */
static void add(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan);
    TsTile x = ts_tile_at(&part, ts_span((TsRange){0, part.samples.rows.size}));
    TsGroup same_samples = ts_cpe_group(cpe, 1, part.split.k * part.split.d);
    ts_part_get_for(&part, same_samples, x.best, x.nearest);
    if (part.plan->weighted)
        ts_part_get_for(&part, same_samples, x.w, x.weights);
    ts_accumulate(&part, x);
}

static void store(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan);
    ts_reduce_sums(&part);
}

static const TsKernel load_kernel = {.name = "load", .program = load, .shortcut = &ts_shortcut_nothing};
static const TsKernel nearest_kernel = {
    .name = "nearest", .program = label, .shortcut = &ts_shortcut_nearest};
static const TsKernel distances_kernel = {
    .name = "distances", .program = label, .shortcut = &ts_shortcut_distances};
static const TsKernel add_kernel = {.name = "add", .program = add, .shortcut = &ts_shortcut_sum};
static const TsKernel store_kernel = {.name = "store", .program = store, .shortcut = &ts_shortcut_nothing};

static void assign_in_group(const TsCg *cg, TsRange rows)
{
    TsArray nearest = ts_array_rows(cg->nearest, rows);
    if (cg->d_comm.size == 1) {
        ts_cg_run(cg, &nearest_kernel, rows); /* 8 to 10 */
    } else {
        ts_cg_run(cg, &distances_kernel, rows);
        ts_cg_allreduce(cg, cg->d_comm, TS_ALLREDUCE_AUTO, &ts_op_add, ts_cg_distances(cg, rows));
        ts_cg_apply(cg, TS_ON_MPE, &ts_op_clear, nearest);
        ts_cg_apply(cg, TS_ON_MPE, &ts_op_pick_rows, ts_cg_distances(cg, rows), nearest, cg->centroids);
    }
    ts_cg_allreduce(cg, cg->k_comm, TS_ALLREDUCE_AUTO, &ts_op_least, nearest); /* 11: a(i) = min a(i)' */
    ts_cg_run(cg, &add_kernel, rows);                                          /* 12, 13 */
}

void ts_level3_assign(const TsCg *cg)
{
    if (cg->plan->flow == TS_FLOW_FUSED) {
        ts_cg_run(cg, &kernel, ts_cg_all_samples(cg));
        return;
    }
    TsRange no_samples = {0, 0};
    ts_cg_keep_ldm(cg, TRUE);
    ts_cg_run(cg, &load_kernel, no_samples);   /* 2, 6 */
    ts_cg_for_each_batch(cg, assign_in_group); /* 7 */
    ts_cg_run(cg, &store_kernel, no_samples);  /* 14, 15: within the CG */
    ts_cg_keep_ldm(cg, FALSE);
}
