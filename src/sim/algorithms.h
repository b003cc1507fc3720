/* The algorithms that a job can name: the built-in ones, and those that plug-ins add. */
#pragma once

#include "taihusim.h"

/* NULL after the last. */
const TsAlgorithm *ts_algorithm_at(guint index);
const TsAlgorithm *ts_algorithm_find(const char *name, GError **error);

/* The option by which one of Lloyd's k-means gives way to another, which a plug-in brings. */
#define TS_STRATEGY_OPTION "strategy"
/* That other one, if `strategy` names it, and otherwise `algorithm`. `strategy` may be NULL. */
const TsAlgorithm *ts_algorithm_strategy(const TsAlgorithm *algorithm, const char *strategy);

/* Any thread may call these. A plug-in stays loaded. */
gboolean ts_plugin_load(const char *path, GError **error);
