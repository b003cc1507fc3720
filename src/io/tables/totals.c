/* Keeps the statistics of the samples, and judges rows by them: one by one amid the samples, and together at
 * an end of the table, where each vouches for the others. */
#include "io/tables/totals.h"

#include "io/tables/head.h"

struct TsTotals {
    TsMoments part;     /* the samples since the last summary */
    gboolean has_ended; /* no sample has followed that summary yet, so `part` is the one above it */
    TsSpread *earlier;  /* the parts before; or NULL */
    TsSpread *supposed; /* or NULL */
    gint64 earlier_rows, supposed_rows;
    gboolean is_top_a_total; /* by its name */
    guint sample_labels;     /* a bit for each that a sample has had */
};

TsTotals *ts_totals_new(gint64 features)
{
    return g_memdup2(&(TsTotals){.part = ts_moments_new(features)}, sizeof(TsTotals));
}

void ts_totals_free(TsTotals *totals)
{
    if (totals == NULL)
        return;
    ts_moments_clear(&totals->part);
    g_free(totals->earlier);
    g_free(totals->supposed);
    g_free(totals);
}

static void begin_part(TsTotals *totals)
{
    if (totals->earlier == NULL)
        totals->earlier = g_new0(TsSpread, totals->part.columns);
    for (gint64 i = 0; i < totals->part.columns; i++)
        totals->earlier[i] = ts_spread_join(totals->earlier[i], ts_moments_column(&totals->part, i));
    totals->earlier_rows += totals->part.rows;
    totals->has_ended = FALSE;
    ts_moments_empty(&totals->part);
}

void ts_totals_add(TsTotals *totals, TsRow sample)
{
    if (totals->has_ended)
        begin_part(totals);
    ts_moments_add(&totals->part, sample.values);
    totals->sample_labels |= 1U << sample.label;
}

void ts_totals_suppose(TsTotals *totals, const TsRow *rows, gint64 count)
{
    g_free(totals->supposed);
    totals->supposed = count > 0 ? g_new0(TsSpread, totals->part.columns) : NULL;
    totals->supposed_rows = count;
    totals->is_top_a_total = count > 0 && rows[0].label == TS_LABEL_TOTAL;
    for (gint64 row = 0; row < count; row++)
        for (gint64 i = 0; i < totals->part.columns; i++)
            totals->supposed[i] = ts_spread_join(totals->supposed[i], ts_spread_of(rows[row].values[i]));
}

static TsRowGroup all_samples(const TsTotals *totals)
{
    return (TsRowGroup){&totals->part,
                        {totals->earlier, totals->supposed},
                        totals->part.rows + totals->earlier_rows + totals->supposed_rows};
}

/* A name that samples have too, as the class "Average", tells nothing. */
static TsLabel telling_label(const TsTotals *totals, TsRow row)
{
    return row.label != TS_LABEL_TOTAL && (totals->sample_labels >> row.label & 1) ? TS_LABEL_OTHER
                                                                                   : row.label;
}

static TsAgreement best_fit(const TsTotals *totals, TsRow row)
{
    row.label = telling_label(totals, row);
    TsRowGroup all = all_samples(totals), others[2];
    TsAgreement best = ts_row_agreement(&all, row);
    gboolean is_a_class = row.label == TS_LABEL_TOTAL && (totals->sample_labels >> row.label & 1);
    if (best.fitness == TS_FIT_OVERSIZED && is_a_class)
        best.fitness = TS_FIT_NONE;
    gint64 count = 0;
    if (totals->supposed != NULL)
        others[count++] = (TsRowGroup){&totals->part, {totals->earlier}, all.rows - totals->supposed_rows};
    if (totals->earlier != NULL)
        others[count++] = (TsRowGroup){&totals->part, .rows = totals->part.rows, .is_later_part = TRUE};
    for (gint64 i = 0; i < count; i++) {
        TsAgreement fit = ts_row_agreement(&others[i], row);
        /* A named first row may be a total above its part, and would hide how large the next one is. */
        gboolean may_doubt = i == 0 && totals->is_top_a_total && !is_a_class;
        if (fit.fitness > best.fitness && (fit.fitness > TS_FIT_OVERSIZED || may_doubt))
            best = fit;
    }
    return best;
}

static gboolean may_sum_with_top(const TsTotals *totals, TsRow row)
{
    if (totals->supposed == NULL || totals->earlier != NULL)
        return FALSE;
    return ts_may_be_sum(&totals->part, &(double){row.values[0] - totals->supposed[0].sum});
}

TsRowsKind ts_totals_judge_inner(TsTotals *totals, TsRow row)
{
    gboolean is_named = telling_label(totals, row) != TS_LABEL_OTHER;
    if (!is_named && !totals->has_ended &&
        !(totals->part.rows > 1 &&
          (ts_may_be_sum(&totals->part, row.values) || may_sum_with_top(totals, row))))
        return TS_ROWS_SAMPLES;
    TsFitness fitness = best_fit(totals, row).fitness;
    /* One summary vouches for the next. */
    if (fitness == TS_FIT_ANYWHERE || (is_named && fitness == TS_FIT_AT_END && totals->has_ended)) {
        totals->has_ended = TRUE;
        return TS_ROWS_SUMMARIES;
    }
    return is_named && row.label >= TS_LABEL_SUM && fitness == TS_FIT_OVERSIZED ? TS_ROWS_DOUBTFUL
                                                                                : TS_ROWS_SAMPLES;
}

