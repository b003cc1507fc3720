/* Whether f32, or even f64, can hold a data set. */
#pragma once

#include "taihusim.h"

/* How many rows of so many columns ts_f32_suffices() looks at. */
gint64 ts_precision_rows(gint64 columns);

/* Whether rounding to f32 keeps the differences between the rows of `exact`, a TS_F64 matrix in which NaN is
 * a gap. It takes the rows evenly, in about a millisecond. */
gboolean ts_f32_suffices(const TsArray *exact);

/* The first column of `exact` whose whole numbers of 64 bits f64 has rounded, by steps that matter beside the
 * spread of all columns, or of its own if they `are_scaled`; or -1. */
gint64 ts_column_beyond_f64(const TsArray *exact, gboolean are_scaled);

/* Rounds a packed TS_F64 matrix that owns its memory to TS_F32, in place. Returns FALSE, and changes nothing,
 * if a value is too large for that. */
gboolean ts_matrix_narrow(TsArray *matrix);
