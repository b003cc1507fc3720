/* Arithmetic on the host, which takes no simulated time. */
#pragma once

#include <taihusim.h>

/* Whether the samples thin out between rows a and b of the centres, by more than chance would have it.
 * `share` of the samples belong to those two. It costs two distances for each of ts_valley_samples(). */
gboolean ts_has_valley(const TsArray *samples, const TsArray *centres, gint64 a, gint64 b, double share);
gint64 ts_valley_samples(gint64 samples, gint64 centres);
