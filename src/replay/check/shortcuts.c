/* Copies of a launch's arrays, and their comparison. */
#include "replay/check/shortcuts.h"

#include <math.h>

#include "base/array.h"
#include "replay/check/findings.h"
#include "replay/counts.h"

/* Sums in another order may differ by this much, in a job of each precision. */
#define F32_TOLERANCE 1e-4
#define F64_TOLERANCE 1e-9

struct TsShortcutTrial {
    TsRank *rank;
    const TsLaunch *launch;
    TsArray *results[TS_MAX_OPERANDS];
    gboolean has_counts;
    TsCounts counts;
};

/* An array that the shortcuts have left otherwise than the programs. */
typedef struct {
    TsArray array;
    TsArray *shortcuts_side;
    const char *kernel;
    char *sentence;
} Difference;

static void free_difference(gpointer data)
{
    Difference *difference = data;
    ts_matrix_free(difference->shortcuts_side);
    g_free(difference->sentence);
    g_free(difference);
}

/* NULL for an array with no values. */
static TsArray *copy_of(const TsArray *array)
{
    if (array->data == NULL || array->rows * array->columns == 0)
        return NULL;
    GError *error = NULL;
    TsArray *copy = ts_matrix_new(array->type, array->rows, array->columns, &error);
    if (copy == NULL)
        ts_fail(TS_ERROR_INPUT, "--check: %s", error->message);
    ts_array_copy(copy, array);
    return copy;
}

static Difference *difference_in(const TsRank *rank, const TsArray *array)
{
    for (guint i = 0; rank->differences != NULL && i < rank->differences->len; i++) {
        Difference *difference = rank->differences->pdata[i];
        const TsArray *other = &difference->array;
        if (other->data == array->data && other->type == array->type && other->rows == array->rows &&
            other->columns == array->columns)
            return difference;
    }
    return NULL;
}

TsShortcutTrial *ts_shortcut_try(TsRank *rank, TsRecording *recording, const TsLaunch *launch)
{
    const TsArray *arrays = launch->arrays;
    TsArray *before[TS_MAX_OPERANDS];
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        before[i] = copy_of(&arrays[i]);
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        const Difference *difference = difference_in(rank, &arrays[i]);
        if (difference != NULL)
            ts_array_copy(&arrays[i], difference->shortcuts_side);
    }

    TsShortcutTrial *trial = g_new(TsShortcutTrial, 1);
    *trial =
        (TsShortcutTrial){rank, launch, .has_counts = recording->follows_data && !recording->hides_counts};
    launch->kernel->shortcut->run(arrays, launch->scalars);
    if (trial->has_counts)
        trial->counts = ts_counts_take(&rank->session->system.machine, recording, launch);
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        trial->results[i] = copy_of(&arrays[i]);
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        if (before[i] != NULL && !ts_regions_equal(ts_array_region(&arrays[i]), before[i]->data))
            ts_array_copy(&arrays[i], before[i]);
        ts_matrix_free(before[i]);
    }
    return trial;
}

/* ---- Comparing ---- */

static double largest_in(const TsArray *array)
{
    double largest = 0;
    for (gint64 i = 0; i < array->rows * array->columns; i++)
        if (isfinite(ts_array_get(array, 0, i)))
            largest = fmax(largest, fabs(ts_array_get(array, 0, i)));
    return largest;
}

static gint64 index_at(const TsArray *array, gint64 row, gint64 column)
{
    return ((const TsBest *)ts_array_at(array, row, column))->index;
}

/* What the two hold in one place, or NULL if they agree. A small value may be what is left of large ones, so
 * `floor` is the least that the tolerance is taken of. */
static char *disagreement_at(const TsArray *shortcut, const TsArray *program, gint64 row, gint64 column,
                             double tolerance, double floor)
{
    double own = ts_array_get(shortcut, row, column), other = ts_array_get(program, row, column);
    if (shortcut->type == TS_BEST && index_at(shortcut, row, column) != index_at(program, row, column))
        return g_strdup_printf("index %s where its program leaves %s",
                               ts_text_count(index_at(shortcut, row, column)).text,
                               ts_text_count(index_at(program, row, column)).text);
    if (own == other || (isnan(own) && (isnan(other) || shortcut->type == TS_BEST)))
        return NULL;
    if (shortcut->type != TS_I32 && isfinite(own - other) &&
        fabs(own - other) <= tolerance * fmax(fabs(own), floor))
        return NULL;
    return g_strdup_printf("%s where its program leaves %s", ts_text_number(own, 10).text,
                           ts_text_number(other, 10).text);
}

