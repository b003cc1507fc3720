/* The search of the schedule space, by estimate: first how to cut the job over the CGs, and then, for the
 * best few cuts, every way to run a CG's share on its mesh. */
#include <string.h>

#include "estimate.h"
#include "strategy.h"

typedef struct {
    const TsProblem *problem;
    const char *pinned;
    TsRates rates;
    double memory_bytes;
    GArray *found, *oversized; /* of TsCandidate; the second overflow main memory */
    GHashTable *seen;
    TsSearch result;
} Search;

static const TsSchedule tuned = {
    .cpe = {8, 8, 1},
    .sample_tile = TS_TILE_FILL,
    .centroid_tile = TS_TILE_FILL,
    .dimension_tile = TS_TILE_FILL,
    .sums = TS_SUMS_FIT,
    .kernel = TS_ARITHMETIC_BLOCKED,
    .exchange = TS_EXCHANGE_TILE,
    .control = TS_CONTROL_RESIDENT,
};

static int by_estimate(gconstpointer a, gconstpointer b)
{
    double first = ((const TsCandidate *)a)->estimate_s, second = ((const TsCandidate *)b)->estimate_s;
    return (first > second) - (first < second);
}

GBytes *ts_plan_identity(TsPlan plan)
{
    TsSchedule *schedule = &plan.schedule;
    schedule->sample_tile = schedule->dimension_tile = schedule->sums = 0;
    schedule->centroid_tile = schedule->centroid_tile == TS_TILE_HALVE;
    schedule->sample_load &= schedule->cpe.k > 1;
    schedule->centroid_load &= schedule->cpe.n > 1;
    schedule->placement &= schedule->cg.n > 1 && schedule->cg.k * schedule->cg.d > 1;
    schedule->collective *= schedule->cg.n > 1;
    return g_bytes_new(&plan, sizeof plan);
}

/* The keys that --schedule gives are pinned. */
static void consider(Search *search, TsSchedule schedule)
{
    TsPlan plan;
    if (!ts_schedule_change(&schedule, search->pinned, NULL) ||
        !ts_plan_make(search->problem, &schedule, &plan, NULL)) {
        search->result.over_ldm++;
        return;
    }
    if (!g_hash_table_add(search->seen, ts_plan_identity(plan)))
        return;
    TsCandidate candidate = {schedule, ts_estimate_s(&search->rates, &plan)};
    gboolean oversized = ts_plan_memory_bytes(&plan) > search->memory_bytes;
    g_array_append_val(oversized ? search->oversized : search->found, candidate);
}

static void try_tiles(Search *search, TsSchedule schedule)
{
    static const gint64 tiles[][3] = {
        {TS_TILE_FILL, TS_TILE_FILL, TS_TILE_FILL},
        {4, TS_TILE_FILL, TS_TILE_FILL},
        {16, TS_TILE_FILL, TS_TILE_FILL},
        {64, TS_TILE_FILL, TS_TILE_FILL},
        {TS_TILE_FILL, 4, TS_TILE_FILL},
        {TS_TILE_FILL, 16, TS_TILE_FILL},
        {16, 16, TS_TILE_FILL},
        {32, 32, TS_TILE_FILL},
        {64, 32, TS_TILE_FILL},
        {32, 32, 128},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tiles); i++) {
        schedule.sample_tile = tiles[i][0];
        schedule.centroid_tile = tiles[i][1];
        schedule.dimension_tile = tiles[i][2];
        for (schedule.double_buffer = FALSE; schedule.double_buffer <= TRUE; schedule.double_buffer++)
            consider(search, schedule);
    }
}

static void try_meshes(Search *search, TsSchedule schedule)
{
    for (gint64 n = TS_CPES; n >= 1; n /= 2) {
        for (gint64 k = TS_CPES / n; k >= 1; k /= 2) {
            schedule.cpe = (TsSplit){n, k, TS_CPES / n / k};
            schedule.sample_load = k > 1 ? TS_LOAD_SHARED : TS_LOAD_OWN;
            schedule.centroid_load = n > 1 ? TS_LOAD_SHARED : TS_LOAD_OWN;
            schedule.kernel = TS_ARITHMETIC_BLOCKED;
            try_tiles(search, schedule);
            /* A block of 4 x 4 is wasted on one or two centroids. */
            schedule.kernel = TS_ARITHMETIC_VECTOR;
            if (search->problem->k < 4 || search->problem->n < 4 * search->problem->ranks)
                try_tiles(search, schedule);
        }
    }
}

/* Judges a cut by its messages, and by its share of the arithmetic and of the samples at full speed. */
static TsCandidate judge_cg_split(const Search *search, TsSplit cg)
{
    static const TsAllreduce collectives[] = {TS_ALLREDUCE_AUTO, TS_ALLREDUCE_RECURSIVE_DOUBLING,
                                              TS_ALLREDUCE_REDUCE_BROADCAST, TS_ALLREDUCE_SUPERNODE};
    TsCandidate best = {tuned, G_MAXDOUBLE};
    TsPlan plan;
    best.schedule.cg = cg;
    if (!ts_plan_make(search->problem, &best.schedule, &plan, NULL))
        return best;
    TsSplit share = plan.cg_share;
    double cycles = ts_cost_cycles(search->problem, tuned.kernel,
                                   (TsCost){.rows = share.n, .columns = share.k, .length = share.d});
    double read_s = (double)share.n * share.d * plan.real_bytes / search->rates.dma_bandwidth;
    double mesh_s =
        MAX(cycles / TS_CPES / search->rates.clock_hz, read_s) + (cg.k * cg.d > 1) * 2 * read_s / cg.k;
    if (ts_plan_memory_bytes(&plan) > search->memory_bytes)
        mesh_s *= 1e6;

    for (int spread = 0; spread <= (cg.n > 1 && cg.k * cg.d > 1); spread++) {
        for (gsize i = 0; i < G_N_ELEMENTS(collectives); i++) {
            plan.schedule.placement = spread ? TS_PLACEMENT_SPREAD : TS_PLACEMENT_PACKED;
            plan.schedule.collective = collectives[i];
            double time_s = mesh_s + ts_estimate_around_mesh_s(&search->rates, &plan);
            if (time_s < best.estimate_s)
                best = (TsCandidate){plan.schedule, time_s};
        }
    }
    best.schedule.cg.n = TS_SPLIT_REST;
    return best;
}

