/* Long sums, as sw5cc adds them when it may ignore their order. */
#pragma once

#include "compiler/select.h"

/* The attribute of a function that was compiled so. */
#define TS_SPLITS_SUMS_ATTRIBUTE "sunway-splits-sums"

/* Deals the terms of each long sum in a segment to several registers, so that they do not wait for each
 * other. Only the time changes: the host still adds in the source's order, so results do not depend on the
 * flag. */
void ts_split_sums(TsSegment *segment);
