/* Judges a column by its values and its name together. Values alone prove a row number; a name alone proves
 * nothing, for ID may be an inner diameter and `target` a price. */
#include "io/tables/keys.h"

#include <math.h>
#include <string.h>

#define MOST_CLASSES 50

typedef enum {
    FEATURE,
    KEY,
    MAYBE_KEY,
    CLASS,
    MAYBE_CLASS,
} Verdict;

typedef enum {
    NAME_OF_CLASS,
    NAME_OF_GROUP, /* a class, or a feature of few values */
    NAME_OF_ID,
    NAME_OF_NUMBER, /* an id, or a count */
    NAME_OTHER,
} Name;

/* In the order of Name. The id of "humid" and "lipid" is none. */
static const char *const patterns[] = {
    "(?i)^(true[ _.]?|ground[ "
    "_.]?)?(class(es)?|labels?|targets?|cluster|category|species|truth|variety|cultivar|"
    "diagnosis|klasse|classe|clase|klasa|etiqueta|étiquette|especie|espèce|класс|类别|标签)([ "
    "_.]?(id|label|code|no))?$",
    "(?i)^(group|type|kind|outcome|gruppe|groupe|grupo)$",
    "[a-z]I[dD]$|(?i)^(|#|unnamed: ?[0-9]+|\\.\\.\\.1|row[ _.]?(names?|num(ber)?|no)|(.*[ "
    "_.-])?(id|uid|identifier|identifiant|identificador|sku|id号)|id[ _.-].*|"
    "(case|row|user|customer|client|cust|sample|subject|patient|record|item|product|order|person|student|"
    "employee|"
    "passenger|account|movie|obj|object|f|p)id|.*(kennung|编号|序号))$",
    "(?i)^(.*[ "
    "_.-])?(index|idx|row|key|pk|no|nr|num|number|serial|code|numero|número|numéro|codigo|código|номер|№)\\.?"
    "$|nummer$",
};

static gpointer compile_patterns(gpointer unused G_GNUC_UNUSED)
{
    static GRegex *regexes[G_N_ELEMENTS(patterns)];
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++)
        regexes[i] = g_regex_new(patterns[i], 0, 0, NULL);
    return regexes;
}

static Name kind_of_name(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    for (gsize i = 0; name != NULL && i < G_N_ELEMENTS(patterns); i++)
        if (g_regex_match(((GRegex **)g_once(&once, compile_patterns, NULL))[i], name, 0, NULL))
            return (Name)i;
    return NAME_OTHER;
}

gboolean ts_is_key_name(const char *name)
{
    Name kind = kind_of_name(name);
    return kind == NAME_OF_ID || kind == NAME_OF_NUMBER;
}

/* A first or last row of totals may have summed the row numbers too. */
gboolean ts_counts_rows(const TsHead *head, gint64 column)
{
    double sum = ts_head_summary(head, column, 0).sum, next = NAN;
    gint64 counted = 0;
    for (gint64 row = 0; row < head->rows; row++) {
        double value = ts_head_at(head, row, column);
        if (value == next || (counted == 0 && (value == 0 || value == 1))) {
            next = value + 1;
            counted++;
        } else if (!isnan(value) && !((row == 0 || row == head->rows - 1) && 2 * value == sum)) {
            return FALSE;
        }
    }
    return counted > 1 && 2 * counted > head->rows;
}

/* A column among the features. */
typedef struct {
    TsColumnSummary numbers;
    gint64 distinct;
    Name name;
    gboolean is_first;
    double variance_share;
} Column;

