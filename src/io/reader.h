/* Where every format delivers its rows. The reader keeps the features, checks them, applies --missing, and
 * grows one array in place, so that no format holds a second copy of the samples.
 *
 * A format sets up `columns`, calls ts_reader_begin(), and then for each row fills `row` and calls
 * ts_reader_add(). */
#pragma once

#include "io/sparse.h"
#include "io/tables/classes.h"
#include "io/tables/columns.h"

typedef enum {
    TS_MISSING_ERROR,
    TS_MISSING_DROP,
    TS_MISSING_MEAN,
} TsMissing;

/* The range of what f32 has added to the values of a column. */
typedef struct {
    double least, most;
} TsRounding;

typedef struct {
    TsSource *source;
    const TsReadOptions *options;
    TsMissing missing;
    TsDataset *dataset;
    TsColumns columns;
    TsClasses *classes;

    double *row;         /* one value for each of the file's columns; NaN is a missing one */
    gint64 truth_column; /* or -1 */

    /* Not for the formats. */
    const char *row_word; /* "line" or "row" */
    GArray *features;     /* of gint64: their columns in the file */
    gint64 sparse_rows;   /* as ts_reader_begin_sparse() was told */
    gint64 capacity;      /* rows */
    gint64 gaps;          /* values that wait for their column's mean */
    TsRounding *rounding; /* for each feature; NULL while f32 has changed no value */
} TsReader;

void ts_reader_clear(TsReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsReader, ts_reader_clear)

/* `promised_rows` is 0 if unknown. A promise that is too large is refused at once, but not allocated. */
gboolean ts_reader_begin(TsReader *reader, const char *row_word, gint64 promised_rows, GError **error);
/* `place` is the number of the line or row. `class` counts only if there is a truth column. */
gboolean ts_reader_add(TsReader *reader, gint64 place, gint32 class, GError **error);
/* For formats whose classes are numbers in `row`. */
gboolean ts_reader_add_numbers(TsReader *reader, gint64 place, GError **error);
/* For text: fills `row` from `count` cells, whose decimal mark is `mark`, and adds it. */
gboolean ts_reader_add_cells(TsReader *reader, gint64 place, const TsCell *cells, gint64 count, char mark,
                             GError **error);

/* A sparse format calls these two in place of all the above. The second takes the whole matrix. */
gboolean ts_reader_begin_sparse(TsReader *reader, gint64 rows, gint64 columns, GError **error);
gboolean ts_reader_add_sparse(TsReader *reader, TsEntries *entries, TsRepeats repeats, GError **error);

gboolean ts_reader_finish(TsReader *reader, GError **error);

void ts_reader_notice(TsReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sets an error that begins "FILE: line 3, column 2 (width): ", and returns FALSE. */
gboolean ts_reader_fail(const TsReader *reader, gint64 place, gint64 column, GError **error,
                        const char *format, ...) G_GNUC_PRINTF(5, 6);

#define TS_MISSING_REMEDY "--missing drop leaves such rows out, and --missing mean fills them in"
