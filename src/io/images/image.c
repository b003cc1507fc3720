/* Hands a decoded image to the reader, a pixel or a block at a time. */
#include "io/images/image.h"

#include <math.h>

#include "io/images/sidecars.h"

static gboolean is_grey(const TsPixels *pixels)
{
    for (int y = 0; y < pixels->height; y++)
        for (int x = 0; x < pixels->width; x++)
            for (guint band = 1; band < pixels->bands->len; band++)
                if (islessgreater(ts_pixels_level(pixels, x, y, band), ts_pixels_level(pixels, x, y, 0)))
                    return FALSE;
    return TRUE;
}

/* What the image declares to be no data is left out, unless --missing says otherwise. Its pixels keep
 * their places among the labels, or those would be no map. */
static gboolean settle_no_data(TsReader *reader, TsPixels *pixels, GError **error)
{
    if (reader->missing == TS_MISSING_KEEP) {
        ts_pixels_forget_no_data(pixels);
        return TRUE;
    }
    if (!ts_read_sidecars(reader->source, pixels, error))
        return FALSE;
    if (reader->missing == TS_MISSING_DROP ||
        (reader->missing == TS_MISSING_ERROR && pixels->declares_no_data))
        reader->missing = TS_MISSING_SKIP;
    return TRUE;
}

static gboolean set_geometry(TsReader *reader, const TsPixels *pixels, GError **error)
{
    TsDataset *dataset = reader->dataset;
    int width = dataset->image_width = pixels->width, height = dataset->image_height = pixels->height;
    dataset->filter = g_strdup(reader->options->filter);
    int patch = dataset->patch = MAX(reader->options->patch, 1);
    if (patch > MIN(width, height))
        return ts_source_fail(reader->source, error,
                              "--patch %d does not fit in %d x %d pixels; give at most %d", patch, width,
                              height, MIN(width, height));
    if (width % patch != 0 || height % patch != 0)
        ts_reader_notice(reader, "whole blocks cover %d x %d of its %d x %d pixels; the rest is left out",
                         width - width % patch, height - height % patch, width, height);
    return TRUE;
}

static gboolean add_blocks(TsReader *reader, const TsPixels *pixels, TsFilter *filter, GError **error)
{
    int patch = reader->dataset->patch;
    guint bands = pixels->is_colour && is_grey(pixels) ? 1 : pixels->bands->len;
    gint64 across = pixels->width / patch, blocks = across * (pixels->height / patch);
    if (!ts_columns_init(&reader->columns, (gint64)patch * patch * bands, NULL, reader->options,
                         reader->source, error) ||
        !ts_reader_begin(reader, patch > 1 ? "block" : "pixel", blocks, error))
        return FALSE;
    for (gint64 block = 0; block < blocks; block++) {
        int left = (int)(block % across) * patch, top = (int)(block / across) * patch;
        double *value = reader->row;
        for (int y = top; y < top + patch; y++)
            for (int x = left; x < left + patch; x++)
                for (guint band = 0; band < bands; band++)
                    *value++ = filter(pixels, x, y, band);
        if (!ts_reader_add_numbers(reader, block + 1, error))
            return FALSE;
    }
    return TRUE;
}

gboolean ts_read_pixels(TsReader *reader, TsPixels *pixels, GError **error)
{
    TsFilter *filter = ts_filter_find(reader->options->filter, error);
    if (filter == NULL || !set_geometry(reader, pixels, error) || !settle_no_data(reader, pixels, error))
        return FALSE;
    return add_blocks(reader, pixels, filter, error);
}
