/* Looks at the columns of a loaded file for ids, classes, constants, a column that outweighs the rest,
 * and differences that f32 has lost. */
#include "io/tables/review.h"

#include <math.h>

#include "base/text.h"

static gint64 column_of(const TsReader *reader, gint64 feature)
{
    return g_array_index(reader->features, gint64, feature);
}

static char *title_of(const TsReader *reader, gint64 feature)
{
    return ts_column_title(&reader->columns, column_of(reader, feature));
}

/* ---- By name ---- */

/* Whole numbers that are named as an id, or that rise for longer than chance allows. */
static gboolean looks_like_id(const TsArray *samples, gint64 feature, const char *name)
{
    const gint64 rows_to_see = 1000, rows_beyond_chance = 8;
    gboolean rises = TRUE;
    for (gint64 row = 0; row < MIN(samples->rows, rows_to_see); row++) {
        double value = ts_array_get(samples, row, feature);
        if (value != floor(value))
            return FALSE;
        rises = rises && (row == 0 || value > ts_array_get(samples, row - 1, feature));
        if (!rises && name == NULL)
            return FALSE;
    }
    if (rises && samples->rows >= rows_beyond_chance)
        return TRUE;
    return name != NULL &&
           g_regex_match_simple("^(?i:|index|unnamed: 0|(case|.*[ _.])?id)$|[a-z]I[dD]$", name, 0, 0);
}

/* Returns the feature that it tells of, or -1. */
static gint64 notice_id(TsReader *reader)
{
    const gint64 columns_to_see = 100;
    const TsArray *samples = reader->dataset->samples;
    GStrv names = reader->dataset->column_names;
    for (gint64 i = 0; i < MIN(samples->columns, columns_to_see); i++) {
        if (looks_like_id(samples, i, names ? names[i] : NULL)) {
            g_autofree char *title = title_of(reader, i);
            ts_reader_notice(reader,
                             "%s looks like a row number or id, and is clustered as a feature; "
                             "--drop %" G_GINT64_FORMAT " leaves it out",
                             title, column_of(reader, i) + 1);
            return i;
        }
    }
    return -1;
}

static void notice_classes(TsReader *reader)
{
    GStrv names = reader->dataset->column_names;
    g_autoptr(GRegex) class_name = g_regex_new(
        "^(true[ _.]?)?(class(es)?|labels?|target|cluster|category|species|truth)([ _.]?(id|label))?$",
        G_REGEX_CASELESS, 0, NULL);
    for (gint64 i = 0; names != NULL && names[i] != NULL; i++) {
        if (g_regex_match(class_name, names[i], 0, NULL)) {
            g_autofree char *title = title_of(reader, i);
            gint64 number = column_of(reader, i) + 1;
            ts_reader_notice(reader,
                             "%s is named like a class, and is clustered as a feature; --truth-column "
                             "%" G_GINT64_FORMAT " scores against it, and --drop %" G_GINT64_FORMAT
                             " leaves it out",
                             title, number, number);
        }
    }
}

/* ---- By spread ---- */

/* Of each feature, over some thousands of rows taken evenly, by Welford's method. */
static double *estimate_variances(const TsArray *samples)
{
    const gint64 most_rows = 2000;
    gint64 rows = MIN(samples->rows, most_rows);
    g_autofree double *means = g_new0(double, samples->columns);
    double *variances = g_new0(double, samples->columns);
    for (gint64 seen = 0; seen < rows; seen++) {
        /* A place within each stretch that varies, so as not to fall in step with an image's width. */
        TsRange stretch = ts_share(samples->rows, rows, seen);
        gint64 row = stretch.first + (gint64)(ts_random(0, 0, seen) * stretch.size);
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

/* How far f32 has moved two of a feature's values towards each other, or apart. */
static double rounding_of(const TsReader *reader, gint64 feature)
{
    return reader->rounding ? reader->rounding[feature].most - reader->rounding[feature].least : 0;
}

static void notice_constants(TsReader *reader, const double *variances)
{
    const TsArray *samples = reader->dataset->samples;
    g_autoptr(GArray) constants = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 i = 0; i < samples->columns; i++)
        if (variances[i] == 0 && rounding_of(reader, i) == 0 && is_constant(samples, i))
            g_array_append_val(constants, g_array_index(reader->features, gint64, i));
    if (constants->len > 0) {
        g_autofree char *titles = ts_column_titles(&reader->columns, constants);
        ts_reader_notice(reader, "constant, and so of no use to the clusters: %s; --drop leaves columns out",
                         titles);
    }
}

static void notice_dominance(TsReader *reader, const double *variances, gint64 id)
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
    if (varying < 2 || widest == id || !(variances[widest] / total >= nearly_all))
        return;
    g_autofree char *title = title_of(reader, widest);
    ts_reader_notice(reader,
                     "%s holds %s%% of the variance, so the others hardly count; --standardize gives all the "
                     "same weight, and --drop %" G_GINT64_FORMAT " leaves it out if it is an id",
                     title, ts_text_number(100 * variances[widest] / total, 3).text,
                     column_of(reader, widest) + 1);
}

static void notice_rounding(TsReader *reader, const double *variances)
{
    const double share_of_deviation = 1e-3;
    for (gint64 i = 0; i < reader->dataset->samples->columns; i++) {
        double rounding = rounding_of(reader, i);
        if (rounding > share_of_deviation * sqrt(variances[i]) || rounding >= 1) {
            g_autofree char *title = title_of(reader, i);
            ts_reader_notice(reader,
                             "f32 changes the differences within %s by up to %s, and may not tell its values "
                             "apart; --precision f64 keeps them",
                             title, ts_text_number(rounding, 3).text);
            return;
        }
    }
}

void ts_review_features(TsReader *reader)
{
    const TsDataset *dataset = reader->dataset;
    if (dataset->entries != NULL || dataset->samples->rows < 2)
        return;
    g_autofree double *variances = estimate_variances(dataset->samples);
    notice_rounding(reader, variances);
    if (dataset->samples->columns == 1 || dataset->patch > 1)
        return;
    gint64 id = dataset->image_width == 0 ? notice_id(reader) : -1;
    notice_classes(reader);
    notice_constants(reader, variances);
    if (!reader->options->standardize)
        notice_dominance(reader, variances, id);
}
