/* A row that equals a statistic of each column is no sample if it is called so, or if the agreement is too
 * good for chance. */
#include "io/tables/agreement.h"

#include "io/tables/head.h"

/* A column's agreement counts by the square of how far its sum exceeds any sample, and if it is exact, by the
 * number of other values that were as likely. No one column can prove a total by exactness alone. */
#define MOST_FOR_EXACTNESS 30
#define PROOF_OF_SUM 100
/* Whole numbers are often a mean by design, as the centre of a grid is. Only two such rows are a proof. */
#define MOST_FOR_WHOLE_NUMBERS 1e3
#define PROOF_WITH_NAME 1e3 /* amid the samples */

static TsSpread column_of(const TsRowGroup *group, gint64 column)
{
    TsSpread spread = ts_moments_column(group->latest, column);
    for (gsize i = 0; i < G_N_ELEMENTS(group->more); i++)
        if (group->more[i] != NULL)
            spread = ts_spread_join(spread, group->more[i][column]);
    return spread;
}

static double largest_of(TsSpread spread)
{
    return spread.count > 0 ? fmax(-spread.least, spread.most) : 0;
}

static gboolean tells_nothing(TsSpread spread, double value)
{
    return isnan(value) || (value == 0 && largest_of(spread) == 0);
}

/* ---- Sums ---- */

static gboolean agree(TsSpread spread, double value, double sum, double tolerance)
{
    return fabs(value - sum) <= tolerance * fabs(sum) + 1e-12 * spread.count * largest_of(spread);
}

/* With no name to go by, every value must be its column's sum. */
static double odds_of_sum(const TsRowGroup *group, const double *values)
{
    double odds = 1;
    for (gint64 i = 0; i < group->latest->columns; i++) {
        TsSpread spread = column_of(group, i);
        double value = values[i], size = fabs(spread.sum);
        if (tells_nothing(spread, value))
            continue;
        if (!agree(spread, value, spread.sum, TS_ROUNDING_OF_TOTALS))
            return 0;
        double excess = MAX(size / largest_of(spread), 1);
        odds *= excess * excess;
        /* Among counts that are mostly 0, the sum is often just the one that is not. */
        if (agree(spread, value, spread.sum, 1e-6) && fabs(value) != largest_of(spread))
            odds *= value == floor(value) ? CLAMP(size, 1, MOST_FOR_EXACTNESS) : MOST_FOR_EXACTNESS;
    }
    return odds;
}

/* Parts may be left out of a total, or counted twice in it, and some of its columns may be means. */
static gboolean is_nearly_a_sum(const TsRowGroup *group, const double *values)
{
    const double far_beyond = 5, least_share = 0.4, most_share = 1.25;
    gint64 like_sums = 0;
    for (gint64 i = 0; i < group->latest->columns; i++) {
        TsSpread spread = column_of(group, i);
        double share = values[i] / spread.sum;
        like_sums +=
            fabs(values[i]) > far_beyond * largest_of(spread) && share > least_share && share < most_share;
    }
    return like_sums > 1 && 2 * like_sums >= group->latest->columns;
}

/* A series that doubles is its own sum, so amid the samples a total must also be far beyond them. */
static TsFitness fit_unnamed_sum(const TsRowGroup *group, const double *values)
{
    const double beyond = 2.5;
    double odds = odds_of_sum(group, values);
    if (group->is_later_part && odds >= PROOF_OF_SUM)
        return TS_FIT_ANYWHERE;
    for (gint64 i = 0; odds >= TS_FIT_PROOF && i < group->latest->columns; i++)
        if (fabs(values[i]) > beyond * largest_of(column_of(group, i)))
            return TS_FIT_ANYWHERE;
    if (group->rows < TS_ROWS_BEYOND_CHANCE - 1)
        return TS_FIT_NONE;
    if (odds >= PROOF_OF_SUM)
        return TS_FIT_AT_END;
    return is_nearly_a_sum(group, values) ? TS_FIT_OVERSIZED : TS_FIT_NONE;
}

/* A named row may sum some columns and average others. */
static TsFitness fit_named_sum(const TsRowGroup *group, TsRow row)
{
    const double well_beyond = 1.5;
    gint64 present = 0, sums = 0, means = 0, beyond = 0;
    for (gint64 i = 0; i < group->latest->columns; i++) {
        TsSpread spread = column_of(group, i);
        double value = row.values[i];
        if (tells_nothing(spread, value))
            continue;
        present++;
        beyond += fabs(value) > well_beyond * largest_of(spread);
        if (agree(spread, value, spread.sum, TS_ROUNDING_OF_TOTALS))
            sums++;
        else
            means += agree(spread, value, spread.sum / spread.count, TS_ROUNDING_OF_TOTALS);
    }
    if (sums > 0 && (sums + means == present || (2 * sums >= present && beyond > 0)))
        return row.label == TS_LABEL_TOTAL || odds_of_sum(group, row.values) >= PROOF_OF_SUM ? TS_FIT_ANYWHERE
                                                                                             : TS_FIT_AT_END;
    if (present > 0 && means == present && (row.label != TS_LABEL_TOTAL || present > 1))
        return TS_FIT_AT_END;
    return 2 * beyond > present ? TS_FIT_OVERSIZED : TS_FIT_NONE;
}

