/* A rank's shard of one input: the ranks of a communicator each read an even share of its samples, and work
 * on it together. A function is collective unless it says that it is local.
 *
 * An algorithm may have a TS_OPTION_INTEGER named "batch". With --batch B, the data is B inputs of equal
 * size, one after another. Without that option it is one input. */
#pragma once

#include <taihusim/pairs.h>

G_BEGIN_DECLS

/* ---- Batches ---- */

#define TS_MAX_BATCH 1000000

/* The number of inputs. */
TS_API gint64 ts_batch_size(const TsProblem *problem);
/* For the algorithm's check: refuses a batch that does not divide n, or whose inputs are smaller than k. */
TS_API gboolean ts_batch_check(const TsProblem *problem, GError **error);

/* ---- Shards ---- */

typedef struct {
    TsRank *rank;
    const TsProblem *problem;
    TsComm comm;     /* the ranks that share the input */
    gint64 input;    /* its place in the batch */
    gint64 n;        /* its samples */
    TsArray own;     /* this rank's; first_row counts within the input */
    TsArray all;     /* after ts_shard_gather() */
    gboolean serial; /* set it to have the MPE do the work of the CPEs, as a baseline for speed-ups */
    GArray *arrays;  /* private */
} TsShard;

/* Local. Reads this rank's samples. ts_shard_end() releases them, and every array that a function here made.
 */
TS_API TsShard ts_shard_begin(TsRank *rank, const TsProblem *problem, TsComm comm, gint64 input);
TS_API void ts_shard_end(TsShard *shard);
/* Local. Whether this is the first rank of the communicator. */
TS_API gboolean ts_shard_is_root(const TsShard *shard);

/* Local. As ts_allocate(), until the shard ends. */
TS_API TsArray ts_shard_array(const TsShard *shard, TsType type, gint64 rows, gint64 columns);
/* Local. This rank's rows of an array that has one for each sample of the input. */
TS_API TsArray ts_shard_own_rows(const TsShard *shard, TsArray array);

/* Local. `place`, or the MPE if the shard is serial. */
static inline TsPlace ts_shard_place(const TsShard *shard, TsPlace place)
{
    return shard->serial ? TS_ON_MPE : place;
}

/* Local. ts_run(); if the shard is serial, the MPE runs the kernel's shortcut, at that one's cost. */
TS_API void ts_shard_run(const TsShard *shard, const TsLaunch *launch);
/* Local. Runs a TsPairOp on this rank's CPEs. `scalars` is NULL or TS_SCALARS(...). */
#define ts_shard_pairs(shard, op, scalars, ...)                                                   \
    ts_pairs_run((shard)->rank, (shard)->problem, ts_shard_place(shard, TS_ON_CPES), op, scalars, \
                 (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__})
/* Local. ts_apply() with scalars. */
#define ts_shard_apply(shard, place, op, scalars, ...)               \
    ts_apply_arrays((shard)->rank, ts_shard_place(shard, place), op, \
                    (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__}, scalars)

/* Local. These write wide sums over some rows, at the cost of a pass over them for each half LDM of sums. */

/* Row j of `sums` is the sum of the rows whose TsBest in `labels` has the index j, and `counts` counts them.
 */
TS_API void ts_shard_member_sums(const TsShard *shard, TsArray rows, TsArray labels, TsArray sums,
                                 TsArray counts);
/* `sums` is the transpose of `left` times `right`, which have the same rows and type. */
TS_API void ts_shard_cross_products(const TsShard *shard, TsArray left, TsArray right, TsArray sums);

/* From a row for each own sample, returns the rows of all samples. It costs an allgather. */
TS_API TsArray ts_shard_gather_rows(const TsShard *shard, TsArray own);
/* The same for the samples themselves, into shard->all, unless they are there already. */
TS_API void ts_shard_gather(TsShard *shard);

/* Runs an operation of the form (column, total), and returns the total over all ranks; by shape, 1. */
TS_API double ts_shard_total(const TsShard *shard, const TsOp *op, const double *scalars, TsArray column);

typedef struct {
    TsArray mean;    /* 1 x d, of the whole input */
    TsArray centred; /* the own samples less the mean */
    TsArray squares; /* their squared lengths, wide */
} TsCentred;

/* It costs three passes over the own samples, and an allreduce of d sums. */
TS_API TsCentred ts_shard_centre(const TsShard *shard);
/* The mean of each of k clusters, on every rank. `labels` has a TsBest for each own sample. It costs a pass
 * over them, and an allreduce of k d sums. */
TS_API TsArray ts_shard_means(const TsShard *shard, TsArray labels, gint64 k);

/* ---- Results. These are local. ---- */

/* The option of an algorithm that calls ts_no_structure(). */
#define TS_OPTION_NO_STRUCTURE                                                                         \
    {                                                                                                  \
        .name = "no-structure", .kind = TS_OPTION_CHOICE, .argument = "fail|warn", .fallback = "fail", \
        .help = "What to do if no clusters are found"                                                  \
    }
/* Ends the run with "no structure found: " and the text; under --no-structure warn, that is a warning. */
TS_API void ts_no_structure(const TsProblem *problem, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Hands over `part` of the result array `name`. It has a row for each own sample. */
TS_API void ts_shard_output(const TsShard *shard, const char *name, TsArray part);
/* The same for "labels", after numbering the input's clusters from `first` on. */
TS_API void ts_shard_output_labels(const TsShard *shard, TsArray labels, gint64 first);
/* The root reports a number, if there is data. In a batch, the key stands under inputs.N. */
TS_API void ts_shard_report(const TsShard *shard, const char *key, double value);

G_END_DECLS
