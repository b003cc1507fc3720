/* A CG's main memory: the samples that it owns, its own arrays, and the results that it hands over. */
#include "replay/memory.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "machine/network/mpe-log.h"
#include "replay/check/in-flight.h"
#include "replay/cost.h"
#include "replay/launch.h"

TsArray ts_rank_occupy(TsRank *rank, TsArray array)
{
    TsOutcome *outcome = &rank->session->outcome;
    rank->memory_bytes += ts_array_charged_bytes(&rank->session->problem, &array);
    outcome->memory_peak_bytes = MAX(outcome->memory_peak_bytes, rank->memory_bytes);
    return array;
}

TsArray ts_samples(TsRank *rank, TsRange rows, TsRange columns)
{
    const TsProblem *problem = &rank->session->problem;
    if (rows.first < 0 || rows.size < 0 || rows.first + rows.size > problem->n || columns.first < 0 ||
        columns.size < 0 || columns.first + columns.size > problem->d)
        ts_fail(TS_ERROR_FAILED, "rank %s asks for samples outside the data",
                ts_text_count(rank->mpe->id).text);
    ts_mpe_log_samples(rank->mpe, rows, columns);
    TsArray all = rank->session->samples ? *rank->session->samples
                                         : (TsArray){NULL, problem->real, problem->n, problem->d, problem->d};
    return ts_rank_occupy(rank, ts_array_columns(ts_array_rows(all, rows), columns));
}

TsArray ts_input(TsRank *rank, const char *option)
{
    const TsArray *input = g_hash_table_lookup(rank->session->inputs, option);
    if (input == NULL)
        ts_fail(TS_ERROR_FAILED, "--%s names no data file", option);
    return ts_rank_occupy(rank, *input);
}

/* The kernel hands out memory that it does not have, so the ranks' total is checked as it grows. */
static void check_host(TsShared *shared, double more_bytes)
{
    const double step_bytes = 64e6;
    shared->held_bytes += more_bytes;
    if (shared->held_bytes < shared->checked_bytes + step_bytes)
        return;
    GError *error = NULL;
    if (!ts_host_can_hold(shared->held_bytes - shared->checked_bytes + step_bytes,
                          "holding every rank's arrays", &error))
        ts_fail(TS_ERROR_INPUT, "%s", error->message);
    shared->checked_bytes = shared->held_bytes;
}

/* Under --check each array has pages of its own, so that it can be protected while it is in flight. */
static gpointer allocate(TsRank *rank, double wanted_bytes)
{
    check_host(rank->session->shared, wanted_bytes);
    gsize unit = rank->session->check ? (gsize)sysconf(_SC_PAGESIZE) : _Alignof(max_align_t);
    gsize bytes = ((gsize)wanted_bytes / unit + 1) * unit;
    gpointer data = aligned_alloc(unit, bytes);
    if (data == NULL)
        ts_fail(TS_ERROR_INPUT, "this computer has no memory left for the ranks' arrays; use fewer --nodes");
    if (rank->allocations == NULL)
        rank->allocations = g_hash_table_new_full(NULL, NULL, free, NULL);
    g_hash_table_insert(rank->allocations, data, GSIZE_TO_POINTER((gsize)wanted_bytes));
    return data;
}

TsArray ts_rank_scratch(TsRank *rank, TsType type, gint64 rows, gint64 columns)
{
    if (rows < 0 || columns < 0)
        ts_fail(TS_ERROR_FAILED, "rank %s allocates an array of negative size",
                ts_text_count(rank->mpe->id).text);
    TsArray array = {.type = type, .rows = rows, .columns = columns, .stride = columns};
    if (ts_rank_has_data(rank))
        array.data = allocate(rank, (double)rows * columns * ts_type_size(type));
    return ts_rank_occupy(rank, array);
}

TsArray ts_allocate(TsRank *rank, TsType type, gint64 rows, gint64 columns)
{
    TsArray array = ts_rank_scratch(rank, type, rows, columns);
    if (array.data != NULL)
        ts_array_clear(&array);
    return array;
}

void ts_release(TsRank *rank, TsArray array)
{
    rank->memory_bytes -= ts_array_charged_bytes(&rank->session->problem, &array);
    gpointer bytes = NULL;
    if (rank->allocations == NULL ||
        !g_hash_table_lookup_extended(rank->allocations, array.data, NULL, &bytes))
        return;
    TsRegion memory = ts_region(array.data, (gint64)GPOINTER_TO_SIZE(bytes));
    ts_in_flight_use(rank, memory, TRUE, "ts_release()");
    ts_kernel_let_go(rank, memory);
    if (ts_in_flight_overlaps(rank, memory))
        return; /* a message is still under way from it, or to it */
    g_hash_table_remove(rank->allocations, array.data);
    check_host(rank->session->shared, -(double)memory.bytes);
}

static const TsArray *output_named(TsSession *session, const char *name, TsType type, gint64 rows,
                                   gint64 columns)
{
    TsArray *whole = g_hash_table_lookup(session->outputs, name);
    if (whole != NULL)
        return whole;
    GError *error = NULL;
    whole = ts_matrix_new(type == TS_BEST ? TS_I32 : type == TS_WIDE ? TS_F64 : type, rows, columns, &error);
    if (whole == NULL)
        ts_fail(TS_ERROR_INPUT, "%s", error->message);
    g_hash_table_insert(session->outputs, g_strdup(name), whole);
    return whole;
}

void ts_output(TsRank *rank, const char *name, gint64 rows, gint64 columns, TsArray part, gint64 first_column)
{
    if (!rank->session->problem.has_data)
        return;
    ts_in_flight_use(rank, ts_array_region(&part), FALSE, "ts_output()");
    const TsArray *whole = output_named(rank->session, name, part.type, rows, columns);
    if (part.first_row < 0 || part.first_row + part.rows > whole->rows || first_column < 0 ||
        first_column + part.columns > whole->columns)
        ts_fail(TS_ERROR_FAILED, "rank %s writes outside the output '%s'", ts_text_count(rank->mpe->id).text,
                name);
    for (gint64 i = 0; i < part.rows; i++) {
        for (gint64 j = 0; j < part.columns; j++) {
            double value = part.type == TS_BEST ? (double)((const TsBest *)ts_array_at(&part, i, j))->index
                                                : ts_array_get(&part, i, j);
            ts_array_set(whole, part.first_row + i, first_column + j, value);
        }
    }
}