/* ---- Other statistics ---- */

/* A little over half a unit of the value's last decimal, or of its sixth digit. */
static double rounding_of(double value)
{
    double unit = 1, sixth_digit = 1e-5 * fabs(value);
    while (unit > sixth_digit && fabs(remainder(value, unit)) > 1e-3 * sixth_digit)
        unit /= 10;
    return 0.6 * fmax(unit, sixth_digit);
}

/* How far a value is from the statistic. A variance may have been divided by n, or by n - 1. */
static double miss(TsSpread spread, TsLabel statistic, double value)
{
    double by_n = spread.squares / spread.count, by_fewer = spread.squares / (spread.count - 1);
    switch (statistic) {
    case TS_LABEL_MEAN:
        return fabs(value - spread.sum / spread.count);
    case TS_LABEL_MEDIAN: /* which is within a deviation of the mean */
        return fabs(value - spread.sum / spread.count) - sqrt(by_n);
    case TS_LABEL_DEVIATION:
        return fmin(fabs(value - sqrt(by_n)), fabs(value - sqrt(by_fewer)));
    case TS_LABEL_VARIANCE:
        return fmin(fabs(value - by_n), fabs(value - by_fewer));
    case TS_LABEL_LEAST:
        return fabs(value - spread.least);
    case TS_LABEL_MOST:
        return fabs(value - spread.most);
    default:
        return fabs(value - spread.count);
    }
}

static gboolean is_extreme(TsLabel statistic)
{
    return statistic == TS_LABEL_LEAST || statistic == TS_LABEL_MOST;
}

/* Samples often lie at a column's ends, and whole ones in all columns at once, as black pixels do. */
static double odds_in_column(TsSpread spread, TsLabel statistic, double value)
{
    double places = fmax(sqrt(spread.squares / spread.count) / rounding_of(value), 1);
    if (is_extreme(statistic))
        return value == floor(value) ? 1 : fmin(places, spread.count);
    return statistic < TS_LABEL_VARIANCE || value == spread.least || value == spread.most ? 1 : places;
}

/* The odds against a sample that agrees as well; 0 if the values are not the statistic. */
static double odds_of(const TsRowGroup *group, const double *values, TsLabel statistic)
{
    double odds = 0;
    gboolean is_whole = TRUE;
    for (gint64 i = 0; i < group->latest->columns; i++) {
        if (isnan(values[i]))
            continue;
        TsSpread spread = column_of(group, i);
        if (!(miss(spread, statistic, values[i]) <= rounding_of(values[i])))
            return 0;
        odds = fmax(odds, 1) * odds_in_column(spread, statistic, values[i]);
        is_whole &= values[i] == floor(values[i]);
    }
    return is_whole ? fmin(odds, MOST_FOR_WHOLE_NUMBERS) : odds;
}

/* Max may be a pupil with full marks, and so needs more than its name. */
static TsAgreement fit_statistic(const TsRowGroup *group, TsRow row, TsLabel statistic)
{
    double odds = odds_of(group, row.values, statistic);
    gboolean is_long = group->rows >= TS_ROWS_BEYOND_CHANCE - 1;
    TsAgreement fit = {odds > 0 ? TS_FIT_LOOSE : TS_FIT_NONE, statistic, is_long ? odds : 1};
    if (odds == 0 || row.label != statistic)
        return fit;
    if (statistic >= TS_LABEL_VARIANCE)
        fit.fitness = odds > PROOF_WITH_NAME ? TS_FIT_ANYWHERE : TS_FIT_AT_END;
    else if (is_long && (statistic != TS_LABEL_MOST || odds > 1))
        fit.fitness = TS_FIT_AT_END;
    return fit;
}

TsAgreement ts_row_agreement(const TsRowGroup *group, TsRow row)
{
    TsAgreement best = {.statistic = TS_LABEL_SUM, .odds = 1};
    if (row.label >= TS_LABEL_MEAN && (group->rows > 1 || group->is_later_part))
        best.fitness = fit_named_sum(group, row);
    else
        best.fitness = fit_unnamed_sum(group, row.values);
    for (TsLabel statistic = TS_LABEL_MEAN; statistic >= TS_LABEL_COUNT && group->rows > 1; statistic--) {
        if (statistic == TS_LABEL_MEDIAN && row.label != statistic)
            continue;
        TsAgreement fit = fit_statistic(group, row, statistic);
        gboolean wins_tie = statistic == row.label || (best.statistic != row.label && fit.odds > best.odds);
        if (fit.fitness > best.fitness || (fit.fitness == best.fitness && wins_tie))
            best = fit;
    }
    return best;
}

gboolean ts_is_unlike_samples(const TsRowGroup *group, const double *values)
{
    gint64 outside = 0;
    for (gint64 i = 0; i < group->latest->columns; i++) {
        TsSpread spread = column_of(group, i);
        outside += values[i] < spread.least || values[i] > spread.most;
    }
    return 2 * outside >= group->latest->columns;
}
