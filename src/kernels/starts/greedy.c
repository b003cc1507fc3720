/* The operations, the program and the shortcut of the kernel that greedy.h describes. */
#include "greedy.h"

#include <math.h>

#include <taihusim/host.h>
#include <taihusim/pairs.h>

#include "draws.h"

#define FIRST_STREAM 100 /* beyond those of the rounds that drew the rows */
#define BLOCK 4          /* of the register-blocked loop, which costs the same when it is partly empty */

/* The arrays of the launch. */
enum {
    ROWS,
    STATE,  /* wide, with the columns below */
    DRAWN,  /* a column of TsBest: the trials of each round, one after another */
    CHOSEN, /* a TsBest for each round */
};

enum {
    WEIGHT,
    CAP,      /* the squared distance to the nearest that has been chosen */
    DISTANCES /* the same if each trial were chosen too */
};

typedef struct {
    gint64 state_rows, rows, width; /* in LDM at a time */
} Sizes;

/* ---- Operations. The scalar is the seed. ---- */

static TsArray distances_in(const TsArray *state)
{
    return ts_array_columns(*state, (TsRange){DISTANCES, state->columns - DISTANCES});
}

static TsCost draw_cost(const TsArray *operands)
{
    return ts_draws_cost(operands[0].rows);
}

/* (state, drawn, the rows for their numbers, the row of CHOSEN for the round) */
static void draw(const TsArray *operands, const double *scalars)
{
    gint64 round = operands[3].first_row;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        gint64 number = operands[2].first_row + i;
        double rate =
            ts_array_get(&operands[0], i, WEIGHT) * (round == 0 ? 1 : ts_array_get(&operands[0], i, CAP));
        ts_draws_enter(operands[1].data, operands[1].rows,
                       ts_random((guint64)scalars[0], FIRST_STREAM + round, number), rate, number);
    }
}

static TsCost scan_cost(const TsArray *operands)
{
    return ts_op_copy.cost(operands);
}

/* (drawn): an empty draw tries the first row. */
static void fill_draws(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsBest *drawn = operands[0].data;
    for (gint64 j = 0; j < operands[0].rows; j++)
        drawn[j].index = MAX(drawn[j].index, 0);
}

/* (state, wide totals): caps the distances, and adds them up by their weights. */
static void add_totals(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsWide *totals = operands[1].data;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsWide *row = ts_array_at(&operands[0], i, 0), *distances = row + DISTANCES;
        for (gint64 j = 0; j < operands[1].columns; j++) {
            distances[j] = (TsWide){fmin(distances[j].high + distances[j].low, row[CAP].high)};
            ts_wide_add(&totals[j], (row[WEIGHT].high + row[WEIGHT].low) * distances[j].high);
        }
    }
}

static TsCost keep_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows + operands[1].columns};
}

/* (state, totals): the best trial's distances become the caps. */
static void keep_best(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsArray caps = ts_array_columns(operands[0], (TsRange){CAP, 1});
    TsArray best = ts_array_columns(operands[0], (TsRange){DISTANCES + ts_start_best_trial(&operands[1]), 1});
    ts_array_copy(&caps, &best);
}

/* (chosen, totals, drawn) */
static void choose(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    *(TsBest *)operands[0].data = ((const TsBest *)operands[2].data)[ts_start_best_trial(&operands[1])];
}

static const TsOp draw_op = {.name = "draw", .cost = draw_cost, .run = draw, .access = "ruii"};
static const TsOp fill_op = {.name = "draw", .cost = scan_cost, .run = fill_draws, .access = "u"};
static const TsOp totals_op = {.name = "totals", .cost = scan_cost, .run = add_totals, .access = "uu"};
static const TsOp keep_op = {.name = "keep", .cost = keep_cost, .run = keep_best, .access = "ur"};
static const TsOp choose_op = {.name = "choose", .cost = keep_cost, .run = choose, .access = "wrr"};

/* ---- The program ---- */

typedef struct {
    TsCpe *cpe;
    const Sizes *sizes;
    TsGroup mesh;
    TsBlock rows, state;                                 /* all of them, in main memory */
    TsBlock x, own_state, trials, drawn, totals, chosen; /* in LDM */
    gboolean state_stays, rows_stay;
} Part;

static TsBlock bring(const Part *part, gboolean stays, TsBlock buffer, TsBlock memory)
{
    return stays ? ts_corner(buffer, memory.rows.size, memory.columns.size)
                 : ts_dma_get(part->cpe, buffer, memory);
}

/* This CPE's share of some rows, which the whole mesh takes at once. */
static TsBlock bring_state(const Part *part, TsSpan rows)
{
    return bring(part, part->state_stays, part->own_state, ts_pair_share(part->cpe, part->state, rows));
}

static void return_state(const Part *part, TsSpan rows, TsBlock state)
{
    if (!part->state_stays)
        ts_dma_put(part->cpe, ts_pair_share(part->cpe, part->state, rows), state);
}

