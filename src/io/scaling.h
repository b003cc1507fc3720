/* Standardising samples, as scikit-learn's StandardScaler does. */
#pragma once

#include "taihusim.h"

/* Two TS_F64 rows: each column's mean, and its deviation over n. A constant column has a deviation of 1. */
TsArray *ts_scaling_measure(const TsArray *samples, GError **error);

/* Takes the means from `samples`, a TS_F64 matrix, and divides by the deviations. Returns FALSE if a value is
 * then too large. */
gboolean ts_scaling_apply(const TsArray *scaling, const TsArray *samples);
