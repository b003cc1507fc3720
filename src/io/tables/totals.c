/* Keeps each column's running sum. A row that equals them is a total if it is called one, or if the agreement
 * is too good for chance. */
#include "io/tables/totals.h"

#include <math.h>
#include <string.h>

#include "io/tables/head.h"

#define ROUNDING 0.005 /* of a total, or of the values that it was taken from */
/* A column's agreement counts by the square of how far its sum exceeds any sample, and if it is exact, by the
 * number of other values that were as likely. No one column can prove a total by exactness alone. */
#define MOST_FOR_EXACTNESS 30
#define PROOF 100

struct TsTotals {
    gint64 features, samples, samples_before_part;
    double *sums, *largest;
    double *sums_before_part; /* at the last total */
    double *supposed;         /* or NULL */
    gboolean has_summary_class;
};

TsTotals *ts_totals_new(gint64 features)
{
    TsTotals *totals = g_new(TsTotals, 1);
    *totals = (TsTotals){.features = features,
                         .sums = g_new0(double, features),
                         .largest = g_new0(double, features),
                         .sums_before_part = g_new0(double, features)};
    return totals;
}

void ts_totals_free(TsTotals *totals)
{
    if (totals == NULL)
        return;
    g_free(totals->sums);
    g_free(totals->largest);
    g_free(totals->sums_before_part);
    g_free(totals->supposed);
    g_free(totals);
}

/* This runs for every row, so most words are told apart by their first letter. */
static TsLabel label_of_word(const char *word, gsize length)
{
    static const struct {
        const char *word;
        TsLabel label;
    } known[] = {
        {"total", TS_LABEL_TOTAL},   {"totals", TS_LABEL_TOTAL},    {"subtotal", TS_LABEL_TOTAL},
        {"totale", TS_LABEL_TOTAL},  {"totaal", TS_LABEL_TOTAL},    {"gesamt", TS_LABEL_TOTAL},
        {"summe", TS_LABEL_TOTAL},   {"Итого", TS_LABEL_TOTAL},     {"合计", TS_LABEL_TOTAL},
        {"总计", TS_LABEL_TOTAL},    {"sum", TS_LABEL_SUMMARY},     {"suma", TS_LABEL_SUMMARY},
        {"somme", TS_LABEL_SUMMARY}, {"all", TS_LABEL_SUMMARY},     {"overall", TS_LABEL_SUMMARY},
        {"mean", TS_LABEL_SUMMARY},  {"average", TS_LABEL_SUMMARY},
    };
    if (length == 0 || ((guchar)*word < 128 && strchr("tsgaom", *word | ' ') == NULL))
        return TS_LABEL_OTHER;
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        if ((*word | ' ') == (*known[i].word | ' ') && strlen(known[i].word) == length &&
            g_ascii_strncasecmp(word, known[i].word, length) == 0)
            return known[i].label;
    return TS_LABEL_OTHER;
}

/* By its first word, or by its last. */
TsLabel ts_label_of(TsCell cell)
{
    gsize length = 0;
    while (length < cell.length && (g_ascii_isalpha(cell.text[length]) || (guchar)cell.text[length] > 127))
        length++;
    const char *space = memrchr(cell.text + length, ' ', cell.length - length);
    TsLabel first = label_of_word(cell.text, length);
    TsLabel last = space ? label_of_word(space + 1, cell.text + cell.length - space - 1) : TS_LABEL_OTHER;
    return MAX(first, last);
}

void ts_totals_add(TsTotals *totals, const double *sample, TsLabel label)
{
    double *sums = totals->sums, *largest = totals->largest;
    gint64 features = totals->features;
#pragma omp simd
    for (gint64 i = 0; i < features; i++) {
        double value = sample[i], size = fabs(value);
        sums[i] += value == value ? value : 0;
        largest[i] = size > largest[i] ? size : largest[i];
    }
    totals->samples++;
    totals->has_summary_class |= label != TS_LABEL_OTHER;
}

void ts_totals_suppose(TsTotals *totals, const double *row)
{
    g_free(totals->supposed);
    totals->supposed = row ? g_memdup2(row, totals->features * sizeof(double)) : NULL;
}

/* The samples that a row is compared with. */
typedef struct {
    const TsTotals *totals;
    const double *extra; /* one more; or NULL */
    gint64 count;
} Group;

