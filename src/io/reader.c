/* Collects the rows that a format delivers, dense or sparse, into a data set's one array. */
#include "io/reader.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

void ts_reader_notice(TsReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->dataset->notices, g_strdup_printf("%s: %s", reader->source->name, text));
}

gboolean ts_reader_fail(const TsReader *reader, gint64 place, gint64 column, GError **error,
                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *title = ts_column_title(&reader->columns, column);
    return ts_source_fail(reader->source, error, "%s %" G_GINT64_FORMAT ", %s: %s", reader->row_word, place,
                          title, text);
}

static gint64 column_of(const TsReader *reader, gint64 feature)
{
    return g_array_index(reader->features, gint64, feature);
}

/* ---- Room ---- */

static gboolean can_hold_rows(const TsReader *reader, gint64 rows, GError **error)
{
    const TsArray *samples = reader->dataset->samples;
    if (rows > TS_MAX_SAMPLES)
        return ts_source_fail(
            reader->source, error,
            "it has more than the limit of %s samples; --shape times a job without its data",
            ts_text_count(TS_MAX_SAMPLES).text);
    double more_bytes = (double)(rows - samples->rows) * samples->columns * ts_type_size(samples->type);
    return ts_host_can_hold(more_bytes, reader->source->name, error);
}

/* The C library moves a large block by remapping its pages, and pages not yet written cost nothing. */
static gboolean resize(TsArray *array, gint64 rows)
{
    if (array == NULL)
        return TRUE;
    gpointer data = g_try_realloc_n(array->data, rows * array->columns, ts_type_size(array->type));
    if (data != NULL)
        array->data = data;
    return data != NULL;
}

static gboolean set_capacity(TsReader *reader, gint64 rows, GError **error)
{
    reader->capacity = rows;
    return (resize(reader->dataset->samples, rows) && resize(reader->dataset->truth, rows)) ||
           ts_source_fail(reader->source, error,
                          "this computer has no memory left for %s samples; "
                          "--shape times a job without its data",
                          ts_text_count(rows).text);
}

static gboolean grow(TsReader *reader, GError **error)
{
    gint64 rows = MIN(reader->capacity + reader->capacity / 4, TS_MAX_SAMPLES - 1) + 1;
    rows = MAX(rows, reader->capacity + 1);
    return can_hold_rows(reader, rows, error) && set_capacity(reader, rows, error);
}

static TsArray *empty_array(TsType type, gint64 columns)
{
    return g_memdup2(&(TsArray){.type = type, .columns = columns, .stride = columns}, sizeof(TsArray));
}

gboolean ts_reader_begin(TsReader *reader, const char *row_word, gint64 promised_rows, GError **error)
{
    reader->row_word = row_word;
    reader->row = g_new0(double, reader->columns.count);
    reader->features = g_array_new(FALSE, FALSE, sizeof(gint64));
    reader->truth_column = -1;
    for (gint64 column = 0; column < reader->columns.count; column++) {
        if (reader->columns.roles[column] == TS_COLUMN_FEATURE)
            g_array_append_val(reader->features, column);
        if (reader->columns.roles[column] == TS_COLUMN_TRUTH)
            reader->truth_column = column;
    }
    if (reader->features->len == 0)
        return ts_source_fail(reader->source, error,
                              "no column of numbers is left to cluster; check --drop and --truth-column");
    reader->dataset->samples = empty_array(reader->options->type, reader->features->len);
    if (reader->truth_column >= 0) {
        reader->classes = ts_classes_new();
        reader->dataset->truth = empty_array(TS_I32, 1);
    }
    return can_hold_rows(reader, promised_rows, error);
}

/* ---- Rows ---- */

