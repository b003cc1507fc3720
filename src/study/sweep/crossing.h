/* The points of an experiment: every case, crossed with every series, crossed with their axes. */
#pragma once

#include "study/sweep/sections.h"

/* Fills in the experiment's points and keys, and checks each key. Linear in the points. */
gboolean ts_points_make(TsExperiment *experiment, GError **error);