static double sum_of(Group group, gint64 feature)
{
    return group.totals->sums[feature] +
           (group.extra && !isnan(group.extra[feature]) ? group.extra[feature] : 0);
}

static double largest_of(Group group, gint64 feature)
{
    double largest = group.totals->largest[feature];
    return group.extra && fabs(group.extra[feature]) > largest ? fabs(group.extra[feature]) : largest;
}

static gboolean agree(Group group, gint64 feature, double value, double sum, double tolerance)
{
    return fabs(value - sum) <= tolerance * fabs(sum) + 1e-12 * group.count * largest_of(group, feature);
}

/* With no name to go by, every value must be its column's sum. */
static gboolean is_proven_sum(Group group, const double *row)
{
    double odds = 1;
    for (gint64 i = 0; i < group.totals->features; i++) {
        double sum = sum_of(group, i);
        if (isnan(row[i]) || (row[i] == 0 && largest_of(group, i) == 0))
            continue;
        if (!agree(group, i, row[i], sum, ROUNDING))
            return FALSE;
        double excess = MAX(fabs(sum) / largest_of(group, i), 1);
        odds *= excess * excess;
        /* Among counts that are mostly 0, the sum is often just the one that is not. */
        if (agree(group, i, row[i], sum, 1e-6) && fabs(row[i]) != largest_of(group, i))
            odds *= row[i] == floor(row[i]) ? CLAMP(fabs(sum), 1, MOST_FOR_EXACTNESS) : MOST_FOR_EXACTNESS;
    }
    return odds >= PROOF;
}

/* A named row may sum some columns and average others, or sum only the part since the last total. */
static TsRowKind judge_named(Group group, const double *row, TsLabel label)
{
    const TsTotals *totals = group.totals;
    const double well_beyond = 1.5;
    gint64 present = 0, sums = 0, means = 0, beyond = 0;
    gboolean has_part = totals->samples > totals->samples_before_part;
    for (gint64 i = 0; i < group.totals->features; i++) {
        double sum = sum_of(group, i);
        if (isnan(row[i]) || (row[i] == 0 && largest_of(group, i) == 0))
            continue;
        present++;
        beyond += fabs(row[i]) > well_beyond * largest_of(group, i);
        if (agree(group, i, row[i], sum, ROUNDING) ||
            (has_part && agree(group, i, row[i], totals->sums[i] - totals->sums_before_part[i], ROUNDING)))
            sums++;
        else
            means += agree(group, i, row[i], sum / group.count, ROUNDING);
    }
    gboolean is_sum = sums > 0 && (sums + means == present || (2 * sums >= present && beyond > 0));
    if (is_sum && label == TS_LABEL_TOTAL)
        return TS_ROW_TOTAL;
    if (totals->has_summary_class)
        return is_proven_sum(group, row) ? TS_ROW_TOTAL_AT_END : TS_ROW_SAMPLE;
    if (is_sum || (present > 0 && means == present && (label == TS_LABEL_SUMMARY || present > 1)))
        return TS_ROW_TOTAL_AT_END;
    return 2 * beyond > present ? TS_ROW_DOUBTFUL : TS_ROW_SAMPLE;
}

static TsRowKind judge_against(Group group, const double *row, TsLabel label)
{
    if (label != TS_LABEL_OTHER && group.count > 1)
        return judge_named(group, row, label);
    return group.count >= TS_ROWS_BEYOND_CHANCE - 1 && is_proven_sum(group, row) ? TS_ROW_TOTAL_AT_END
                                                                                 : TS_ROW_SAMPLE;
}

TsRowKind ts_totals_judge(TsTotals *totals, const double *row, TsLabel label)
{
    TsRowKind kind = judge_against(
        (Group){totals, totals->supposed, totals->samples + (totals->supposed != NULL)}, row, label);
    /* If the supposed row is a total, this one may repeat it. */
    if (kind == TS_ROW_SAMPLE && totals->supposed != NULL && row[0] == totals->supposed[0] &&
        memcmp(row, totals->supposed, totals->features * sizeof(double)) == 0)
        kind = judge_against((Group){totals, NULL, totals->samples}, row, label);
    if (kind == TS_ROW_TOTAL) {
        memcpy(totals->sums_before_part, totals->sums, totals->features * sizeof(double));
        totals->samples_before_part = totals->samples;
    }
    return kind;
}
