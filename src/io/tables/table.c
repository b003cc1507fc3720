/* Takes the rows of delimited text, and tells comments from rows. */
#include "io/tables/table.h"

#include <string.h>

#include "base/text.h"

void ts_table_clear(TsTable *table)
{
    ts_cells_clear(&table->cells);
    if (table->text != NULL)
        g_string_free(table->text, TRUE);
    ts_layout_clear(&table->layout);
    ts_lines_clear(&table->lines);
}

/* ---- The first lines ---- */

static const char *after_sign(const TsLine *comment)
{
    return comment->text + strspn(comment->text, " \t") + 1;
}

/* As in #ff0000 or #1 Main Street. "# " always begins a comment. */
static gboolean may_begin_with_cell(const TsLine *comment)
{
    const char *after = after_sign(comment);
    return *after != '\0' && strchr(" \t#", *after) == NULL;
}

static gboolean detect_among(TsTable *table, gboolean with_comments, GError **error)
{
    TsLayout *layout = &table->layout;
    ts_layout_clear(layout);
    *layout = (TsLayout){.source = table->reader->source,
                         .head = g_array_new(FALSE, FALSE, sizeof(TsLine)),
                         .of_words = layout->of_words,
                         .has_header = table->reader->options->header,
                         .dialect.mark = table->reader->options->decimal_mark};
    for (guint i = 0; i < table->lines.head->len && layout->head->len < TS_MAX_HEAD_LINES; i++) {
        const TsLine *line = &g_array_index(table->lines.head, TsLine, i);
        if (!line->is_comment || (with_comments && may_begin_with_cell(line)))
            g_array_append_val(layout->head, *line);
    }
    if (layout->head->len == 0)
        return ts_source_fail(layout->source, error, "it is empty; give one %s a line",
                              layout->of_words ? "edge" : "sample");
    return ts_dialect_detect(&layout->dialect, layout->head, layout->of_words, layout->source, error) &&
           ts_layout_detect(layout, error);
}

gboolean ts_table_open(TsTable *table, TsReader *reader, GError **error)
{
    g_autoptr(GError) fault = NULL;
    table->reader = reader;
    table->lines.source = reader->source;
    table->lines.syntax = TS_LINES_CSV_AND_COMMENTS;
    if (!ts_lines_look_ahead(&table->lines, error))
        return FALSE;
    if (detect_among(table, FALSE, &fault))
        return TRUE;
    /* If no other line has numbers, every sample may begin with a #. */
    if (!table->layout.has_numbers && !table->layout.of_words && detect_among(table, TRUE, NULL) &&
        ts_layout_is_text(&table->layout, 0))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}

TsHead ts_table_head(TsTable *table)
{
    TsLayout *layout = &table->layout;
    TsHead head = ts_head_new(layout->width);
    head.is_whole = layout->source->ended && layout->source->available == 0;
    for (guint i = layout->first_data; i < layout->head->len; i++) {
        ts_layout_split(layout, i);
        if (layout->cells.filled == 0)
            continue;
        double *row = ts_head_add(&head, layout->cells.at, layout->cells.count, layout->dialect.mark);
        for (gint64 column = 0; column < layout->width; column++)
            if (ts_layout_is_of_flags(layout, column))
                ts_cell_parse_flag(ts_layout_cell(layout, column), &row[column]);
    }
    return head;
}

/* ---- The rows ---- */

/* Empty cells may come and go at the end of a line, where the table has no column in use. */
static gboolean check_width(const TsTable *table, gint64 line, GError **error)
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
static gboolean has_table_shape(TsTable *table, const char *text)
{
    const TsColumns *columns = &table->reader->columns;
    ts_cells_split(&table->cells, text, table->layout.dialect.delimiter);
    if (!check_width(table, 0, NULL))
        return FALSE;
    gboolean has_number = FALSE;
    for (gint64 column = 0; column < MIN(table->cells.count, columns->count); column++) {
        double value = 0;
        if (!ts_column_is_feature(columns, column) || ts_layout_is_of_flags(&table->layout, column))
            continue;
        TsCellKind kind = ts_cell_parse(table->cells.at[column], table->layout.dialect.mark, &value);
        if (kind == TS_CELL_WORD)
            return FALSE;
        has_number |= kind == TS_CELL_NUMBER;
    }
    return has_number;
}

