/* TIFF, BigTIFF and GeoTIFF, decoded by libtiff from memory. The bands of all the pages that have the first
 * page's size make one image. Overviews and masks are no part of it.
 *
 * libvips 8.14 cannot stand in: it refuses tiles that are stored by band, levels of 12 or 64 bits, floats of
 * 16 bits and pages of different depths, and does not pass on GDAL's no-data value. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/xml.h"
#include "io/images/tiff-page.h"
#include "io/parsers.h"

enum {
    GDAL_METADATA_TAG = 42112,
    GDAL_NO_DATA_TAG = 42113,
};

gboolean ts_is_tiff(const TsSource *source)
{
    static const char magics[][5] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (gsize i = 0; i < G_N_ELEMENTS(magics) && source->available >= 4; i++)
        if (memcmp(source->next, magics[i], 4) == 0)
            return TRUE;
    return FALSE;
}

/* ---- What libtiff calls ---- */

typedef struct {
    const TsSource *source;
    guint64 position;
} Cursor;

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t size)
{
    Cursor *cursor = handle;
    if (cursor->position >= cursor->source->available)
        return 0;
    gsize count = MIN((gsize)size, cursor->source->available - cursor->position);
    memcpy(bytes, cursor->source->next + cursor->position, count);
    cursor->position += count;
    return (tmsize_t)count;
}

static toff_t size_of(thandle_t handle)
{
    return ((Cursor *)handle)->source->available;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    Cursor *cursor = handle;
    if (whence == SEEK_CUR)
        offset += cursor->position;
    if (whence == SEEK_END)
        offset += size_of(handle);
    return cursor->position = offset;
}

static int close_nothing(thandle_t handle G_GNUC_UNUSED)
{
    return 0;
}

/* Before version 4.5, libtiff has one handler for the whole process, with no argument of the caller's. */
static _Thread_local char last_error[200];

G_GNUC_PRINTF(2, 0)
static void keep_error(const char *module G_GNUC_UNUSED, const char *format, va_list arguments)
{
    g_vsnprintf(last_error, sizeof last_error, format, arguments);
}

/* ---- Pages ---- */

/* Whether one of GDAL's tags comes with a count depends on whether this libtiff knows it. */
static char *text_field(TIFF *tiff, guint32 tag)
{
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    const char *bytes = NULL;
    guint32 count = 0;
    if (field == NULL || TIFFFieldDataType(field) != TIFF_ASCII)
        return g_strdup("");
    if (!TIFFFieldPassCount(field) && TIFFGetField(tiff, tag, &bytes))
        count = strlen(bytes);
    else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff, tag, &count, &bytes);
    return g_strndup(count > 0 ? bytes : "", count);
}

/* Other programs put text of their own into the tag of GDAL's metadata, which GDAL passes over too. */
static void declare_no_data(TsPixels *pixels, const char *value, const char *metadata)
{
    ts_pixels_declare_no_data(pixels, TS_ALL_BANDS, value);
    g_autoptr(xmlDoc) document = ts_xml_parse("", metadata, strlen(metadata), NULL);
    if (document == NULL)
        return;
    g_autoptr(GPtrArray) items = ts_xml_select(document, "/GDALMetadata/Item[@name='NODATA_VALUES']");
    if (items->len > 0)
        ts_pixels_declare_no_data_pixel(pixels, ts_xml_text(items->pdata[0]));
}

typedef struct {
    TIFF *tiff;
    const TsSource *source;
    GPtrArray *notices;
    TsPixels *pixels;
    guint16 orientation;
    gint64 pages, other_sizes;
} Image;

static gboolean take_mask(Image *image, GError **error)
{
    TsPixels *pixels = image->pixels;
    guint bands = pixels->bands->len;
    gboolean is_colour = pixels->is_colour;
    if (!ts_tiff_add_page(image->tiff, pixels, image->source, image->notices, error))
        return FALSE;
    g_array_append_val(pixels->masks, g_array_index(pixels->bands, TsBand, bands));
    g_array_set_size(pixels->bands, bands);
    pixels->is_colour = is_colour;
    pixels->declares_no_data = TRUE;
    return TRUE;
}

