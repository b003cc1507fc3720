/* The table of formats, and the choice among them: by --format, a signature or the file's name. Known
 * formats that are not read get a remedy. */
#include "io/formats.h"

#include <string.h>

#include "base/text.h"
#include "io/parsers.h"

/* TS_FORMAT_NAMES lists the same names, in this order. */
static const TsFormat formats[] = {
    {.name = "table", .is_text = TRUE, .read = ts_read_table},
    {.name = "arff", .extensions = "arff", .is_text = TRUE, .claims = ts_is_arff, .read = ts_read_arff},
    {.name = "mtx",
     .extensions = "mtx",
     .is_text = TRUE,
     .claims = ts_is_matrix_market,
     .read = ts_read_matrix_market},
    {.name = "edges",
     .extensions = "edges|edgelist",
     .is_text = TRUE,
     .claims = ts_is_edge_list,
     .read = ts_read_edge_list},
    {.name = "libsvm",
     .extensions = "libsvm|svm|svmlight",
     .is_text = TRUE,
     .claims = ts_is_libsvm,
     .read = ts_read_libsvm},
    {.name = "npy", .claims = ts_is_npy, .read = ts_read_npy},
    {.name = "idx", .claims = ts_is_idx, .read = ts_read_idx},
    {.name = "fvecs", .extensions = "fvecs", .read = ts_read_fvecs},
    {.name = "ivecs", .extensions = "ivecs", .read = ts_read_ivecs},
    {.name = "bvecs", .extensions = "bvecs", .read = ts_read_bvecs},
    {.name = "png", .claims = ts_is_png, .decode = ts_decode_png},
    {.name = "jpeg", .claims = ts_is_jpeg, .decode = ts_decode_jpeg},
    {.name = "tiff", .claims = ts_is_tiff, .decode = ts_decode_tiff},
};
static const TsFormat *const formats_end = formats + G_N_ELEMENTS(formats);
static const TsFormat *const table = &formats[0], *const edges = &formats[3];

static gboolean refuse_foreign(const TsSource *source, GError **error)
{
    static const struct {
        const char *magic, *remedy;
    } foreign_formats[] = {
        {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
        {"\x89HDF", "an HDF5 file; save the array as .npy"},
        {"PAR1\x15", "a Parquet file; save the table as CSV or .npy"},
        {"MATLAB 5.0 MAT", "a MATLAB file; save the matrix as CSV"},
        {"MATLAB 7.3 MAT", "a MATLAB file; save the matrix as CSV"},
        {"ncols ", "an ESRI grid; make it a TIFF, as gdal_translate does"},
        {"NCOLS ", "an ESRI grid; make it a TIFF, as gdal_translate does"},
        {"GIF89a", "a GIF image; save it as PNG"},
        {"7z\xbc\xaf", "a 7-Zip archive; unpack it"},
        {"Rar!\x1a", "a RAR archive; unpack it"},
        {"\x1f\x9d", "packed by compress; pipe it through zcat, and give - as the file"},
    };
    static const char jpeg2000[] = "\0\0\0\x0cjP  ";
    for (gsize i = 0; i < G_N_ELEMENTS(foreign_formats); i++)
        if (ts_source_begins_with(source, foreign_formats[i].magic))
            return ts_source_fail(source, error, "it is %s", foreign_formats[i].remedy);
    if (source->available >= sizeof jpeg2000 && memcmp(source->next, jpeg2000, sizeof jpeg2000 - 1) == 0)
        return ts_source_fail(source, error,
                              "it is a JPEG 2000 image; make it a TIFF, as gdal_translate does");
    return TRUE;
}

static const TsFormat *find_by_signature(const TsSource *source, gboolean is_text)
{
    for (const TsFormat *format = formats; format < formats_end; format++)
        if (format->is_text == is_text && format->claims != NULL && format->claims(source))
            return format;
    return NULL;
}

static const TsFormat *find_by_extension(const TsSource *source, gboolean is_text)
{
    const char *dot = strrchr(source->file_name, '.');
    int choice = 0;
    for (const TsFormat *format = formats; dot != NULL && format < formats_end; format++)
        if (format->is_text == is_text && format->extensions != NULL &&
            ts_parse_choice("", dot + 1, format->extensions, &choice, NULL))
            return format;
    return NULL;
}

static const TsFormat *take_as_named(TsSource *source, const char *name, GError **error)
{
    int choice = 0;
    if (!ts_parse_choice("--format", name, TS_FORMAT_NAMES, &choice, error))
        return NULL;
    const TsFormat *format = &formats[choice];
    g_assert(g_str_equal(format->name, name));
    if (format->is_text)
        return ts_source_decode_text(source, error) ? format : NULL;
    if (format->claims == NULL || format->claims(source))
        return format;
    ts_source_fail(source, error, "it lacks the signature of %s; leave out --format", name);
    return NULL;
}

const TsFormat *ts_format_choose(TsSource *source, const char *name, gboolean wants_graph, GError **error)
{
    if (name != NULL)
        return take_as_named(source, name, error);
    /* A file of vectors begins with their length, which may look like any signature. */
    const TsFormat *format = find_by_extension(source, FALSE);
    if (format == NULL)
        format = find_by_signature(source, FALSE);
    if (format != NULL)
        return format;

    if (!refuse_foreign(source, error) || !ts_source_decode_text(source, error) ||
        !ts_source_fill(source, TS_TEXT_SIGNATURE_BYTES, error))
        return NULL;
    format = find_by_signature(source, TRUE);
    if (format == NULL)
        format = find_by_extension(source, TRUE);
    if (format == NULL && wants_graph && ts_has_edge_header(source))
        return edges;
    return format ? format : table;
}
