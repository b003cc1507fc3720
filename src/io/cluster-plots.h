/* Pictures of a run's clusters, in any format of plot.h. A cluster has the same colour in both. */
#pragma once

#include "io/dataset.h"

/* `labels` is n x 1 TS_I32. */
gboolean ts_scatter_write(const char *path, const TsDataset *dataset, const TsArray *labels,
                          const char *title, GError **error);

/* `merges` is a linkage matrix of prototypes, which is cut into k groups; 0 leaves it uncut. */
gboolean ts_dendrogram_write(const char *path, const TsArray *merges, gint64 k, GError **error);