/* Of whole numbers under no telling name, if they are distinct. */
static gboolean may_be_key(const Column *column)
{
    const double unlikely_repeats = 7, nearly_all = 0.9, six_digits = 1e5;
    const TsColumnSummary *numbers = &column->numbers;
    double n = numbers->count, range = numbers->most - numbers->least + 1;
    /* So many draws from so small a range would have repeated some value. */
    if (range == n || n * (n - 1) / (2 * range) >= unlikely_repeats)
        return TRUE;
    gboolean has_fixed_length =
        numbers->least >= six_digits && floor(log10(numbers->least)) == floor(log10(numbers->most));
    return column->is_first && column->variance_share >= nearly_all && (numbers->rises || has_fixed_length) &&
           !ts_summary_is_of_times(numbers);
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

static Verdict judge_class(const Column *column, const char *name)
{
    gboolean repeats = column->distinct <= MAX(column->numbers.count / 3, 3);
    gboolean is_few = repeats && column->distinct <= MOST_CLASSES;
    if (column->name == NAME_OF_GROUP)
        return is_few && column->numbers.is_whole ? MAYBE_CLASS : FEATURE;
    if (is_few)
        return CLASS;
    /* The target of a regression is a measurement. */
    gboolean may_measure = g_ascii_strncasecmp(name, "target", strlen("target")) == 0;
    return column->numbers.is_whole && (repeats || !may_measure) ? MAYBE_CLASS : FEATURE;
}

static Verdict judge(const TsHead *head, gint64 index, Column column, const char *name)
{
    gint64 n = column.numbers.count;
    gboolean is_long = n >= TS_ROWS_BEYOND_CHANCE, is_index = index == 0 && name != NULL && *name == '\0';
    gboolean is_named = column.name == NAME_OF_ID || column.name == NAME_OF_NUMBER;
    gboolean is_class = column.name == NAME_OF_CLASS || column.name == NAME_OF_GROUP;
    if (n < 2 || (!column.numbers.is_whole && !is_class))
        return n >= 2 && is_index ? MAYBE_KEY : FEATURE;
    if ((is_long || is_named) && ts_counts_rows(head, index))
        return KEY;
    /* Too narrow a range for distinct values saves counting them, in a table of any width. */
    if (!is_class && column.numbers.most - column.numbers.least + 1 < n)
        return column.name == NAME_OF_ID ? MAYBE_KEY : FEATURE;
    if (column.name == NAME_OTHER && !(is_long && may_be_key(&column)))
        return FEATURE;
    column.distinct = ts_head_distinct(head, index);
    if (is_class)
        return judge_class(&column, name);
    if (column.name == NAME_OF_ID)
        return column.distinct == n ? KEY : MAYBE_KEY;
    return column.distinct == n && is_long ? MAYBE_KEY : FEATURE;
}

static gboolean act_on(TsReader *reader, gint64 column, Verdict verdict, GError **error)
{
    g_autofree char *title = ts_column_title(&reader->columns, column);
    const char *what = verdict == KEY || verdict == MAYBE_KEY ? "a row number or id" : "a class";
    if (verdict == MAYBE_KEY || verdict == MAYBE_CLASS)
        return ts_source_fail(reader->source, error,
                              "%s may be %s, or a feature; --drop %" G_GINT64_FORMAT
                              " leaves it out, and --keep %" G_GINT64_FORMAT " clusters it",
                              title, what, column + 1, column + 1);
    reader->columns.roles[column] = TS_COLUMN_UNUSED;
    ts_reader_notice(reader, "%s is %s, and is left out; --keep %" G_GINT64_FORMAT " clusters it%s", title,
                     what, column + 1, verdict == CLASS ? ", and --truth-column scores against it" : "");
    return TRUE;
}

gboolean ts_leave_out_keys(TsReader *reader, const TsHead *head, GError **error)
{
    const TsColumns *columns = &reader->columns;
    g_autofree TsColumnSummary *summaries = g_new0(TsColumnSummary, columns->count);
    gint64 features = 0, seen = 0;
    double variance = 0;
    for (gint64 i = 0; i < columns->count; i++) {
        if (!ts_column_is_feature(columns, i))
            continue;
        summaries[i] = ts_head_summary(head, i, 0);
        variance += summaries[i].variance;
        features++;
    }
    for (gint64 i = 0; i < columns->count && features > 1; i++) {
        seen += ts_column_is_feature(columns, i);
        if (columns->roles[i] != TS_COLUMN_FEATURE)
            continue;
        const char *name = columns->names ? columns->names[i] : NULL;
        Column column = {
            .numbers = summaries[i],
            .name = name != NULL && *name == '\0' && i > 0 ? NAME_OTHER : kind_of_name(name),
            .is_first = seen == 1,
            .variance_share = summaries[i].variance / variance,
        };
        if (is_named_as_response(columns, i))
            column.name = NAME_OF_GROUP;
        Verdict verdict = judge(head, i, column, name);
        if (verdict != FEATURE && !act_on(reader, i, verdict, error))
            return FALSE;
        features -= verdict != FEATURE;
    }
    return TRUE;
}
