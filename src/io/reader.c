/* Collects the rows that a format delivers, dense or sparse, into a data set's one array. */
#include "io/reader.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "io/precision.h"

void ts_reader_notice(TsReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->dataset->notices, g_strdup_printf("%s: %s", reader->source->name, text));
}

void ts_reader_leave_out(TsReader *reader, gint64 column, const char *what, const char *more)
{
    g_autofree char *title = ts_column_title(&reader->columns, column);
    reader->columns.roles[column] = TS_COLUMN_UNUSED;
    ts_reader_notice(reader, "%s is %s, and is left out; --keep %" G_GINT64_FORMAT " clusters it%s", title,
                     what, column + 1, more);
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
    const TsColumns *columns = &reader->columns;
    reader->features =
        columns->order ? g_array_ref(columns->order) : g_array_new(FALSE, FALSE, sizeof(gint64));
    reader->blanks = g_array_new(FALSE, FALSE, sizeof(gint64));
    reader->truth_column = -1;
    for (gint64 column = 0; column < columns->count; column++) {
        if (ts_column_is_feature(columns, column) && columns->order == NULL)
            g_array_append_val(reader->features, column);
        if (columns->roles[column] == TS_COLUMN_BLANK)
            g_array_append_val(reader->blanks, column);
        if (columns->roles[column] == TS_COLUMN_TRUTH)
            reader->truth_column = column;
    }
    if (reader->features->len == 0)
        return ts_source_fail(reader->source, error,
                              "no column of numbers is left to cluster; check --drop and --truth-column");
    gint64 d = reader->features->len;
    reader->values = d == columns->count && columns->order == NULL ? reader->row : g_new0(double, d);
    reader->dataset->samples = empty_array(reader->options->type, d);
    if (reader->options->type == TS_F32)
        reader->exact = empty_array(TS_F64, d);
    if (reader->truth_column >= 0) {
        reader->classes = ts_classes_new();
        reader->dataset->truth = empty_array(TS_I32, 1);
    }
    return can_hold_rows(reader, promised_rows, error);
}

/* ---- Rows ---- */

/* Writes the row's features behind the last sample. Tells whether all are surely finite there. */
static gboolean store(const TsReader *reader)
{
    const TsArray *samples = reader->dataset->samples;
    const double *values = reader->values;
    gint64 d = samples->columns;
    double size = 0;
    if (samples->type == TS_F64) {
        memcpy(ts_array_at(samples, samples->rows, 0), values, d * sizeof(double));
#pragma omp simd reduction(+ : size)
        for (gint64 i = 0; i < d; i++)
            size += fabs(values[i]);
        return size <= DBL_MAX;
    }
    float *to = ts_array_at(samples, samples->rows, 0);
#pragma omp simd reduction(+ : size)
    for (gint64 i = 0; i < d; i++) {
        to[i] = (float)values[i];
        size += fabs(values[i]);
    }
    return size <= FLT_MAX;
}

/* A reservoir: once it is full, a row replaces a random one, at gaps that grow with the file. */
static void keep_exact_row(TsReader *reader)
{
    TsArray *exact = reader->exact;
    gint64 seen = reader->next_exact++, most = ts_precision_rows(exact->columns), slot = exact->rows;
    if (slot < most) {
        exact->data = g_realloc_n(exact->data, ++exact->rows * exact->columns, sizeof(double));
    } else {
        slot = (gint64)(ts_random(0, 0, seen) * most);
        reader->next_exact += (gint64)(ts_random(0, 1, seen) * 2 * (seen - most) / most);
    }
    memcpy(ts_array_at(exact, slot, 0), reader->values, exact->columns * sizeof(double));
}

static gboolean drops_gaps(const TsReader *reader)
{
    return reader->missing == TS_MISSING_SKIP || reader->missing == TS_MISSING_DROP;
}

static gboolean allows_gaps(const TsReader *reader)
{
    return drops_gaps(reader) || reader->missing == TS_MISSING_MEAN;
}

