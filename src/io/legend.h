/* What centroids need to be used alone: the names, places and scaling of their columns, and how an image was
 * cut and smoothed. It is one line of JSON behind a #, above CSV or after the array of a .npy file. NumPy
 * passes over both. */
#pragma once

#include "io/reader.h"

/* Centroids stand for their clusters if this share of the samples are nearest to their own. */
#define TS_LEAST_AGREEMENT 0.9

/* The line for centroids of this data, with its end. `agreement` is that share, and is told only if it falls
 * short. NULL if there is nothing to tell. */
char *ts_legend_of(const TsDataset *dataset, double agreement);

/* If the source's next line is a legend, copies it to the reader's `legend`. It stays in the source. */
gboolean ts_legend_peek(TsReader *reader, GError **error);
/* Once the rows are read: gives the dataset what the reader's legend says, if it has one. */
gboolean ts_legend_apply(TsReader *reader, GError **error);

/* Gives TS_F64 centroids the column order of `data`, if both have names; and its scaling, if they have a
 * legend. Both have the same number of columns. */
gboolean ts_centroids_fit(TsDataset *centroids, const TsDataset *data, const char *path, GError **error);
