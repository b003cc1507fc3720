/* The search of the schedule space, by estimate, in three stages: how to cut the job over the CGs; for the
 * best few cuts, how to cut a CG's share over its mesh; and for the best of those, the tiles. */
#include "search.h"

#include <taihusim/estimate.h>
#include <taihusim/host.h>

#include "../lloyd.h"

#define CLEAR_GAIN 1.03    /* by which a ring or idle CGs must be estimated to beat a plainer schedule */
#define RESIDENT_GAIN 1.01 /* likewise, by which resident CPEs must beat a spawn for each kernel */
#define LAST_RESORT 1e6    /* the factor on a cut that overflows main memory */

typedef struct {
    const TsProblem *problem;
    const char *pinned;
    TsSchedule given; /* has the values of the pinned keys */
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

/* A double buffer that gains nothing comes second. */
static int by_estimate(gconstpointer a, gconstpointer b)
{
    const TsCandidate *first = a, *second = b;
    if (first->estimate_s == second->estimate_s)
        return (int)(first->schedule.double_buffer - second->schedule.double_buffer);
    return first->estimate_s > second->estimate_s ? 1 : -1;
}

GBytes *ts_plan_identity(TsPlan plan)
{
    TsSchedule *schedule = &plan.schedule;
    plan.written_cg = plan.written_cpe = (TsSplit){0};
    schedule->sample_tile = schedule->dimension_tile = schedule->sums = 0;
    schedule->centroid_tile = schedule->centroid_tile == TS_TILE_HALVE;
    schedule->sample_load &= schedule->cpe.k > 1;
    schedule->centroid_load &= schedule->cpe.n > 1;
    schedule->placement &= schedule->cg.n > 1 && schedule->cg.k * schedule->cg.d > 1;
    schedule->collective *= schedule->cg.n > 1;
    return g_bytes_new(&plan, sizeof plan);
}

/* The keys that --schedule gives are pinned. Returns whether the schedule fits the LDM. */
static gboolean consider(Search *search, TsSchedule schedule)
{
    TsPlan plan;
    if (!ts_schedule_change(&schedule, search->pinned, NULL) ||
        !ts_plan_make(search->problem, &schedule, &plan, NULL)) {
        search->result.over_ldm++;
        return FALSE;
    }
    if (!g_hash_table_add(search->seen, ts_plan_identity(plan)))
        return TRUE;
    TsCandidate candidate = {schedule, ts_lloyd_estimate_s(search->problem, &plan, FALSE)};
    if (schedule.idle_cgs > 0 || ts_plan_rotates(&plan))
        candidate.estimate_s *= CLEAR_GAIN;
    gboolean oversized = ts_plan_memory_bytes(&plan) > search->memory_bytes;
    g_array_append_val(oversized ? search->oversized : search->found, candidate);
    return TRUE;
}

/* The same for other tiles than those that fill the LDM. Any that took the stack's room could not be emitted.
 */
static void consider_tiles(Search *search, TsSchedule schedule)
{
    TsPlan plan;
    if (ts_schedule_change(&schedule, search->pinned, NULL) &&
        ts_plan_make(search->problem, &schedule, &plan, NULL) &&
        plan.budget_bytes > ts_plan_usable_ldm_bytes(search->problem) - TS_PROGRAM_LDM_BYTES)
        search->result.over_ldm++;
    else
        consider(search, schedule);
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
            consider_tiles(search, schedule);
    }
}

/* The candidates so far all have tiles that fill the LDM. Tries other tiles for the `most` best. */
static void try_tiles_of_best(Search *search, guint most)
{
    g_autoptr(GArray) best = g_array_copy(search->found->len > 0 ? search->found : search->oversized);
    g_array_sort(best, by_estimate);
    for (guint i = 0; i < MIN(best->len, most); i++)
        try_tiles(search, g_array_index(best, TsCandidate, i).schedule);
}

/* With double buffers, if they fit. */
static void try_mesh(Search *search, TsSchedule schedule)
{
    schedule.double_buffer = TRUE;
    if (consider(search, schedule))
        return;
    schedule.double_buffer = FALSE;
    consider(search, schedule);
}

static void try_meshes(Search *search, TsSchedule schedule)
{
    for (gint64 n = TS_CPES; n >= 1; n /= 2) {
        for (gint64 k = TS_CPES / n; k >= 1; k /= 2) {
            if (k > 1 && (schedule.prune != TS_PRUNE_NONE || search->given.prune != TS_PRUNE_NONE))
                continue;
            schedule.cpe = (TsSplit){n, k, TS_CPES / n / k};
            schedule.sample_load = k > 1 ? TS_LOAD_SHARED : TS_LOAD_OWN;
            schedule.centroid_load = n > 1 ? TS_LOAD_SHARED : TS_LOAD_OWN;
            schedule.kernel = TS_ARITHMETIC_BLOCKED;
            try_mesh(search, schedule);
            /* A block of 4 x 4 is wasted on one or two centroids. */
            schedule.kernel = TS_ARITHMETIC_VECTOR;
            if (search->problem->k < 4 || search->problem->n < 4 * search->problem->ranks)
                try_mesh(search, schedule);
        }
    }
}

