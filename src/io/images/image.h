/* An image's pixels as samples. A sample is a block of pixels, row by row, with each pixel's bands together.
 * Blocks run left to right, then top to bottom. */
#pragma once

#include "io/images/pixels.h"
#include "io/reader.h"

gboolean ts_read_pixels(TsReader *reader, TsPixels *pixels, GError **error);