static char *disagreement_in(const TsShortcutTrial *trial, int number)
{
    const TsArray *shortcut = trial->results[number], *program = &trial->launch->arrays[number];
    if (ts_regions_equal(ts_array_region(program), shortcut->data))
        return NULL;
    double tolerance = trial->rank->session->problem.real == TS_F32 || shortcut->type == TS_F32
                           ? F32_TOLERANCE
                           : F64_TOLERANCE;
    double floor = 1e-3 * largest_in(shortcut);
    for (gint64 row = 0; row < shortcut->rows; row++) {
        for (gint64 column = 0; column < shortcut->columns; column++) {
            g_autofree char *values = disagreement_at(shortcut, program, row, column, tolerance, floor);
            if (values != NULL)
                return g_strdup_printf(
                    "in row %s, column %s of the launch's array %d, its shortcut '%s' leaves %s",
                    ts_text_count(row).text, ts_text_count(column).text, number,
                    trial->launch->kernel->shortcut->name, values);
        }
    }
    return NULL;
}

static void judge_array(TsShortcutTrial *trial, int number)
{
    TsRank *rank = trial->rank;
    const TsArray *array = &trial->launch->arrays[number];
    Difference *earlier = difference_in(rank, array);
    if (earlier != NULL)
        g_ptr_array_remove(rank->differences, earlier);
    char *sentence = disagreement_in(trial, number);
    if (sentence == NULL)
        return;
    if (rank->differences == NULL)
        rank->differences = g_ptr_array_new_with_free_func(free_difference);
    Difference difference = {*array, g_steal_pointer(&trial->results[number]), trial->launch->kernel->name,
                             sentence};
    g_ptr_array_add(rank->differences, g_memdup2(&difference, sizeof difference));
}

static void judge_counts(const TsShortcutTrial *trial, const TsWork *work)
{
    const TsWork *stored = &trial->counts.work;
    int cpe = 0;
    while (cpe < TS_CPES && fabs(stored->cycles[cpe] - work->cycles[cpe]) <= 1e-6 * work->cycles[cpe])
        cpe++;
    if (cpe == TS_CPES && stored->bytes[TS_TRAFFIC_DMA] == work->bytes[TS_TRAFFIC_DMA])
        return;
    const char *kernel = trial->launch->kernel->name;
    g_autofree char *who = cpe < TS_CPES ? g_strdup_printf("CPE %d", cpe) : g_strdup("some CPE");
    ts_finding(trial->rank->session, kernel, "counts",
               "kernel '%s', %s of rank %s: the counts that its shortcut stores are not those that its "
               "program holds; name the "
               "block of main memory that has the same labels or count",
               kernel, who, ts_text_count(trial->rank->mpe->id).text);
}

void ts_shortcut_judge(TsShortcutTrial *trial, const TsWork *work)
{
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        if (trial->results[i] != NULL)
            judge_array(trial, i);
        ts_matrix_free(trial->results[i]);
    }
    if (trial->has_counts)
        judge_counts(trial, work);
    if (trial->rank->keep_depth == 0)
        ts_shortcuts_settle(trial->rank);
    g_free(trial);
}

void ts_shortcuts_settle(TsRank *rank)
{
    for (guint i = 0; rank->differences != NULL && i < rank->differences->len; i++) {
        const Difference *difference = rank->differences->pdata[i];
        ts_finding(rank->session, difference->kernel, "shortcut",
                   "kernel '%s', rank %s: %s; make the two agree, or drop the shortcut", difference->kernel,
                   ts_text_count(rank->mpe->id).text, difference->sentence);
    }
    g_clear_pointer(&rank->differences, g_ptr_array_unref);
}
