/* The classic mistakes, each beside its mended form.
 *
 * Rank 0 has two arrays of 64 rows: the source holds 7 everywhere, and the target 0. It reports as "seen" the
 * first value of the target. */
#include <taihusim.h>

enum {
    SOURCE,
    TARGET,
    LABELS
};

#define COLUMNS 1024
#define MATCHES 1000

typedef struct {
    gint64 mended;
} Sizes;

/* ---- Operations ---- */

static TsCost a_millisecond(const TsArray *operands G_GNUC_UNUSED)
{
    return (TsCost){.cycles = 1.45e6};
}

static TsCost a_cycle(const TsArray *operands G_GNUC_UNUSED)
{
    return (TsCost){.cycles = 1};
}

static void do_nothing(const TsArray *operands G_GNUC_UNUSED, const double *scalars G_GNUC_UNUSED)
{
}

static void write_42(const TsArray *arrays, const double *scalars G_GNUC_UNUSED)
{
    ts_array_set(&arrays[TARGET], 0, 0, 42);
}

static void copy_first_row(const TsArray *arrays, const double *scalars)
{
    TsRange first = {0, 1};
    ts_op_copy.run((TsArray[]){ts_array_rows(arrays[TARGET], first), ts_array_rows(arrays[SOURCE], first)},
                   scalars);
}

/* Scalar 0 is how many values too far it goes. */
static void fill(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[0].columns + (gint64)scalars[0]; i++)
        ((float *)operands[0].data)[i] = 7;
}

static const TsOp dawdle = {.name = "dawdle", .cost = a_millisecond, .run = do_nothing, .access = ""};
static const TsOp fill_op = {.name = "fill", .cost = a_cycle, .run = fill, .access = "w"};
static const TsOp only_42 = {.name = "42", .cost = a_cycle, .run = write_42, .access = ""};
static const TsOp true_shortcut = {.name = "copy", .cost = a_cycle, .run = copy_first_row, .access = ""};

/* ---- Programs ---- */

static TsBlock row_of(TsCpe *cpe, int array, gint64 row)
{
    return ts_rows(ts_argument(cpe, array), ts_span((TsRange){row, 1}));
}

static TsBlock reserve(TsCpe *cpe, const char *name)
{
    return ts_ldm_reserve(cpe, name, TS_F32, 1, COLUMNS, TS_BUFFER_SINGLE);
}

static void copy(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) == 0)
        ts_dma_put(cpe, row_of(cpe, TARGET, 0),
                   ts_dma_get(cpe, reserve(cpe, "tile"), row_of(cpe, SOURCE, 0)));
}

static void no_wait(TsCpe *cpe, gconstpointer sizes)
{
    if (ts_cpe_id(cpe) > 0)
        return;
    TsBlock tile = reserve(cpe, "tile"), result = reserve(cpe, "result");
    ts_compute(cpe, &ts_op_clear, tile);
    ts_dma_get_async(cpe, tile, row_of(cpe, SOURCE, 0));
    if (((const Sizes *)sizes)->mended)
        ts_dma_wait(cpe);
    ts_compute(cpe, &ts_op_copy, result, tile);
    ts_dma_put(cpe, row_of(cpe, TARGET, 0), result);
}

static void reuse_during_put(TsCpe *cpe, gconstpointer sizes)
{
    if (ts_cpe_id(cpe) > 0)
        return;
    TsBlock tile = ts_dma_get(cpe, reserve(cpe, "tile"), row_of(cpe, SOURCE, 0));
    ts_dma_put_async(cpe, row_of(cpe, TARGET, 0), tile);
    if (((const Sizes *)sizes)->mended)
        ts_dma_wait(cpe);
    ts_compute(cpe, &ts_op_clear, tile);
}

