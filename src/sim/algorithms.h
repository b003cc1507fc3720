/* The algorithms that a job can name: the built-in ones, and those that plug-ins add. */
#pragma once

#include "taihusim.h"

/* NULL after the last. */
const TsAlgorithm *ts_algorithm_at(guint index);
const TsAlgorithm *ts_algorithm_find(const char *name, GError **error);

gboolean ts_plugin_load(const char *path, GError **error);