/* Writes the row's features behind the last sample. Tells whether all are finite there, and unchanged. */
static gboolean store(const TsReader *reader)
{
    const TsArray *samples = reader->dataset->samples;
    gpointer to = ts_array_at(samples, samples->rows, 0);
    gboolean is_plain = TRUE;
    if (samples->type == TS_F32) {
        for (gint64 i = 0; i < samples->columns; i++) {
            double value = reader->row[column_of(reader, i)];
            is_plain &= (((float *)to)[i] = (float)value) - value == 0;
        }
    } else {
        for (gint64 i = 0; i < samples->columns; i++)
            is_plain &= fabs(((double *)to)[i] = reader->row[column_of(reader, i)]) <= DBL_MAX;
    }
    return is_plain;
}

/* Widens each feature's range of rounding by the row just stored. Tells whether all its values are finite. */
static gboolean track_rounding(TsReader *reader)
{
    const TsArray *samples = reader->dataset->samples;
    const float *stored = ts_array_at(samples, samples->rows, 0);
    gboolean finite = TRUE;
    if (reader->rounding == NULL)
        reader->rounding = g_new0(TsRounding, samples->columns);
    for (gint64 i = 0; i < samples->columns; i++) {
        double change = stored[i] - reader->row[column_of(reader, i)];
        TsRounding *range = &reader->rounding[i];
        if (!isfinite(change))
            finite = FALSE;
        else if (samples->rows == 0)
            *range = (TsRounding){change, change};
        else
            *range = (TsRounding){MIN(range->least, change), MAX(range->most, change)};
    }
    return finite;
}

/* Counts the row's missing values, and refuses any other that is not finite. */
static gboolean count_gaps(const TsReader *reader, gint64 place, gint64 *gaps, GError **error)
{
    for (gint64 i = 0; i < reader->features->len; i++) {
        gint64 column = column_of(reader, i);
        double value = reader->row[column];
        if (isnan(value) && reader->missing == TS_MISSING_ERROR)
            return ts_reader_fail(reader, place, column, error, "NaN is not a number; " TS_MISSING_REMEDY);
        if (isinf(value))
            return ts_reader_fail(reader, place, column, error,
                                  "the value is infinite; correct it, or leave the column out with --drop");
        if (reader->options->type == TS_F32 && isinf((float)value))
            return ts_reader_fail(reader, place, column, error, "%s overflows f32; use --precision f64",
                                  ts_text_number(value, 9).text);
        *gaps += isnan(value) != 0;
    }
    return TRUE;
}

gboolean ts_reader_add(TsReader *reader, gint64 place, gint32 class, GError **error)
{
    TsArray *samples = reader->dataset->samples, *truth = reader->dataset->truth;
    gboolean lacks_class = truth != NULL && class == TS_NO_CLASS;
    gint64 gaps = 0;
    if (samples->rows == reader->capacity && !grow(reader, error))
        return FALSE;
    gboolean finite = store(reader);
    if (samples->type == TS_F32 && (!finite || reader->rounding != NULL))
        finite = track_rounding(reader);
    if (!finite && !count_gaps(reader, place, &gaps, error))
        return FALSE;
    if (reader->missing == TS_MISSING_DROP && (gaps > 0 || lacks_class)) {
        gint64 row = samples->rows + reader->dataset->dropped->len;
        g_array_append_val(reader->dataset->dropped, row);
        return TRUE;
    }
    if (lacks_class)
        return ts_reader_fail(reader, place, reader->truth_column, error,
                              "the class is missing; --missing drop leaves such rows out");
    if (truth != NULL)
        ((gint32 *)truth->data)[truth->rows++] = class;
    reader->gaps += gaps;
    samples->rows++;
    return TRUE;
}

gboolean ts_reader_add_numbers(TsReader *reader, gint64 place, GError **error)
{
    gint64 column = reader->truth_column;
    gint32 class = column < 0 ? TS_NO_CLASS : ts_class_of_number(reader->classes, reader->row[column]);
    return ts_reader_add(reader, place, class, error);
}

/* ---- Rows of text ---- */

