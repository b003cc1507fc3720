/* A file of known classes: one a line as a word or number, or one a row of a .npy or IDX file. */
#pragma once

#include "io/source.h"

/* Both return an array of gint32. Text may have a header, which shows as one line over `expected`. */
GArray *ts_truth_from_text(TsSource *source, gint64 expected, GError **error);
GArray *ts_truth_from_numbers(const TsSource *source, const TsArray *numbers, GError **error);

/* Checks that there is a class for each row, and leaves out the rows in `dropped`, an array of gint64. */
TsArray *ts_truth_select(const TsSource *source, const GArray *classes, gint64 kept, const GArray *dropped,
                         GError **error);
