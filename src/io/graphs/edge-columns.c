/* A list of edges may have a header with no number to tell it by, row numbers before its vertices, and types
 * or times beside its weights. */
#include "io/graphs/edge-columns.h"

#include <math.h>
#include <string.h>

#include "io/tables/column-names.h"
#include "io/tables/keys.h"

#define OF_VERTEX "([ _.]?(node|vertex|station|user))?([ _.]?id)?$"
#define SOURCE_NAME \
    "^(source|src|from|sender|caller|origin|start(?=[ _.]?(node|vertex|station|id)))" OF_VERTEX
#define TARGET_NAME                                                     \
    "^(target|dst|dest(ination)?|to|recipient|receiver|callee|end(?=[ " \
    "_.]?(node|vertex|station|id)))" OF_VERTEX
#define WEIGHT_NAME "^(w|wt|.*weights?|gewicht|peso|poids)$"
#define TIME_NAME "^(t|ts|(.*[ _.])?(unix)?(time|date|year)(stamp|time|set)?)$"
#define LABEL_NAME "^(.*[ _.])?(type|label|kind|layer|class)$"
#define OF_EDGE_NAME "^((edge|link|trip|ride|row)[ _.]?id|layer|interaction|relation(ship)?)$"

static gboolean matches(const char *pattern, const char *text)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* ---- The header ---- */

static gboolean has_cell_like(const TsLayout *layout, const char *pattern)
{
    const gint64 most_cells = 20;
    for (gint64 column = 0; column < MIN(layout->cells.filled, most_cells); column++) {
        g_autofree char *name = ts_cell_string(layout->cells.at[column]);
        if (matches(pattern, name))
            return TRUE;
    }
    return FALSE;
}