static gboolean take_page(Image *image, GError **error)
{
    guint32 kind = 0, width = 0, height = 0, depth = 1;
    TIFFGetField(image->tiff, TIFFTAG_SUBFILETYPE, &kind);
    TIFFGetField(image->tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(image->tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(image->tiff, TIFFTAG_IMAGEDEPTH, &depth);
    if (depth > 1) {
        ts_source_fail(image->source, error, "a page is a volume; save its slices as pages");
        return FALSE;
    }
    if (image->pixels == NULL) {
        image->pixels = ts_pixels_new(image->source, width, height, error);
        TIFFGetField(image->tiff, TIFFTAG_ORIENTATION, &image->orientation);
    } else if ((kind & FILETYPE_REDUCEDIMAGE) != 0) {
        return TRUE;
    } else if (width != (guint32)image->pixels->width || height != (guint32)image->pixels->height) {
        image->other_sizes++;
        return TRUE;
    } else if ((kind & FILETYPE_MASK) != 0) {
        return take_mask(image, error);
    }
    if (image->pixels == NULL ||
        !ts_tiff_add_page(image->tiff, image->pixels, image->source, image->notices, error))
        return FALSE;
    image->pages++;
    return TRUE;
}

static void notice_pages(const Image *image)
{
    const char *name = image->source->name;
    if (image->pages > 1)
        g_ptr_array_add(image->notices, g_strdup_printf("%s: its %s pages are read as the bands of one image",
                                                        name, ts_text_count(image->pages).text));
    if (image->other_sizes > 0)
        g_ptr_array_add(image->notices,
                        g_strdup_printf("%s: pages left out for not being %d x %d like the first: %s", name,
                                        image->pixels->width, image->pixels->height,
                                        ts_text_count(image->other_sizes).text));
}

/* ImageJ and tifffile may put further slices behind a file's only page, and say so in its description. */
static gboolean check_slices(const Image *image, GError **error)
{
    const char *text = NULL;
    if (!TIFFLastDirectory(image->tiff) || !TIFFGetField(image->tiff, TIFFTAG_IMAGEDESCRIPTION, &text) ||
        !g_regex_match_simple("^ImageJ=.*\\nimages=(?!1\\b)[1-9]|^\\{.*\"truncated\": true", text,
                              G_REGEX_RAW | G_REGEX_DOTALL, 0))
        return TRUE;
    return ts_source_fail(
        image->source, error,
        "it is a stack with only one page for all its slices; save each slice as a page or a band");
}

/* As ts_tiff_add_page(), it may fail with no error. */
static gboolean take_pages(Image *image, GError **error)
{
    if (!check_slices(image, error))
        return FALSE;
    g_autofree char *no_data = text_field(image->tiff, GDAL_NO_DATA_TAG);
    g_autofree char *metadata = text_field(image->tiff, GDAL_METADATA_TAG);
    while (take_page(image, error)) {
        if (TIFFLastDirectory(image->tiff)) {
            declare_no_data(image->pixels, no_data, metadata);
            notice_pages(image);
            ts_pixels_orient(image->pixels, image->orientation);
            return TRUE;
        }
        if (!TIFFReadDirectory(image->tiff))
            return FALSE;
    }
    return FALSE;
}

TsPixels *ts_decode_tiff(TsSource *source, GPtrArray *notices, GError **error)
{
    if (!ts_source_fill(source, G_MAXSIZE, error))
        return NULL;
    /* Every tag of GeoTIFF would draw a warning. */
    TIFFErrorHandler on_warning = TIFFSetWarningHandler(NULL), on_error = TIFFSetErrorHandler(keep_error);
    g_strlcpy(last_error, "it holds less than it promises", sizeof last_error);
    g_autoptr(GError) refusal = NULL;
    Cursor cursor = {.source = source};
    Image image = {.source = source, .notices = notices, .orientation = ORIENTATION_TOPLEFT};
    image.tiff = TIFFClientOpen("TIFF", "rm", &cursor, read_bytes, read_bytes, seek, close_nothing, size_of,
                                NULL, NULL);
    if (image.tiff == NULL || !take_pages(&image, &refusal)) {
        g_autofree char *cause = g_utf8_make_valid(last_error, -1);
        g_clear_pointer(&image.pixels, ts_pixels_free);
        if (refusal != NULL)
            g_propagate_error(error, g_steal_pointer(&refusal));
        else
            ts_source_fail(source, error,
                           "cannot decode the image (%s); copy it again, or save it with another compression",
                           cause);
    }
    g_clear_pointer(&image.tiff, TIFFClose);
    TIFFSetWarningHandler(on_warning);
    TIFFSetErrorHandler(on_error);
    return image.pixels;
}
