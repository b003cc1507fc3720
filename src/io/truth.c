#include "io/truth.h"

#include "base/array.h"
#include "base/text.h"
#include "io/classes.h"
#include "io/lines.h"

/* Spaces do not split, for "Ankle boot" is one class. Leaves the class as the first of `cells`. */
static gboolean is_one_cell(TsCells *cells, const char *line)
{
    for (const char *delimiter = "\t;,"; *delimiter != '\0'; delimiter++) {
        ts_cells_split(cells, line, *delimiter);
        if (cells->filled > 1)
            return FALSE;
    }
    return TRUE;
}

static gboolean occurs_once(const GArray *classes, gint32 class)
{
    gint64 count = 0;
    for (guint i = 0; i < classes->len; i++)
        count += g_array_index(classes, gint32, i) == class;
    return count == 1;
}

GArray *ts_truth_from_text(TsSource *source, gint64 expected, GError **error)
{
    g_autoptr(TsClasses) names = ts_classes_new();
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(gint32));
    g_auto(TsCells) cells = {0};
    TsLines lines = {source};
    gboolean begins_with_word = FALSE;
    for (TsLine line; ts_lines_next(&lines, &line, error);) {
        if (line.text == NULL) {
            if (begins_with_word && classes->len == expected + 1 && occurs_once(classes, 0))
                g_array_remove_index(classes, 0);
            return g_steal_pointer(&classes);
        }
        gboolean alone = is_one_cell(&cells, line.text);
        gint32 class = ts_class_of_cell(names, cells.at[0], '.');
        if (!alone || class == TS_NO_CLASS) {
            ts_source_fail(source, error, "line %" G_GINT64_FORMAT " has %s; --truth takes one class a line",
                           line.number, alone ? "a missing class" : "several columns");
            return NULL;
        }
        double number = 0;
        if (classes->len == 0)
            begins_with_word = ts_cell_parse(cells.at[0], '.', &number) == TS_CELL_WORD;
        g_array_append_val(classes, class);
    }
    return NULL;
}

GArray *ts_truth_from_numbers(const TsSource *source, const TsArray *numbers, GError **error)
{
    if (numbers->columns != 1) {
        ts_source_fail(source, error, "it has %s columns; --truth takes one class a row",
                       ts_text_count(numbers->columns).text);
        return NULL;
    }
    g_autoptr(TsClasses) names = ts_classes_new();
    GArray *classes = g_array_new(FALSE, FALSE, sizeof(gint32));
    for (gint64 row = 0; row < numbers->rows; row++) {
        gint32 class = ts_class_of_number(names, ts_array_get(numbers, row, 0));
        g_array_append_val(classes, class);
    }
    return classes;
}

TsArray *ts_truth_select(const TsSource *source, const GArray *classes, gint64 kept, const GArray *dropped,
                         GError **error)
{
    if (classes->len != kept + dropped->len) {
        ts_source_fail(source, error, "it has %s classes for %s samples; --truth takes one class a sample",
                       ts_text_count(classes->len).text, ts_text_count(kept + dropped->len).text);
        return NULL;
    }
    /* Numbering anew closes the gaps that a header or a dropped row leaves. */
    g_autofree gint32 *renumbered = g_new0(gint32, classes->len + 1); /* from 1; 0 is not yet seen */
    gint32 seen = 0;
    TsArray *truth = ts_matrix_new(TS_I32, kept, 1, error);
    for (guint row = 0, skipped = 0; truth != NULL && row < classes->len; row++) {
        if (skipped < dropped->len && g_array_index(dropped, gint64, skipped) == row) {
            skipped++;
            continue;
        }
        gint32 *number = &renumbered[g_array_index(classes, gint32, row)];
        if (*number == 0)
            *number = ++seen;
        ts_array_set(truth, row - skipped, 0, *number - 1);
    }
    return truth;
}
