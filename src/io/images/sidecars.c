/* GDAL writes beside an image what it cannot or may not write into it, and that overrules the image's own. */
#include "io/images/sidecars.h"

#include <string.h>

#include "base/xml.h"
#include "io/parsers.h"

/* Where its 15 digits round a value, GDAL adds the double's bytes, the lowest first. */
static char *text_of_value(const xmlNode *element)
{
    const xmlAttr *bytes = xmlHasProp(element, BAD_CAST "le_hex_equiv");
    if (bytes == NULL)
        return g_strdup(ts_xml_text(element));
    guint64 bits = g_ascii_strtoull(ts_xml_text((const xmlNode *)bytes), NULL, 16);
    double value = 0;
    memcpy(&value, &(guint64){GUINT64_SWAP_LE_BE(bits)}, sizeof value);
    return g_ascii_dtostr(g_malloc(G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE, value);
}

static gboolean read_values(const char *path, TsPixels *pixels, GError **error)
{
    g_autoptr(xmlDoc) document = ts_xml_read("GDAL's metadata", path, error);
    if (document == NULL)
        return FALSE;
    g_autoptr(GPtrArray) values = ts_xml_select(document, "/PAMDataset/PAMRasterBand[@band > 0]/NoDataValue");
    for (guint i = 0; i < values->len; i++) {
        const xmlNode *element = values->pdata[i];
        const char *number = ts_xml_text((const xmlNode *)xmlHasProp(element->parent, BAD_CAST "band"));
        g_autofree char *text = text_of_value(element);
        ts_pixels_declare_no_data(pixels, (int)g_ascii_strtoll(number, NULL, 10), text);
    }
    g_autoptr(GPtrArray) items = ts_xml_select(document, "/PAMDataset/Metadata/MDI[@key='NODATA_VALUES']");
    if (items->len > 0)
        ts_pixels_declare_no_data_pixel(pixels, ts_xml_text(items->pdata[0]));
    return TRUE;
}

/* It is a TIFF, whatever the image is. */
static gboolean read_mask(const char *path, TsPixels *pixels, GError **error)
{
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(TsSource) source = ts_source_open(path, error);
    g_autoptr(TsPixels) mask = source ? ts_decode_tiff(source, notices, error) : NULL;
    if (mask == NULL)
        return FALSE;
    ts_pixels_orient(mask, pixels->orientation);
    if (mask->width != pixels->width || mask->height != pixels->height)
        return ts_source_fail(source, error, "this mask has %d x %d pixels, and its image %d x %d",
                              mask->width, mask->height, pixels->width, pixels->height);
    ts_pixels_take_masks(pixels, mask);
    return TRUE;
}

gboolean ts_read_sidecars(const TsSource *source, TsPixels *pixels, GError **error)
{
    g_autofree char *values = g_strconcat(source->name, ".aux.xml", NULL);
    g_autofree char *mask = g_strconcat(source->name, ".msk", NULL);
    g_autoptr(GError) fault = NULL;
    if ((!g_file_test(values, G_FILE_TEST_IS_REGULAR) || read_values(values, pixels, &fault)) &&
        (!g_file_test(mask, G_FILE_TEST_IS_REGULAR) || read_mask(mask, pixels, &fault)))
        return TRUE;
    return ts_source_fail(source, error,
                          "a file beside it may tell which pixels are no data; mend it, or move it away. %s",
                          fault->message);
}
