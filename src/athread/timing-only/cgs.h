/* The CPEs on which spawns really run. One CG is lent to each rank in turn; what a spawn leaves in its LDMs
 * is kept as an image, which the ranks that are charged for that spawn inherit. */
#pragma once

#include "athread/timing-only/trial.h"

/* The two CPEs that are watched, unless there is reason for more. One of them changes with `turn`. */
TsGroup ts_cg_usual_cpes(const TsProgramRank *rank, guint turn);
/* The lent CG becomes the rank's, with the rank's image, and its deferred spawn starts there, as a trial that
 * records. CPE 0 must be among the watched. */
void ts_cg_borrow(TsProgramRank *rank, TsGroup watched);
/* After that spawn has ended. It leaves the rank a new image. */
void ts_cg_return(TsProgramRank *rank);

/* For a rank whose MPE talks to its CPEs: gives it a CG for good, or ends the run if too many have one. */
void ts_cg_give(TsProcessor *self);
/* Before each spawn on such a CG starts. */
void ts_cg_begin_trial(TsProgramRank *rank);

/* ---- Images. NULL is that of a program that has not spawned. ---- */

/* Of all the blocks of ldm_malloc() that it holds. */
gint64 ts_ldm_image_heap_bytes(const TsLdmImage *image);
/* Whether any of these words, which are guint32, may no longer have its first value. */
gboolean ts_ldm_image_has_changed(const TsLdmImage *image, const GArray *words);
/* That of a rank which had `before`, and is charged a spawn that left `left`. What either has changed stays
 * so. */
const TsLdmImage *ts_ldm_image_after(const TsTimingOnly *timing, const TsLdmImage *before,
                                     const TsLdmImage *left);
