/* The results in a store of format 1, which release 0.1.0 wrote. */
#pragma once

#include "study/sweep/digests.h"
#include "study/sweep/sections.h"

/* Gives their stale results to the points that have no answer. `folder` is the store, and `record` the
 * sweep's NAME.json. What that says of the build is first copied into the store, for the next sweep replaces
 * it. Linear in the points and the files. */
gboolean ts_format1_restore(const TsExperiment *experiment, const char *folder, const char *record,
                            TsDigests *digests, GError **error);
