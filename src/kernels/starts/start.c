/* The first centroids of k-means: the choice among the starts, and those that look at no distances. */
#include <taihusim/start.h>

#include "replay/rank.h"
#include "starts.h"

#define BATCH_VALUES (1 << 18) /* of centroids that travel at once */

/* Where the centroids come from: the first rank's file, or else the samples with these numbers. */
typedef struct {
    gboolean is_file;
    TsArray file;
    const gint64 *numbers; /* NULL by shape */
} Source;

static void pass_batch(const TsStart *start, const Source *source, TsRange batch)
{
    TsArray rows = ts_allocate(start->rank, start->problem->real, batch.size, start->problem->d);
    if (source->file.rows > 0)
        ts_apply(start->rank, TS_ON_MPE, &ts_op_copy, rows, ts_array_rows(source->file, batch));
    if (source->is_file)
        ts_broadcast(start->rank, start->comm, 0, rows);
    else
        ts_start_fetch(start, source->numbers ? source->numbers + batch.first : NULL, rows);
    ts_start_keep(start, rows, batch.first);
    ts_release(start->rank, rows);
}

/* What pass_batch() comes to, without a copy of the whole batch in every rank. */
static void copy_own_part(const TsStart *start, const Source *source, TsRange batch)
{
    const TsSession *session = start->rank->session;
    const TsArray *own = &start->centroids;
    const TsArray *all = source->is_file ? g_hash_table_lookup(session->inputs, "init") : session->samples;
    TsArray columns = ts_array_columns(*all, (TsRange){start->first_column, own->columns});
    gint64 end = MIN(batch.first + batch.size, own->first_row + own->rows);
    for (gint64 j = MAX(batch.first, own->first_row); j < end; j++) {
        TsArray to = ts_array_rows(*own, (TsRange){j - own->first_row, 1});
        TsArray from = ts_array_rows(columns, (TsRange){source->numbers != NULL ? source->numbers[j] : j, 1});
        ts_op_copy.run((TsArray[]){to, from}, NULL);
    }
}

static void take_batch(const TsStart *start, const Source *source, TsRange batch)
{
    TsRank *rank = start->rank;
    rank->only_times = start->problem->has_data && rank->session->fold;
    pass_batch(start, source, batch);
    if (rank->only_times)
        copy_own_part(start, source, batch);
    rank->only_times = FALSE;
}

static void take_all(const TsStart *start, const Source *source)
{
    gint64 k = start->problem->k, batch = CLAMP(BATCH_VALUES / start->problem->d, 1, k), whole = k / batch;
    TS_FOR_ROUNDS (start->rank, round, start->comm, whole, TS_ROUNDS_OPEN)
        take_batch(start, source, (TsRange){round.first * batch, batch});
    if (whole * batch < k)
        take_batch(start, source, (TsRange){whole * batch, k - whole * batch});
}

/* k different samples, by Floyd's algorithm; or the first k. */
static gint64 *choose_numbers(const TsProblem *problem, gboolean at_random)
{
    gint64 *numbers = g_new0(gint64, problem->k);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (gint64 j = 0; j < problem->k; j++) {
        gint64 last = problem->n - problem->k + j;
        numbers[j] = at_random ? (gint64)(ts_random(problem->seed, 0, j) * (last + 1)) : j;
        if (g_hash_table_contains(taken, &numbers[j]))
            numbers[j] = last;
        g_hash_table_add(taken, &numbers[j]);
    }
    return numbers;
}

static void start_by_distances(TsStart start, gboolean in_parallel)
{
    TsArray weights = ts_option(start.problem, "weights") ? ts_input(start.rank, "weights") : (TsArray){0};
    start.weights = ts_array_rows(weights, (TsRange){start.samples.first_row, start.samples.rows});
    if (in_parallel) {
        start.collective = TS_ALLREDUCE_AUTO;
        ts_start_parallel(&start);
    } else {
        ts_start_plus_plus(&start);
    }
    ts_release(start.rank, weights);
}

static void choose_centroids(const TsStart *start, const char *init)
{
    gboolean in_parallel = g_str_equal(init, "kmeans-parallel"), at_random = g_str_equal(init, "random");
    if (in_parallel || g_str_equal(init, "kmeans++")) {
        start_by_distances(*start, in_parallel);
    } else if (at_random || g_str_equal(init, "first")) {
        g_autofree gint64 *numbers =
            start->problem->has_data ? choose_numbers(start->problem, at_random) : NULL;
        take_all(start, &(Source){.numbers = numbers});
    } else {
        gboolean is_first = ts_comm_rank(start->rank, start->comm) == 0;
        take_all(start,
                 &(Source){.is_file = TRUE, .file = is_first ? ts_input(start->rank, "init") : (TsArray){0}});
    }
}

gboolean ts_kmeans_start_is_timed(const TsProblem *problem)
{
    return problem->has_data || ts_option_is_given(problem, "init");
}

void ts_kmeans_start_in(TsRank *rank, const TsProblem *problem, TsComm comm, TsArray centroids,
                        gint64 first_column)
{
    if (!ts_kmeans_start_is_timed(problem))
        return;
    if (ts_option(problem, "init") == NULL || problem->k == 0)
        ts_fail(TS_ERROR_INPUT,
                "a k-means start needs -k K, and TS_OPTION_INIT among the algorithm's options");
    TsRange rows = ts_share(problem->n, comm.size, ts_comm_rank(rank, comm));
    TsStart start = {.rank = rank,
                     .problem = problem,
                     .comm = comm,
                     .collective = TS_ALLREDUCE_REDUCE_BROADCAST,
                     .samples = ts_samples(rank, rows, (TsRange){0, problem->d}),
                     .centroids = centroids,
                     .first_column = first_column};
    choose_centroids(&start, ts_option(problem, "init"));
    ts_release(rank, start.samples);
    if (ts_option(problem, "verify") != NULL)
        ts_output(rank, "start", problem->k, problem->d, centroids, first_column);
}

void ts_kmeans_start(TsRank *rank, const TsProblem *problem, TsArray centroids, gint64 first_column)
{
    ts_kmeans_start_in(rank, problem, ts_world(rank), centroids, first_column);
}
