/* The lines that hold numbers vote on the table's width and on each column's kind. Above the first line that
 * agrees with the vote stand the title, the header, and any line of data that has a fault in it. */
#include "io/tables/layout.h"

#include <string.h>

#define RISING_ROWS 8 /* of a column, which do so by chance once in 40,320 times */

void ts_layout_clear(TsLayout *layout)
{
    ts_cells_clear(&layout->cells);
    g_clear_pointer(&layout->votes, g_free);
    g_clear_pointer(&layout->head, g_array_unref);
}

const TsLine *ts_layout_line(const TsLayout *layout, guint index)
{
    return &g_array_index(layout->head, TsLine, index);
}

TsCell ts_layout_cell(const TsLayout *layout, gint64 column)
{
    return column < layout->cells.count ? layout->cells.at[column] : (TsCell){"", 0};
}

static void vote(const TsLayout *layout, gint64 column, TsVotes *votes)
{
    double value = 0;
    TsCellKind kind = ts_cell_parse(ts_layout_cell(layout, column), layout->dialect.mark, &value);
    votes->numbers += kind == TS_CELL_NUMBER;
    votes->missing += kind == TS_CELL_MISSING;
    votes->flags += kind == TS_CELL_WORD && ts_cell_parse_flag(ts_layout_cell(layout, column), &value);
    if (kind == TS_CELL_WORD && votes->words++ == 0)
        votes->word = ts_layout_cell(layout, column);
}

gboolean ts_layout_is_text(const TsLayout *layout, gint64 column)
{
    return column < layout->width && layout->votes[column].words > layout->votes[column].numbers;
}

gboolean ts_layout_is_of_flags(const TsLayout *layout, gint64 column)
{
    return !layout->of_words && layout->header >= 0 && ts_layout_is_text(layout, column) &&
           layout->votes[column].flags == layout->votes[column].words;
}

static gboolean spans_table(const TsLayout *layout)
{
    return layout->cells.count >= layout->filled && layout->cells.filled <= layout->width;
}

gboolean ts_layout_split(TsLayout *layout, guint index)
{
    ts_cells_split(&layout->cells, ts_layout_line(layout, index)->text, layout->dialect.delimiter);
    return spans_table(layout);
}

/* Splits a line, and counts what it holds outside the columns of text. */
static TsVotes survey(TsLayout *layout, guint index)
{
    TsVotes votes = {0};
    ts_layout_split(layout, index);
    for (gint64 column = 0; column < layout->cells.count; column++)
        if (!ts_layout_is_text(layout, column))
            vote(layout, column, &votes);
    return votes;
}

