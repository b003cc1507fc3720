/* Delimited text. The first lines settle the dialect and the layout; the rest stream past once. */
#include <string.h>

#include "io/formats.h"
#include "io/layout.h"

typedef struct {
    TsReader *reader;
    TsDialect dialect;
    TsCells cells;
    gint64 total_line; /* of the latest sample, if its first cell says "Total" */
} Table;

static void table_clear(Table *table)
{
    ts_cells_clear(&table->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

static void line_clear(gpointer line)
{
    g_free(((TsLine *)line)->text);
}

static gboolean read_head(TsLines *lines, GArray *head, GError **error)
{
    const gsize least_lines = 4, most_lines = 1000, most_bytes = 1 << 19;
    for (gsize bytes = 0; head->len < least_lines || (head->len < most_lines && bytes < most_bytes);) {
        TsLine line;
        if (!ts_lines_next(lines, &line, error))
            return FALSE;
        if (line.text == NULL)
            break;
        if (strlen(line.text) == strlen("sep=;") && g_str_has_prefix(line.text, "sep=")) /* for Excel */
            continue;
        bytes += strlen(line.text);
        line.text = g_strdup(line.text);
        g_array_append_val(head, line);
    }
    return head->len > 0 || ts_source_fail(lines->source, error, "it is empty; give one sample a line");
}

/* Empty cells may come and go at the end of a line, where the table has no column in use. */
static gboolean check_width(const Table *table, gint64 line, GError **error)
{
    const TsColumns *columns = &table->reader->columns;
    if (table->cells.filled > columns->count)
        return ts_source_fail(table->reader->source, error,
                              "line %" G_GINT64_FORMAT ", column %" G_GINT64_FORMAT ": the line is longer "
                              "than the others, which end at column %" G_GINT64_FORMAT "; remove the extra "
                              "cells, or quote a cell that holds the delimiter",
                              line, columns->count + 1, columns->count);
    for (gint64 column = table->cells.count; column < columns->count; column++)
        if (columns->roles[column] != TS_COLUMN_BLANK)
            return ts_reader_fail(table->reader, line, column, error,
                                  "the line ends after %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " cells; "
                                  "complete it, or begin it with # to leave it out",
                                  table->cells.count, columns->count);
    return TRUE;
}

/* Decides about a cell of a feature that holds no number. */
static gboolean check_gap(const Table *table, gint64 line, gint64 column, TsCellKind kind, GError **error)
{
    const TsReader *reader = table->reader;
    if (kind != TS_CELL_WORD && reader->missing != TS_MISSING_ERROR)
        return TRUE;
    g_autofree char *text = ts_cell_excerpt(table->cells.at[column]);
    if (kind == TS_CELL_EMPTY)
        return ts_reader_fail(reader, line, column, error, "the cell is empty; " TS_MISSING_REMEDY);
    if (kind == TS_CELL_MISSING)
        return ts_reader_fail(reader, line, column, error, "'%s' is a missing value; " TS_MISSING_REMEDY,
                              text);
    double value = 0;
    if (ts_cell_parse(table->cells.at[column], table->dialect.mark == '.' ? ',' : '.', &value) ==
        TS_CELL_NUMBER)
        return ts_reader_fail(reader, line, column, error,
                              "'%s' does not have the decimal mark '%c'; use one mark throughout", text,
                              table->dialect.mark);
    return ts_reader_fail(reader, line, column, error,
                          "'%s' is not a number; correct it, or leave the column out with --drop "
                          "%" G_GINT64_FORMAT,
                          text, column + 1);
}

static gboolean parse_cells(const Table *table, gint64 line, GError **error)
{
    const TsReader *reader = table->reader;
    gint64 count = MIN(table->cells.count, reader->columns.count);
    for (gint64 column = 0; column < count; column++) {
        TsCell cell = table->cells.at[column];
        if (reader->columns.roles[column] == TS_COLUMN_FEATURE) {
            TsCellKind kind = ts_cell_parse(cell, table->dialect.mark, &reader->row[column]);
            if (kind != TS_CELL_NUMBER && !check_gap(table, line, column, kind, error))
                return FALSE;
        } else if (reader->columns.roles[column] == TS_COLUMN_BLANK && cell.length > 0) {
            return ts_reader_fail(reader, line, column, error,
                                  "the cell holds a value, though the column is empty in the first lines; "
                                  "leave it out with --drop %" G_GINT64_FORMAT ", or move this line up",
                                  column + 1);
        }
    }
    return TRUE;
}

static gboolean add_line(Table *table, const TsLine *line, GError **error)
{
    TsReader *reader = table->reader;
    ts_cells_split(&table->cells, line->text, table->dialect.delimiter);
    if (table->cells.filled == 0)
        return TRUE;
    if (!check_width(table, line->number, error) || !parse_cells(table, line->number, error))
        return FALSE;
    TsCell first = table->cells.at[0];
    gboolean is_total = first.length >= 5 && g_ascii_strncasecmp(first.text, "total", 5) == 0;
    table->total_line = is_total ? line->number : 0;
    gint32 class = TS_NO_CLASS;
    if (reader->truth_column >= 0)
        class = ts_class_of_cell(reader->classes, table->cells.at[reader->truth_column], table->dialect.mark);
    return ts_reader_add(reader, line->number, class, error);
}

static gboolean add_lines(Table *table, const GArray *head, TsLines *rest, GError **error)
{
    for (guint i = 0; i < head->len; i++)
        if (!add_line(table, &g_array_index(head, TsLine, i), error))
            return FALSE;
    for (TsLine line; ts_lines_next(rest, &line, error);) {
        if (line.text == NULL)
            return TRUE;
        if (!add_line(table, &line, error))
            return FALSE;
    }
    return FALSE;
}

gboolean ts_read_table(TsReader *reader, GError **error)
{
    TsLines lines = {reader->source};
    g_auto(Table) table = {.reader = reader};
    g_autoptr(GArray) head = g_array_new(FALSE, FALSE, sizeof(TsLine));
    g_array_set_clear_func(head, line_clear);
    if (!read_head(&lines, head, error) || !ts_dialect_detect(&table.dialect, head, reader->source, error) ||
        !ts_layout_detect(reader, head, table.dialect, error) || !ts_reader_begin(reader, "line", 0, error))
        return FALSE;
    if (!add_lines(&table, head, &lines, error))
        return FALSE;
    if (table.total_line > 0)
        ts_reader_notice(reader,
                         "line %" G_GINT64_FORMAT " looks like a total, and is read as a sample; "
                         "begin it with # to leave it out",
                         table.total_line);
    return TRUE;
}