/* Decides about a cell of a feature that holds no number. */
static gboolean check_gap(const TsReader *reader, gint64 place, gint64 column, TsCell cell, char mark,
                          GError **error)
{
    double value = 0;
    TsCellKind kind = ts_cell_parse(cell, mark, &value);
    if (kind != TS_CELL_WORD && reader->missing != TS_MISSING_ERROR)
        return TRUE;
    g_autofree char *text = ts_cell_excerpt(cell);
    if (kind == TS_CELL_EMPTY)
        return ts_reader_fail(reader, place, column, error, "the cell is empty; " TS_MISSING_REMEDY);
    if (kind == TS_CELL_MISSING)
        return ts_reader_fail(reader, place, column, error, "'%s' is a missing value; " TS_MISSING_REMEDY,
                              text);
    if (ts_cell_parse(cell, mark == '.' ? ',' : '.', &value) == TS_CELL_NUMBER)
        return ts_reader_fail(reader, place, column, error,
                              "'%s' does not have the decimal mark '%c'; use one mark throughout", text,
                              mark);
    return ts_reader_fail(reader, place, column, error,
                          "'%s' is not a number; correct it, or leave the column out with --drop "
                          "%" G_GINT64_FORMAT,
                          text, column + 1);
}

gboolean ts_reader_add_cells(TsReader *reader, gint64 place, const TsCell *cells, gint64 count, char mark,
                             GError **error)
{
    gint32 class = TS_NO_CLASS;
    for (gint64 column = 0; column < MIN(count, reader->columns.count); column++) {
        TsColumnRole role = reader->columns.roles[column];
        if (role == TS_COLUMN_FEATURE) {
            if (ts_cell_parse(cells[column], mark, &reader->row[column]) != TS_CELL_NUMBER &&
                !check_gap(reader, place, column, cells[column], mark, error))
                return FALSE;
        } else if (role == TS_COLUMN_TRUTH) {
            class = ts_class_of_cell(reader->classes, cells[column], mark);
        } else if (role == TS_COLUMN_BLANK && cells[column].length > 0) {
            return ts_reader_fail(reader, place, column, error,
                                  "the cell holds a value, though the column is empty in the first lines; "
                                  "leave it out with --drop %" G_GINT64_FORMAT ", or move this line up",
                                  column + 1);
        }
    }
    return ts_reader_add(reader, place, class, error);
}

/* ---- Sparse matrices ---- */

gboolean ts_reader_begin_sparse(TsReader *reader, gint64 rows, gint64 columns, GError **error)
{
    const TsReadOptions *options = reader->options;
    if (options->keep_sparse && (options->drop != NULL || options->truth_column != NULL))
        return ts_source_fail(reader->source, error, "a graph keeps all its columns; leave out %s",
                              options->drop ? "--drop" : "--truth-column");
    if (options->keep_sparse && rows != columns)
        return ts_source_fail(reader->source, error, "the matrix is %s x %s, and that of a graph is square",
                              ts_text_count(rows).text, ts_text_count(columns).text);
    g_autofree char *what = g_strdup_printf("%s, as a dense matrix of %s x %s,", reader->source->name,
                                            ts_text_count(rows).text, ts_text_count(columns).text);
    if (!options->keep_sparse &&
        !ts_host_can_hold((double)rows * columns * ts_type_size(options->type), what, error))
        return FALSE;
    reader->sparse_rows = rows;
    return ts_columns_init(&reader->columns, columns, NULL, options, reader->source, error) &&
           ts_reader_begin(reader, "row", 0, error);
}

static gboolean keep_entries(TsReader *reader, const TsEntries *entries, GError **error)
{
    TsDataset *dataset = reader->dataset;
    double largest = reader->options->type == TS_F32 ? FLT_MAX : DBL_MAX;
    dataset->entries = ts_matrix_new(TS_F64, entries->count, 3, error);
    if (dataset->entries == NULL)
        return FALSE;
    for (gint64 i = 0; i < entries->count; i++) {
        TsEntry entry = entries->at[i];
        if (!(fabs(entry.value) <= largest))
            return ts_reader_fail(reader, entry.row + 1, entry.column, error,
                                  "%s is no finite number at this --precision; correct it",
                                  ts_text_number(entry.value, 9).text);
        const double row[] = {entry.row, entry.column, entry.value};
        memcpy(ts_array_at(dataset->entries, i, 0), row, sizeof row);
    }
    *dataset->samples = (TsArray){.type = reader->options->type, .rows = reader->sparse_rows};
    return TRUE;
}

