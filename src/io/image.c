/* Images, decoded by GdkPixbuf. A sample is a block of pixels, row by row, with each pixel's channels
 * together. Blocks run left to right, then top to bottom. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "io/formats.h"
#include "io/pixels.h"

/* GdkPixbuf's name for the format, or NULL. Its own guess would take some text for an image, and its BMP
 * loader allocates whatever a damaged header asks for. */
static const char *image_type(const TsSource *source)
{
    const char *bytes = source->next;
    if (source->available < 4)
        return NULL;
    if (ts_source_begins_with(source, "\x89PNG"))
        return "png";
    if (ts_source_begins_with(source, "\xff\xd8\xff"))
        return "jpeg";
    return memcmp(bytes, "II*\0", 4) == 0 || memcmp(bytes, "MM\0*", 4) == 0 ? "tiff" : NULL;
}

gboolean ts_is_image(const TsSource *source)
{
    return image_type(source) != NULL;
}

/* ---- Decoding ---- */

/* Skips the segments before the first scan, since a thumbnail there has an end marker of its own. */
static gboolean jpeg_is_whole(const guint8 *bytes, gsize size)
{
    const guint8 start_of_scan = 0xda;
    gsize at = 2;
    while (at + 4 <= size && bytes[at] == 0xff && bytes[at + 1] != start_of_scan)
        at += bytes[at + 1] == 0xff ? 1 : 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
    return at < size && memmem(bytes + at, size - at, "\xff\xd9", 2) != NULL;
}

/* GdkPixbuf pads a truncated image with grey, and reports nothing. */
static gboolean is_whole(const TsSource *source, const char *type)
{
    const guint8 *bytes = (const guint8 *)source->next;
    if (g_str_equal(type, "jpeg"))
        return jpeg_is_whole(bytes, source->available);
    return !g_str_equal(type, "png") || memmem(bytes, source->available, "\0\0\0\0IEND", 8) != NULL;
}

typedef struct {
    const TsSource *source;
    GError *refusal;
} SizeCheck;

/* Runs before the loader allocates. A size of zero stops it. */
static void check_size(GdkPixbufLoader *loader, int width, int height, gpointer data)
{
    const double bytes_a_pixel = 4;
    SizeCheck *check = data;
    g_clear_error(&check->refusal);
    if ((gint64)width * height > TS_MAX_PIXELS)
        ts_source_fail(check->source, &check->refusal,
                       "%d x %d is more than the limit of %s pixels; crop the image or scale it down", width,
                       height, ts_text_count(TS_MAX_PIXELS).text);
    else
        ts_host_can_hold(bytes_a_pixel * width * height, check->source->name, &check->refusal);
    if (check->refusal != NULL)
        gdk_pixbuf_loader_set_size(loader, 0, 0);
}

/* The image the way up that a viewer shows it. */
static GdkPixbuf *decode(const TsSource *source, const char *type, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type(type, &cause);
    SizeCheck check = {source};
    GdkPixbuf *image = NULL;
    if (loader != NULL) {
        g_signal_connect(loader, "size-prepared", G_CALLBACK(check_size), &check);
        /* A failed write closes the loader. */
        if (gdk_pixbuf_loader_write(loader, (const guchar *)source->next, source->available, &cause) &&
            gdk_pixbuf_loader_close(loader, &cause) && gdk_pixbuf_loader_get_pixbuf(loader) != NULL)
            image = gdk_pixbuf_apply_embedded_orientation(gdk_pixbuf_loader_get_pixbuf(loader));
    }
    if (check.refusal != NULL) {
        g_clear_object(&image);
        g_propagate_error(error, check.refusal);
    } else if (image == NULL) {
        ts_source_fail(source, error, "cannot decode the image (%s); save it again as an 8-bit PNG",
                       cause ? cause->message : "it has no pixels");
    }
    return image;
}

static GdkPixbuf *load(TsSource *source, GError **error)
{
    const char *type = image_type(source);
    if (!ts_source_fill(source, G_MAXSIZE, error))
        return NULL;
    if (is_whole(source, type))
        return decode(source, type, error);
    ts_source_fail(source, error, "the image is truncated; copy or download it again");
    return NULL;
}

/* ---- Samples ---- */

/* 1 for grey, which GdkPixbuf turns into three equal channels, and otherwise 3. */
static int count_channels(TsReader *reader, const TsPixels *pixels)
{
    gboolean grey = TRUE, opaque = TRUE;
    for (int y = 0; y < pixels->height; y++) {
        const guint8 *pixel = pixels->data + y * pixels->row_bytes;
        for (int x = 0; x < pixels->width; x++, pixel += pixels->pixel_bytes) {
            grey &= pixel[0] == pixel[1] && pixel[1] == pixel[2];
            opaque &= pixels->pixel_bytes == 3 || pixel[3] == 255;
        }
    }
    if (!opaque)
        ts_reader_notice(reader, "its transparency is left out; every pixel counts with its stored colour");
    return grey ? 1 : 3;
}

static gboolean set_geometry(TsReader *reader, const TsPixels *pixels, GError **error)
{
    TsDataset *dataset = reader->dataset;
    int width = dataset->image_width = pixels->width, height = dataset->image_height = pixels->height;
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
    int patch = reader->dataset->patch, channels = count_channels(reader, pixels);
    gint64 across = pixels->width / patch, blocks = across * (pixels->height / patch);
    if (!ts_columns_init(&reader->columns, (gint64)patch * patch * channels, NULL, reader->options,
                         reader->source, error) ||
        !ts_reader_begin(reader, "block", blocks, error))
        return FALSE;
    for (gint64 block = 0; block < blocks; block++) {
        int left = (int)(block % across) * patch, top = (int)(block / across) * patch;
        double *value = reader->row;
        for (int y = top; y < top + patch; y++)
            for (int x = left; x < left + patch; x++)
                for (int channel = 0; channel < channels; channel++)
                    *value++ = filter(pixels, x, y, channel);
        if (!ts_reader_add_numbers(reader, block + 1, error))
            return FALSE;
    }
    return TRUE;
}

gboolean ts_read_image(TsReader *reader, GError **error)
{
    TsFilter *filter = ts_filter_find(reader->options->filter, error);
    g_autoptr(GdkPixbuf) image = filter ? load(reader->source, error) : NULL;
    if (image == NULL)
        return FALSE;
    TsPixels pixels = ts_pixels_of(image);
    return set_geometry(reader, &pixels, error) && add_blocks(reader, &pixels, filter, error);
}