static GArray *rank_cg_splits(const Search *search)
{
    const TsProblem *problem = search->problem;
    GArray *splits = g_array_new(FALSE, FALSE, sizeof(TsCandidate));
    for (gint64 d = 1; d <= MIN(problem->ranks, problem->d); d++) {
        for (gint64 k = 1; problem->ranks % d == 0 && k <= MIN(problem->ranks / d, problem->k); k++) {
            if (problem->ranks / d % k != 0)
                continue;
            TsCandidate split = judge_cg_split(search, (TsSplit){problem->ranks / d / k, k, d});
            g_array_append_val(splits, split);
        }
    }
    g_array_sort(splits, by_estimate);
    return splits;
}

static Search begin(const TsProblem *problem)
{
    return (Search){problem,
                    ts_option(problem, "schedule"),
                    ts_rates_of(problem),
                    ts_machine_constant(problem, "memory"),
                    g_array_new(FALSE, FALSE, sizeof(TsCandidate)),
                    g_array_new(FALSE, FALSE, sizeof(TsCandidate)),
                    g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
}

static TsSearch finish(Search *search)
{
    search->result.overflows = search->found->len == 0;
    search->result.over_memory = search->oversized->len;
    search->result.candidates = search->result.overflows ? search->oversized : search->found;
    g_array_unref(search->result.overflows ? search->found : search->oversized);
    g_hash_table_unref(search->seen);
    g_array_sort(search->result.candidates, by_estimate);
    return search->result;
}

TsSearch ts_strategy_search(const TsProblem *problem, guint cg_splits)
{
    Search search = begin(problem);
    g_autoptr(GArray) splits = rank_cg_splits(&search);
    for (guint i = 0; i < splits->len; i++) {
        /* Cutting only n needs no second pass, which that judgement prices poorly for small jobs. */
        const TsSchedule *split = &g_array_index(splits, TsCandidate, i).schedule;
        if (i < cg_splits || split->cg.k * split->cg.d == 1)
            try_meshes(&search, *split);
        else
            search.result.pruned++;
    }
    for (const TsStrategy *named = ts_strategies; named->name != NULL; named++)
        consider(&search, named->schedule);
    return finish(&search);
}

/* ---- Neighbours ---- */

static void vary(Search *search, TsSchedule schedule, gsize offset, gint64 value)
{
    G_STRUCT_MEMBER(gint64, &schedule, offset) = value;
    consider(search, schedule);
}

static void vary_tile(Search *search, const TsSchedule *schedule, gsize offset, gint64 size, gint64 step)
{
    const gint64 values[] = {TS_TILE_FILL, size * 2, size / 2, size + step, size - step};
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
        if (i == 0 || values[i] > 0)
            vary(search, *schedule, offset, values[i]);
}

/* Moves a factor of two from one part of the mesh's split to another. */
static void vary_mesh(Search *search, TsSchedule schedule, TsSplit cpe)
{
    for (int from = 0; from < 3; from++) {
        for (int to = 0; to < 3; to++) {
            gint64 parts[] = {cpe.n, cpe.k, cpe.d};
            if (from == to || parts[from] == 1)
                continue;
            parts[from] /= 2;
            parts[to] *= 2;
            schedule.cpe = (TsSplit){parts[0], parts[1], parts[2]};
            consider(search, schedule);
        }
    }
}

TsSearch ts_strategy_neighbours(const TsProblem *problem, const TsSchedule *schedule)
{
#define AT(field) offsetof(TsSchedule, field)
    static const struct {
        gsize offset;
        gint64 last;
    } choices[] = {
        {AT(sums), TS_SUMS_FIT},
        {AT(sample_load), TS_LOAD_SHARED},
        {AT(centroid_load), TS_LOAD_SHARED},
        {AT(double_buffer), TRUE},
        {AT(kernel), TS_ARITHMETIC_BLOCKED},
        {AT(exchange), TS_EXCHANGE_TILE},
        {AT(collective), TS_ALLREDUCE_SUPERNODE},
        {AT(placement), TS_PLACEMENT_SPREAD},
        {AT(control), TS_CONTROL_RESIDENT},
    };
    Search search = begin(problem);
    TsPlan plan;
    if (!ts_plan_make(problem, schedule, &plan, NULL))
        return finish(&search);
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++)
        for (gint64 value = 0; value <= choices[i].last; value++)
            vary(&search, *schedule, choices[i].offset, value);
    vary_tile(&search, schedule, AT(sample_tile), plan.tiles.samples, 4);
    vary_tile(&search, schedule, AT(centroid_tile), plan.tiles.centroids, 4);
    vary_tile(&search, schedule, AT(dimension_tile), plan.tiles.dimensions, 32);
    vary_mesh(&search, *schedule, plan.schedule.cpe);
    return finish(&search);
#undef AT
}
