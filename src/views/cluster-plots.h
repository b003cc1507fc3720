/* Pictures of a run's clusters. Plots take any format of plot.h, and a cluster has the same colour in both.
 */
#pragma once

#include "io/dataset.h"

/* `labels` is n x 1 TS_I32. */
gboolean ts_scatter_write(const char *path, const TsDataset *dataset, const TsArray *labels,
                          const char *title, GError **error);

/* `merges` is a linkage matrix of prototypes, which is cut into k groups; 0 leaves it uncut. */
gboolean ts_dendrogram_write(const char *path, const TsArray *merges, gint64 k, GError **error);
gboolean ts_bannerplot_write(const char *path, const TsArray *merges, gint64 k, GError **error);

/* A PNG of the image's size, with each block in the colour of its label. `labels` is n x 1 TS_I32. */
gboolean ts_segmented_write(const char *path, const TsDataset *dataset, const TsArray *labels,
                            GError **error);