static void draw_trials(const Part *part, TsBlock chosen)
{
    TsCpe *cpe = part->cpe;
    ts_compute(cpe, &ts_op_clear, part->drawn);
    TS_FOR_TILES (cpe, rows, part->rows.rows.size, TS_CPES * part->sizes->state_rows)
        ts_compute(cpe, &draw_op, bring_state(part, rows), part->drawn, ts_pair_share(cpe, part->rows, rows),
                   chosen);
    ts_mesh_reduce(cpe, part->mesh, &ts_op_least, part->drawn);
    ts_compute(cpe, &fill_op, part->drawn);
}

/* `stored` is where the trials stand in main memory. */
static void measure_trials(const Part *part, TsBlock own, TsBlock stored, TsBlock distances)
{
    TsCpe *cpe = part->cpe;
    ts_compute(cpe, &ts_op_clear, distances);
    TS_FOR_TILES (cpe, u, own.columns.size, part->sizes->width) {
        TsBlock trials = ts_corner(part->trials, stored.rows.size, u.size);
        TS_FOR_STORED_MATCHES (cpe, trial, part->drawn, stored, part->rows, stored.rows.size)
            ts_dma_broadcast(cpe, part->mesh, ts_rows(trials, trial.row),
                             ts_columns(ts_rows(part->rows, trial.target), u));
        TS_FOR_TILES (cpe, i, own.rows.size, part->sizes->rows)
            ts_compute(cpe, &ts_op_add_distances,
                       bring(part, part->rows_stay, part->x, ts_columns(ts_rows(own, i), u)), trials,
                       ts_rows(distances, i));
    }
}

static void play_round(const Part *part, TsBlock stored, TsBlock chosen)
{
    TsCpe *cpe = part->cpe;
    gint64 count = part->rows.rows.size, tile = TS_CPES * part->sizes->state_rows;
    draw_trials(part, chosen);
    ts_compute(cpe, &ts_op_clear, part->totals);
    TS_FOR_TILES (cpe, rows, count, tile) {
        TsBlock state = bring_state(part, rows);
        measure_trials(part, ts_pair_share(cpe, part->rows, rows), stored,
                       ts_columns(state, ts_span((TsRange){DISTANCES, stored.rows.size})));
        ts_compute(cpe, &totals_op, state, part->totals);
        return_state(part, rows, state);
    }
    ts_mesh_reduce(cpe, part->mesh, &ts_op_add, part->totals);
    TS_FOR_TILES (cpe, rows, count, tile) {
        TsBlock state = bring_state(part, rows);
        ts_compute(cpe, &keep_op, state, part->totals);
        return_state(part, rows, state);
    }
    if (ts_cpe_id(cpe) > 0)
        return;
    ts_compute(cpe, &choose_op, part->chosen, part->totals, part->drawn);
    ts_dma_put(cpe, stored, part->drawn);
    ts_dma_put(cpe, chosen, part->chosen);
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    Part part = {.cpe = cpe,
                 .sizes = sizes,
                 .mesh = ts_cpe_group(cpe, 1, TS_CPES),
                 .rows = ts_argument(cpe, ROWS),
                 .state = ts_argument(cpe, STATE)};
    TsSpan all = ts_span((TsRange){0, part.rows.rows.size});
    gint64 trials = part.state.columns.size - DISTANCES;
    part.x = ts_ldm_reserve(cpe, "candidates", part.rows.type, sizes->rows, sizes->width, TS_BUFFER_SINGLE);
    part.own_state =
        ts_ldm_reserve(cpe, "distances", TS_WIDE, sizes->state_rows, DISTANCES + trials, TS_BUFFER_SINGLE);
    part.trials = ts_ldm_reserve(cpe, "trials", part.rows.type, trials, sizes->width, TS_BUFFER_SINGLE);
    part.drawn = ts_ldm_reserve(cpe, "drawn", TS_BEST, trials, 1, TS_BUFFER_SINGLE);
    part.totals = ts_ldm_reserve(cpe, "totals", TS_WIDE, 1, trials, TS_BUFFER_SINGLE);
    part.chosen = ts_ldm_reserve(cpe, "chosen", TS_BEST, 1, 1, TS_BUFFER_REGISTER);
    part.state_stays = TS_CPES * sizes->state_rows >= all.size;
    part.rows_stay = TS_CPES * sizes->rows >= all.size && sizes->width == part.rows.columns.size;
    ts_cpe_arithmetic(cpe, TS_ARITHMETIC_BLOCKED);

    TsBlock own_state = ts_pair_share(cpe, part.state, all), held = {0};
    if (part.state_stays)
        held = ts_dma_get(cpe, part.own_state, own_state);
    if (part.rows_stay)
        ts_dma_get(cpe, part.x, ts_pair_share(cpe, part.rows, all));
    TS_FOR_TILES (cpe, round, ts_argument(cpe, DRAWN).rows.size, trials)
        play_round(&part, ts_rows(ts_argument(cpe, DRAWN), round),
                   ts_rows(ts_argument(cpe, CHOSEN), ts_tile_number(round, trials)));
    if (part.state_stays)
        ts_dma_put(cpe, own_state, held);
}