/* ---- The rows at an end ---- */

typedef struct {
    gboolean has_proof, has_moments; /* the second, of a mean, deviation or variance */
    gint64 unfit, unlike_samples;
} Evidence;

static Evidence weigh(const TsTotals *totals, const TsRow *rows, const TsAgreement *fits, gint64 count)
{
    TsRowGroup all = all_samples(totals);
    Evidence evidence = {0};
    double odds[TS_LABEL_TOTAL] = {0}; /* by statistic */
    for (gint64 i = 0; i < count; i++) {
        TsLabel label = telling_label(totals, rows[i]);
        if (fits[i].fitness >= TS_FIT_LOOSE) {
            odds[fits[i].statistic] = fmax(odds[fits[i].statistic], fits[i].odds);
            evidence.has_proof |= fits[i].fitness >= TS_FIT_AT_END;
        } else if (label != TS_LABEL_STATISTIC) {
            evidence.unfit++;
            evidence.unlike_samples += ts_is_unlike_samples(&all, rows[i].values);
        }
    }
    double of_spread = fmax(odds[TS_LABEL_DEVIATION], odds[TS_LABEL_VARIANCE]);
    evidence.has_moments = fmax(odds[TS_LABEL_MEAN], 1) * fmax(of_spread, 1) >= TS_FIT_PROOF;
    evidence.has_proof |= evidence.has_moments;
    return evidence;
}

/* A total is rounded, so it would not miss a sample that came just before it and was taken for a summary. The
 * first row must therefore show something by itself. */
static gboolean begins_summaries(const TsTotals *totals, const TsRow *rows, const TsAgreement *fits,
                                 gint64 count)
{
    const double some_odds = 100;
    if (fits[0].fitness != TS_FIT_LOOSE)
        return fits[0].fitness > TS_FIT_LOOSE;
    if (rows[0].label == fits[0].statistic || telling_label(totals, rows[0]) == TS_LABEL_STATISTIC)
        return TRUE;
    if (count > 1 && telling_label(totals, rows[1]) != TS_LABEL_OTHER && rows[0].label == TS_LABEL_OTHER)
        return fits[0].odds >= TS_FIT_PROOF;
    TsLabel next = count > 1 && fits[1].fitness == TS_FIT_LOOSE ? fits[1].statistic : TS_LABEL_OTHER;
    if (fits[0].statistic == TS_LABEL_LEAST && next == TS_LABEL_MOST)
        return TRUE;
    if (fits[0].statistic == TS_LABEL_MEAN && next == TS_LABEL_DEVIATION && fits[0].odds > 1)
        return TRUE;
    return fits[0].statistic == TS_LABEL_COUNT ||
           (fits[0].statistic >= TS_LABEL_VARIANCE && fits[0].odds >= some_odds);
}

static gboolean name_recurs(const TsRow *rows, gint64 count)
{
    for (gint64 i = 1; i < count; i++)
        if (rows[0].label != TS_LABEL_OTHER && rows[i].label == rows[0].label)
            return TRUE;
    return FALSE;
}

/* Of a row that fits nothing. Few samples are called a mean or a deviation. */
static gboolean has_plain_name(const TsTotals *totals, TsRow row)
{
    TsLabel label = telling_label(totals, row);
    return label >= TS_LABEL_MEDIAN && label <= TS_LABEL_MEAN;
}

TsRowsKind ts_totals_judge_outer(const TsTotals *totals, const TsRow *rows, gint64 count)
{
    g_assert(count > 0 && count <= TS_MOST_SUMMARY_ROWS);
    gboolean is_long = all_samples(totals).rows >= TS_ROWS_BEYOND_CHANCE - 1;
    TsAgreement fits[TS_MOST_SUMMARY_ROWS];
    for (gint64 i = 0; i < count; i++)
        fits[i] = best_fit(totals, rows[i]);
    if (!begins_summaries(totals, rows, fits, count)) {
        gboolean are_named = is_long && has_plain_name(totals, rows[0]);
        for (gint64 i = 1; i < count; i++)
            are_named &= telling_label(totals, rows[i]) != TS_LABEL_OTHER;
        return are_named || (count == 1 && fits[0].fitness == TS_FIT_OVERSIZED) ? TS_ROWS_DOUBTFUL
                                                                                : TS_ROWS_SAMPLES;
    }
    Evidence evidence = weigh(totals, rows, fits, count);
    if (evidence.unfit == 0)
        return evidence.has_proof ? TS_ROWS_SUMMARIES : TS_ROWS_SAMPLES;
    /* What follows may be further statistics, or the samples of another part, or some that were added. */
    gboolean is_named = rows[0].label != TS_LABEL_OTHER && fits[0].fitness >= TS_FIT_AT_END;
    return is_long && !name_recurs(rows, count) &&
                   (evidence.has_moments || (is_named && evidence.unlike_samples == evidence.unfit))
               ? TS_ROWS_DOUBTFUL
               : TS_ROWS_SAMPLES;
}
