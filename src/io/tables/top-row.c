/* Numbers that name columns run in order, and are unlike the values below them. Either alone happens to
 * samples too, so a line is a header only if it has both. */
#include "io/tables/top-row.h"

#include <math.h>

#define CHANCE 0.002 /* that a sample has the first row's order, below which the row is in doubt */

/* How the numbers of one row follow each other. */
typedef struct {
    gint64 count;
    double first, step, ratio;
    gboolean is_whole, is_monotone, has_even_steps, has_even_ratios, is_of_years;
} Series;

static Series series_of(const TsHead *head, gint64 row)
{
    const double first_year = 1800, last_year = 2100;
    Series series = {.is_whole = TRUE,
                     .is_monotone = TRUE,
                     .has_even_steps = TRUE,
                     .has_even_ratios = TRUE,
                     .is_of_years = TRUE};
    double last = 0;
    for (gint64 column = 0; column < head->width; column++) {
        double value = ts_head_at(head, row, column), step = value - last;
        if (isnan(value))
            continue;
        if (series.count == 0)
            series.first = value;
        if (series.count == 1) {
            series.step = step;
            series.ratio = last != 0 ? value / last : 0;
        }
        if (series.count++ > 0) {
            series.is_monotone &= step * series.step > 0;
            series.has_even_steps &= step != 0 && fabs(step - series.step) <= 1e-6 * fabs(step);
            series.has_even_ratios &= step != 0 && fabs(value - last * series.ratio) < 1e-6 * fabs(value);
        }
        series.is_whole &= value == floor(value);
        series.is_of_years &= value >= first_year && value <= last_year;
        last = value;
    }
    series.is_of_years &= series.is_whole && series.count > 0;
    /* Any two numbers have one step. */
    series.has_even_steps &= series.count > 2 || fabs(series.step) == 1;
    return series;
}

/* How the first row stands to the others. */
typedef struct {
    gint64 numeric_columns;
    gint64 outside, far; /* of its numbers: beyond their column's range; beyond it by as much again */
    gint64 remote;       /* beyond it by ten times as much */
    gint64 unlike_years; /* columns with no value near a year */
    double chance;       /* that a sample has its values, if the first two are given */
    double chance_of_start;
    gboolean continues_order; /* every column is sorted, this row included */
    gboolean has_name;        /* above a column of numbers */
    gboolean has_text;        /* above a column of text */
} Standing;

static gboolean is_name(TsCell cell, gint64 column, char mark)
{
    double value = 0;
    TsCellKind kind = ts_cell_parse(cell, mark, &value);
    return kind == TS_CELL_WORD ? !g_ascii_isdigit(cell.text[0]) : kind == TS_CELL_EMPTY && column == 0;
}

static Standing standing_of(const TsHead *head, const TsCells *cells, char mark)
{
    const double least_margin = 3, values_of_a_fraction = 100; /* the first, for counts that are mostly 0 */
    Standing top = {.chance = 1, .chance_of_start = 1, .continues_order = TRUE};
    for (gint64 column = 0, seen = 0; column < head->width; column++) {
        TsColumnSummary below = ts_head_summary(head, column, 1);
        double value = ts_head_at(head, 0, column), range = below.most - below.least;
        top.numeric_columns += below.count > 0;
        if (column < cells->count && is_name(cells->at[column], column, mark)) {
            top.has_name |= below.count > 0;
            top.has_text |= below.count == 0;
        }
        if (isnan(value) || below.count == 0)
            continue;
        double margin = below.is_whole ? MAX(range, least_margin) : range;
        top.outside += value < below.least || value > below.most;
        top.far += value < below.least - margin || value > below.most + margin;
        top.remote += value < below.least - 10 * margin || value > below.most + 10 * margin;
        top.unlike_years += below.most < 900 || below.least > 5000;
        top.continues_order &=
            (below.never_falls && value <= below.least) || (below.never_rises && value >= below.most);
        double chance = 1 / (below.is_whole ? range + 1 : values_of_a_fraction);
        if (seen++ < 2)
            top.chance_of_start *= chance;
        else
            top.chance *= chance;
    }
    return top;
}

