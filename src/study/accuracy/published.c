#include "study/accuracy/published.h"

#include <math.h>
#include <string.h>

#include "base/paths.h"
#include "io/cells.h"
#include "sim/job.h"

#define TIMING_COLUMNS "figure,level,dataset,n,d,k,nodes,seconds"

/* Missing cells at the end are empty. NULL if the line has no text. */
static GStrv split_row(const char *line, guint least_cells)
{
    g_auto(TsCells) cells = {0};
    ts_cells_split(&cells, line, ',');
    if (cells.filled == 0)
        return NULL;
    guint count = MAX(least_cells, (guint)cells.filled);
    GStrv row = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        row[i] = i < cells.filled ? ts_cell_string(cells.at[i]) : g_strdup("");
    return row;
}

static gboolean add_line(TsSheet *sheet, const char *text, int line, GError **error)
{
    guint width = sheet->columns ? g_strv_length(sheet->columns) : 0;
    GStrv row = *text == '#' ? NULL : split_row(text, width);
    if (row == NULL || sheet->columns == NULL) {
        sheet->columns = row ? row : sheet->columns;
        return TRUE;
    }
    g_ptr_array_add(sheet->rows, row);
    g_array_append_val(sheet->lines, line);
    if (g_strv_length(row) == width)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %d: it has %u cells, and the header has %u",
                sheet->path, line, g_strv_length(row), width);
    return FALSE;
}

TsSheet *ts_sheet_parse(const char *path, const char *text, const char *needed, GError **error)
{
    g_autoptr(TsSheet) sheet = g_new(TsSheet, 1);
    *sheet = (TsSheet){g_strdup(path), NULL, g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                       g_array_new(FALSE, FALSE, sizeof(int))};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i] != NULL; i++)
        if (!add_line(sheet, g_strstrip(lines[i]), i + 1, error))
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

TsSheet *ts_sheet_read(const char *path, const char *needed, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    return ts_small_file_read("the measurements", path, &text, &size, error)
               ? ts_sheet_parse(path, text, needed, error)
               : NULL;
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
    return *text == '\0' || ts_parse_number(place, text, 1e-9, 1e9, value, error);
}

/* ---- The k-means timings ---- */

GArray *ts_timings_read(const char *path, GError **error)
{
    g_autofree char *shipped = ts_data_path("published/sc18.csv");
    g_autoptr(TsSheet) sheet = ts_sheet_read(path ? path : shipped, TIMING_COLUMNS, error);
    if (sheet == NULL)
        return NULL;
    g_autoptr(GArray) timings = g_array_new(FALSE, FALSE, sizeof(TsTiming));
    for (guint row = 0; row < sheet->rows->len; row++) {
        TsTiming timing = {g_intern_string(ts_sheet_text(sheet, row, "figure")),
                           g_intern_string(ts_sheet_text(sheet, row, "dataset"))};
        if (!ts_sheet_integer(sheet, row, "level", 3, &timing.level, error) ||
            !ts_sheet_integer(sheet, row, "n", TS_MAX_SHAPE_SAMPLES, &timing.n, error) ||
            !ts_sheet_integer(sheet, row, "d", TS_MAX_COLUMNS, &timing.d, error) ||
            !ts_sheet_integer(sheet, row, "k", TS_MAX_CLUSTERS, &timing.k, error) ||
            !ts_sheet_integer(sheet, row, "nodes", TS_MAX_NODES, &timing.nodes, error) ||
            !ts_sheet_measure(sheet, row, "seconds", &timing.seconds, error))
            return NULL;
        g_array_append_val(timings, timing);
    }
    return g_steal_pointer(&timings);
}

const char *ts_timing_strategy(const TsTiming *timing)
{
    g_autofree char *name = g_strdup_printf("level%d-released", (int)timing->level);
    return g_intern_string(name);
}

GPtrArray *ts_timing_command(const TsTiming *timing)
{
    GPtrArray *command = ts_command_new("run", "kmeans", "--json", NULL);
    ts_command_add(command, "--shape=%" G_GINT64_FORMAT "x%d", timing->n, (int)timing->d);
    ts_command_add(command, "--k=%d", (int)timing->k);
    ts_command_add(command, "--nodes=%d", (int)timing->nodes);
    ts_command_add(command, "--strategy=%s", ts_timing_strategy(timing));
    return command;
}
