/* A file of known classes: one a line as a word or number, one a row of an array, or one a pixel of a map. */
#pragma once

#include "io/dataset.h"
#include "io/source.h"

/* Gives `dataset` its truth, and adds to its notices. The file has a class for each sample, and for each row
 * that --missing dropped. A block of pixels has the commonest class of its pixels. */
gboolean ts_truth_read(TsSource *source, TsDataset *dataset, GError **error);