gboolean ts_reader_add_sparse(TsReader *reader, TsEntries *entries, TsRepeats repeats, GError **error)
{
    if (!ts_entries_merge(entries, reader->sparse_rows, repeats, error))
        return FALSE;
    if (reader->options->keep_sparse)
        return keep_entries(reader, entries, error);
    for (gint64 row = 0, next = 0; row < reader->sparse_rows; row++) {
        ts_entries_spread(entries, &next, row, reader->row, reader->columns.count);
        if (!ts_reader_add_numbers(reader, row + 1, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- After the last row ---- */

static gboolean fill_gaps(TsReader *reader, GError **error)
{
    const TsArray *samples = reader->dataset->samples;
    /* Long doubles have the range to add up any doubles. */
    g_autofree long double *sums = g_new0(long double, samples->columns);
    g_autofree gint64 *counts = g_new0(gint64, samples->columns);
    for (gint64 row = 0; row < samples->rows; row++) {
        for (gint64 i = 0; i < samples->columns; i++) {
            double value = ts_array_get(samples, row, i);
            sums[i] += isnan(value) ? 0 : value;
            counts[i] += !isnan(value);
        }
    }
    for (gint64 i = 0; i < samples->columns; i++) {
        if (counts[i] == 0) {
            g_autofree char *title = ts_column_title(&reader->columns, column_of(reader, i));
            return ts_source_fail(reader->source, error,
                                  "%s has no value to take a mean of; leave it out with --drop", title);
        }
    }
    for (gint64 row = 0; row < samples->rows; row++)
        for (gint64 i = 0; i < samples->columns; i++)
            if (isnan(ts_array_get(samples, row, i)))
                ts_array_set(samples, row, i, (double)(sums[i] / counts[i]));
    ts_reader_notice(reader, "missing values replaced by their column's mean: %s",
                     ts_text_count(reader->gaps).text);
    return TRUE;
}

static GStrv feature_names(const TsReader *reader)
{
    GStrv names = g_new0(char *, reader->features->len + 1);
    for (gint64 i = 0; i < reader->features->len; i++)
        names[i] = g_strdup(reader->columns.names[column_of(reader, i)]);
    return names;
}

gboolean ts_reader_finish(TsReader *reader, GError **error)
{
    TsDataset *dataset = reader->dataset;
    if (dataset->entries != NULL)
        return TRUE;
    if (dataset->samples->rows == 0 && dataset->dropped->len == 0)
        return ts_source_fail(reader->source, error, "it has a header, but no samples");
    if (dataset->samples->rows == 0)
        return ts_source_fail(reader->source, error,
                              "no row is without a missing value; use --missing mean, or --drop a column");
    if (!set_capacity(reader, dataset->samples->rows, error) ||
        (reader->gaps > 0 && !fill_gaps(reader, error)))
        return FALSE;
    if (reader->dataset->dropped->len > 0)
        ts_reader_notice(reader, "rows left out for a missing value: %s of %s",
                         ts_text_count(reader->dataset->dropped->len).text,
                         ts_text_count(reader->dataset->dropped->len + dataset->samples->rows).text);
    if (reader->columns.names != NULL)
        dataset->column_names = feature_names(reader);
    return TRUE;
}

void ts_reader_clear(TsReader *reader)
{
    ts_columns_clear(&reader->columns);
    g_clear_pointer(&reader->classes, ts_classes_free);
    g_clear_pointer(&reader->row, g_free);
    g_clear_pointer(&reader->rounding, g_free);
    g_clear_pointer(&reader->features, g_array_unref);
}