/* ---- The shortcut ---- */

static void copy_rows(const TsArray *to, const TsArray *from, const TsBest *which)
{
    for (gint64 j = 0; j < to->rows; j++) {
        TsArray target = ts_array_rows(*to, (TsRange){j, 1}),
                source = ts_array_rows(*from, (TsRange){which[j].index, 1});
        ts_array_copy(&target, &source);
    }
}

static void play_all(const TsArray *arrays, const double *scalars)
{
    const TsArray *rows = &arrays[ROWS], *state = &arrays[STATE];
    gint64 count = state->columns - DISTANCES, d = rows->columns;
    g_autofree gpointer values = g_malloc_n(count * d, ts_type_size(rows->type));
    g_autofree TsWide *sums = g_new(TsWide, count);
    TsArray trials = {.data = values, .type = rows->type, .rows = count, .columns = d, .stride = d};
    TsArray totals = {.data = sums, .type = TS_WIDE, .rows = 1, .columns = count, .stride = count};
    for (gint64 round = 0; round < arrays[CHOSEN].rows; round++) {
        TsArray drawn = ts_array_rows(arrays[DRAWN], (TsRange){round * count, count});
        TsArray chosen = ts_array_rows(arrays[CHOSEN], (TsRange){round, 1});
        ts_op_clear.run(&drawn, scalars);
        draw((TsArray[]){*state, drawn, *rows, chosen}, scalars);
        fill_draws(&drawn, scalars);
        copy_rows(&trials, rows, drawn.data);
        ts_shortcut_capped.run(
            (TsArray[]){*rows, trials, ts_array_columns(*state, (TsRange){CAP, 1}), distances_in(state)},
            scalars);
        ts_op_clear.run(&totals, scalars);
        add_totals((TsArray[]){*state, totals}, scalars);
        keep_best((TsArray[]){*state, totals}, scalars);
        choose((TsArray[]){chosen, totals, drawn}, scalars);
    }
}

static TsCost play_cost(const TsArray *arrays)
{
    return (TsCost){.rows = arrays[ROWS].rows, .columns = arrays[DRAWN].rows, .length = arrays[ROWS].columns};
}

static const TsOp shortcut = {.name = "weighted k-means++", .cost = play_cost, .run = play_all, .access = ""};
static const TsKernel kernel = {.name = "weighted k-means++", .program = program, .shortcut = &shortcut};

/* ---- The launch ---- */

/* The state and the trials have up to a quarter of the LDM each, and the rows have what is left. */
static Sizes size_up(const TsProblem *problem, const TsArray *rows, gint64 trials)
{
    gint64 values = problem->ldm_bytes / ts_charged_bytes(problem, problem->real);
    Sizes sizes = {.state_rows =
                       CLAMP(values / 4 / (DISTANCES + trials), 1, ts_share(rows->rows, TS_CPES, 0).size),
                   .width = CLAMP(values / 4 / trials, 1, rows->columns)};
    gint64 left = values - sizes.state_rows * (DISTANCES + trials) - trials * (sizes.width + 3);
    sizes.rows = CLAMP(left / sizes.width, 1, sizes.state_rows);
    if (sizes.rows > BLOCK && sizes.rows < sizes.state_rows)
        sizes.rows -= sizes.rows % BLOCK;
    return sizes;
}

/* (centroids, rows, chosen) */
static void take_chosen(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    copy_rows(&operands[0], &operands[1], operands[2].data);
}

static const TsOp take_op = {.name = "copy", .cost = scan_cost, .run = take_chosen, .access = "wrr"};

void ts_greedy_choose(TsRank *rank, const TsProblem *problem, TsArray rows, TsArray weights,
                      TsArray centroids)
{
    gint64 k = centroids.rows, trials = (ts_start_trials(k) + BLOCK - 1) / BLOCK * BLOCK;
    TsArray state = ts_allocate(rank, TS_WIDE, rows.rows, DISTANCES + trials);
    TsArray drawn = ts_allocate(rank, TS_BEST, k * trials, 1), chosen = ts_allocate(rank, TS_BEST, k, 1);
    ts_apply(rank, TS_ON_MPE, &ts_op_copy, ts_array_columns(state, (TsRange){WEIGHT, 1}), weights);
    for (gint64 i = 0; state.data != NULL && i < state.rows; i++)
        ts_array_set(&state, i, CAP, INFINITY);

    Sizes sizes = size_up(problem, &rows, trials);
    ts_run(rank, &(TsLaunch){.kernel = &kernel,
                             TS_SIZES(sizes),
                             .arrays = {[ROWS] = rows, [STATE] = state, [DRAWN] = drawn, [CHOSEN] = chosen},
                             .scalars = {(double)problem->seed}});
    ts_apply(rank, TS_ON_MPE, &take_op, centroids, rows, chosen);
    ts_release(rank, state);
    ts_release(rank, drawn);
    ts_release(rank, chosen);
}
