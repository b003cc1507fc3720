/* The CPEs on which spawns really run. One CG is lent to each rank in turn; what a spawn leaves in its LDMs
 * is kept as an image, which the ranks that are charged for that spawn inherit. */
#pragma once

#include "athread/timing-only/trial.h"

/* The lent CG becomes the rank's, with the rank's image, and its deferred spawn starts there, as a trial that
 * records. `turn` chooses the CPEs that are watched. */
void ts_cg_borrow(TsProgramRank *rank, guint turn);
/* After that spawn has ended. It leaves the rank a new image. */
void ts_cg_return(TsProgramRank *rank);

/* For a rank whose MPE talks to its CPEs: gives it a CG for good, or ends the run if too many have one. */
void ts_cg_give(TsProcessor *self);
/* Before each spawn on such a CG starts. */
void ts_cg_begin_trial(TsProgramRank *rank);

/* ---- Images. NULL is that of a program that has not spawned. ---- */

/* Of all the blocks of ldm_malloc() that it holds. */
gint64 ts_ldm_image_heap_bytes(const TsLdmImage *image);
/* Whether any of these words of CPE 0, which are guint32, no longer has its first value. */
gboolean ts_ldm_image_has_changed(const TsTimingOnly *timing, const TsLdmImage *image, const GArray *words);
