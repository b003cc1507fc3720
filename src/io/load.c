/* The steps of a load, in order: open the file, choose its format, read the rows, review the columns,
 * standardise them, and read the truth. */
#include "base/text.h"
#include "io/dataset.h"
#include "io/formats.h"
#include "io/images/image.h"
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
           ts_parse_choice("--missing", options->missing, "error|drop|mean", missing, error);
}

static gboolean read_samples(TsReader *reader, GError **error)
{
    const TsReadOptions *options = reader->options;
    const TsFormat *format = ts_format_choose(reader->source, options->format, error);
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
    const TsArray *scaling = options->scaling;
    if (dataset->entries != NULL)
        return ts_source_fail(source, error, "a graph has no columns to scale; leave out --standardize");
    if (scaling == NULL)
        scaling = dataset->scaling = ts_scaling_measure(dataset->samples, error);
    if (scaling == NULL)
        return FALSE;
    if (scaling->columns != dataset->samples->columns)
        return ts_source_fail(source, error, "it has %s columns, and the data that it is scaled by has %s",
                              ts_text_count(dataset->samples->columns).text,
                              ts_text_count(scaling->columns).text);
    return ts_scaling_apply(scaling, dataset->samples, options->type) ||
           ts_source_fail(source, error, "a value overflows when it is scaled; use --precision f64");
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
    g_autoptr(TsDataset) dataset = ts_dataset_new();
    /* Scaling comes before rounding, so that f32 keeps the differences between large values. */
    TsReadOptions unscaled = *options;
    if (options->standardize)
        unscaled.type = TS_F64;
    g_auto(TsReader) reader = {
        .source = source, .options = &unscaled, .missing = missing, .dataset = dataset};
    GError *fault = NULL;
    read_samples(&reader, &fault);
    if (!finish_source(source, dataset, fault, error) || !ts_reader_finish(&reader, error))
        return NULL;
    ts_review_features(&reader);
    if (options->standardize && !standardize(dataset, source, options, error))
        return NULL;
    if (truth != NULL) {
        ts_truth_read(truth, dataset, &fault);
        if (!finish_source(truth, dataset, fault, error))
            return NULL;
    }
    return g_steal_pointer(&dataset);
}
