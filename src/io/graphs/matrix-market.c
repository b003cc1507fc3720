/* NIST's Matrix Market, as SuiteSparse and SciPy write it: a banner, a line of sizes, and then either an
 * entry a line with its row and column, or every value by columns. A symmetric matrix has one triangle. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "io/parsers.h"
#include "io/tables/lines.h"

typedef enum {
    GENERAL,
    SYMMETRIC,
    SKEW_SYMMETRIC,
} Symmetry;

typedef struct {
    TsSource *source;
    TsLines lines;
    TsLine line;
    TsCells cells; /* of that line */
    gboolean has_coordinates, has_values;
    Symmetry symmetry;
    gint64 rows, columns, promised;
    TsEntries entries;
} Market;

static void market_clear(Market *market)
{
    ts_cells_clear(&market->cells);
    ts_entries_clear(&market->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Market, market_clear)

/* The Network Repository's files have one % sign. */
static gboolean is_banner(const char *text)
{
    static const char word[] = "MatrixMarket";
    text += strspn(text, " \t\r\n");
    return *text == '%' && g_ascii_strncasecmp(text + strspn(text, "% "), word, strlen(word)) == 0;
}

gboolean ts_is_matrix_market(const TsSource *source)
{
    return is_banner(source->next);
}

static gboolean read_banner(Market *market, GError **error)
{
    static const char pattern[] = "matrixmarket\\s+matrix\\s+(coordinate|array)\\s+"
                                  "(real|double|integer|unsigned-integer|pattern|complex)\\s+"
                                  "(general|symmetric|skew-symmetric|hermitian)\\s*$";
    if (!ts_lines_next(&market->lines, &market->line, error))
        return FALSE;
    g_autofree char *banner = g_ascii_strdown(market->line.text ? market->line.text : "", -1);
    if (!is_banner(banner) || !g_regex_match_simple(pattern, banner, G_REGEX_RAW, 0))
        return ts_line_fail(market->source, &market->line, error,
                            "Matrix Market begins with a banner such as "
                            "'%%%%MatrixMarket matrix coordinate real general'");
    if (strstr(banner, "complex") != NULL)
        return ts_line_fail(market->source, &market->line, error,
                            "the matrix is complex; save its real part or its absolute values");
    market->has_coordinates = strstr(banner, "coordinate") != NULL;
    market->has_values = strstr(banner, "pattern") == NULL || !market->has_coordinates;
    if (strstr(banner, "skew") != NULL)
        market->symmetry = SKEW_SYMMETRIC;
    else if (strstr(banner, "general") == NULL)
        market->symmetry = SYMMETRIC;
    return TRUE;
}

/* Splits the next line that is no comment. At the end of the file, there are no cells. */
static gboolean next_line(Market *market, GError **error)
{
    if (!ts_lines_next_content(&market->lines, "%", &market->line, error))
        return FALSE;
    ts_cells_split(&market->cells, market->line.text ? market->line.text : "", ' ');
    return TRUE;
}

static gboolean read_sizes(Market *market, GError **error)
{
    gint64 *sizes[] = {&market->rows, &market->columns, &market->promised};
    gint64 count = market->has_coordinates ? 3 : 2;
    if (!next_line(market, error))
        return FALSE;
    gboolean sound = market->cells.count == count;
    for (gint64 i = 0; sound && i < count; i++)
        sound = ts_cell_parse_index(market->cells.at[i], sizes[i]);
    if (!sound || market->rows == 0 || market->columns == 0)
        return ts_line_fail(market->source, &market->line, error, "the numbers of %s must stand here",
                            market->has_coordinates ? "rows, columns and entries" : "rows and columns");
    if (market->rows > TS_MAX_SAMPLES || market->columns > TS_MAX_COLUMNS)
        return ts_line_fail(market->source, &market->line, error, "%s x %s is beyond the limit of %s x %s",
                            ts_text_count(market->rows).text, ts_text_count(market->columns).text,
                            ts_text_count(TS_MAX_SAMPLES).text, ts_text_count(TS_MAX_COLUMNS).text);
    if (market->symmetry != GENERAL && market->rows != market->columns)
        return ts_line_fail(market->source, &market->line, error,
                            "a symmetric matrix must be square; correct the sizes, or call it general");

    if (!market->has_coordinates && market->symmetry == GENERAL)
        market->promised = market->rows * market->columns;
    else if (!market->has_coordinates)
        market->promised = market->rows * (market->rows + (market->symmetry == SYMMETRIC ? 1 : -1)) / 2;
    return market->promised <= TS_MAX_ENTRIES ||
           ts_line_fail(market->source, &market->line, error, "%s entries are more than the limit of %s",
                        ts_text_count(market->promised).text, ts_text_count(TS_MAX_ENTRIES).text);
}

static gboolean parse_place(const Market *market, TsEntry *entry, GError **error)
{
    gint64 row = 0, column = 0;
    if (!ts_cell_parse_index(market->cells.at[0], &row) ||
        !ts_cell_parse_index(market->cells.at[1], &column) || row < 1 || row > market->rows || column < 1 ||
        column > market->columns) {
        g_autofree char *text = ts_cell_excerpt((TsCell){market->line.text, strlen(market->line.text)});
        return ts_line_fail(market->source, &market->line, error,
                            "'%s' is no place in a matrix of %s x %s; rows and columns count from 1", text,
                            ts_text_count(market->rows).text, ts_text_count(market->columns).text);
    }
    entry->row = (gint32)(row - 1);
    entry->column = (gint32)(column - 1);
    return TRUE;
}

/* In an array, `entry` comes with its place. */
static gboolean add_entry(Market *market, TsEntry entry, GError **error)
{
    gint64 fields = 2 * market->has_coordinates + market->has_values;
    if (market->cells.count != fields)
        return ts_line_fail(market->source, &market->line, error,
                            "it has %" G_GINT64_FORMAT " fields, and the banner promises %" G_GINT64_FORMAT
                            " with spaces between",
                            market->cells.count, fields);
    if (market->has_coordinates && !parse_place(market, &entry, error))
        return FALSE;
    entry.value = 1;
    if (market->has_values &&
        ts_cell_parse(market->cells.at[fields - 1], '.', &entry.value) == TS_CELL_WORD) {
        g_autofree char *text = ts_cell_excerpt(market->cells.at[fields - 1]);
        return ts_line_fail(market->source, &market->line, error, "'%s' is not a number; correct it", text);
    }
    if (!ts_entries_add(&market->entries, entry, error))
        return FALSE;
    if (market->symmetry == GENERAL || entry.row == entry.column)
        return TRUE;
    TsEntry mirrored = {.row = entry.column, .column = entry.row, .value = entry.value};
    if (market->symmetry == SKEW_SYMMETRIC)
        mirrored.value = -entry.value;
    return ts_entries_add(&market->entries, mirrored, error);
}

/* Where an array's column begins. */
static gint32 first_row(const Market *market, gint32 column)
{
    return market->symmetry == GENERAL ? 0 : column + (market->symmetry == SKEW_SYMMETRIC);
}

static gboolean read_entries(Market *market, GError **error)
{
    TsEntry place = {.row = first_row(market, 0)};
    for (gint64 seen = 0; next_line(market, error); seen++) {
        if (market->line.text == NULL)
            return seen == market->promised ||
                   ts_source_fail(market->source, error,
                                  "it has %s of the %s entries that it promises; it is truncated, so copy or "
                                  "download it again",
                                  ts_text_count(seen).text, ts_text_count(market->promised).text);
        if (seen == market->promised)
            return ts_line_fail(market->source, &market->line, error,
                                "there are more than the %s entries promised; correct the line of sizes",
                                ts_text_count(market->promised).text);
        if (!add_entry(market, place, error))
            return FALSE;
        if (++place.row == market->rows)
            place.row = first_row(market, ++place.column);
    }
    return FALSE;
}

gboolean ts_read_matrix_market(TsReader *reader, GError **error)
{
    g_auto(Market) market = {
        .source = reader->source,
        .lines = {.source = reader->source, .syntax = TS_LINES_PLAIN},
        .entries = {.name = reader->source->name},
    };
    return read_banner(&market, error) && read_sizes(&market, error) &&
           ts_reader_begin_sparse(reader, market.rows, market.columns, error) &&
           read_entries(&market, error) &&
           ts_reader_add_sparse(reader, &market.entries, TS_REPEATS_ADD, error);
}