static gboolean are_equal(TsCell a, TsCell b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Whether a later line has one of this line's first two cells, or a name that begins with `stem`. */
static gboolean recurs(TsLayout *layout, guint index, gsize stem)
{
    ts_layout_split(layout, index);
    TsCell ends[] = {ts_layout_cell(layout, 0), ts_layout_cell(layout, 1)};
    for (guint i = index + 1; i < layout->head->len; i++) {
        ts_layout_split(layout, i);
        for (gint64 column = 0; column < 2; column++) {
            TsCell cell = ts_layout_cell(layout, column);
            if (cell.length > 0 &&
                (are_equal(cell, ends[0]) || are_equal(cell, ends[1]) ||
                 (stem > 0 && cell.length > stem && memcmp(cell.text, ends[0].text, stem) == 0)))
                return TRUE;
        }
    }
    return FALSE;
}

/* "node1,node2" or "Gene A,Gene B", above vertices that are called otherwise. */
static gboolean names_a_pair(TsLayout *layout, guint index)
{
    ts_layout_split(layout, index);
    TsCell first = ts_layout_cell(layout, 0), second = ts_layout_cell(layout, 1);
    if (first.length < 2 || first.length != second.length || g_ascii_isdigit(first.text[0]) ||
        index + 1 == layout->head->len)
        return FALSE;
    gsize stem = first.length - 1;
    return memcmp(first.text, second.text, stem) == 0 && strchr("01aAi", first.text[stem]) != NULL &&
           second.text[stem] == first.text[stem] + 1 && !recurs(layout, index, stem);
}

static void settle_header(TsLayout *layout)
{
    for (guint i = 0;
         layout->has_header == TS_ANSWER_NONE && i <= layout->first_data && i < layout->head->len; i++) {
        if (!ts_layout_split(layout, i) || layout->cells.filled < 2)
            continue;
        gboolean heads_row_numbers = layout->filled > 2 && layout->cells.at[0].length == 0;
        if (heads_row_numbers || (has_cell_like(layout, SOURCE_NAME) && has_cell_like(layout, TARGET_NAME)) ||
            names_a_pair(layout, i)) {
            if (layout->header < 0 || layout->header > i)
                ts_layout_take_header(layout, i);
            return;
        }
        /* Named vertices, where most have numbers. */
        if (i < layout->first_data && recurs(layout, i, 0)) {
            layout->header = -1;
            layout->first_data = i;
            return;
        }
    }
}

/* An edge with a faulty weight is no row of units. */
static void take_back_edges(TsLayout *layout)
{
    for (guint i = layout->header + 1; layout->header >= 0 && i < layout->first_data; i++)
        if (recurs(layout, i, 0))
            layout->first_data = i;
}

/* ---- The columns ---- */

static const char *name_of(const TsColumns *columns, gint64 column)
{
    return columns->names ? columns->names[column] : NULL;
}

/* The first from `column` on that no option has left out, and that has a name like `pattern` if that is
 * given. */
static gint64 next_in_use(const TsTable *table, gint64 column, const char *pattern)
{
    const TsColumns *columns = &table->reader->columns;
    for (; column < table->layout.filled; column++)
        if (ts_column_is_feature(columns, column) &&
            (pattern == NULL || matches(pattern, name_of(columns, column))))
            return column;
    return -1;
}

/* The next column in use, but for those that are named as something that an edge has. A letter says too
 * little: vertices may be v and w, or s and t. */
static gint64 next_vertex(const TsTable *table, gint64 column)
{
    for (column = next_in_use(table, column, NULL); column >= 0;
         column = next_in_use(table, column + 1, NULL)) {
        const char *name = name_of(&table->reader->columns, column);
        gboolean is_kept = table->reader->columns.roles[column] == TS_COLUMN_KEPT;
        gboolean is_of_edge = matches(WEIGHT_NAME, name) ||
                              (!is_kept && (matches(TIME_NAME, name) || matches(OF_EDGE_NAME, name)));
        if (!is_of_edge || strlen(name) == 1)
            break;
    }
    return column;
}

/* As in a path or a ring, whose first vertices count up too. */
static gboolean joins_neighbours(const TsHead *head)
{
    gint64 joined = 0;
    for (gint64 row = 0; row < head->rows; row++)
        joined += fabs(ts_head_at(head, row, 1) - ts_head_at(head, row, 0)) == 1;
    return 2 * joined > head->rows;
}

static gboolean leave_out_row_numbers(TsTable *table, const TsHead *head, GError **error)
{
    const TsLayout *layout = &table->layout;
    TsColumns *columns = &table->reader->columns;
    const char *name = name_of(columns, 0);
    if (layout->filled < 3 || columns->roles[0] != TS_COLUMN_FEATURE ||
        matches(WEIGHT_NAME, name_of(columns, 2)))
        return TRUE;
    gboolean counts = ts_counts_rows(head, 0),
             is_named = name != NULL && (*name == '\0' || (counts && ts_is_key_name(name)));
    if (!is_named && !(counts && head->rows >= TS_ROWS_BEYOND_CHANCE))
        return TRUE;
    if (!is_named && !ts_layout_is_text(layout, 2)) {
        if (!ts_head_summary(head, 2, 0).is_whole || joins_neighbours(head))
            return TRUE;
        return ts_source_fail(layout->source, error,
                              "column 1 may hold row numbers, or vertices; --drop 1 leaves it out, and "
                              "--keep 1 reads it as vertices");
    }
    columns->roles[0] = TS_COLUMN_UNUSED;
    ts_reader_notice(table->reader,
                     "column 1 holds row numbers, and is left out; --keep 1 reads it as vertices");
    return TRUE;
}

static gboolean may_be_weight(const TsTable *table, const TsHead *head, gint64 column)
{
    const char *name = name_of(&table->reader->columns, column);
    TsColumnSummary numbers = ts_head_summary(head, column, 0);
    if (ts_summary_is_of_times(&numbers))
        return FALSE;
    return name == NULL || (numbers.count > 0 && !ts_layout_is_text(&table->layout, column) &&
                            !matches(TIME_NAME, name) && !matches(LABEL_NAME, name) && !ts_is_key_name(name));
}

/* That of --keep; or else the one that is called so; or else the first that may be one. */
static gint64 find_weight(const TsTable *table, const TsHead *head, const gint64 *ends)
{
    const TsColumns *columns = &table->reader->columns;
    gint64 named = -1, possible = -1;
    for (gint64 column = table->layout.filled - 1; column >= 0; column--) {
        if (column == ends[0] || column == ends[1] || !ts_column_is_feature(columns, column))
            continue;
        if (columns->roles[column] == TS_COLUMN_KEPT)
            return column;
        if (matches(WEIGHT_NAME, name_of(columns, column)))
            named = column;
        if (column > MIN(ends[0], ends[1]) && may_be_weight(table, head, column))
            possible = column;
    }
    return named >= 0 ? named : possible;
}

static void assign_roles(const TsEdgeColumns *chosen, TsTable *table)
{
    TsColumns *columns = &table->reader->columns;
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 column = 0; column < columns->count; column++) {
        gboolean is_end = column == chosen->ends[0] || column == chosen->ends[1];
        if (column == chosen->weight)
            continue;
        if (!is_end && column < table->layout.filled && ts_column_is_feature(columns, column))
            g_array_append_val(others, column);
        columns->roles[column] = column < table->layout.filled ? TS_COLUMN_UNUSED : TS_COLUMN_BLANK;
    }
    g_autofree char *titles = ts_column_titles(columns, others);
    g_autofree char *weight =
        chosen->weight >= 0 ? ts_column_title(columns, chosen->weight) : g_strdup("no column");
    if (others->len > 0)
        ts_reader_notice(table->reader, "%s is the weight; left out: %s; --keep makes another the weight",
                         weight, titles);
}

gboolean ts_edge_columns_choose(TsEdgeColumns *chosen, TsTable *table, GError **error)
{
    TsLayout *layout = &table->layout;
    settle_header(layout);
    take_back_edges(layout);
    g_auto(TsHead) head = ts_table_head(table);
    if (layout->filled >= 2 && !ts_layout_name_columns(layout, table->reader, error))
        return FALSE;
    chosen->ends[0] = layout->filled >= 2 ? next_in_use(table, 0, SOURCE_NAME) : -1;
    chosen->ends[1] = layout->filled >= 2 ? next_in_use(table, 0, TARGET_NAME) : -1;
    if (layout->filled >= 2 && (chosen->ends[0] < 0 || chosen->ends[1] < 0)) {
        if (!leave_out_row_numbers(table, &head, error))
            return FALSE;
        chosen->ends[0] = next_vertex(table, 0);
        chosen->ends[1] = chosen->ends[0] >= 0 ? next_vertex(table, chosen->ends[0] + 1) : -1;
        if (chosen->ends[1] < 0) {
            chosen->ends[0] = next_in_use(table, 0, NULL);
            chosen->ends[1] = next_in_use(table, chosen->ends[0] + 1, NULL);
        }
    }
    if (chosen->ends[1] < 0 || matches("^weights?$", name_of(&table->reader->columns, chosen->ends[1])))
        return ts_line_fail(layout->source, ts_layout_line(layout, 0), error,
                            "an edge is two vertices and perhaps a weight; begin any other line with #");
    chosen->weight = find_weight(table, &head, chosen->ends);
    assign_roles(chosen, table);
    return TRUE;
}
