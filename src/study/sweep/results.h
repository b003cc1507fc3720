/* What a sweep leaves: a CSV of its points, a record of how they were made, and its plots. */
#pragma once

#include "study/sweep/sweep.h"

/* Writes the CSV, the record of `command_line`, and the plots. Linear in the points. */
gboolean ts_sweep_write(TsSweep *sweep, const char *command_line, GError **error);
/* For a gathering. Refuses, as a TS_ERROR_FAILED, to replace an earlier CSV with one of no results. */
gboolean ts_sweep_check_gathered(const TsSweep *sweep, GError **error);