/* Of the rows below the first. */
typedef struct {
    gint64 rows, whole, monotone, even;
    gint64 rising, multiplying;
} Others;

static Others others_of(const TsHead *head)
{
    Others others = {.rows = head->rows - 1};
    for (gint64 row = 1; row < head->rows; row++) {
        Series series = series_of(head, row);
        others.whole += series.is_whole;
        others.monotone += series.is_monotone;
        others.rising += series.is_monotone && series.step > 0;
        others.multiplying += series.has_even_ratios;
        others.even += series.has_even_steps;
    }
    return others;
}

/* "150,4", "4 150" or "150", perhaps padded with zeros. A class may be counted among the d columns, or not.
 */
static TsTopRow judge_sizes(const TsHead *head, const Standing *top, Series series, double *promised_rows)
{
    double first = ts_head_at(head, 0, 0), second = head->width > 1 ? ts_head_at(head, 0, 1) : NAN;
    double d = top->numeric_columns, below = head->rows - 1;
    for (gint64 column = 2; column < head->width; column++)
        if (fabs(ts_head_at(head, 0, column)) > 0)
            return TS_TOP_SAMPLE;
    if (series.count == 1 || second == d || second == d - 1 || second == head->width)
        *promised_rows = first;
    else if (first == d || first == head->width)
        *promised_rows = second;
    else
        return TS_TOP_SAMPLE;
    if (!series.is_whole || !(head->is_whole ? *promised_rows == below : *promised_rows >= below))
        return TS_TOP_SAMPLE;
    gboolean is_short = series.count < d;
    if (head->is_whole)
        return is_short || (top->far > 0 && d > 1) ? TS_TOP_SIZES
               : top->outside > 0                  ? TS_TOP_DOUBTFUL
                                                   : TS_TOP_SAMPLE;
    return top->far > 0 && d > 1 ? TS_TOP_SIZES : TS_TOP_SAMPLE;
}

/* Doses and times go by uneven steps, as 0.1,1,10,100 and 0,1,2,4,8,24 do. A sample may show any one of their
 * signs. */
static gboolean may_be_doses(Series series, const Standing *top, Others others)
{
    const gint64 few = 3;
    gboolean rises_alone = series.count > few && series.step > 0 && 10 * others.rising <= others.rows;
    gboolean multiplies_alone = series.has_even_ratios && 10 * others.multiplying <= others.rows;
    gboolean is_whole_alone = series.is_whole && 10 * others.whole <= others.rows;
    gboolean reaches_far = top->far > 0 && 2 * top->outside >= series.count;
    return series.count >= few && rises_alone + multiplies_alone + is_whole_alone + reaches_far >= 2;
}

