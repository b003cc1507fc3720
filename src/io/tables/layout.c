/* The lines that hold numbers vote on the table's width and on each column's kind. Above the first line that
 * agrees with the vote stand the title, the header, and any line of data that has a fault in it. */
#include "io/tables/layout.h"

#include <math.h>
#include <string.h>

#define ROWS_BEYOND_CHANCE 8 /* of a column that rises */

typedef struct {
    gint64 numbers, words, missing;
    TsCell word; /* the first, to show the user */
} Votes;

typedef struct {
    TsReader *reader;
    const GArray *head;
    TsDialect dialect;
    TsCells cells; /* of the line last split */
    gint64 width;  /* cells in a line */
    gint64 filled; /* of those, up to the last column that is not empty */
    Votes *votes;  /* one a column */
} Layout;

static void layout_clear(Layout *layout)
{
    ts_cells_clear(&layout->cells);
    g_free(layout->votes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

static const TsLine *line_at(const Layout *layout, guint index)
{
    return &g_array_index(layout->head, TsLine, index);
}

static TsCell cell_at(const Layout *layout, gint64 column)
{
    return column < layout->cells.count ? layout->cells.at[column] : (TsCell){"", 0};
}

static void vote(const Layout *layout, gint64 column, Votes *votes)
{
    double value = 0;
    TsCellKind kind = ts_cell_parse(cell_at(layout, column), layout->dialect.mark, &value);
    votes->numbers += kind == TS_CELL_NUMBER;
    votes->missing += kind == TS_CELL_MISSING;
    if (kind == TS_CELL_WORD && votes->words++ == 0)
        votes->word = cell_at(layout, column);
}

static gboolean is_text(const Layout *layout, gint64 column)
{
    return column < layout->width && layout->votes[column].words > layout->votes[column].numbers;
}

/* Splits a line, and counts what it holds outside the columns of text. */
static Votes survey(Layout *layout, guint index)
{
    Votes votes = {0};
    ts_cells_split(&layout->cells, line_at(layout, index)->text, layout->dialect.delimiter);
    for (gint64 column = 0; column < layout->cells.count; column++)
        if (!is_text(layout, column))
            vote(layout, column, &votes);
    return votes;
}

static gboolean spans_table(const Layout *layout)
{
    return layout->cells.count >= layout->filled && layout->cells.filled <= layout->width;
}

/* ---- The vote ---- */

/* The commonest of `widths` but 0. Of two as common the wider wins, so that the fault is a short row. */
static gint64 commonest(const gint64 *widths, guint count)
{
    gint64 best = 0, most_lines = 0;
    for (guint i = 0; i < count; i++) {
        gint64 lines = 0;
        for (guint j = 0; j < count && widths[i] > 0; j++)
            lines += widths[j] == widths[i];
        if (lines > most_lines || (lines == most_lines && widths[i] > best)) {
            best = widths[i];
            most_lines = lines;
        }
    }
    return best;
}

static void hold_vote(Layout *layout)
{
    guint lines = layout->head->len;
    g_autofree gint64 *widths = g_new(gint64, lines);
    for (guint i = 0; i < lines; i++)
        widths[i] = survey(layout, i).numbers > 0 ? layout->cells.count : 0;
    layout->width = commonest(widths, lines);
    layout->votes = g_new0(Votes, layout->width + 1);
    for (guint i = 0; i < lines; i++) {
        if (widths[i] != layout->width)
            continue;
        ts_cells_split(&layout->cells, line_at(layout, i)->text, layout->dialect.delimiter);
        layout->filled = MAX(layout->filled, layout->cells.filled);
        for (gint64 column = 0; column < layout->width; column++)
            vote(layout, column, &layout->votes[column]);
    }
}

/* ---- The lines above the data ---- */

static guint first_clean_line(Layout *layout)
{
    for (guint i = 0; i < layout->head->len; i++) {
        Votes votes = survey(layout, i);
        if (votes.numbers > 0 && votes.words == 0 && spans_table(layout))
            return i;
    }
    return layout->head->len - 1;
}

/* Whether the line last split has two or more cells from `column` on, and they count `first`, first + 1... */
static gboolean counts_up(const Layout *layout, gint64 column, double first)
{
    for (gint64 i = column; i < layout->cells.filled; i++) {
        double value = 0;
        ts_cell_parse(cell_at(layout, i), layout->dialect.mark, &value);
        if (value != first + (i - column))
            return FALSE;
    }
    return layout->cells.filled - column >= 2;
}

/* pandas heads an unnamed table ",0,1,2". */
static gboolean is_pandas_header(Layout *layout, guint index)
{
    survey(layout, index);
    return index + 1 < layout->head->len && cell_at(layout, 0).length == 0 && counts_up(layout, 1, 0);
}

/* How many columns the line names; 0 if it is no header. */
static gint64 count_names(Layout *layout, guint index)
{
    Votes votes = survey(layout, index);
    gint64 names = 0;
    for (gint64 column = 0; column < layout->cells.filled; column++)
        names += cell_at(layout, column).length > 0;
    gboolean is_padded_title = names == 1 && layout->filled > 1 && layout->cells.filled == 1;
    return votes.words > votes.numbers && spans_table(layout) && !is_padded_title ? names : 0;
}

/* The fullest line, or -1. Of two as full the second gives the units, unless the words of a title could have
 * been taken for names. */
static gint64 find_header(Layout *layout, guint first_clean)
{
    gint64 header = -1, most_names = 0;
    if (is_pandas_header(layout, first_clean))
        return first_clean;
    for (guint i = 0; i < first_clean; i++) {
        gint64 names = count_names(layout, i);
        if (names > most_names || (names > 0 && names == most_names && layout->dialect.delimiter == ' ')) {
            header = i;
            most_names = names;
        }
    }
    return header;
}

/* Of line `index`, which is the line last split. */
static gboolean is_quoted(const Layout *layout, guint index, gint64 column)
{
    const char *text = cell_at(layout, column).text;
    return column < layout->cells.count && text > line_at(layout, index)->text && text[-1] == '"';
}

static gint64 first_numeric_column(const Layout *layout, gint64 from)
{
    while (is_text(layout, from))
        from++;
    return from;
}

/* Whether the first cells from line `first` on could be R's row names: words, quoted, or the numbers of all
 * rows or of some. */
static gboolean begins_with_row_names(Layout *layout, guint first)
{
    gboolean quoted = TRUE, rising = TRUE;
    gint64 number = 0, rows = layout->head->len - first;
    for (guint i = first; i < layout->head->len; i++) {
        gint64 earlier = number;
        survey(layout, i);
        quoted &= is_quoted(layout, i, 0) && !is_quoted(layout, i, first_numeric_column(layout, 1));
        rising &= ts_cell_parse_index(cell_at(layout, 0), &number) && number > earlier;
    }
    gboolean counting = rising && number == rows;
    /* Between commas, "1,5" and "2,25" may be decimals. */
    if (!rising || layout->dialect.delimiter == ',')
        return is_text(layout, 0) || quoted;
    /* One word, or words with spaces between them, may also be a title above sorted data. */
    if (layout->filled == 2)
        return quoted || (counting && rows > 2);
    return quoted || counting || layout->dialect.delimiter != ' ' || rows >= ROWS_BEYOND_CHANCE;
}

/* R's write.table gives the row names no heading, so its header is one field short. */
static gboolean is_short_header(Layout *layout, guint index)
{
    ts_cells_split(&layout->cells, line_at(layout, index)->text, layout->dialect.delimiter);
    if (layout->cells.filled != layout->filled - 1 ||
        line_at(layout, index)->number + 1 != line_at(layout, index + 1)->number)
        return FALSE;
    Votes votes = {0};
    for (gint64 column = 0; column < layout->cells.filled; column++)
        vote(layout, column, &votes);
    return votes.words == layout->cells.filled && begins_with_row_names(layout, index + 1);
}

/* A title, a line of units or an empty row, as against data with a fault. */
static gboolean is_decoration(Layout *layout, guint index, gboolean below_header)
{
    Votes votes = survey(layout, index), first = {0};
    vote(layout, 0, &first);
    if (layout->cells.filled == 0 || (votes.numbers == 0 && votes.words > 0))
        return TRUE;
    if (below_header)
        return FALSE;
    if (spans_table(layout))
        return first.words > 0 && layout->cells.filled == 1;
    /* "Rows,150", or scikit-learn's "569,30,malignant,benign". */
    return votes.words > 1 || (first.words > 0 && (votes.words > 0 || layout->cells.filled == 1));
}

static gboolean could_be_decimal_commas(const Layout *layout, guint first_data)
{
    for (guint i = first_data; i < layout->head->len; i++)
        if (!g_regex_match_simple("^ *-?[0-9]+(,[0-9]+)? *$", line_at(layout, i)->text, 0, 0))
            return FALSE;
    return layout->width == 2;
}

/* With no header found, the line just above the data may be one that the data does not match. */
static gboolean check_title(Layout *layout, guint first_data, GError **error)
{
    const TsLine *line = line_at(layout, first_data - 1);
    if (survey(layout, first_data - 1).numbers > 0)
        return TRUE;
    gint64 cells = layout->cells.filled;
    if (line->number + 1 != line_at(layout, first_data)->number || layout->dialect.delimiter == ' ')
        return TRUE;
    if (cells == 1 && could_be_decimal_commas(layout, first_data))
        return ts_source_fail(layout->reader->source, error,
                              "line %" G_GINT64_FORMAT " names one column, so the commas below it may be "
                              "decimal commas; write decimal points, or name both columns",
                              line->number);
    return cells <= 1 ||
           ts_source_fail(layout->reader->source, error,
                          "line %" G_GINT64_FORMAT " names %" G_GINT64_FORMAT " columns, but the lines below "
                          "have %" G_GINT64_FORMAT "; name every column, or begin the line with # if it is "
                          "a title",
                          line->number, cells, layout->width);
}

/* The first `unnamed` columns have no cell in the header. */
static GStrv split_names(Layout *layout, guint header, gint64 unnamed)
{
    GStrv names = g_new0(char *, layout->width + 1);
    survey(layout, header);
    for (gint64 column = 0; column < layout->width; column++)
        names[column] = column < unnamed ? g_strdup("") : ts_cell_string(cell_at(layout, column - unnamed));
    return names;
}

/* ---- What the user is told ---- */

static void notice_skipped_lines(Layout *layout, gint64 header, guint first_data)
{
    for (guint i = 0; i < first_data; i++) {
        const TsLine *line = line_at(layout, i);
        survey(layout, i);
        if (i == header || layout->cells.filled == 0)
            continue;
        g_autofree char *text = ts_cell_excerpt((TsCell){line->text, strlen(line->text)});
        ts_reader_notice(layout->reader, "line %" G_GINT64_FORMAT " ('%s') is not data, and is left out",
                         line->number, text);
    }
}

static gboolean has_fraction(Layout *layout, guint index)
{
    survey(layout, index);
    for (gint64 column = 0; column < layout->cells.filled; column++) {
        double value = 0;
        if (ts_cell_parse(cell_at(layout, column), layout->dialect.mark, &value) == TS_CELL_NUMBER &&
            value != floor(value))
            return TRUE;
    }
    return FALSE;
}

/* A header of 0, 1, 2 or of years cannot be told from a sample. */
static void notice_numbered_header(Layout *layout, guint first_data)
{
    gint64 column = first_numeric_column(layout, 0);
    double first = 0;
    gboolean is_above_fractions = FALSE;
    for (guint i = first_data + 1; i < layout->head->len && !is_above_fractions; i++)
        is_above_fractions = has_fraction(layout, i);
    survey(layout, first_data);
    ts_cell_parse(cell_at(layout, column), layout->dialect.mark, &first);
    gboolean is_likely = (first == 0 && layout->width >= 3) ||
                         ((first == 0 || first == 1) && is_above_fractions) ||
                         (first >= 1800 && first <= 2100);
    if (is_likely && first_data + 1 < layout->head->len && counts_up(layout, column, first))
        ts_reader_notice(layout->reader,
                         "line %" G_GINT64_FORMAT " counts up from %d, and is read as a sample; "
                         "begin it with # and a space if it is a header",
                         line_at(layout, first_data)->number, (int)first);
}

static void leave_out_columns(const Layout *layout)
{
    TsColumns *columns = &layout->reader->columns;
    for (gint64 column = 0; column < layout->width; column++) {
        const Votes *votes = &layout->votes[column];
        gboolean blank = votes->numbers + votes->words + votes->missing == 0;
        if (columns->roles[column] != TS_COLUMN_FEATURE || !(blank || is_text(layout, column)))
            continue;
        columns->roles[column] = blank ? TS_COLUMN_BLANK : TS_COLUMN_UNUSED;
        g_autofree char *title = ts_column_title(columns, column);
        g_autofree char *word = blank ? NULL : ts_cell_excerpt(votes->word);
        if (!blank)
            ts_reader_notice(layout->reader, "%s holds text such as '%s', and is left out", title, word);
        else if (column < layout->filled || (columns->names != NULL && columns->names[column][0] != '\0'))
            ts_reader_notice(layout->reader, "%s is empty, and is left out", title);
    }
}

static gboolean refuse_wordy_file(const Layout *layout, GError **error)
{
    const TsLine *last = line_at(layout, layout->head->len - 1);
    g_autofree char *text = ts_cell_excerpt((TsCell){last->text, strlen(last->text)});
    return ts_source_fail(layout->reader->source, error,
                          "there is no column of numbers up to line %" G_GINT64_FORMAT " ('%s'); give one "
                          "sample a line, with commas, semicolons, tabs or spaces between its numbers",
                          last->number, text);
}

static gboolean has_numeric_column(const Layout *layout)
{
    for (gint64 column = 0; column < layout->width; column++)
        if (layout->votes[column].numbers > 0 && !is_text(layout, column))
            return TRUE;
    return FALSE;
}

static void leave_out_row_names(const Layout *layout, guint header)
{
    guint8 *role = &layout->reader->columns.roles[0];
    if (*role != TS_COLUMN_FEATURE)
        return;
    *role = TS_COLUMN_UNUSED;
    ts_reader_notice(layout->reader,
                     "line %" G_GINT64_FORMAT
                     " is one name short, so column 1 holds row names, and is left out",
                     line_at(layout, header)->number);
}

gboolean ts_layout_detect(TsLayout *found, TsReader *reader, const GArray *head, TsDialect dialect,
                          GError **error)
{
    g_auto(Layout) layout = {.reader = reader, .head = head, .dialect = dialect};
    hold_vote(&layout);
    found->has_numbers = has_numeric_column(&layout);
    if (!found->has_numbers)
        return refuse_wordy_file(&layout, error);

    guint first_clean = first_clean_line(&layout);
    gint64 header = find_header(&layout, first_clean);
    gboolean has_row_names = header < 0 && first_clean > 0 && is_short_header(&layout, first_clean - 1);
    if (has_row_names)
        header = first_clean - 1;
    guint first_data = header + 1;
    while (first_data < first_clean && is_decoration(&layout, first_data, header >= 0))
        first_data++;
    if (header < 0 && first_data > 0 && !check_title(&layout, first_data, error))
        return FALSE;

    g_auto(GStrv) names = header >= 0 ? split_names(&layout, header, has_row_names) : NULL;
    if (!ts_columns_init(&reader->columns, layout.width, names, reader->options, reader->source, error))
        return FALSE;
    notice_skipped_lines(&layout, header, first_data);
    if (header < 0)
        notice_numbered_header(&layout, first_data);
    if (has_row_names)
        leave_out_row_names(&layout, header);
    leave_out_columns(&layout);
    found->begins_with_text = is_text(&layout, 0);
    found->last_line_above = first_data > 0 ? line_at(&layout, first_data - 1)->number : 0;
    return TRUE;
}