/* ---- Cuts over the CGs ---- */

static TsAllreduce quickest_collective(const TsProblem *problem, const TsPlan *plan)
{
    static const TsAllreduce collectives[] = {TS_ALLREDUCE_AUTO, TS_ALLREDUCE_RECURSIVE_DOUBLING,
                                              TS_ALLREDUCE_REDUCE_BROADCAST, TS_ALLREDUCE_SUPERNODE};
    TsComm comm = {.stride = ts_plan_cg_strides(plan).n, .size = plan->schedule.cg.n};
    double table_bytes = (double)plan->cg_share.k * (plan->cg_share.d + 1) * plan->real_bytes;
    TsBest best = {.index = -1};
    for (gsize i = 0; i < G_N_ELEMENTS(collectives); i++)
        ts_best_offer(&best,
                      ts_estimate_allreduce_s(problem, comm, collectives[i], table_bytes,
                                              ts_estimate_launch_s(problem, TRUE)),
                      (gint64)i);
    return collectives[best.index];
}

/* Judges a cut as if the mesh measured distances at its full speed, and chooses its placement and collective.
 */
static void judge_cg_split(const Search *search, TsSchedule schedule, GArray *splits)
{
    TsCandidate best = {schedule, G_MAXDOUBLE};
    TsSplit cg = schedule.cg;
    TsPlan plan;
    gboolean fits = ts_plan_make(search->problem, &schedule, &plan, NULL);
    for (int spread = 0; fits && spread <= (cg.n > 1 && cg.k * cg.d > 1); spread++) {
        plan.schedule.placement = spread ? TS_PLACEMENT_SPREAD : TS_PLACEMENT_PACKED;
        plan.schedule.collective = quickest_collective(search->problem, &plan);
        double time_s = ts_lloyd_estimate_s(search->problem, &plan, TRUE);
        if (ts_plan_memory_bytes(&plan) > search->memory_bytes)
            time_s *= LAST_RESORT;
        if (time_s < best.estimate_s)
            best = (TsCandidate){plan.schedule, time_s};
    }
    best.schedule.cg.n = TS_SPLIT_REST;
    g_array_append_val(splits, best);
}

/* Every cut over the CGs that `schedule` does not leave idle. Only k can rotate, and only n be pruned. */
static void judge_cg_splits(const Search *search, TsSchedule schedule, GArray *splits)
{
    const TsProblem *problem = search->problem;
    gint64 cgs = problem->ranks - schedule.idle_cgs;
    gint64 least_k = schedule.centroids == TS_CENTROIDS_ROTATE ? MIN(cgs, 2) : 1;
    gboolean prunes = search->given.prune != TS_PRUNE_NONE;
    for (gint64 d = 1; d <= (prunes ? 1 : MIN(cgs, problem->d)); d++) {
        for (gint64 k = least_k; cgs % d == 0 && k <= (prunes ? 1 : MIN(cgs / d, MAX(problem->k, least_k)));
             k++) {
            schedule.cg = (TsSplit){cgs / d / k, k, d};
            gboolean small_blocks = least_k > 1 && k > least_k && problem->k / k < TS_LARGE_RING_BLOCK;
            if (cgs / d % k == 0 && !small_blocks)
                judge_cg_split(search, schedule, splits);
        }
    }
}

/* Fewer nodes are tried if their number has more factors: the most that are a multiple of 2, 4, 8 and so on.
 * More than half stay in use. */
static void judge_with_idle_nodes(const Search *search, TsSchedule schedule, GArray *splits)
{
    gint64 cgs_per_node = (gint64)ts_machine_constant(search->problem, "cgs-per-node"),
           ranks = search->problem->ranks;
    for (gint64 multiple = 2 * cgs_per_node; multiple <= ranks; multiple *= 2) {
        if (ranks % multiple == schedule.idle_cgs)
            continue;
        schedule.idle_cgs = ranks % multiple;
        judge_cg_splits(search, schedule, splits);
    }
}

static gboolean is_pinned(const Search *search, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^\\s*%s\\s*=", key);
    return search->pinned != NULL && g_regex_match_simple(pattern, search->pinned, G_REGEX_MULTILINE, 0);
}

