/* The levels of one page of a TIFF file, in any depth and layout. */
#pragma once

#include <tiffio.h>

#include "io/images/pixels.h"

/* Adds the current page's bands to `pixels`, which has its size. If libtiff fails, this returns FALSE and
 * sets no error: the cause has gone to libtiff's handler. Adds to `notices`, an array of char *. */
gboolean ts_tiff_add_page(TIFF *tiff, TsPixels *pixels, const TsSource *source, GPtrArray *notices,
                          GError **error);
