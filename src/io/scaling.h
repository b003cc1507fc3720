/* Standardising samples, as scikit-learn's StandardScaler does. */
#pragma once

#include "taihusim.h"

/* Two TS_F64 rows: each column's mean, and its deviation over n. A constant column has a deviation of 1. */
TsArray *ts_scaling_measure(const TsArray *samples, GError **error);

/* Takes the means from `samples`, a packed TS_F64 matrix that owns its memory, divides by the deviations, and
 * makes it one of `type`, in place. Returns FALSE if a value is then too large for that type. */
gboolean ts_scaling_apply(const TsArray *scaling, TsArray *samples, TsType type);