static TsTopRow judge_series(Series series, const Standing *top, Others others)
{
    const gint64 few = 3, many = 8; /* numbers in order */
    gboolean is_long = others.rows >= TS_ROWS_BEYOND_CHANCE - 1, is_far = top->far == series.count;
    gboolean counts = series.has_even_steps && series.step == 1 && (series.first == 0 || series.first == 1);
    gboolean is_above_fractions = series.is_whole && 10 * others.whole <= others.rows;
    if (series.is_of_years && top->unlike_years == series.count) {
        if (series.count >= few || series.has_even_steps)
            return TS_TOP_HEADER;
        return is_long && is_far ? TS_TOP_DOUBTFUL : TS_TOP_SAMPLE;
    }
    if (top->has_name && series.count > 1 && (series.has_even_steps || (is_far && is_long)))
        return TS_TOP_HEADER;
    if (2 * others.even > others.rows && series.count >= few && !(is_long && is_far))
        return TS_TOP_SAMPLE;
    if (!is_long)
        return counts && series.count >= few && is_above_fractions ? TS_TOP_DOUBTFUL : TS_TOP_SAMPLE;
    if (counts && (top->far > 0 || is_above_fractions))
        return series.count >= few ? TS_TOP_HEADER : TS_TOP_DOUBTFUL;
    if (is_far && series.count >= few && series.has_even_steps &&
        (top->has_text || (is_above_fractions && series.count > few)))
        return TS_TOP_HEADER;
    if (is_far && series.count >= few &&
        (series.has_even_steps || is_above_fractions || others.monotone * 2 < others.rows))
        return TS_TOP_DOUBTFUL;
    if (top->continues_order)
        return TS_TOP_SAMPLE;
    if (may_be_doses(series, top, others))
        return TS_TOP_DOUBTFUL;
    double chance = top->chance * (counts || series.is_of_years ? top->chance_of_start : 1);
    gboolean is_even = series.has_even_steps && (series.count >= few || series.is_of_years) &&
                       10 * others.even <= others.rows;
    return (is_even && chance < CHANCE) || (series.count >= many && others.monotone == 0) ? TS_TOP_DOUBTFUL
                                                                                          : TS_TOP_SAMPLE;
}

/* Years may repeat, and postcodes or masses have no order. */
static TsTopRow judge_unordered(const TsHead *head, Series series, const Standing *top)
{
    const gint64 few = 3;
    if (series.count < few || head->rows < TS_ROWS_BEYOND_CHANCE)
        return TS_TOP_SAMPLE;
    if (series.is_of_years && top->unlike_years == series.count)
        return TS_TOP_HEADER;
    return top->remote == series.count && !top->has_text ? TS_TOP_DOUBTFUL : TS_TOP_SAMPLE;
}

TsTopRow ts_judge_top_row(const TsHead *head, const TsCells *cells, char decimal_mark, double *promised_rows)
{
    if (head->rows < 2)
        return TS_TOP_SAMPLE;
    Series series = series_of(head, 0);
    Standing top = standing_of(head, cells, decimal_mark);
    TsTopRow verdict = head->rows > TS_ROWS_BEYOND_CHANCE && series.is_whole
                           ? judge_sizes(head, &top, series, promised_rows)
                           : TS_TOP_SAMPLE;
    if (verdict == TS_TOP_SAMPLE && series.count > 0 && series.is_monotone)
        verdict = judge_series(series, &top, others_of(head));
    return verdict == TS_TOP_SAMPLE ? judge_unordered(head, series, &top) : verdict;
}

/* (1), (2), (3) read as negative numbers. */
gboolean ts_top_row_numbers_columns(const TsHead *head)
{
    const gint64 several = 4;
    if (head->rows < TS_ROWS_BEYOND_CHANCE)
        return FALSE;
    Series series = series_of(head, 0);
    gboolean counts = series.count >= several && series.has_even_steps && fabs(series.step) == 1 &&
                      series.first == series.step;
    if (!counts &&
        !(series.is_of_years && (series.count > 2 || (series.count == 2 && fabs(series.step) <= 1))))
        return FALSE;
    Standing top = standing_of(head, &(TsCells){0}, '.');
    Others others = others_of(head);
    return counts ? others.even == 0 && top.outside > 0 && 10 * others.whole <= others.rows
                  : top.unlike_years == series.count;
}

gboolean ts_top_row_may_be_total(const TsHead *head)
{
    gint64 present = 0, varying = 0, beyond = 0, numeric = 0;
    for (gint64 column = 0; column < head->width && head->rows > 1; column++) {
        TsColumnSummary below = ts_head_summary(head, column, 1);
        double value = ts_head_at(head, 0, column), largest = MAX(-below.least, below.most);
        numeric += below.count > 0;
        present += !isnan(value);
        varying += !isnan(value) && largest > 0;
        beyond += fabs(value) > largest && largest > 0;
    }
    /* Values of both signs may sum to a small one. */
    return (beyond > 0 && 2 * beyond >= varying) || (head->is_whole && present == numeric && present > 0);
}
