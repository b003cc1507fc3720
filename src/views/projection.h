/* Samples laid on a plane, for a scatter plot. */
#pragma once

#include "io/dataset.h"

typedef struct {
    gint64 count; /* of points */
    gint64 *rows; /* the sample that each point shows, in rising order */
    double *x, *y;
    char *x_name, *y_name; /* plain UTF-8, as the data file has them: escape them for HTML */
} TsProjection;

/* At most `most_points` samples, taken evenly. Two columns are shown as they are, one against the sample's
 * number, and more by their first two principal components. It starts no threads. */
TsProjection *ts_projection_new(const TsDataset *dataset, gint64 most_points);
void ts_projection_free(TsProjection *projection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsProjection, ts_projection_free)
