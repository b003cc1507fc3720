/* The map of an image's classes. Each has its mean colour in the image, if that tells them apart. Otherwise
 * their lightness rises in even steps, so the map reads in grey; and the hue alternates between blue and
 * yellow, the axis that red-green colour blindness spares. */
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <math.h>
#include <string.h>

#include "io/output.h"
#include "views/cluster-plots.h"

#define LEAST_CONTRAST 12 /* between two classes, in levels summed over red, green and blue */

typedef struct {
    guint8 channels[3];
} Colour;

static guint8 srgb_level(double linear)
{
    linear = CLAMP(linear, 0, 1);
    return (guint8)lround(255 *
                          (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

static Colour class_colour(gint64 label, gint64 classes)
{
    /* In linear light: blue, orange, teal, yellow. */
    static const double hues[][3] = {{0.02, 0.15, 1}, {1, 0.22, 0}, {0, 0.75, 0.9}, {1, 0.8, 0}};
    const double *hue = hues[label % G_N_ELEMENTS(hues)];
    double lightness = 15 + 77 * (double)label / MAX(classes - 1, 1); /* CIE L* */
    double luminance = pow((lightness + 16) / 116, 3);
    double own = 0.2126 * hue[0] + 0.7152 * hue[1] + 0.0722 * hue[2];
    /* Mixing with black or with white brings the hue to that luminance. */
    double white = MAX((luminance - own) / (1 - own), 0), share = MIN(luminance / own, 1 - white);
    Colour colour;
    for (int i = 0; i < 3; i++)
        colour.channels[i] = srgb_level(share * hue[i] + white);
    return colour;
}

/* FALSE unless the samples are still the grey or RGB levels of an 8-bit image. An empty class stays black. */
static gboolean find_mean_colours(const TsDataset *dataset, const TsArray *labels, Colour *palette,
                                  gint64 classes)
{
    gint64 pixels = (gint64)dataset->patch * dataset->patch, bands = dataset->samples->columns / pixels;
    if (dataset->scaling != NULL || (bands != 1 && bands != 3) || dataset->samples->columns % pixels != 0)
        return FALSE;
    g_autofree double *sums = g_new0(double, 3 * classes), *counts = g_new0(double, classes);
    for (gint64 row = 0; row < labels->rows; row++) {
        gint64 label = (gint64)ts_array_get(labels, row, 0);
        counts[label] += (double)pixels;
        for (gint64 i = 0; i < 3 * pixels; i++) {
            double level = ts_array_get(dataset->samples, row, bands == 3 ? i : i / 3);
            if (level < 0 || level > 255)
                return FALSE;
            sums[3 * label + i % 3] += level;
        }
    }
    for (gint64 i = 0; i < 3 * classes; i++)
        palette[i / 3].channels[i % 3] = (guint8)lround(sums[i] / MAX(counts[i / 3], 1));
    return TRUE;
}

static gboolean are_distinct(const Colour *palette, gint64 count)
{
    for (gint64 i = 0; i < count; i++) {
        for (gint64 j = 0; j < i; j++) {
            int contrast = 0;
            for (int channel = 0; channel < 3; channel++)
                contrast += abs(palette[i].channels[channel] - palette[j].channels[channel]);
            if (contrast < LEAST_CONTRAST)
                return FALSE;
        }
    }
    return TRUE;
}

static Colour *palette_for(const TsDataset *dataset, const TsArray *labels)
{
    gint64 classes = 1;
    for (gint64 row = 0; row < labels->rows; row++)
        classes = MAX(classes, (gint64)ts_array_get(labels, row, 0) + 1);
    Colour *palette = g_new0(Colour, classes + 1); /* the last is the black of dropped blocks */
    if (find_mean_colours(dataset, labels, palette, classes) &&
        are_distinct(palette, classes + (dataset->dropped->len > 0)))
        return palette;
    for (gint64 label = 0; label < classes; label++)
        palette[label] = class_colour(label, classes);
    return palette;
}

/* The colour of every block. One that --missing dropped is black. */
static Colour *colour_blocks(const TsDataset *dataset, const TsArray *labels)
{
    const GArray *dropped = dataset->dropped;
    g_autofree Colour *palette = palette_for(dataset, labels);
    Colour *colours = g_new0(Colour, labels->rows + dropped->len);
    for (gint64 row = 0, skipped = 0; row < labels->rows; row++) {
        while (skipped < dropped->len && g_array_index(dropped, gint64, skipped) == row + skipped)
            skipped++;
        colours[row + skipped] = palette[(gint64)ts_array_get(labels, row, 0)];
    }
    return colours;
}

/* Pixels beyond the last whole block take the nearest block's colour. */
static void paint(GdkPixbuf *map, const TsDataset *dataset, const TsArray *labels)
{
    int width = dataset->image_width, height = dataset->image_height, patch = dataset->patch;
    gint64 across = width / patch, down = height / patch;
    g_assert(labels->rows + dataset->dropped->len == across * down);
    g_autofree Colour *colours = colour_blocks(dataset, labels);
    for (int y = 0; y < height; y++) {
        Colour *row = (Colour *)(gdk_pixbuf_get_pixels(map) + (gsize)y * gdk_pixbuf_get_rowstride(map));
        for (int x = 0; x < width; x++)
            row[x] = colours[MIN(y / patch, down - 1) * across + MIN(x / patch, across - 1)];
    }
}

gboolean ts_segmented_write(const char *path, const TsDataset *dataset, const TsArray *labels, GError **error)
{
    if (dataset->image_width == 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--segmented: the data is not an image; use --labels");
        return FALSE;
    }
    g_autoptr(GdkPixbuf) map =
        gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, dataset->image_width, dataset->image_height);
    g_autoptr(GError) cause = NULL;
    g_autofree char *png = NULL;
    gsize size = 0;
    if (map != NULL)
        paint(map, dataset, labels);
    if (map != NULL && gdk_pixbuf_save_to_buffer(map, &png, &size, "png", &cause, NULL))
        return ts_file_replace(path, png, size, error);
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot write %s: %s", path,
                cause ? cause->message : "this computer has no memory left for the map");
    return FALSE;
}
