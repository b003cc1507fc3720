/* The steps of a load, in order: open the file, choose its format, read the rows, review the columns,
 * standardise them, settle the precision, and read the truth. */
#include "base/array.h"
#include "base/text.h"
#include "io/dataset.h"
#include "io/formats.h"
#include "io/images/image.h"
#include "io/legend.h"
#include "io/precision.h"
#include "io/scaling.h"
#include "io/tables/review.h"
#include "io/truth.h"

static gboolean check_options(const char *path, const TsReadOptions *options, int *missing, GError **error)
{
    const char *conflict = NULL;
    if (options->truth_path != NULL && options->truth_column != NULL)
        conflict = "--truth and --truth-column both give the classes; keep one of them";
    else if (g_str_equal(path, "-") && g_strcmp0(options->truth_path, "-") == 0)
        conflict = "the data and --truth cannot both come from standard input; put one in a file";
    if (conflict != NULL) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, conflict);
        return FALSE;
    }
    return options->missing == NULL ||
           ts_parse_choice("--missing", options->missing, "error|skip|drop|mean|keep", missing, error);
}

static gboolean read_samples(TsReader *reader, GError **error)
{
    const TsReadOptions *options = reader->options;
    const TsFormat *format = ts_format_choose(reader->source, options->format, options->keep_sparse, error);
    if (format == NULL)
        return FALSE;
    if (format->decode != NULL) {
        g_autoptr(TsPixels) pixels = format->decode(reader->source, reader->dataset->notices, error);
        return pixels != NULL && ts_read_pixels(reader, pixels, error);
    }
    if (options->patch > 1 || options->filter != NULL)
        return ts_source_fail(reader->source, error, "it is not an image; leave out %s",
                              options->filter ? "--filter" : "--patch");
    return format->read(reader, error);
}

/* Takes `fault`, the outcome of reading. That an archive has several files explains more than a fault in the
 * first of them does, so it comes first. */
static gboolean finish_source(TsSource *source, TsDataset *dataset, GError *fault, GError **error)
{
    g_autoptr(GError) taken = fault;
    if (!ts_source_finish(source, dataset->notices, error))
        return FALSE;
    if (taken != NULL)
        g_propagate_error(error, g_steal_pointer(&taken));
    return fault == NULL;
}

static gboolean standardize(TsDataset *dataset, const TsSource *source, const TsReadOptions *options,
                            GError **error)
{
    const TsArray *given = options->scaling;
    if (dataset->entries != NULL)
        return ts_source_fail(source, error, "a graph has no columns to scale; leave out --standardize");
    if (given != NULL && given->columns != dataset->samples->columns)
        return ts_source_fail(source, error, "it has %s columns, and the data that it is scaled by has %s",
                              ts_text_count(dataset->samples->columns).text,
                              ts_text_count(given->columns).text);
    dataset->scaling = given ? ts_matrix_new(TS_F64, given->rows, given->columns, error)
                             : ts_scaling_measure(dataset->samples, error);
    if (dataset->scaling == NULL)
        return FALSE;
    if (given != NULL)
        ts_array_copy(dataset->scaling, given);
    return ts_scaling_apply(dataset->scaling, dataset->samples) ||
           ts_source_fail(source, error, "a value overflows when it is scaled; correct it");
}

/* Some of the samples, or all, in f64. */
static const TsArray *unrounded_rows(const TsReader *reader)
{
    return reader->exact != NULL ? reader->exact : reader->dataset->samples;
}

/* Times in nanoseconds have 19 digits, and f64 keeps 16. */
static gboolean check_digits(const TsReader *reader, const TsReadOptions *options, GError **error)
{
    if (!options->may_widen || options->verbatim || options->like != NULL || reader->dataset->entries != NULL)
        return TRUE;
    gint64 feature = ts_column_beyond_f64(unrounded_rows(reader), options->standardize);
    if (feature < 0)
        return TRUE;
    gint64 column = g_array_index(reader->features, gint64, feature);
    g_autofree char *title = ts_column_title(&reader->columns, column);
    return ts_source_fail(
        reader->source, error,
        "%s has whole numbers so large that even f64 cannot tell close ones apart; subtract "
        "their least from them. --drop %" G_GINT64_FORMAT
        " leaves it out, and --precision f64 rounds them all the same",
        title, column + 1);
}

