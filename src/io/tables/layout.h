/* Finds from a table's first lines where its data begins, and which columns hold numbers. */
#pragma once

#include "io/reader.h"
#include "io/tables/dialect.h"

/* What the cells of a column, or of a line, hold. */
typedef struct {
    gint64 numbers, words, missing;
    gint64 flags; /* the words that are true or false */
    TsCell word;  /* the first, to show the user */
} TsVotes;

/* Lines are counted by their place in `head`. */
typedef struct {
    /* Given. */
    const TsSource *source;
    GArray *head; /* of TsLine, with no comments */
    TsDialect dialect;
    TsAnswer has_header;
    gboolean of_words; /* words are data too, as the names of vertices are */

    /* Found. */
    gint64 width;   /* cells in a line */
    gint64 filled;  /* of those, up to the last column that is not empty */
    TsVotes *votes; /* one a column */
    gboolean has_numbers;
    gint64 header; /* or -1 */
    guint first_data;
    gboolean has_row_names; /* the header has no cell for column 1 */
    TsCells cells;          /* of the line last split */
} TsLayout;

void ts_layout_clear(TsLayout *layout);

gboolean ts_layout_detect(TsLayout *layout, GError **error);
/* Makes line `index` the header, whatever was found. */
void ts_layout_take_header(TsLayout *layout, guint index);
/* Sets up the reader's columns under the header's names, and tells which lines are left out. */
gboolean ts_layout_name_columns(TsLayout *layout, TsReader *reader, GError **error);

const TsLine *ts_layout_line(const TsLayout *layout, guint index);
/* Splits a line, and tells whether it has the table's width. */
gboolean ts_layout_split(TsLayout *layout, guint index);
/* Of the line last split; empty beyond its end. */
TsCell ts_layout_cell(const TsLayout *layout, gint64 column);
gboolean ts_layout_is_text(const TsLayout *layout, gint64 column);
/* Whether it is text that stands for 1 and 0. With no header to name it, it may as well be a class. */
gboolean ts_layout_is_of_flags(const TsLayout *layout, gint64 column);
