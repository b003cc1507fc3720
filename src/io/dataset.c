#include "io/dataset.h"

#include "base/array.h"
#include "base/text.h"
#include "io/formats.h"
#include "io/truth.h"

typedef gboolean ReadFunction(TsReader *reader, GError **error);

/* Text has no magic of its own: it is whatever none of these claims. */
static const struct {
    gboolean (*claims)(const TsSource *source);
    ReadFunction *read;
} formats[] = {
    {ts_is_npy, ts_read_npy},
    {ts_is_idx, ts_read_idx},
    {ts_is_image, ts_read_image},
};

static const struct {
    const char *magic, *remedy;
} foreign_formats[] = {
    {"PK\x03\x04", "a zip archive, as .xlsx and .npz are; unpack it, or save it as CSV or .npy"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
    {"BZh91AY", "compressed with bzip2; pipe it through bzcat, and give - as the file"},
    {"\xfd\x37zXZ", "compressed with xz; pipe it through xzcat, and give - as the file"},
    {"\x28\xb5\x2f\xfd", "compressed with Zstandard; pipe it through zstdcat, and give - as the file"},
    {"\x1f\x8b", "gzipped twice; unpack it once"},
    {"\x89HDF", "an HDF5 file; save the array as .npy"},
    {"PAR1\x15", "a Parquet file; save the table as CSV or .npy"},
    {"MATLAB 5.0 MAT", "a MATLAB file; save the matrix as CSV"},
    {"GIF89a", "a GIF image; save it as PNG"},
};

static ReadFunction *choose_format(const TsSource *source, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].claims(source))
            return formats[i].read;
    for (gsize i = 0; i < G_N_ELEMENTS(foreign_formats); i++) {
        if (ts_source_begins_with(source, foreign_formats[i].magic)) {
            ts_source_fail(source, error, "it is %s", foreign_formats[i].remedy);
            return NULL;
        }
    }
    return ts_read_table;
}

TsDataset *ts_dataset_new(void)
{
    TsDataset *dataset = g_new0(TsDataset, 1);
    dataset->notices = g_ptr_array_new_with_free_func(g_free);
    return dataset;
}

static GArray *read_classes(TsSource *source, gint64 expected, GError **error)
{
    ReadFunction *read = choose_format(source, error);
    if (read == ts_read_table)
        return ts_truth_from_text(source, expected, error);
    const TsReadOptions options = {.type = TS_F64};
    g_autoptr(TsDataset) numbers = ts_dataset_new();
    g_auto(TsReader) reader = {.source = source, .options = &options, .dataset = numbers};
    return read && read(&reader, error) ? ts_truth_from_numbers(source, numbers->samples, error) : NULL;
}

static gboolean add_truth(const TsReader *reader, TsSource *source, GError **error)
{
    gint64 kept = reader->dataset->samples->rows;
    g_autoptr(GArray) classes = read_classes(source, kept + reader->dropped->len, error);
    if (classes != NULL)
        reader->dataset->truth = ts_truth_select(source, classes, kept, reader->dropped, error);
    return reader->dataset->truth != NULL;
}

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
    ReadFunction *read = choose_format(reader->source, error);
    if (read == NULL)
        return FALSE;
    if (read == ts_read_image || (options->patch <= 1 && options->filter == NULL))
        return read(reader, error) && ts_reader_finish(reader, error);
    ts_source_fail(reader->source, error, "it is not an image; leave out %s",
                   options->filter ? "--filter" : "--patch");
    return FALSE;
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
    g_auto(TsReader) reader = {.source = source, .options = options, .missing = missing, .dataset = dataset};
    if (!read_samples(&reader, error) || (truth != NULL && !add_truth(&reader, truth, error)))
        return NULL;
    return g_steal_pointer(&dataset);
}

void ts_dataset_free(TsDataset *dataset)
{
    if (dataset == NULL)
        return;
    ts_matrix_free(dataset->samples);
    ts_matrix_free(dataset->truth);
    g_strfreev(dataset->column_names);
    g_ptr_array_unref(dataset->notices);
    g_free(dataset);
}
