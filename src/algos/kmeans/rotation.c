/* Beyond the paper, centroids=rotate: the CGs of a ring have different samples, and each owns a block of the
 * centroids.
 *
 * The blocks pass round the ring, each on its way to the next CG while this one measures it. Then the blocks
 * of the table do, each CG adding its samples, and each block ends with its owner. So no CG holds all the
 * centroids and none a copy of another's samples. Each sends about 2 k d values an iteration, and only what
 * takes longer than the kernel beside it is waited for. */
#include "levels.h"

/* The block of the CG so many places further round the ring. */
static TsRange block_of(const TsCg *cg, gint64 places)
{
    return ts_share(cg->problem.k, cg->ring.size, (cg->place.k + cg->ring.size + places) % cg->ring.size);
}

/* The buffers of a lap. */
typedef struct {
    const TsCg *cg;
    TsArray spares[2];      /* blocks, used by turns */
    TsArray inbox, changes; /* of the sums */
    TsArray found;          /* the nearest of one block of centroids */
} Lap;

/* Takes the steps that have messages, which are all but one. Blocks of unlike sizes have no steady period,
 * and with data every step has to run anyway. */
static void go_round(const Lap *lap, void (*take_step)(const Lap *lap, gint64 number))
{
    const TsCg *cg = lap->cg;
    gint64 k = cg->problem.k, size = cg->ring.size;
    if (k % size == 0 || k / size >= TS_LARGE_RING_BLOCK || cg->estimate != NULL) {
        TS_CG_FOR_ROUNDS (cg, round, cg->team, size - 1, TS_ROUNDS_OPEN)
            take_step(lap, round.first);
        return;
    }
    for (gint64 number = 0; number < size - 1; number++)
        take_step(lap, number);
}

/* ---- The centroids ---- */

/* The block that is here at this step. The CG's own is never written over. */
static TsArray centroids_at(const TsCg *cg, const TsArray *spares, gint64 step)
{
    if (step == 0)
        return cg->centroids;
    TsRange block = block_of(cg, step);
    TsArray centroids = ts_array_reshape(spares[step % 2], 0, block.size, cg->dimensions.size);
    centroids.first_row = block.first;
    return centroids;
}

static void measure_block(const TsCg *cg, TsArray centroids, TsArray found)
{
    TsCg visit = *cg;
    visit.centroids = centroids;
    visit.nearest = found;
    ts_first_pass(&visit);
    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_least, cg->nearest, found);
}

static void measure_and_pass(const Lap *lap, gint64 step)
{
    const TsCg *cg = lap->cg;
    TsArray here = centroids_at(cg, lap->spares, step), next = centroids_at(cg, lap->spares, step + 1);
    TsShift shift = ts_cg_shift(cg, -1, here, next);
    measure_block(cg, here, lap->found);
    ts_cg_shift_wait(cg, shift);
}

static void pass_centroids(const TsCg *cg)
{
    gint64 values = cg->plan->cg_share.k * cg->dimensions.size;
    Lap lap = {.cg = cg,
               .spares = {ts_cg_allocate(cg, cg->problem.real, values, 1),
                          ts_cg_allocate(cg, cg->problem.real, values, 1)},
               .found = ts_cg_allocate(cg, TS_BEST, cg->samples.rows, 1)};
    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_clear, cg->nearest);
    go_round(&lap, measure_and_pass);
    measure_block(cg, centroids_at(cg, lap.spares, cg->ring.size - 1), lap.found);
    ts_cg_release(cg, lap.spares[0], lap.spares[1], lap.found);
}

/* ---- The sums ---- */

/* The CG as it adds to the block that is here at this step. That of the last step is its own. */
static TsCg adding_at(const TsCg *cg, TsArray memory, gint64 step)
{
    TsCg visit = *cg;
    TsRange block = block_of(cg, -1 - step);
    ts_cg_use_table(&visit, memory, block);
    /* The second pass needs the centroids' numbers, and not their values. */
    visit.centroids = (TsArray){.type = cg->problem.real,
                                .rows = block.size,
                                .columns = cg->dimensions.size,
                                .stride = cg->dimensions.size,
                                .first_row = block.first};
    return visit;
}

static void add_samples(const TsCg *visit, TsArray changes)
{
    ts_cg_apply(visit, ts_cg_table_place(visit), &ts_op_clear, visit->table);
    ts_second_pass(visit);
    ts_cg_apply(visit, TS_ON_MPE, &ts_op_copy, visit->changes, changes);
}

static TsArray table_at(const Lap *lap, gint64 step)
{
    return step == lap->cg->ring.size - 1 ? lap->cg->table : lap->spares[step % 2];
}

/* While one step's block leaves, the next one's arrives, and this CG's samples are added up for it. */
static void pass_and_add(const Lap *lap, gint64 step)
{
    const TsCg *cg = lap->cg;
    TsCg next = adding_at(cg, table_at(lap, step + 1), step + 1);
    TsArray finished = adding_at(cg, table_at(lap, step), step).table;
    TsArray theirs = adding_at(cg, lap->inbox, step + 1).table;
    TsShift shift = ts_cg_shift(cg, 1, finished, theirs);
    add_samples(&next, lap->changes);
    ts_cg_shift_wait(cg, shift);
    ts_cg_apply(cg, ts_cg_table_place(cg), &ts_op_add, next.table, theirs);
}

static void pass_sums(const TsCg *cg)
{
    gint64 values = cg->plan->cg_share.k * (cg->dimensions.size + 1) + 1;
    Lap lap = {.cg = cg,
               .spares = {ts_cg_allocate(cg, TS_WIDE, values, 1), ts_cg_allocate(cg, TS_WIDE, values, 1)},
               .inbox = ts_cg_allocate(cg, TS_WIDE, values, 1),
               .changes = ts_cg_allocate(cg, TS_WIDE, 1, 1)};
    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_changes, cg->nearest, cg->earlier, lap.changes);
    TsCg first = adding_at(cg, table_at(&lap, 0), 0);
    add_samples(&first, lap.changes);
    go_round(&lap, pass_and_add);
    ts_cg_release(cg, lap.spares[0], lap.spares[1], lap.inbox, lap.changes);
}

void ts_rotation_assign(const TsCg *cg)
{
    pass_centroids(cg);
    pass_sums(cg);
}
