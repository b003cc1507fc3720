/* A CG's main memory: the samples that it owns, its own arrays, and the results that it hands over. */
#include "base/array.h"
#include "machine/trace.h"

gint64 ts_array_charged_bytes(const TsArray *array)
{
    return array->rows * array->columns * ts_charged_bytes(&ts_session.problem, array->type);
}

static TsArray occupy(TsRank *rank, TsArray array)
{
    rank->memory_bytes += ts_array_charged_bytes(&array);
    ts_session.outcome.memory_peak_bytes = MAX(ts_session.outcome.memory_peak_bytes, rank->memory_bytes);
    return array;
}

TsArray ts_samples(TsRank *rank, TsRange rows, TsRange columns)
{
    const TsProblem *problem = &ts_session.problem;
    if (rows.first < 0 || rows.size < 0 || rows.first + rows.size > problem->n || columns.first < 0 ||
        columns.size < 0 || columns.first + columns.size > problem->d)
        ts_fail(TS_ERROR_FAILED, "rank %s asks for samples outside the data", ts_text_count(rank->id).text);
    TS_TRACE(ts_trace_samples(rank, rows, columns));
    TsArray all = ts_session.samples ? *ts_session.samples
                                     : (TsArray){NULL, problem->real, problem->n, problem->d, problem->d};
    return occupy(rank, ts_array_columns(ts_array_rows(all, rows), columns));
}

TsArray ts_input(TsRank *rank, const char *option)
{
    const TsArray *input = g_hash_table_lookup(ts_session.inputs, option);
    if (input == NULL)
        ts_fail(TS_ERROR_FAILED, "--%s names no data file", option);
    return occupy(rank, *input);
}

/* The kernel hands out memory that it does not have, so the ranks' total is checked as it grows. */
static void check_host(double more_bytes)
{
    static double held_bytes, checked_bytes;
    held_bytes += more_bytes;
    if (held_bytes < checked_bytes + 64e6)
        return;
    GError *error = NULL;
    if (!ts_host_can_hold(held_bytes - checked_bytes + 64e6, "holding every rank's arrays", &error))
        ts_fail(TS_ERROR_INPUT, "%s", error->message);
    checked_bytes = held_bytes;
}

TsArray ts_rank_scratch(TsRank *rank, TsType type, gint64 rows, gint64 columns)
{
    if (rows < 0 || columns < 0)
        ts_fail(TS_ERROR_FAILED, "rank %s allocates an array of negative size", ts_text_count(rank->id).text);
    TsArray array = {NULL, type, rows, columns, columns, 0};
    if (ts_session.problem.has_data) {
        check_host((double)rows * columns * ts_type_size(type));
        array.data = g_try_malloc_n(MAX(rows * columns, 1), ts_type_size(type));
        if (array.data == NULL)
            ts_fail(TS_ERROR_INPUT,
                    "this computer has no memory left for the ranks' arrays; use fewer --nodes");
        if (rank->allocations == NULL)
            rank->allocations = g_hash_table_new_full(NULL, NULL, g_free, NULL);
        g_hash_table_add(rank->allocations, array.data);
    }
    return occupy(rank, array);
}

TsArray ts_allocate(TsRank *rank, TsType type, gint64 rows, gint64 columns)
{
    TsArray array = ts_rank_scratch(rank, type, rows, columns);
    if (array.data != NULL)
        ts_op_clear.run(&array, NULL);
    return array;
}

void ts_release(TsRank *rank, TsArray array)
{
    rank->memory_bytes -= ts_array_charged_bytes(&array);
    if (rank->allocations != NULL && g_hash_table_remove(rank->allocations, array.data))
        check_host(-(double)array.rows * array.columns * ts_type_size(array.type));
}

static const TsArray *output_named(const char *name, TsType type, gint64 rows, gint64 columns)
{
    TsArray *whole = g_hash_table_lookup(ts_session.outputs, name);
    if (whole != NULL)
        return whole;
    GError *error = NULL;
    whole = ts_matrix_new(type == TS_BEST ? TS_I32 : type == TS_WIDE ? TS_F64 : type, rows, columns, &error);
    if (whole == NULL)
        ts_fail(TS_ERROR_INPUT, "%s", error->message);
    g_hash_table_insert(ts_session.outputs, g_strdup(name), whole);
    return whole;
}

void ts_output(TsRank *rank, const char *name, gint64 rows, gint64 columns, TsArray part, gint64 first_column)
{
    if (!ts_session.problem.has_data)
        return;
    const TsArray *whole = output_named(name, part.type, rows, columns);
    if (part.first_row < 0 || part.first_row + part.rows > whole->rows || first_column < 0 ||
        first_column + part.columns > whole->columns)
        ts_fail(TS_ERROR_FAILED, "rank %s writes outside the output '%s'", ts_text_count(rank->id).text,
                name);
    for (gint64 i = 0; i < part.rows; i++) {
        for (gint64 j = 0; j < part.columns; j++) {
            double value = part.type == TS_BEST ? (double)((const TsBest *)ts_array_at(&part, i, j))->index
                                                : ts_array_get(&part, i, j);
            ts_array_set(whole, part.first_row + i, first_column + j, value);
        }
    }
}
