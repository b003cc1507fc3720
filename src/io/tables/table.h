/* The one reader of delimited text, for samples and for edges. The first lines settle the dialect and the
 * layout; the rest stream past once.
 *
 * Open the table, amend its layout if need be, call ts_layout_name_columns(), and mark the columns that are
 * no features. Then take its rows. */
#pragma once

#include "io/tables/head.h"
#include "io/tables/layout.h"

typedef struct {
    TsReader *reader;
    TsLines lines;
    TsLayout layout;
    TsCells cells; /* of the row last taken */
    TsLine line;   /* the same; its text is NULL after the last */
    GString *text; /* that both point into, so a caller may keep the row by taking this and the cells */
    /* Lines that begin as comments and have the table's shape: those read as rows, and those left out. */
    TsLineTally taken, skipped;
    TsLineTally headers, remarks; /* repeats of the header; lines of text since the last row */
} TsTable;

void ts_table_clear(TsTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsTable, ts_table_clear)

/* The table is zeros, but perhaps for `lines.rewrite` and `layout.of_words`. */
gboolean ts_table_open(TsTable *table, TsReader *reader, GError **error);
/* The numbers of the first rows below the header. */
TsHead ts_table_head(TsTable *table);
/* Takes the next row, which has a cell for each column that is not TS_COLUMN_BLANK. */
gboolean ts_table_next(TsTable *table, GError **error);
