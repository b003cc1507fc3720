/* Tables of measurements. lines.c and cells.c split their lines and cells; this finds a cell by its column's
 * name, and names the place of one that is wrong. */
#include "io/tables/sheet.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "io/tables/cells.h"
#include "io/tables/dialect.h"

#define MOST_ROWS 1000000

/* A number with a decimal comma is kept as one with a point. */
static char *cell_text(TsCell cell, char mark)
{
    double number = 0;
    if (mark == ',' && ts_cell_parse(cell, mark, &number) == TS_CELL_NUMBER)
        return g_strdup(ts_text_number(number, 15).text);
    return ts_cell_string(cell);
}

/* The first line with text is the header. Missing cells at the end of a row are empty. */
static gboolean add_line(TsSheet *sheet, const TsLine *line, TsDialect dialect, GError **error)
{
    g_auto(TsCells) cells = {0};
    ts_cells_split(&cells, line->text, dialect.delimiter);
    if (cells.filled == 0)
        return TRUE;
    guint filled = (guint)cells.filled, width = sheet->columns ? g_strv_length(sheet->columns) : filled;
    int number = (int)line->number;
    if (filled > width) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %d: it has %u cells, and the header has %u",
                    sheet->path, number, filled, width);
        return FALSE;
    }
    if (sheet->rows->len == MOST_ROWS) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: it has over %s rows, the limit for measurements",
                    sheet->path, ts_text_count(MOST_ROWS).text);
        return FALSE;
    }
    GStrv row = g_new0(char *, width + 1);
    for (guint i = 0; i < width; i++)
        row[i] = i < filled ? cell_text(cells.at[i], dialect.mark) : g_strdup("");
    if (sheet->columns == NULL) {
        sheet->columns = row;
    } else {
        g_ptr_array_add(sheet->rows, row);
        g_array_append_val(sheet->lines, number);
    }
    return TRUE;
}

static gboolean add_lines(TsSheet *sheet, TsSource *source, GError **error)
{
    g_auto(TsLines) lines = {.source = source};
    TsDialect dialect = {0};
    if (!ts_lines_look_ahead(&lines, error))
        return FALSE;
    gboolean is_plain =
        lines.head->len == 0 || strchr(g_array_index(lines.head, TsLine, 0).text, ',') != NULL;
    if (is_plain)
        dialect = (TsDialect){.delimiter = ',', .mark = '.'};
    else if (!ts_dialect_detect(&dialect, lines.head, FALSE, source, error))
        return FALSE;
    for (TsLine line; ts_lines_next(&lines, &line, error);) {
        if (line.text == NULL)
            return TRUE;
        if (!add_line(sheet, &line, dialect, error))
            return FALSE;
    }
    return FALSE;
}

static TsSheet *sheet_of(const char *path, TsSource *source, const char *needed, GError **error)
{
    g_autoptr(TsSheet) sheet = g_new(TsSheet, 1);
    *sheet = (TsSheet){.path = g_strdup(path),
                       .rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                       .lines = g_array_new(FALSE, FALSE, sizeof(int))};
    if (!add_lines(sheet, source, error))
        return NULL;
    g_auto(GStrv) names = g_strsplit(needed, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        if (sheet->columns == NULL || !g_strv_contains((const char *const *)sheet->columns, *name)) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s has no column '%s'; its header must name %s",
                        path, *name, needed);
            return NULL;
        }
    }
    return g_steal_pointer(&sheet);
}

TsSheet *ts_sheet_parse(const char *path, const char *text, const char *needed, GError **error)
{
    g_autoptr(TsSource) source = ts_source_of_text(path, text);
    return sheet_of(path, source, needed, error);
}

TsSheet *ts_sheet_read(const char *path, const char *needed, GError **error)
{
    g_autoptr(TsSource) source = ts_source_open(path, error);
    return source && ts_source_decode_text(source, error) ? sheet_of(path, source, needed, error) : NULL;
}

void ts_sheet_free(TsSheet *sheet)
{
    g_free(sheet->path);
    g_strfreev(sheet->columns);
    g_ptr_array_unref(sheet->rows);
    g_array_unref(sheet->lines);
    g_free(sheet);
}

const char *ts_sheet_text(const TsSheet *sheet, guint row, const char *column)
{
    for (guint i = 0; sheet->columns != NULL && sheet->columns[i] != NULL; i++)
        if (g_str_equal(sheet->columns[i], column))
            return ((GStrv)sheet->rows->pdata[row])[i];
    return "";
}

char *ts_sheet_place(const TsSheet *sheet, guint row, const char *column)
{
    return g_strdup_printf("%s, line %d, %s", sheet->path, g_array_index(sheet->lines, int, row), column);
}

gboolean ts_sheet_integer(const TsSheet *sheet, guint row, const char *column, gint64 most, gint64 *value,
                          GError **error)
{
    g_autofree char *place = ts_sheet_place(sheet, row, column);
    return ts_parse_integer(place, ts_sheet_text(sheet, row, column), 1, most, value, error);
}

gboolean ts_sheet_measure(const TsSheet *sheet, guint row, const char *column, double *value, GError **error)
{
    g_autofree char *place = ts_sheet_place(sheet, row, column);
    const char *text = ts_sheet_text(sheet, row, column);
    *value = NAN;
    return *text == '\0' || ts_parse_number(place, text, 1e-9, 1e15, value, error);
}
