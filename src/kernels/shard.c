/* A rank's shard of an input, and what the ranks that share an input work out together. */
#include <taihusim/shard.h>
#include <taihusim/text.h>

#include "pair-ops.h"

gint64 ts_batch_size(const TsProblem *problem)
{
    if (ts_option(problem, "batch") == NULL)
        return 1;
    return (gint64)ts_option_number(problem, "batch");
}

gboolean ts_batch_check(const TsProblem *problem, GError **error)
{
    gint64 batch = ts_batch_size(problem);
    if (problem->n % batch != 0)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--batch: the n = %s samples do not make %s inputs of equal size; give a divisor of n",
                    ts_text_count(problem->n).text, ts_text_count(batch).text);
    else if (problem->k > problem->n / batch)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "k = %s is more than the %s samples of each input of the batch; ask for fewer clusters",
                    ts_text_count(problem->k).text, ts_text_count(problem->n / batch).text);
    else
        return TRUE;
    return FALSE;
}

TsShard ts_shard_begin(TsRank *rank, const TsProblem *problem, TsComm comm, gint64 input)
{
    TsShard shard = {.rank = rank,
                     .problem = problem,
                     .comm = comm,
                     .input = input,
                     .n = problem->n / ts_batch_size(problem)};
    TsRange share = ts_share(shard.n, comm.size, ts_comm_rank(rank, comm));
    shard.own =
        ts_samples(rank, (TsRange){input * shard.n + share.first, share.size}, (TsRange){0, problem->d});
    shard.own.first_row = share.first;
    shard.arrays = g_array_new(FALSE, FALSE, sizeof(TsArray));
    return shard;
}

void ts_shard_end(TsShard *shard)
{
    for (guint i = 0; i < shard->arrays->len; i++)
        ts_release(shard->rank, g_array_index(shard->arrays, TsArray, i));
    ts_release(shard->rank, shard->own);
    g_array_unref(shard->arrays);
}

gboolean ts_shard_is_root(const TsShard *shard)
{
    return ts_rank_id(shard->rank) == shard->comm.first;
}

TsArray ts_shard_array(const TsShard *shard, TsType type, gint64 rows, gint64 columns)
{
    TsArray array = ts_allocate(shard->rank, type, rows, columns);
    g_array_append_val(shard->arrays, array);
    return array;
}

TsArray ts_shard_own_rows(const TsShard *shard, TsArray array)
{
    return ts_array_rows(array, (TsRange){shard->own.first_row, shard->own.rows});
}

void ts_shard_run(const TsShard *shard, const TsLaunch *launch)
{
    if (shard->serial)
        ts_apply_arrays(shard->rank, TS_ON_MPE, launch->kernel->shortcut, launch->arrays, launch->scalars);
    else
        ts_run(shard->rank, launch);
}

TsArray ts_shard_gather_rows(const TsShard *shard, TsArray own)
{
    TsArray all = ts_shard_array(shard, own.type, shard->n, own.columns);
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_copy, NULL, ts_shard_own_rows(shard, all), own);
    ts_allgather(shard->rank, shard->comm, all);
    return all;
}

void ts_shard_gather(TsShard *shard)
{
    if (shard->all.rows == 0)
        shard->all = ts_shard_gather_rows(shard, shard->own);
}

double ts_shard_total(const TsShard *shard, const TsOp *op, const double *scalars, TsArray column)
{
    TsArray total = ts_allocate(shard->rank, TS_WIDE, 1, 1);
    ts_shard_apply(shard, TS_ON_EITHER, op, scalars, column, total);
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_add, total);
    double value = shard->problem->has_data ? ts_array_get(&total, 0, 0) : 1;
    ts_release(shard->rank, total);
    return value;
}

void ts_shard_output(const TsShard *shard, const char *name, TsArray part)
{
    part.first_row = shard->input * shard->n + shard->own.first_row;
    ts_output(shard->rank, name, shard->problem->n, part.columns, part, 0);
}

void ts_shard_output_labels(const TsShard *shard, TsArray labels, gint64 first)
{
    if (ts_batch_size(shard->problem) > 1)
        ts_shard_apply(shard, TS_ON_EITHER, &ts_op_renumber, TS_SCALARS(first), labels);
    ts_shard_output(shard, "labels", labels);
}

void ts_shard_report(const TsShard *shard, const char *key, double value)
{
    g_autofree char *place = ts_batch_size(shard->problem) > 1
                                 ? g_strdup_printf("inputs.%" G_GINT64_FORMAT ".%s", shard->input, key)
                                 : g_strdup(key);
    if (shard->problem->has_data && ts_shard_is_root(shard))
        ts_report_number(shard->problem, place, value);
}

void ts_no_structure(const TsProblem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_strcmp0(ts_option(problem, "no-structure"), "warn") != 0)
        ts_fail(TS_ERROR_FAILED, "no structure found: %s. --no-structure warn gives the labels all the same",
                text);
    ts_warn(problem, "no structure found: %s", text);
}