/* CPE 0 writes row 1 after a millisecond, and CPE 1 copies that row to row 0. */
static void read_too_soon(TsCpe *cpe, gconstpointer sizes)
{
    TsBlock tile = reserve(cpe, "tile"), token = ts_corner(tile, 1, 1);
    gboolean mended = ((const Sizes *)sizes)->mended != 0;
    if (ts_cpe_id(cpe) == 0) {
        ts_compute(cpe, &dawdle, tile);
        ts_dma_put(cpe, row_of(cpe, TARGET, 1), ts_dma_get(cpe, tile, row_of(cpe, SOURCE, 0)));
        if (mended)
            ts_mesh_send(cpe, 1, token);
    } else if (ts_cpe_id(cpe) == 1) {
        if (mended)
            ts_mesh_receive(cpe, 0, token);
        ts_dma_put(cpe, row_of(cpe, TARGET, 0), ts_dma_get(cpe, tile, row_of(cpe, TARGET, 1)));
    }
}

static void same_rows(TsCpe *cpe, gconstpointer sizes)
{
    gint64 row = ((const Sizes *)sizes)->mended ? ts_cpe_id(cpe) : 0;
    ts_dma_put(cpe, row_of(cpe, TARGET, row), ts_dma_get(cpe, reserve(cpe, "tile"), row_of(cpe, SOURCE, 0)));
}

static void unwritten(TsCpe *cpe, gconstpointer sizes)
{
    if (ts_cpe_id(cpe) > 0)
        return;
    TsBlock sums = reserve(cpe, "sums");
    if (((const Sizes *)sizes)->mended)
        ts_compute(cpe, &ts_op_clear, sums);
    ts_compute(cpe, &ts_op_add, sums, ts_dma_get(cpe, reserve(cpe, "tile"), row_of(cpe, SOURCE, 0)));
    ts_dma_put(cpe, row_of(cpe, TARGET, 0), sums);
}

static void overstep(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) > 0)
        return;
    TsBlock tile = reserve(cpe, "tile");
    reserve(cpe, "neighbour");
    ts_compute(cpe, &fill_op, tile);
    ts_dma_put(cpe, row_of(cpe, TARGET, 0), tile);
}

/* Every label matches, and each match fetches a row. */
static void undeclared_matches(TsCpe *cpe, gconstpointer sizes)
{
    if (ts_cpe_id(cpe) > 0)
        return;
    TsBlock tile = reserve(cpe, "tile"), rows = ts_argument(cpe, SOURCE);
    TsBlock labels = ts_dma_get(cpe, ts_ldm_reserve(cpe, "labels", TS_BEST, MATCHES, 1, TS_BUFFER_SINGLE),
                                ts_argument(cpe, LABELS));
    TS_FOR_MATCHES (cpe, match, labels, rows, ((const Sizes *)sizes)->mended ? MATCHES : 0)
        ts_dma_get(cpe, tile, ts_rows(rows, match.target));
    ts_dma_put(cpe, row_of(cpe, TARGET, 0), tile);
}

static const TsKernel kernels[] = {
    {.name = "no-wait", .program = no_wait},
    {.name = "reuse-during-put", .program = reuse_during_put},
    {.name = "read-too-soon", .program = read_too_soon},
    {.name = "same-rows", .program = same_rows},
    {.name = "unwritten", .program = unwritten},
    {.name = "overstep", .program = overstep},
    {.name = "undeclared-matches", .program = undeclared_matches},
    {.name = "matches-behind-a-shortcut", .program = undeclared_matches, .shortcut = &true_shortcut},
    {.name = "false-shortcut", .program = copy, .shortcut = &only_42},
    {.name = "copy", .program = copy, .shortcut = &true_shortcut},
};

/* ---- Ranks ---- */

static const TsKernel *kernel_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(kernels); i++)
        if (g_str_equal(kernels[i].name, name))
            return &kernels[i];
    return &kernels[G_N_ELEMENTS(kernels) - 1];
}

static double first_of(TsArray array)
{
    return *(volatile float *)array.data;
}