/* A # is part of the first cell if that column holds text and the line has the table's shape. */
static gboolean is_sample(TsTable *table, const TsLine *comment)
{
    if (!table->layout.of_words && ts_layout_is_text(&table->layout, 0) && may_begin_with_cell(comment) &&
        has_table_shape(table, comment->text)) {
        ts_line_tally_add(&table->taken, comment->number);
        return TRUE;
    }
    if (has_table_shape(table, after_sign(comment)))
        ts_line_tally_add(&table->skipped, comment->number);
    return FALSE;
}

/* A header of numbers could be a sample elsewhere. */
static gboolean repeats_header(const TsTable *table)
{
    const char *text = table->line.text;
    const char *header =
        table->layout.header >= 0 ? ts_layout_line(&table->layout, table->layout.header)->text : "";
    return text[0] == header[0] && strcmp(text, header) == 0 &&
           text[strspn(text, "0123456789.,;| \t-+")] != '\0';
}

/* "Source: ...", "(150 rows)" or a rule, as against a row that was cut short. Where gaps are allowed, a row
 * of the table's width may be a sample. */
static gboolean is_remark(const TsTable *table)
{
    const TsCells *cells = &table->cells;
    const TsLayout *layout = &table->layout;
    gboolean is_short = cells->count < layout->filled;
    if (cells->filled >= layout->filled || cells->filled == 0 ||
        (!is_short && (cells->filled > 1 || table->reader->missing != TS_MISSING_ERROR)))
        return FALSE;
    gint64 numbers = 0;
    for (gint64 i = 0; i < cells->filled; i++) {
        double value = 0;
        if (ts_cell_parse(cells->at[i], layout->dialect.mark, &value) == TS_CELL_WORD)
            continue;
        if (i == 0)
            return FALSE;
        numbers++;
    }
    return g_regex_match_simple("^ *\"?([(*+=`]|--|[^,;|\t:]*: +[^ 0-9])", table->line.text, G_REGEX_RAW,
                                0) ||
           (numbers == 0 &&
            g_regex_match_simple("^([^ ,;|\t]++ ++){3}[^ ,;|\t]", table->line.text, G_REGEX_RAW, 0));
}

static gboolean check_row(TsTable *table, GError **error)
{
    const TsSource *source = table->reader->source;
    if (table->remarks.count > 0)
        return ts_line_fail(source, &(TsLine){.number = table->remarks.first}, error,
                            "it is text amid the rows; complete it, or begin it with # to leave it out");
    return check_width(table, table->line.number, error) &&
           (!table->layout.dialect.is_mark_unseen || table->layout.of_words ||
            ts_dialect_check_line(&table->layout.dialect, &table->line, &table->cells,
                                  &table->reader->columns, source, error));
}

static void notice_doubtful_lines(const TsTable *table)
{
    if (table->headers.count > 0)
        ts_reader_notice(table->reader, "repeats of the header are left out: %s, from line %" G_GINT64_FORMAT,
                         ts_text_count(table->headers.count).text, table->headers.first);
    if (table->remarks.count > 0)
        ts_reader_notice(table->reader,
                         "the text from line %" G_GINT64_FORMAT " on is not data, and is left out",
                         table->remarks.first);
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
}

gboolean ts_table_next(TsTable *table, GError **error)
{
    TsLayout *layout = &table->layout;
    const TsLine *line = &table->line;
    gint64 above = layout->first_data > 0 ? ts_layout_line(layout, layout->first_data - 1)->number : 0;
    while (ts_lines_next(&table->lines, &table->line, error)) {
        if (line->text == NULL) {
            notice_doubtful_lines(table);
            return TRUE;
        }
        if (line->number <= above || (line->is_comment && !is_sample(table, line)))
            continue;
        if (repeats_header(table)) {
            ts_line_tally_add(&table->headers, line->number);
            continue;
        }
        table->text = table->text ? g_string_assign(table->text, line->text) : g_string_new(line->text);
        table->line.text = table->text->str;
        ts_cells_split(&table->cells, line->text, layout->dialect.delimiter);
        if (is_remark(table))
            ts_line_tally_add(&table->remarks, line->number);
        else if (table->cells.filled > 0)
            return check_row(table, error);
    }
    return FALSE;
}