static void notice_widening(const TsSource *source, TsDataset *dataset)
{
    g_ptr_array_add(dataset->notices,
                    g_strdup_printf("%s: f32 cannot tell its samples apart, so they are stored and charged "
                                    "as f64; --precision f32 rounds them all the same",
                                    source->name));
}

/* For options of TS_F32. Samples that were read in f64 are rounded now, unless they may and must stay so.
 * `is_spoilt` tells whether f32 has been used, though it cannot tell them apart. */
static gboolean settle_precision(TsReader *reader, const TsReadOptions *options, gboolean *is_spoilt,
                                 GError **error)
{
    TsArray *samples = reader->dataset->samples;
    if (reader->dataset->entries != NULL) {
        samples->type = TS_F32;
        return TRUE;
    }
    gboolean suffices = options->verbatim || ts_f32_suffices(unrounded_rows(reader));
    if (samples->type == TS_F64 && (suffices || !options->may_widen) && !ts_matrix_narrow(samples) &&
        !options->may_widen)
        return ts_source_fail(reader->source, error,
                              "a value overflows f32 when it is scaled; use --precision f64");
    *is_spoilt = !suffices && samples->type == TS_F32;
    if (samples->type == TS_F64)
        notice_widening(reader->source, reader->dataset);
    else if (*is_spoilt)
        ts_reader_notice(reader, "f32 cannot tell its samples apart; --precision f64 keeps them");
    return TRUE;
}

/* Scaling comes before rounding, so that f32 keeps the differences between large values. */
static TsDataset *read_source(TsSource *source, const TsReadOptions *options, TsMissing missing,
                              gboolean in_f64, gboolean *is_spoilt, GError **error)
{
    g_autoptr(TsDataset) dataset = ts_dataset_new();
    TsReadOptions unrounded = *options;
    if (in_f64 || options->standardize)
        unrounded.type = TS_F64;
    g_auto(TsReader) reader = {
        .source = source, .options = &unrounded, .missing = missing, .dataset = dataset};
    GError *fault = NULL;
    read_samples(&reader, &fault);
    if (!finish_source(source, dataset, fault, error) || !ts_reader_finish(&reader, error) ||
        (options->verbatim && !ts_legend_apply(&reader, error)) || !check_digits(&reader, options, error))
        return NULL;
    if (options->like == NULL)
        ts_review_features(&reader);
    if ((options->standardize && !standardize(dataset, source, options, error)) ||
        (options->type == TS_F32 && !settle_precision(&reader, options, is_spoilt, error)))
        return NULL;
    return g_steal_pointer(&dataset);
}

/* A file is read in f32, which takes half the memory, and again in f64 in the rare case that this was too
 * little. A pipe can be read only once, and so in f64. */
static TsDataset *read_precisely(TsSource *source, const char *path, const TsReadOptions *options,
                                 TsMissing missing, GError **error)
{
    gboolean is_pipe = g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR),
             is_spoilt = FALSE;
    TsDataset *dataset =
        read_source(source, options, missing, is_pipe && options->may_widen, &is_spoilt, error);
    if (!is_spoilt || !options->may_widen)
        return dataset;
    ts_dataset_free(dataset);
    TsReadOptions wide = *options;
    wide.type = TS_F64;
    g_autoptr(TsSource) again = ts_source_open(path, error);
    dataset = again ? read_source(again, &wide, missing, TRUE, &is_spoilt, error) : NULL;
    if (dataset != NULL)
        notice_widening(again, dataset);
    return dataset;
}

TsDataset *ts_dataset_read(const char *path, const TsReadOptions *options, GError **error)
{
    int missing = TS_MISSING_ERROR;
    if (!check_options(path, options, &missing, error))
        return NULL;
    g_autoptr(TsSource) source = ts_source_open(path, error);
    if (source == NULL)
        return NULL;
    /* The truth opens now, so that a misspelt name does not wait for a long load. */
    g_autoptr(TsSource) truth = options->truth_path ? ts_source_open(options->truth_path, error) : NULL;
    if (options->truth_path != NULL && truth == NULL)
        return NULL;
    g_autoptr(TsDataset) dataset = read_precisely(source, path, options, missing, error);
    if (dataset != NULL && truth != NULL) {
        GError *fault = NULL;
        ts_truth_read(truth, dataset, &fault);
        if (!finish_source(truth, dataset, fault, error))
            return NULL;
    }
    return g_steal_pointer(&dataset);
}
