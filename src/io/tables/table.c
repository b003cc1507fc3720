/* Delimited text. The first lines settle the dialect and the layout; the rest stream past once. */
#include <string.h>

#include "base/text.h"
#include "io/parsers.h"
#include "io/tables/layout.h"

enum {
    MOST_HEAD_LINES = 1000
};

typedef struct {
    TsReader *reader;
    TsDialect dialect;
    TsLayout layout;
    TsCells cells;
    gint64 total_line; /* of the latest sample, if its first cell says "Total" */
    /* Lines that begin with # and have the table's shape: those read as samples, and those left out. */
    struct {
        gint64 count, first;
    } taken, skipped;
} Table;

static void table_clear(Table *table)
{
    ts_cells_clear(&table->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* ---- The first lines ---- */

static void line_clear(gpointer line)
{
    g_free(((TsLine *)line)->text);
}

/* Comments are kept, but do not count. */
static gboolean read_head(TsLines *lines, GArray *head, GError **error)
{
    const gsize least_lines = 4, most_bytes = 1 << 19;
    for (gsize count = 0, bytes = 0;
         count < least_lines || (count < MOST_HEAD_LINES && bytes < most_bytes);) {
        TsLine line;
        if (!ts_lines_next(lines, &line, error))
            return FALSE;
        if (line.text == NULL)
            break;
        if (strlen(line.text) == strlen("sep=;") && g_str_has_prefix(line.text, "sep=")) /* for Excel */
            continue;
        if (!line.is_comment) {
            count++;
            bytes += strlen(line.text);
        }
        line.text = g_strdup(line.text);
        g_array_append_val(head, line);
    }
    return TRUE;
}

/* As in #ff0000 or #1 Main Street. "# " always begins a comment. */
static gboolean may_begin_with_cell(const TsLine *comment)
{
    const char *after = strchr(comment->text, '#') + 1;
    return *after != '\0' && strchr(" \t#", *after) == NULL;
}

static gboolean detect_among(Table *table, const GArray *head, gboolean with_comments, GError **error)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(TsLine));
    for (guint i = 0; i < head->len && lines->len < MOST_HEAD_LINES; i++) {
        const TsLine *line = &g_array_index(head, TsLine, i);
        if (!line->is_comment || (with_comments && may_begin_with_cell(line)))
            g_array_append_val(lines, *line);
    }
    if (lines->len == 0)
        return ts_source_fail(table->reader->source, error, "it is empty; give one sample a line");
    return ts_dialect_detect(&table->dialect, lines, table->reader->source, error) &&
           ts_layout_detect(&table->layout, table->reader, lines, table->dialect, error);
}

/* If no other line has numbers, every sample may begin with a #. */
static gboolean detect(Table *table, const GArray *head, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (detect_among(table, head, FALSE, &fault))
        return TRUE;
    if (!table->layout.has_numbers && table->reader->columns.roles == NULL &&
        detect_among(table, head, TRUE, NULL) && table->layout.begins_with_text)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}

/* ---- The samples ---- */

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

/* Whether `text` would be a sound row. */
static gboolean has_table_shape(Table *table, const char *text)
{
    const TsColumns *columns = &table->reader->columns;
    ts_cells_split(&table->cells, text, table->dialect.delimiter);
    if (!check_width(table, 0, NULL))
        return FALSE;
    gboolean has_number = FALSE;
    for (gint64 column = 0; column < MIN(table->cells.count, columns->count); column++) {
        double value = 0;
        if (columns->roles[column] != TS_COLUMN_FEATURE)
            continue;
        TsCellKind kind = ts_cell_parse(table->cells.at[column], table->dialect.mark, &value);
        if (kind == TS_CELL_WORD)
            return FALSE;
        has_number |= kind == TS_CELL_NUMBER;
    }
    return has_number;
}

/* A # is part of the first cell if that column holds text and the line has the table's shape. */
static gboolean is_sample(Table *table, const TsLine *comment)
{
    if (table->layout.begins_with_text && may_begin_with_cell(comment) &&
        has_table_shape(table, comment->text)) {
        if (table->taken.count++ == 0)
            table->taken.first = comment->number;
        return TRUE;
    }
    if (has_table_shape(table, strchr(comment->text, '#') + 1) && table->skipped.count++ == 0)
        table->skipped.first = comment->number;
    return FALSE;
}

static gboolean add_line(Table *table, const TsLine *line, GError **error)
{
    TsCells *cells = &table->cells;
    if (line->number <= table->layout.last_line_above || (line->is_comment && !is_sample(table, line)))
        return TRUE;
    ts_cells_split(cells, line->text, table->dialect.delimiter);
    if (cells->filled == 0)
        return TRUE;
    gboolean is_total = cells->at[0].length >= 5 && g_ascii_strncasecmp(cells->at[0].text, "total", 5) == 0;
    table->total_line = is_total ? line->number : 0;
    return check_width(table, line->number, error) &&
           ts_reader_add_cells(table->reader, line->number, cells->at, cells->count, table->dialect.mark,
                               error);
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

static void notice_doubtful_lines(const Table *table)
{
    if (table->taken.count > 0)
        ts_reader_notice(
            table->reader,
            "lines that begin with # and have the table's shape are read as samples: %s, from line "
            "%" G_GINT64_FORMAT "; a space after the # leaves one out",
            ts_text_count(table->taken.count).text, table->taken.first);
    if (table->skipped.count > 0)
        ts_reader_notice(
            table->reader,
            "lines that have the table's shape after a # are left out as comments: %s, from line "
            "%" G_GINT64_FORMAT,
            ts_text_count(table->skipped.count).text, table->skipped.first);
    if (table->total_line > 0)
        ts_reader_notice(table->reader,
                         "line %" G_GINT64_FORMAT " looks like a total, and is read as a sample; "
                         "begin it with # and a space to leave it out",
                         table->total_line);
}

gboolean ts_read_table(TsReader *reader, GError **error)
{
    TsLines lines = {.source = reader->source, .syntax = TS_LINES_CSV_AND_COMMENTS};
    g_auto(Table) table = {.reader = reader};
    g_autoptr(GArray) head = g_array_new(FALSE, FALSE, sizeof(TsLine));
    g_array_set_clear_func(head, line_clear);
    if (!read_head(&lines, head, error) || !detect(&table, head, error) ||
        !ts_reader_begin(reader, "line", 0, error) || !add_lines(&table, head, &lines, error))
        return FALSE;
    notice_doubtful_lines(&table);
    return TRUE;
}
