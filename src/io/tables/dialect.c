/* The right delimiter is the one that leaves the most digits inside numbers: "1,5;2,5" has four under a
 * semicolon, and two under a comma. */
#include "io/tables/dialect.h"

#include <math.h>
#include <string.h>

/* The numbers in which one mark could stand for decimals or for thousands. */
typedef struct {
    gint64 count, line;
    TsCell cell;     /* the first */
    guint64 columns; /* a bit for each, modulo 64 */
    gboolean ends_in_zero;
} Doubt;

static void add_doubt(Doubt *doubt, TsCell cell, gint64 line, guint64 column_bit)
{
    if (doubt->count++ == 0) {
        doubt->cell = cell;
        doubt->line = line;
    }
    doubt->columns |= column_bit;
    doubt->ends_in_zero |= cell.text[cell.length - 1] == '0';
}

/* What the first lines look like under one delimiter. */
typedef struct {
    char delimiter;
    gint64 cells, numbers, digits;
    gint64 lines_split, lines_with_numbers, of_those_split;
    gint64 points, commas; /* numbers that can have only this decimal mark */
    Doubt point, comma;    /* 1.234 and 1,234 */
    guint64 plain_columns; /* a bit for each, modulo 64, that has a whole number with neither mark */
} Tally;

static void tally_cell(Tally *tally, TsCell cell, gint64 line, guint64 column_bit)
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
    if (fabs(with_point) < fabs(with_comma))
        add_doubt(&tally->point, cell, line, column_bit);
    else if (fabs(with_point) > fabs(with_comma))
        add_doubt(&tally->comma, cell, line, column_bit);
    else if (with_point == with_comma)
        tally->plain_columns |= column_bit;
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
            tally_cell(&tally, cells.at[column], line->number, (guint64)1 << column % 64);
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

/* Whether spaces leave the other delimiter between a word and a number in most lines, as in "5.1 cm,4". */
static gboolean spaces_join_cells(const GArray *head, char delimiter)
{
    g_autofree char *pattern =
        g_strdup_printf("(^| )[^-+0-9 %c][^ %c]*[%c][-+]?[0-9]", delimiter, delimiter, delimiter);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    guint joined = 0;
    for (guint i = 0; i < head->len; i++)
        joined += g_regex_match(regex, g_array_index(head, TsLine, i).text, 0, NULL);
    return 2 * joined > head->len;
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

static Tally best_tally(const GArray *head, gboolean of_words, char mark)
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
    if (best.delimiter == mark && spaces.digits >= best.digits)
        return spaces;
    if (!spaces_do_better(&spaces, &best))
        return best;
    return best.digits > 0 && best.delimiter != '\t' && spaces_join_cells(head, best.delimiter) ? best
                                                                                                : spaces;
}

/* A writer of fixed decimals would have put 950.000 beside 1.200, and one of the fewest 1.2. */
static gboolean suggests_thousands(const Tally *tally, const Doubt *doubt)
{
    const gint64 beyond_chance = 5; /* numbers that all have three decimals */
    return (doubt->columns & tally->plain_columns) != 0 &&
           (doubt->ends_in_zero || doubt->count >= beyond_chance);
}

/* When no number shows which mark is the decimal one. Spreadsheets write semicolons where it is the comma. */
static const Doubt *find_doubt(const Tally *tally)
{
    if (tally->comma.count > 0 &&
        (tally->delimiter != ';' || tally->point.count > 0 || suggests_thousands(tally, &tally->comma)))
        return &tally->comma;
    if (tally->point.count > 0 &&
        (tally->delimiter == ';' || (tally->delimiter != ',' && suggests_thousands(tally, &tally->point))))
        return &tally->point;
    return NULL;
}

static gboolean refuse(const Tally *tally, const Doubt *doubt, const TsSource *source, GError **error)
{
    g_autofree char *cell = ts_cell_excerpt(doubt->cell);
    return ts_source_fail(source, error,
                          "line %" G_GINT64_FORMAT
                          ": the %s in '%s' is ambiguous: it may mark decimals or thousands; "
                          "name the decimal mark with --decimal point or --decimal comma",
                          doubt->line, doubt == &tally->comma ? "comma" : "point", cell);
}

gboolean ts_dialect_detect(TsDialect *dialect, const GArray *head, gboolean of_words, const TsSource *source,
                           GError **error)
{
    Tally tally = best_tally(head, of_words, dialect->mark);
    dialect->delimiter = tally.delimiter;
    if (dialect->mark != '\0')
        return TRUE;
    gboolean is_shown = tally.points + tally.commas > 0;
    dialect->mark = (is_shown ? tally.commas > tally.points : tally.comma.count > 0) ? ',' : '.';
    dialect->is_mark_unseen =
        !is_shown && tally.point.count + tally.comma.count == 0 && tally.delimiter != ',';
    const Doubt *doubt = is_shown ? NULL : find_doubt(&tally);
    return doubt == NULL || refuse(&tally, doubt, source, error);
}

gboolean ts_dialect_check_line(TsDialect *dialect, const TsLine *line, const TsCells *cells,
                               const TsColumns *columns, const TsSource *source, GError **error)
{
    if (strpbrk(line->text, ".,") == NULL)
        return TRUE;
    Tally tally = {0};
    for (gint64 column = 0; column < cells->filled; column++)
        if (ts_column_is_feature(columns, column))
            tally_cell(&tally, cells->at[column], line->number, 0);
    if (tally.points + tally.commas > 0) {
        dialect->mark = tally.commas > tally.points ? ',' : '.';
        dialect->is_mark_unseen = FALSE;
        return TRUE;
    }
    const Doubt *doubt = tally.comma.count > 0 ? &tally.comma : &tally.point;
    return doubt->count == 0 || refuse(&tally, doubt, source, error);
}
