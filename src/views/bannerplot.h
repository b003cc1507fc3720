/* A bannerplot of single linkage, in any format of plot.h. */
#pragma once

#include "taihusim.h"

/* `merges` is a linkage matrix of prototypes. A line marks its cut into k groups; 0 leaves it uncut. */
gboolean ts_bannerplot_write(const char *path, const TsArray *merges, gint64 k, GError **error);
