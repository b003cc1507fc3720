/* What a paper concludes from its curves, beside what the simulated ones show. */
#pragma once

#include "study/sweep/sections.h"

/* Appends a paragraph on the published curves of each line plot: where a rising one dips, and, of two, where
 * the second overtakes the first. */
void ts_trends_add(GString *page, const TsExperiment *experiment);
