/* Judges a column by its values and its name together. Values alone prove a row number, and raise a doubt of
 * a key or a class. */
#include "io/tables/keys.h"

#include <math.h>
#include <string.h>

#include "io/tables/column-names.h"

#define MOST_CLASSES 50

typedef enum {
    FEATURE,
    KEY,
    MAYBE_KEY,
    CLASS,
    MAYBE_CLASS,
    DATE,
    MAYBE_DATE,
} Verdict;

/* A first or last row of totals may have summed the row numbers too, and last rows may have averaged them. */
gboolean ts_counts_rows(const TsHead *head, gint64 column)
{
    double sum = ts_head_summary(head, column, 0).sum, next = NAN;
    gint64 counted = 0;
    for (gint64 row = 0; row < head->rows; row++) {
        double value = ts_head_at(head, row, column);
        if (value == next || (counted == 0 && (value == 0 || value == 1))) {
            next = value + 1;
            counted++;
        } else if (counted >= TS_ROWS_BEYOND_CHANCE && value == next - (counted + 1) / 2.0 &&
                   head->rows - row <= 2) {
            break;
        } else if (!isnan(value) && !((row == 0 || row == head->rows - 1) && 2 * value == sum)) {
            return FALSE;
        }
    }
    return counted > 1 && 2 * counted > head->rows;
}

typedef struct {
    const TsHead *head;
    const TsColumns *columns;
    const TsColumnSummary *summaries; /* for each of the file's columns */
    gint64 count, first, with_fractions, sorted;
    double variance;
} Features;

typedef struct {
    gint64 index;
    TsColumnSummary numbers;
    TsName name;
} Column;

static gboolean decides_the_clusters(const Features *features, const Column *column)
{
    const double nearly_all = 0.9;
    return column->numbers.variance >= nearly_all * features->variance;
}

/* Keys are drawn from all numbers of one length, or behind a common prefix. Measurements seldom are. */
static gboolean has_length_of_keys(const TsColumnSummary *numbers)
{
    const double slack = 7, five_digits = 1e4, with_prefix = 1.25;
    if (numbers->least < five_digits)
        return FALSE;
    double margin = slack * (numbers->most - numbers->least) / numbers->count,
           round = pow(10, floor(log10(numbers->least)));
    return numbers->most < with_prefix * numbers->least ||
           (numbers->most < 10 * round && numbers->least < round + MIN(margin, round) &&
            numbers->most > 10 * round - margin);
}

/* Keys may also be drawn from 0 up, but so are counts. */
static gboolean begins_at_zero(const TsColumnSummary *numbers)
{
    const double four_digits = 1e3, near = 0.05;
    return numbers->most >= four_digits && numbers->least >= 0 && numbers->least < near * numbers->most;
}

/* Of whole numbers under no telling name, if they are distinct. */
static gboolean may_be_key(const Features *features, const Column *column)
{
    const double unlikely_repeats = 7;
    const TsColumnSummary *numbers = &column->numbers;
    double n = numbers->count, range = numbers->most - numbers->least + 1;
    /* So many draws from so small a range would have repeated some value. Running sums are no draws. */
    gboolean may_be_sums = numbers->rises && features->sorted > 1;
    if (range == n || (!may_be_sums && n * (n - 1) / (2 * range) >= unlikely_repeats))
        return TRUE;
    /* The clusters would be slices of a column that has none. That is so of some counts too, so it must also
     * stand out: the weaker its own signs, the more by its place, its name and the other columns. */
    gboolean is_first = column->index == features->first, has_name = column->name == TS_NAME_UNKNOWN;
    gboolean stands_out = FALSE;
    if (has_length_of_keys(numbers))
        stands_out = features->with_fractions > 0 || (is_first && has_name);
    else if (is_first && features->with_fractions > 1)
        stands_out = numbers->rises ? features->sorted == 1 : has_name && begins_at_zero(numbers);
    return stands_out && decides_the_clusters(features, column) &&
           ts_head_is_spread_evenly(features->head, column->index);
}

/* Row numbers may begin anew where tables were joined, or have slips. */
static gboolean mostly_counts(const TsColumnSummary *numbers)
{
    const double nearly_all = 0.9;
    return numbers->count >= TS_ROWS_BEYOND_CHANCE &&
           numbers->steps_of_one >= nearly_all * (numbers->count - 1);
}

