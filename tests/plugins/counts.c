/* Work that follows the data. Sample i of 64 is the count of CPE i on rank 0, and a round takes a
 * microsecond. */
#include <taihusim.h>

#define MOST 1000
#define ASSUMED 10

enum {
    COUNTS,
    DONE,
    DECOY
};

typedef struct {
    gint64 by_operation, stored; /* the array that the program says holds the counts, or -1 */
} Sizes;

static TsCost a_microsecond(const TsArray *operands G_GNUC_UNUSED)
{
    return (TsCost){.cycles = 1450};
}

static void add_one(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    ++*(gint32 *)operands[0].data;
}

static void copy_counts(const TsArray *arrays, const double *scalars)
{
    ts_op_copy.run((TsArray[]){arrays[DONE], arrays[COUNTS]}, scalars);
}

static const TsOp one_round = {.name = "round", .cost = a_microsecond, .run = add_one, .access = "u"};
/* (count, done) */
static const TsOp all_rounds = {.name = "rounds", .cost = a_microsecond, .run = copy_counts, .access = "rw"};

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    TsSpan own = ts_span((TsRange){ts_cpe_id(cpe), 1});
    TsBlock done = ts_ldm_reserve(cpe, "done", TS_I32, 1, 1, TS_BUFFER_REGISTER);
    TsBlock wanted = ts_ldm_reserve(cpe, "wanted", TS_I32, 1, 1, TS_BUFFER_REGISTER);
    ts_dma_get(cpe, wanted, ts_rows(ts_argument(cpe, COUNTS), own));
    ts_compute(cpe, &ts_op_clear, done);
    TsCount count = {.held = sizes->by_operation ? done : wanted, .assumed = ASSUMED};
    if (sizes->stored >= 0)
        count.stored = ts_rows(ts_argument(cpe, (int)sizes->stored), own);
    if (sizes->by_operation) {
        ts_compute_counted(cpe, &all_rounds, count, wanted, done);
    } else {
        TS_FOR_COUNT (cpe, round, MOST, count)
            ts_compute(cpe, &one_round, done);
    }
    ts_dma_put(cpe, ts_rows(ts_argument(cpe, DONE), own), done);
}

static const TsKernel kernel = {.name = "count", .program = program, .shortcut = &all_rounds};

static void run(TsRank *rank, const TsProblem *problem)
{
    if (ts_rank_id(rank) > 0)
        return;
    Sizes sizes = {ts_option(problem, "by-operation") != NULL, (gint64)ts_option_number(problem, "stored")};
    TsLaunch launch = {.kernel = &kernel, TS_SIZES(sizes)};
    for (int i = COUNTS; i <= DECOY; i++)
        launch.arrays[i] = ts_allocate(rank, TS_I32, TS_CPES, 1);
    ts_apply(rank, TS_ON_MPE, &ts_op_copy, launch.arrays[COUNTS],
             ts_samples(rank, (TsRange){0, TS_CPES}, (TsRange){0, 1}));
    ts_run(rank, &launch);
    double done = 0;
    for (int i = 0; problem->has_data && i < TS_CPES; i++)
        done += ts_array_get(&launch.arrays[DONE], i, 0);
    ts_report_number(problem, "done", done);
}

static const TsOption options[] = {
    {.name = "by-operation", .kind = TS_OPTION_FLAG},
    {.name = "stored",
     .kind = TS_OPTION_INTEGER,
     .argument = "ARRAY",
     .fallback = "1",
     .least = -1,
     .most = DECOY},
    {NULL},
};

static const TsAlgorithm counts = {.name = "counts", .options = options, .run = run};

TS_PLUGIN(counts);
