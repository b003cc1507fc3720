/* The right delimiter is the one that leaves the most digits inside numbers: "1,5;2,5" has four under a
 * semicolon, and two under a comma. */
#include "io/tables/dialect.h"

#include <math.h>
#include <string.h>

#include "io/tables/cells.h"

/* What the first lines look like under one delimiter. */
typedef struct {
    char delimiter;
    gint64 cells, numbers, digits;
    gint64 lines_split, lines_with_numbers, of_those_split;
    gint64 points, commas;   /* numbers that can have only this decimal mark */
    gboolean doubtful_point; /* 1.234 */
    TsCell doubtful_comma;   /* 1,234 */
    gint64 doubtful_line;
} Tally;

static void tally_cell(Tally *tally, TsCell cell, gint64 line)
{
    double with_point = 0, with_comma = 0;
    gboolean point = ts_cell_parse(cell, '.', &with_point) == TS_CELL_NUMBER;
    gboolean comma = ts_cell_parse(cell, ',', &with_comma) == TS_CELL_NUMBER;
    tally->cells++;
    if (!point && !comma)
        return;
    tally->numbers++;
    for (gsize i = 0; i < cell.length; i++)
        tally->digits += g_ascii_isdigit(cell.text[i]);
    tally->points += !comma;
    tally->commas += !point;
    tally->doubtful_point |= fabs(with_point) < fabs(with_comma);
    if (fabs(with_point) > fabs(with_comma) && tally->doubtful_line == 0) {
        tally->doubtful_comma = cell;
        tally->doubtful_line = line;
    }
}

static Tally tally_lines(const GArray *head, char delimiter)
{
    Tally tally = {.delimiter = delimiter};
    g_auto(TsCells) cells = {0};
    for (guint i = 0; i < head->len; i++) {
        const TsLine *line = &g_array_index(head, TsLine, i);
        gint64 numbers_before = tally.numbers;
        ts_cells_split(&cells, line->text, delimiter);
        for (gint64 column = 0; column < cells.filled; column++)
            tally_cell(&tally, cells.at[column], line->number);
        tally.lines_split += cells.filled > 1;
        tally.lines_with_numbers += tally.numbers > numbers_before;
        tally.of_those_split += tally.numbers > numbers_before && cells.count > 1;
    }
    return tally;
}

static gboolean occurs(const GArray *head, char delimiter)
{
    for (guint i = 0; i < head->len; i++)
        if (strchr(g_array_index(head, TsLine, i).text, delimiter) != NULL)
            return TRUE;
    return FALSE;
}

/* Spaces also find the digits in "12 Main Street", so more digits are not enough. */
static gboolean spaces_do_better(const Tally *spaces, const Tally *best)
{
    if (best->digits == 0 || spaces->digits <= best->digits)
        return best->digits == 0;
    if (best->delimiter == '\t') /* spaces split wherever tabs do, and must mend more than they break */
        return spaces->cells - spaces->numbers < best->cells - best->numbers;
    return spaces->numbers * best->cells >= best->numbers * spaces->cells;
}

static Tally best_tally(const GArray *head, gboolean of_words)
{
    Tally best = {0}, splits_most = {0};
    for (const char *delimiter = "\t;|,"; *delimiter != '\0'; delimiter++) {
        Tally tally = occurs(head, *delimiter) ? tally_lines(head, *delimiter) : (Tally){0};
        if (2 * tally.of_those_split >= tally.lines_with_numbers && tally.digits > best.digits)
            best = tally;
        if (tally.lines_split > splits_most.lines_split)
            splits_most = tally;
    }
    if (of_words && best.digits == 0 && 2 * splits_most.lines_split >= head->len)
        return splits_most;
    Tally spaces = tally_lines(head, ' ');
    return spaces_do_better(&spaces, &best) ? spaces : best;
}

gboolean ts_dialect_detect(TsDialect *dialect, const GArray *head, gboolean of_words, const TsSource *source,
                           GError **error)
{
    Tally tally = best_tally(head, of_words);
    *dialect = (TsDialect){tally.delimiter, tally.commas > tally.points ? ',' : '.'};
    if (tally.points + tally.commas > 0 || tally.doubtful_line == 0)
        return TRUE;
    /* Spreadsheets write semicolons where the comma is the decimal mark. */
    if (tally.delimiter == ';' && !tally.doubtful_point) {
        dialect->mark = ',';
        return TRUE;
    }
    g_autofree char *cell = ts_cell_excerpt(tally.doubtful_comma);
    return ts_source_fail(source, error,
                          "line %" G_GINT64_FORMAT ": the comma in '%s' may mark decimals or thousands; "
                          "save the file with decimal points and no thousands separators",
                          tally.doubtful_line, cell);
}
