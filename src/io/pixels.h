/* The pixels of an image, seen through a filter. */
#pragma once

#include <gdk-pixbuf/gdk-pixbuf.h>

typedef struct {
    const guint8 *data;
    int width, height;
    gsize row_bytes, pixel_bytes;
} TsPixels;

TsPixels ts_pixels_of(const GdkPixbuf *image);

/* One channel of one pixel, from 0 to 255. Beyond the image, its edge repeats. */
typedef double TsFilter(const TsPixels *pixels, int x, int y, int channel);

/* `name` is NULL for no filter. */
TsFilter *ts_filter_find(const char *name, GError **error);