/* Returns what the MPE sees, by its own code or through a step. */
static double use_before_join(TsRank *rank, const char *mistake, const TsLaunch *launch, gboolean mended)
{
    TsArray target = launch->arrays[TARGET],
            copy_of_target = ts_allocate(rank, TS_F32, target.rows, target.columns);
    ts_launch(rank, launch);
    if (mended)
        ts_join(rank);
    if (g_str_equal(mistake, "lucky-without-join"))
        ts_mpe_work(rank, a_millisecond(NULL));
    if (g_str_equal(mistake, "step-before-join")) {
        ts_apply(rank, TS_ON_MPE, &ts_op_copy, copy_of_target, target);
        target = copy_of_target;
    }
    double seen = first_of(target);
    if (!mended)
        ts_join(rank);
    return seen;
}

/* Rank 1 sends its source to rank 0's target. */
static double use_before_wait(TsRank *rank, const char *mistake, const TsArray *arrays, gboolean mended)
{
    gboolean sends = ts_rank_id(rank) == 1,
             errs = !mended && sends == g_str_equal(mistake, "write-before-wait");
    if (!sends)
        ts_mpe_work(rank, a_millisecond(NULL));
    TsRequest *request = sends ? ts_send_async(rank, ts_world(rank), 0, arrays[SOURCE])
                               : ts_receive_async(rank, ts_world(rank), 1, arrays[TARGET]);
    if (!errs)
        ts_wait(rank, request);
    if (sends)
        *(volatile float *)arrays[SOURCE].data = 0;
    double seen = first_of(arrays[TARGET]);
    if (errs)
        ts_wait(rank, request);
    return seen;
}

static void run(TsRank *rank, const TsProblem *problem)
{
    const char *mistake = ts_option(problem, "mistake");
    gboolean uses_mpi = g_str_has_suffix(mistake, "-before-wait");
    if (ts_rank_id(rank) > uses_mpi)
        return;
    Sizes sizes = {ts_option(problem, "mended") != NULL};
    gboolean swaps_shortcut = sizes.mended && g_str_equal(mistake, "false-shortcut");
    TsLaunch launch = {.kernel = kernel_named(swaps_shortcut ? "copy" : mistake),
                       TS_SIZES(sizes),
                       .arrays = {ts_allocate(rank, TS_F32, TS_CPES, COLUMNS),
                                  ts_allocate(rank, TS_F32, TS_CPES, COLUMNS),
                                  ts_allocate(rank, TS_BEST, MATCHES, 1)},
                       .scalars = {!sizes.mended}};
    for (gint64 i = 0; i < (gint64)TS_CPES * COLUMNS; i++)
        ts_array_set(&launch.arrays[SOURCE], 0, i, 7);
    for (gint64 i = 0; i < MATCHES; i++)
        ((TsBest *)launch.arrays[LABELS].data)[i].index = i % TS_CPES;

    double seen = 0;
    if (uses_mpi) {
        seen = use_before_wait(rank, mistake, launch.arrays, sizes.mended != 0);
    } else if (g_str_has_suffix(mistake, "-join")) {
        seen = use_before_join(rank, mistake, &launch, sizes.mended != 0);
    } else {
        ts_run(rank, &launch);
        seen = first_of(launch.arrays[TARGET]);
    }
    /* A copy of the problem must serve as well as the problem. */
    TsProblem copy_of_problem = *problem;
    if (ts_rank_id(rank) == 0)
        ts_report_number(&copy_of_problem, "seen", seen);
}

static const TsOption options[] = {
    {.name = "mistake", .kind = TS_OPTION_TEXT, .argument = "NAME", .fallback = "copy"},
    {.name = "mended", .kind = TS_OPTION_FLAG},
    {NULL},
};

static const TsAlgorithm mistakes = {.name = "mistakes", .options = options, .run = run};

TS_PLUGIN(mistakes);
