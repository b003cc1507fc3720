/* Looks at the columns of a loaded file for constants, and for one that outweighs the rest. Neither makes the
 * clusters wrong, but the user may not have meant them. */
#include "io/tables/review.h"

#include "base/array.h"
#include "base/text.h"

static gint64 column_of(const TsReader *reader, gint64 feature)
{
    return g_array_index(reader->features, gint64, feature);
}

static char *title_of(const TsReader *reader, gint64 feature)
{
    return ts_column_title(&reader->columns, column_of(reader, feature));
}

/* Of each feature, over some thousands of rows taken evenly, by Welford's method. */
static double *estimate_variances(const TsArray *samples)
{
    const gint64 most_rows = 2000;
    gint64 rows = MIN(samples->rows, most_rows);
    g_autofree double *means = g_new0(double, samples->columns);
    double *variances = g_new0(double, samples->columns);
    for (gint64 seen = 0; seen < rows; seen++) {
        gint64 row = ts_spread_index(samples->rows, rows, seen, 0);
        for (gint64 i = 0; i < samples->columns; i++) {
            double value = ts_array_get(samples, row, i), step = value - means[i];
            means[i] += step / (seen + 1);
            variances[i] += step * (value - means[i]) / rows;
        }
    }
    return variances;
}

static gboolean is_constant(const TsArray *samples, gint64 feature)
{
    for (gint64 row = 1; row < samples->rows; row++)
        if (ts_array_get(samples, row, feature) != ts_array_get(samples, 0, feature))
            return FALSE;
    return TRUE;
}

static void notice_constants(TsReader *reader, const double *variances)
{
    const TsArray *samples = reader->dataset->samples;
    g_autoptr(GArray) constants = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 i = 0; i < samples->columns; i++)
        if (variances[i] == 0 && is_constant(samples, i))
            g_array_append_val(constants, g_array_index(reader->features, gint64, i));
    if (constants->len > 0) {
        g_autofree char *titles = ts_column_titles(&reader->columns, constants);
        ts_reader_notice(reader, "constant, and so of no use to the clusters: %s; --drop leaves columns out",
                         titles);
    }
}

static void notice_dominance(TsReader *reader, const double *variances)
{
    const double nearly_all = 0.95;
    gint64 widest = 0, varying = 0;
    double total = 0;
    for (gint64 i = 0; i < reader->dataset->samples->columns; i++) {
        total += variances[i];
        varying += variances[i] > 0;
        if (variances[i] > variances[widest])
            widest = i;
    }
    if (varying < 2 || !(variances[widest] / total >= nearly_all))
        return;
    g_autofree char *title = title_of(reader, widest);
    ts_reader_notice(reader,
                     "%s holds %s%% of the variance, so the others hardly count; --standardize gives all the "
                     "same weight, and --drop %" G_GINT64_FORMAT " leaves it out if it is an id",
                     title, ts_text_number(100 * variances[widest] / total, 3).text,
                     column_of(reader, widest) + 1);
}

void ts_review_features(TsReader *reader)
{
    const TsDataset *dataset = reader->dataset;
    if (dataset->entries != NULL || dataset->samples->rows < 2 || dataset->samples->columns == 1 ||
        dataset->patch > 1)
        return;
    g_autofree double *variances = estimate_variances(dataset->samples);
    notice_constants(reader, variances);
    if (!reader->options->standardize)
        notice_dominance(reader, variances);
}
