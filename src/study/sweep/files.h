/* The files that sweeps read and write. */
#pragma once

#include "study/sweep/sweep.h"

/* The endings of a plot's files: the pictures, one of them for a narrow screen, and the numbers in it. */
#define TS_NARROW_ENDING ".narrow.svg"
#define TS_PLOT_TABLE_ENDING ".plot.csv"
extern const char *const ts_picture_endings[]; /* ends with NULL */

/* NAME or NAME-PLOT. */
char *ts_plot_name(const TsExperiment *experiment, const TsSection *plot);

/* Refuses, as a TS_ERROR_INPUT, sweeps that would write over a file that any of them reads, or write one file
 * twice. `others` are more paths that the command writes, and end with NULL. Changes nothing. */
gboolean ts_sweeps_check_files(TsSweep *const *sweeps, guint count, const char *const *others,
                               GError **error);