/* Tries the meshes of the `most` best cuts of one kind. */
static void try_cg_splits(Search *search, TsCentroids centroids, gboolean idles, guint most)
{
    TsSchedule schedule = tuned;
    schedule.centroids = centroids;
    schedule.idle_cgs = search->given.idle_cgs;
    g_autoptr(GArray) splits = g_array_new(FALSE, FALSE, sizeof(TsCandidate));
    (idles ? judge_with_idle_nodes : judge_cg_splits)(search, schedule, splits);
    g_array_sort(splits, by_estimate);
    for (guint i = 0; i < splits->len; i++) {
        /* Cutting only n needs no second pass, which that judgement prices poorly for small jobs. */
        const TsSchedule *split = &g_array_index(splits, TsCandidate, i).schedule;
        gboolean cuts_only_n = split->cg.k * split->cg.d == 1;
        if (i < most || (cuts_only_n && !idles))
            try_meshes(search, *split);
        else
            search->result.pruned++;
        /* A survival without a method is taken to be Yinyang's. */
        if (cuts_only_n && search->given.survival_ppm > 0 && !is_pinned(search, "prune")) {
            TsSchedule pruned = *split;
            pruned.prune = TS_PRUNE_YINYANG;
            try_meshes(search, pruned);
        }
    }
}

/* ---- The whole ---- */

static Search begin(const TsProblem *problem)
{
    Search search = {
        .problem = problem,
        .pinned = ts_option(problem, "schedule"),
        .given = tuned,
        .memory_bytes = ts_machine_constant(problem, "memory"),
        .found = g_array_new(FALSE, FALSE, sizeof(TsCandidate)),
        .oversized = g_array_new(FALSE, FALSE, sizeof(TsCandidate)),
        .seen = ts_bytes_set_new(),
    };
    ts_schedule_change(&search.given, search.pinned, NULL);
    return search;
}

/* Only a program whose kernels are spawned one by one can be timed as compiled code on the largest machines.
 */
static gboolean gains_by_residence(const TsProblem *problem, TsSchedule schedule)
{
    TsPlan plan;
    if (!ts_plan_make(problem, &schedule, &plan, NULL))
        return FALSE;
    plan.schedule.control = TS_CONTROL_RESIDENT;
    double resident_s = ts_lloyd_estimate_s(problem, &plan, FALSE);
    plan.schedule.control = TS_CONTROL_MPE;
    return ts_lloyd_estimate_s(problem, &plan, FALSE) > RESIDENT_GAIN * resident_s;
}

/* The candidates are in order. The best decides for all. */
static void spawn_if_it_costs_little(const Search *search, GArray *candidates)
{
    if (candidates->len == 0 || is_pinned(search, "control") ||
        gains_by_residence(search->problem, g_array_index(candidates, TsCandidate, 0).schedule))
        return;
    for (guint i = 0; i < candidates->len; i++)
        g_array_index(candidates, TsCandidate, i).schedule.control = TS_CONTROL_MPE;
}

static TsSearch finish(Search *search)
{
    search->result.overflows = search->found->len == 0;
    search->result.over_memory = search->oversized->len;
    search->result.candidates = search->result.overflows ? search->oversized : search->found;
    g_array_unref(search->result.overflows ? search->found : search->oversized);
    g_hash_table_unref(search->seen);
    g_array_sort(search->result.candidates, by_estimate);
    spawn_if_it_costs_little(search, search->result.candidates);
    return search->result;
}

TsSearch ts_strategy_search(const TsProblem *problem, TsBreadth breadth)
{
    Search search = begin(problem);
    gboolean may_idle = !is_pinned(&search, "idle-cgs") && !is_pinned(&search, "cg-split");
    TsCentroids usual = search.given.centroids;
    try_cg_splits(&search, usual, FALSE, breadth.cg_splits);
    if (may_idle)
        try_cg_splits(&search, usual, TRUE, breadth.cg_splits);
    if (!is_pinned(&search, "centroids") && !is_pinned(&search, "cg-split") &&
        search.given.prune == TS_PRUNE_NONE)
        try_cg_splits(&search, TS_CENTROIDS_ROTATE, FALSE, breadth.cg_splits / TS_AUTO_BREADTH.cg_splits);
    try_tiles_of_best(&search, breadth.meshes);
    for (const TsStrategy *named = ts_strategies; named->name != NULL; named++)
        consider(&search, named->schedule);
    return finish(&search);
}

/* ---- Neighbours ---- */

static void vary(Search *search, TsSchedule schedule, gsize offset, gint64 value)
{
    G_STRUCT_MEMBER(gint64, &schedule, offset) = value;
    consider_tiles(search, schedule);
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
            consider_tiles(search, schedule);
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
        {AT(centroids), TS_CENTROIDS_ROTATE},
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
