/* The files in which GDAL declares no data beside an image. */
#pragma once

#include "io/images/pixels.h"

/* Reads NAME.aux.xml and NAME.msk, where they exist. One that cannot be read is refused. */
gboolean ts_read_sidecars(const TsSource *source, TsPixels *pixels, GError **error);
