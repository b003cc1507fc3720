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
    TS_MISSING_SKIP, /* as TS_MISSING_DROP, and such a row has the label -1 */
    TS_MISSING_DROP,
    TS_MISSING_MEAN,
    TS_MISSING_KEEP, /* as TS_MISSING_ERROR, and what an image declares to be no data counts as data */
} TsMissing;

typedef struct {
    TsSource *source;
    const TsReadOptions *options;
    TsMissing missing;
    TsDataset *dataset;
    TsColumns columns;
    TsClasses *classes;

    double *row;         /* one value for each of the file's columns; NaN is a missing one */
    gint64 truth_column; /* or -1 */
    double *values;      /* the features of the row that is being added; `row` itself if that has no others */
    char *legend;        /* the line of legend.h; or NULL */

    /* Not for the formats. */
    const char *row_word; /* "line" or "row" */
    GArray *features;     /* of gint64: their columns in the file */
    gint64 sparse_rows;   /* as ts_reader_begin_sparse() was told */
    gint64 capacity;      /* rows */
    gint64 gaps;          /* values that wait for their column's mean */
    GArray *blanks;       /* of gint64: the columns that must stay empty */
    TsArray *exact;       /* for f32: some rows from all over the file, in f64 */
    gint64 next_exact;    /* the sample to put there next */
} TsReader;

void ts_reader_clear(TsReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsReader, ts_reader_clear)

/* `promised_rows` is 0 if unknown. A promise that is too large is refused at once, but not allocated. */
gboolean ts_reader_begin(TsReader *reader, const char *row_word, gint64 promised_rows, GError **error);
/* `place` is the number of the line or row. `class` counts only if there is a truth column. */
gboolean ts_reader_add(TsReader *reader, gint64 place, gint32 class, GError **error);
/* For formats whose classes are numbers in `row`. */
gboolean ts_reader_add_numbers(TsReader *reader, gint64 place, GError **error);
/* For text, in two steps. The first fills `values` from the cells, whose decimal mark is `mark`, and tells
 * whether each was a number. The second takes that as `is_clean`, and adds the row or refuses it. */
gboolean ts_reader_parse_cells(TsReader *reader, const TsCell *cells, char mark);
gboolean ts_reader_add_parsed(TsReader *reader, gint64 place, const TsCell *cells, gint64 count, char mark,
                              gboolean is_clean, GError **error);
/* For a first row that was held back, and has just been added. */
void ts_reader_move_last_to_front(TsReader *reader);

/* A sparse format calls these two in place of all the above. The second takes the whole matrix. */
gboolean ts_reader_begin_sparse(TsReader *reader, gint64 rows, gint64 columns, GError **error);
gboolean ts_reader_add_sparse(TsReader *reader, TsEntries *entries, TsRepeats repeats, GError **error);

gboolean ts_reader_finish(TsReader *reader, GError **error);

void ts_reader_notice(TsReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Leaves a column out, with a note that says `what` it is, names --keep, and ends in `more`. */
void ts_reader_leave_out(TsReader *reader, gint64 column, const char *what, const char *more);
/* Sets an error that begins "FILE: line 3, column 2 (width): ", and returns FALSE. */
gboolean ts_reader_fail(const TsReader *reader, gint64 place, gint64 column, GError **error,
                        const char *format, ...) G_GNUC_PRINTF(5, 6);

#define TS_MISSING_REMEDY                                                                                \
    "--missing drop leaves such rows out, --missing skip also labels them -1, and --missing mean fills " \
    "them in"
