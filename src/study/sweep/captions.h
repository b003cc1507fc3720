/* The keys of jobs and results, in words. */
#pragma once

#include "base/text.h"

/* With its unit if that is known; interned. */
const char *ts_key_caption(const char *key);
/* The same for an axis, which needs the unit even of a part that a legend would only name. */
const char *ts_axis_caption(const char *key);
/* A value of the key, to three digits and with its unit. */
TsText ts_key_text(const char *key, double value);
/* Whether a result's key describes the simulated machine, as a time does, and not the clusters. */
gboolean ts_key_is_simulated(const char *key);
