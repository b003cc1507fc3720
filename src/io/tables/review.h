/* Notices about columns that are likely to spoil the clusters. The samples stay as they are. */
#pragma once

#include "io/reader.h"

/* After ts_reader_finish(): tells of an id or a class among the features, and of a column that is constant,
 * holds nearly all the variance, or has values that f32 cannot tell apart. */
void ts_review_features(TsReader *reader);
