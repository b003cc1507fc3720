#include "algos/pairs/team.h"

#include "base/text.h"

gint64 ts_batch_size(const TsProblem *problem)
{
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

TsTeam ts_team_begin(TsRank *rank, const TsProblem *problem, TsComm comm, gint64 input)
{
    TsTeam team = {rank, problem, comm, input, problem->n / ts_batch_size(problem)};
    TsRange share = ts_share(team.n, comm.size, ts_comm_rank(rank, comm));
    team.own =
        ts_samples(rank, (TsRange){input * team.n + share.first, share.size}, (TsRange){0, problem->d});
    team.own.first_row = share.first;
    team.arrays = g_array_new(FALSE, FALSE, sizeof(TsArray));
    return team;
}

void ts_team_end(TsTeam *team)
{
    for (guint i = 0; i < team->arrays->len; i++)
        ts_release(team->rank, g_array_index(team->arrays, TsArray, i));
    ts_release(team->rank, team->own);
    g_array_unref(team->arrays);
}

gboolean ts_team_leads(const TsTeam *team)
{
    return ts_rank_id(team->rank) == team->comm.first;
}

TsArray ts_team_array(const TsTeam *team, TsType type, gint64 rows, gint64 columns)
{
    TsArray array = ts_allocate(team->rank, type, rows, columns);
    g_array_append_val(team->arrays, array);
    return array;
}

TsArray ts_team_own_rows(const TsTeam *team, TsArray array)
{
    return ts_array_rows(array, (TsRange){team->own.first_row, team->own.rows});
}

void ts_team_gather_rows(TsTeam *team, TsArray own)
{
    team->all = ts_team_array(team, own.type, team->n, own.columns);
    ts_apply(team->rank, TS_ON_EITHER, &ts_op_copy, ts_team_own_rows(team, team->all), own);
    ts_allgather(team->rank, team->comm, team->all);
}

void ts_team_gather(TsTeam *team)
{
    if (team->all.rows == 0)
        ts_team_gather_rows(team, team->own);
}

static double total_over(const TsTeam *team, TsComm comm, TsPlace place, const TsOp *op,
                         const double *scalars, TsArray column)
{
    TsArray total = ts_allocate(team->rank, TS_WIDE, 1, 1);
    ts_team_apply(team, place, op, scalars, column, total);
    ts_allreduce(team->rank, comm, TS_ALLREDUCE_AUTO, &ts_op_add, total);
    double value = team->problem->has_data ? ts_array_get(&total, 0, 0) : 1;
    ts_release(team->rank, total);
    return value;
}

double ts_rank_total(const TsTeam *team, TsPlace place, const TsOp *op, const double *scalars, TsArray column)
{
    return total_over(team, (TsComm){ts_rank_id(team->rank), 1, 1}, place, op, scalars, column);
}

double ts_team_total(const TsTeam *team, const TsOp *op, const double *scalars, TsArray column)
{
    return total_over(team, team->comm, TS_ON_EITHER, op, scalars, column);
}

TsCentred ts_team_centre(const TsTeam *team)
{
    gint64 d = team->own.columns;
    TsCentred result = {ts_team_array(team, team->own.type, 1, d),
                        ts_team_array(team, team->own.type, team->own.rows, d),
                        ts_team_array(team, TS_WIDE, team->own.rows, 1)};
    TsArray sums = ts_team_array(team, TS_WIDE, d, 1), count = ts_team_array(team, TS_WIDE, 1, 1);
    if (team->problem->has_data)
        ts_array_set(&count, 0, 0, team->n);
    ts_team_pairs(team, &ts_pairs_column_sums, NULL, sums, sums, team->own);
    ts_allreduce(team->rank, team->comm, TS_ALLREDUCE_AUTO, &ts_op_add, sums);
    ts_apply(team->rank, TS_ON_MPE, &ts_op_mean, result.mean, ts_array_reshape(sums, 0, 1, d), count);
    ts_team_pairs(team, &ts_pairs_centre, NULL, result.centred, team->own, result.mean);
    ts_team_pairs(team, &ts_pairs_squares, NULL, result.squares, result.centred);
    return result;
}

TsArray ts_team_means(const TsTeam *team, TsArray labels, gint64 k)
{
    gint64 d = team->own.columns;
    TsArray table = ts_team_array(team, TS_WIDE, k * d + k, 1),
            means = ts_team_array(team, team->own.type, k, d);
    TsArray sums = ts_array_reshape(table, 0, k, d), counts = ts_array_reshape(table, k * d, k, 1);
    ts_team_pairs(team, &ts_pairs_member_sums, NULL, sums, counts, sums, team->own, labels);
    ts_allreduce(team->rank, team->comm, TS_ALLREDUCE_AUTO, &ts_op_add, table);
    ts_apply(team->rank, TS_ON_EITHER, &ts_op_mean, means, sums, counts);
    return means;
}

void ts_team_output(const TsTeam *team, const char *name, TsArray part)
{
    part.first_row = team->input * team->n + team->own.first_row;
    ts_output(team->rank, name, team->problem->n, part.columns, part, 0);
}

void ts_team_output_labels(const TsTeam *team, TsArray labels, gint64 first)
{
    if (ts_batch_size(team->problem) > 1)
        ts_team_apply(team, TS_ON_EITHER, &ts_op_renumber, TS_SCALARS(first), labels);
    ts_team_output(team, "labels", labels);
}

void ts_team_report(const TsTeam *team, const char *key, double value)
{
    g_autofree char *place = ts_batch_size(team->problem) > 1
                                 ? g_strdup_printf("inputs.%" G_GINT64_FORMAT ".%s", team->input, key)
                                 : g_strdup(key);
    if (team->problem->has_data && ts_team_leads(team))
        ts_report_number(team->problem, place, value);
}