/* Times that come in bursts are clusters. The steady ones of a log only number its rows. */
static Verdict judge_times(const Features *features, const Column *column)
{
    const double day_of_1954 = 20000, day_of_2064 = 60000; /* as spreadsheets count them */
    const TsColumnSummary *numbers = &column->numbers;
    if (column->name == TS_NAME_OF_DATE && numbers->least > day_of_1954 && numbers->most < day_of_2064)
        return DATE;
    if (numbers->count < TS_ROWS_BEYOND_CHANCE || !decides_the_clusters(features, column))
        return FEATURE;
    if (column->name == TS_NAME_OF_DATE && !ts_summary_is_of_times(numbers))
        return MAYBE_DATE;
    gboolean is_sorted = numbers->never_falls || numbers->never_rises;
    return is_sorted && ts_head_is_spread_evenly(features->head, column->index) ? MAYBE_DATE : FEATURE;
}

/* Of whole numbers with no name. Classes stand first or last, are numbered from 0 or 1 or by their sign, and
 * tell much of some measurement. Sorted columns tell of each other for no such reason. */
static Verdict judge_nameless_class(const Features *features, const Column *column)
{
    const double much = 0.5, least_members = 10, rare = 3;
    const TsHead *head = features->head;
    const TsColumnSummary *numbers = &column->numbers;
    gboolean is_last = column->index == head->width - 1;
    double classes = numbers->most - numbers->least + 1;
    if (!(is_last || column->index == features->first) || fabs(numbers->least) > 1 || classes < 2 ||
        classes > MOST_CLASSES || head->stated_features == features->count)
        return FEATURE;
    if (numbers->count < least_members * classes || features->with_fractions < MAX(2, features->count / 2))
        return FEATURE;
    /* A measurement that was rounded has rare values at its ends. */
    if (ts_head_rarest(head, column->index) * rare * ts_head_distinct(head, column->index) < numbers->count)
        return FEATURE;
    for (gint64 i = 0; i < head->width; i++) {
        const TsColumnSummary *other = &features->summaries[i];
        if (ts_column_is_feature(features->columns, i) && !other->is_whole && !other->never_falls &&
            !other->never_rises &&
            ts_head_share_between(head, i, column->index, numbers->least, numbers->most) >= much)
            return MAYBE_CLASS;
    }
    return FEATURE;
}

/* Beside an x, y is a coordinate. After x1 and x2 it is what they predict. */
static gboolean is_named_as_response(const TsColumns *columns, gint64 index)
{
    if (columns->names == NULL || index < 2 || index != columns->count - 1 ||
        g_ascii_strcasecmp(columns->names[index], "y") != 0)
        return FALSE;
    for (gint64 i = 0; i < index; i++)
        if (g_ascii_strcasecmp(columns->names[i], "x") == 0)
            return FALSE;
    return TRUE;
}

static TsName name_of(const Features *features, gint64 index)
{
    const TsColumns *columns = features->columns;
    const char *name = columns->names ? columns->names[index] : NULL;
    if (is_named_as_response(columns, index))
        return TS_NAME_OF_GROUP;
    TsName kind = name != NULL && *name == '\0' && index > 0 ? TS_NAME_NONE : ts_kind_of_name(name);
    if (kind != TS_NAME_OF_HOLDER)
        return kind;
    return features->summaries[index].most > 2 ? TS_NAME_OF_ID : TS_NAME_UNKNOWN;
}

static Verdict judge_named_class(const Features *features, const Column *column)
{
    gint64 distinct = ts_head_distinct(features->head, column->index);
    gboolean repeats = distinct <= MAX(column->numbers.count / 3, 3);
    gboolean is_few = repeats && distinct <= MOST_CLASSES;
    if (column->name == TS_NAME_OF_GROUP)
        return is_few && column->numbers.is_whole ? MAYBE_CLASS : FEATURE;
    if (is_few)
        return CLASS;
    /* The target of a regression is a measurement. */
    gboolean may_measure =
        g_ascii_strncasecmp(features->columns->names[column->index], "target", strlen("target")) == 0;
    return column->numbers.is_whole && (repeats || !may_measure) ? MAYBE_CLASS : FEATURE;
}

static Verdict judge_whole_numbers(const Features *features, const Column *column)
{
    gint64 n = column->numbers.count;
    /* Too narrow a range for distinct values saves counting them, in a table of any width. */
    gboolean is_wide = column->numbers.most - column->numbers.least + 1 >= n;
    if (column->name == TS_NAME_OF_ID)
        return is_wide && ts_head_distinct(features->head, column->index) == n ? KEY : MAYBE_KEY;
    if (mostly_counts(&column->numbers))
        return MAYBE_KEY;
    if (n < TS_ROWS_BEYOND_CHANCE || column->name == TS_NAME_OF_QUANTITY)
        return FEATURE;
    if (!is_wide && column->index == features->head->width - 1 &&
        column->index == features->head->stated_features &&
        column->numbers.most - column->numbers.least < MOST_CLASSES)
        return CLASS;
    if (!is_wide)
        return column->name == TS_NAME_NONE ? judge_nameless_class(features, column) : FEATURE;
    gboolean is_suspect = column->name == TS_NAME_OF_NUMBER || may_be_key(features, column);
    return is_suspect && ts_head_distinct(features->head, column->index) == n ? MAYBE_KEY : FEATURE;
}