/* Of the line last split. */
static gboolean may_be_data(const TsLayout *layout, TsVotes votes)
{
    return layout->of_words ? layout->cells.filled > 1 : votes.numbers > 0;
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

static void hold_vote(TsLayout *layout)
{
    guint lines = layout->head->len;
    g_autofree gint64 *widths = g_new(gint64, lines);
    for (guint i = 0; i < lines; i++)
        widths[i] = may_be_data(layout, survey(layout, i)) ? layout->cells.count : 0;
    layout->width = commonest(widths, lines);
    layout->votes = g_new0(TsVotes, layout->width + 1);
    for (guint i = 0; i < lines; i++) {
        if (widths[i] != layout->width)
            continue;
        ts_layout_split(layout, i);
        layout->filled = MAX(layout->filled, layout->cells.filled);
        for (gint64 column = 0; column < layout->width; column++)
            vote(layout, column, &layout->votes[column]);
    }
}

/* ---- The lines above the data ---- */

/* "506,13,,,," above the names, as a spreadsheet pads it. */
static gboolean stands_above_names(TsLayout *layout, guint index)
{
    if (layout->of_words || index + 1 == layout->head->len || 2 * layout->cells.filled > layout->filled)
        return FALSE;
    TsVotes below = survey(layout, index + 1);
    return below.numbers == 0 && below.words > 1;
}

static guint first_clean_line(TsLayout *layout)
{
    for (guint i = 0; i < layout->head->len; i++) {
        TsVotes votes = survey(layout, i);
        if (may_be_data(layout, votes) && votes.words == 0 && spans_table(layout) &&
            !stands_above_names(layout, i))
            return i;
    }
    return layout->head->len - 1;
}

/* Whether the line last split has two or more cells from `column` on, and they count `first`, first + 1... */
static gboolean counts_up(const TsLayout *layout, gint64 column, double first)
{
    for (gint64 i = column; i < layout->cells.filled; i++) {
        double value = 0;
        ts_cell_parse(ts_layout_cell(layout, i), layout->dialect.mark, &value);
        if (value != first + (i - column))
            return FALSE;
    }
    return layout->cells.filled - column >= 2;
}

/* pandas heads an unnamed table ",0,1,2". */
static gboolean is_pandas_header(TsLayout *layout, guint index)
{
    survey(layout, index);
    return index + 1 < layout->head->len && ts_layout_cell(layout, 0).length == 0 && counts_up(layout, 1, 0);
}

/* How many columns the line names; 0 if it is no header. */
static gint64 count_names(TsLayout *layout, guint index)
{
    TsVotes votes = survey(layout, index);
    gint64 names = 0;
    for (gint64 column = 0; column < layout->cells.filled; column++)
        names += ts_layout_cell(layout, column).length > 0;
    gboolean is_padded_title = names == 1 && layout->filled > 1 && layout->cells.filled == 1;
    return votes.words > votes.numbers && spans_table(layout) && !is_padded_title ? names : 0;
}

/* The fullest line, or -1. Of two as full the second gives the units, unless the words of a title could have
 * been taken for names. */
static gint64 find_header(TsLayout *layout, guint first_clean)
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
static gboolean is_quoted(const TsLayout *layout, guint index, gint64 column)
{
    const char *text = ts_layout_cell(layout, column).text;
    return column < layout->cells.count && text > ts_layout_line(layout, index)->text && text[-1] == '"';
}

static gint64 first_numeric_column(const TsLayout *layout, gint64 from)
{
    while (ts_layout_is_text(layout, from))
        from++;
    return from;
}

/* Whether the first cells from line `first` on could be R's row names: words, quoted, or the numbers of all
 * rows or of some. */
static gboolean begins_with_row_names(TsLayout *layout, guint first)
{
    gboolean quoted = TRUE, rising = TRUE;
    gint64 number = 0, rows = layout->head->len - first;
    for (guint i = first; i < layout->head->len; i++) {
        gint64 earlier = number;
        survey(layout, i);
        quoted &= is_quoted(layout, i, 0) && !is_quoted(layout, i, first_numeric_column(layout, 1));
        rising &= ts_cell_parse_index(ts_layout_cell(layout, 0), &number) && number > earlier;
    }
    gboolean counting = rising && number == rows;
    if (layout->of_words) /* any vertex could pass for a name */
        return layout->filled > 2 && rising && (quoted || (counting && rows >= RISING_ROWS));
    /* Between commas, "1,5" and "2,25" may be decimals. */
    if (!rising || layout->dialect.delimiter == ',')
        return ts_layout_is_text(layout, 0) || quoted;
    /* One word, or words with spaces between them, may also be a title above sorted data. */
    if (layout->filled == 2)
        return quoted || (counting && rows > 2);
    return quoted || counting || layout->dialect.delimiter != ' ' || rows >= RISING_ROWS;
}

/* R's write.table gives the row names no heading, so its header is one field short. */
static gboolean is_short_header(TsLayout *layout, guint index)
{
    ts_layout_split(layout, index);
    if (layout->cells.filled != layout->filled - 1 ||
        ts_layout_line(layout, index)->number + 1 != ts_layout_line(layout, index + 1)->number)
        return FALSE;
    TsVotes votes = {0};
    for (gint64 column = 0; column < layout->cells.filled; column++)
        vote(layout, column, &votes);
    return votes.words == layout->cells.filled && begins_with_row_names(layout, index + 1);
}

/* A title, a line of units or an empty row, as against data with a fault. */
static gboolean is_decoration(TsLayout *layout, guint index, gboolean below_header)
{
    TsVotes votes = survey(layout, index), first = {0};
    vote(layout, 0, &first);
    if (below_header && votes.words > 0 && votes.word.text[0] == '#' &&
        votes.word.length > 1) /* a failed formula */
        return FALSE;
    if (layout->cells.filled == 0 || (votes.numbers == 0 && votes.words > 0))
        return TRUE;
    if (below_header)
        return FALSE;
    if (spans_table(layout))
        return first.words > 0 && layout->cells.filled == 1;
    /* "Rows,150", or scikit-learn's "569,30,malignant,benign". */
    return votes.words > 1 || (first.words > 0 && (votes.words > 0 || layout->cells.filled == 1));
}

static gboolean could_be_decimal_commas(const TsLayout *layout, guint first_data)
{
    for (guint i = first_data; i < layout->head->len; i++)
        if (!g_regex_match_simple("^ *-?[0-9]+(,[0-9]+)? *$", ts_layout_line(layout, i)->text, 0, 0))
            return FALSE;
    return layout->width == 2;
}

/* With no header found, the line just above the data may be one that the data does not match. */
static gboolean check_title(TsLayout *layout, guint first_data, GError **error)
{
    const TsLine *line = ts_layout_line(layout, first_data - 1);
    if (survey(layout, first_data - 1).numbers > 0)
        return TRUE;
    gint64 cells = layout->cells.filled;
    if (line->number + 1 != ts_layout_line(layout, first_data)->number || layout->dialect.delimiter == ' ')
        return TRUE;
    if (cells == 1 && could_be_decimal_commas(layout, first_data))
        return ts_source_fail(layout->source, error,
                              "line %" G_GINT64_FORMAT " names one column, so the commas below it may be "
                              "decimal commas; write decimal points, or name both columns",
                              line->number);
    return cells <= 1 ||
           ts_source_fail(layout->source, error,
                          "line %" G_GINT64_FORMAT " names %" G_GINT64_FORMAT " columns, but the lines below "
                          "have %" G_GINT64_FORMAT "; name every column, or begin the line with # if it is "
                          "a title",
                          line->number, cells, layout->width);
}

static gboolean refuse_wordy_file(const TsLayout *layout, GError **error)
{
    const TsLine *last = ts_layout_line(layout, layout->head->len - 1);
    g_autofree char *text = ts_cell_excerpt((TsCell){last->text, strlen(last->text)});
    return ts_source_fail(layout->source, error,
                          "there is no column of numbers up to line %" G_GINT64_FORMAT " ('%s'); give one "
                          "sample a line, with commas, semicolons, tabs or spaces between its numbers",
                          last->number, text);
}

static gboolean has_numeric_column(const TsLayout *layout)
{
    for (gint64 column = 0; column < layout->width; column++)
        if (layout->votes[column].numbers > 0 && !ts_layout_is_text(layout, column))
            return TRUE;
    return FALSE;
}

/* Under --header no, the first line with the table's shape is data, whatever it holds. */
static guint first_full_line(TsLayout *layout, guint first_clean)
{
    guint index = 0;
    while (index < first_clean &&
           !(ts_layout_split(layout, index) && layout->cells.filled >= MIN(layout->filled, 2)))
        index++;
    return index;
}

/* "-,-,-" says that no column has a unit, and not that a sample has no value. */
static gboolean is_row_of_dashes(TsLayout *layout, guint index)
{
    TsVotes votes = survey(layout, index);
    for (gint64 column = 0; column < layout->cells.filled; column++) {
        TsCell cell = layout->cells.at[column];
        if (!ts_layout_is_text(layout, column) && cell.length > 0 && !(cell.length == 1 && *cell.text == '-'))
            return FALSE;
    }
    return votes.missing > 0;
}

gboolean ts_layout_detect(TsLayout *layout, GError **error)
{
    hold_vote(layout);
    layout->has_numbers = has_numeric_column(layout);
    if (!layout->has_numbers && !layout->of_words)
        return refuse_wordy_file(layout, error);

    guint first_clean = first_clean_line(layout);
    if (layout->has_header == TS_ANSWER_NO) {
        layout->header = -1;
        layout->first_data = first_full_line(layout, first_clean);
        return TRUE;
    }
    gint64 header = find_header(layout, first_clean);
    layout->has_row_names = header < 0 && first_clean > 0 && is_short_header(layout, first_clean - 1);
    if (layout->has_row_names)
        header = first_clean - 1;
    guint first_data = header + 1;
    while (first_data < first_clean && (is_decoration(layout, first_data, header >= 0) ||
                                        (header >= 0 && is_row_of_dashes(layout, first_data))))
        first_data++;
    if (header < 0 && layout->has_header == TS_ANSWER_YES)
        header = first_data++;
    layout->header = header;
    layout->first_data = first_data;
    return header >= 0 || first_data == 0 || check_title(layout, first_data, error);
}

void ts_layout_take_header(TsLayout *layout, guint index)
{
    layout->header = index;
    layout->first_data = MAX(layout->first_data, index + 1);
}

/* ---- What the user is told ---- */

static void notice_skipped_lines(TsLayout *layout, TsReader *reader)
{
    for (guint i = 0; i < layout->first_data; i++) {
        const TsLine *line = ts_layout_line(layout, i);
        ts_layout_split(layout, i);
        if (i == layout->header || layout->cells.filled == 0)
            continue;
        g_autofree char *text = ts_cell_excerpt((TsCell){line->text, strlen(line->text)});
        ts_reader_notice(reader, "line %" G_GINT64_FORMAT " ('%s') is not data, and is left out",
                         line->number, text);
    }
}

static GStrv split_names(TsLayout *layout)
{
    GStrv names = g_new0(char *, layout->width + 1);
    gint64 unnamed = layout->has_row_names;
    ts_layout_split(layout, layout->header);
    for (gint64 column = 0; column < layout->width; column++)
        names[column] =
            column < unnamed ? g_strdup("") : ts_cell_string(ts_layout_cell(layout, column - unnamed));
    return names;
}

gboolean ts_layout_name_columns(TsLayout *layout, TsReader *reader, GError **error)
{
    g_auto(GStrv) names = layout->header >= 0 ? split_names(layout) : NULL;
    if (!ts_columns_init(&reader->columns, layout->width, names, reader->options, reader->source, error))
        return FALSE;
    reader->row_word = "line";
    notice_skipped_lines(layout, reader);
    if (layout->has_row_names && reader->columns.roles[0] == TS_COLUMN_FEATURE) {
        reader->columns.roles[0] = TS_COLUMN_UNUSED;
        ts_reader_notice(reader,
                         "line %" G_GINT64_FORMAT
                         " is one name short, so column 1 holds row names, and is left out",
                         ts_layout_line(layout, layout->header)->number);
    }
    return TRUE;
}