/* Counts the row's missing values, and refuses any other that is not finite. */
static gboolean count_gaps(const TsReader *reader, gint64 place, gint64 *gaps, GError **error)
{
    for (gint64 i = 0; i < reader->features->len; i++) {
        gint64 column = column_of(reader, i);
        double value = reader->values[i];
        if (isnan(value) && !allows_gaps(reader))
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

static gboolean add_values(TsReader *reader, gint64 place, gint32 class, GError **error)
{
    TsArray *samples = reader->dataset->samples, *truth = reader->dataset->truth;
    gboolean lacks_class = truth != NULL && class == TS_NO_CLASS;
    gint64 gaps = 0;
    if (samples->rows == reader->capacity && !grow(reader, error))
        return FALSE;
    if (!store(reader) && !count_gaps(reader, place, &gaps, error))
        return FALSE;
    if (drops_gaps(reader) && (gaps > 0 || lacks_class)) {
        gint64 row = samples->rows + reader->dataset->dropped->len;
        g_array_append_val(reader->dataset->dropped, row);
        return TRUE;
    }
    if (lacks_class)
        return ts_reader_fail(reader, place, reader->truth_column, error,
                              "the class is missing; --missing drop leaves such rows out");
    if (truth != NULL)
        ((gint32 *)truth->data)[truth->rows++] = class;
    if (reader->exact != NULL && samples->rows == reader->next_exact)
        keep_exact_row(reader);
    reader->gaps += gaps;
    samples->rows++;
    return TRUE;
}

gboolean ts_reader_add(TsReader *reader, gint64 place, gint32 class, GError **error)
{
    for (gint64 i = 0; reader->values != reader->row && i < reader->features->len; i++)
        reader->values[i] = reader->row[column_of(reader, i)];
    return add_values(reader, place, class, error);
}

static void rotate(TsArray *array)
{
    gsize row_bytes = array->columns * ts_type_size(array->type);
    g_autofree char *last = g_memdup2(ts_array_at(array, array->rows - 1, 0), row_bytes);
    memmove((char *)array->data + row_bytes, array->data, (array->rows - 1) * row_bytes);
    memcpy(array->data, last, row_bytes);
}

void ts_reader_move_last_to_front(TsReader *reader)
{
    TsDataset *dataset = reader->dataset;
    GArray *dropped = dataset->dropped;
    gint64 last = dataset->samples->rows + dropped->len - 1;
    gboolean was_dropped = dropped->len > 0 && g_array_index(dropped, gint64, dropped->len - 1) == last;
    for (guint i = 0; i < dropped->len; i++)
        g_array_index(dropped, gint64, i)++;
    if (was_dropped) {
        g_array_prepend_vals(g_array_set_size(dropped, dropped->len - 1), &(gint64){0}, 1);
        return;
    }
    rotate(dataset->samples);
    if (dataset->truth == NULL)
        return;
    rotate(dataset->truth);
    /* Classes are numbered in order of appearance. */
    gint32 *classes = dataset->truth->data, first = classes[0];
    for (gint64 row = 0; row < dataset->truth->rows; row++)
        classes[row] = classes[row] == first ? 0 : classes[row] + (classes[row] < first);
}

gboolean ts_reader_add_numbers(TsReader *reader, gint64 place, GError **error)
{
    gint64 column = reader->truth_column;
    gint32 class = column < 0 ? TS_NO_CLASS : ts_class_of_number(reader->classes, reader->row[column]);
    return ts_reader_add(reader, place, class, error);
}

/* ---- Rows of text ---- */

/* Decides about a cell of a feature, which may hold no number. */
static gboolean check_gap(const TsReader *reader, gint64 place, gint64 column, TsCell cell, char mark,
                          GError **error)
{
    double value = 0;
    TsCellKind kind = ts_cell_parse(cell, mark, &value);
    if (kind == TS_CELL_NUMBER || (kind != TS_CELL_WORD && allows_gaps(reader)))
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
    gboolean may_be_name = reader->columns.names == NULL && reader->dataset->samples->rows == 0;
    return ts_reader_fail(
        reader, place, column, error,
        "'%s' is not a number; correct it, or leave the column out with --drop %" G_GINT64_FORMAT "%s", text,
        column + 1, may_be_name ? "; --header yes makes the line a header" : "");
}

gboolean ts_reader_parse_cells(TsReader *reader, const TsCell *cells, char mark)
{
    return ts_cells_parse(cells, (const gint64 *)reader->features->data, reader->features->len, mark,
                          reader->values);
}

gboolean ts_reader_add_parsed(TsReader *reader, gint64 place, const TsCell *cells, gint64 count, char mark,
                              gboolean is_clean, GError **error)
{
    for (gint64 i = 0; !is_clean && i < reader->features->len; i++)
        if (isnan(reader->values[i]) &&
            !check_gap(reader, place, column_of(reader, i), cells[column_of(reader, i)], mark, error))
            return FALSE;
    for (guint i = 0; i < reader->blanks->len; i++) {
        gint64 column = g_array_index(reader->blanks, gint64, i);
        if (column < count && cells[column].length > 0)
            return ts_reader_fail(reader, place, column, error,
                                  "the cell holds a value, though the column is empty in the first lines; "
                                  "leave it out with --drop %" G_GINT64_FORMAT ", or move this line up",
                                  column + 1);
    }
    gint64 column = reader->truth_column;
    return add_values(reader, place,
                      column < 0 ? TS_NO_CLASS : ts_class_of_cell(reader->classes, cells[column], mark),
                      error);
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
    dataset->labels_dropped = reader->missing == TS_MISSING_SKIP && dataset->dropped->len > 0;
    if (dataset->dropped->len > 0)
        ts_reader_notice(reader, "%ss left out for %s: %s of %s%s",
                         dataset->image_width > 0 ? reader->row_word : "row",
                         dataset->image_width > 0 ? "no data" : "a missing value",
                         ts_text_count(dataset->dropped->len).text,
                         ts_text_count(dataset->dropped->len + dataset->samples->rows).text,
                         dataset->labels_dropped ? "; their label is -1" : "");
    dataset->features = g_array_ref(reader->features);
    dataset->file_columns = reader->columns.count;
    if (reader->columns.names != NULL)
        dataset->column_names = feature_names(reader);
    return TRUE;
}

void ts_reader_clear(TsReader *reader)
{
    ts_columns_clear(&reader->columns);
    g_clear_pointer(&reader->classes, ts_classes_free);
    if (reader->values != reader->row)
        g_free(reader->values);
    g_clear_pointer(&reader->row, g_free);
    g_clear_pointer(&reader->legend, g_free);
    g_clear_pointer(&reader->exact, ts_matrix_free);
    g_clear_pointer(&reader->blanks, g_array_unref);
    g_clear_pointer(&reader->features, g_array_unref);
}
