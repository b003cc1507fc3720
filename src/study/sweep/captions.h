/* The keys of jobs and results, in words. */
#pragma once

#include <glib.h>

/* With its unit if that is known; interned. */
const char *ts_key_caption(const char *key);
/* Whether a result's key describes the simulated machine, as a time does, and not the clusters. */
gboolean ts_key_is_simulated(const char *key);