static Verdict judge(const Features *features, gint64 index)
{
    Column column = {index, features->summaries[index], name_of(features, index)};
    GStrv names = features->columns->names;
    gboolean is_named = column.name == TS_NAME_OF_ID || column.name == TS_NAME_OF_NUMBER;
    gboolean is_time =
        column.name == TS_NAME_OF_DATE || column.name == TS_NAME_OF_TIME || column.name == TS_NAME_OF_PERIOD;
    if (column.numbers.count < 2)
        return FEATURE;
    if ((column.numbers.count >= TS_ROWS_BEYOND_CHANCE || is_named) && ts_counts_rows(features->head, index))
        return is_time || column.name == TS_NAME_OF_QUANTITY ? MAYBE_KEY : KEY;
    if (column.numbers.count >= TS_ROWS_BEYOND_CHANCE && ts_head_is_of_dates(features->head, index))
        return DATE;
    if (is_time)
        return column.name == TS_NAME_OF_PERIOD ? FEATURE : judge_times(features, &column);
    if (column.name == TS_NAME_OF_CLASS || column.name == TS_NAME_OF_GROUP)
        return judge_named_class(features, &column);
    if (column.numbers.is_whole)
        return judge_whole_numbers(features, &column);
    return index == 0 && names != NULL && *names[0] == '\0' ? MAYBE_KEY : FEATURE;
}

static gboolean act_on(TsReader *reader, gint64 column, Verdict verdict, GError **error)
{
    static const char *const kinds[] = {[KEY] = "a row number or id",
                                        [MAYBE_KEY] = "a row number or id",
                                        [CLASS] = "a class",
                                        [MAYBE_CLASS] = "a class",
                                        [DATE] = "a date",
                                        [MAYBE_DATE] = "the date or time of each row"};
    const char *what = kinds[verdict];
    if (verdict == MAYBE_KEY || verdict == MAYBE_CLASS || verdict == MAYBE_DATE) {
        g_autofree char *title = ts_column_title(&reader->columns, column);
        return ts_source_fail(reader->source, error,
                              "%s may be %s, or a feature; --drop %" G_GINT64_FORMAT
                              " leaves it out, and --keep %" G_GINT64_FORMAT " clusters it",
                              title, what, column + 1, column + 1);
    }
    ts_reader_leave_out(reader, column, what,
                        verdict == CLASS ? ", and --truth-column scores against it" : "");
    return TRUE;
}

static Features features_of(const TsHead *head, const TsColumns *columns, const TsColumnSummary *summaries)
{
    Features features = {.head = head, .columns = columns, .summaries = summaries};
    for (gint64 i = 0; i < columns->count; i++) {
        if (!ts_column_is_feature(columns, i))
            continue;
        features.variance += summaries[i].variance;
        features.sorted += summaries[i].never_falls != summaries[i].never_rises;
        features.with_fractions += !summaries[i].is_whole;
        if (features.count++ == 0)
            features.first = i;
    }
    return features;
}

gboolean ts_leave_out_keys(TsReader *reader, const TsHead *head, GError **error)
{
    const gint64 most_recounts = 8; /* for a key that follows a row number; a wide table stays linear */
    const TsColumns *columns = &reader->columns;
    g_autofree TsColumnSummary *summaries = g_new0(TsColumnSummary, columns->count);
    for (gint64 i = 0; i < columns->count; i++)
        if (ts_column_is_feature(columns, i))
            summaries[i] = ts_head_summary(head, i, 0);
    Features features = features_of(head, columns, summaries);
    for (gint64 i = 0, left_out = 0; i < columns->count && features.count > 1; i++) {
        Verdict verdict = columns->roles[i] == TS_COLUMN_FEATURE ? judge(&features, i) : FEATURE;
        if (verdict == FEATURE)
            continue;
        if (!act_on(reader, i, verdict, error))
            return FALSE;
        features.count--;
        if (left_out++ < most_recounts)
            features = features_of(head, columns, summaries);
    }
    return TRUE;
}
