/* Pages of sweeps, with links to the files beside them. contents.c has the words and groups of the figures
 * page, pictures.c the plots and images, and comparison.c, trends.c and validation.c compare with the
 * published timings. */
#pragma once

#include "study/page/contents.h"

/* The page of one sweep whose results have been written. */
gboolean ts_page_write_sweep(const char *path, TsSweep *sweep, GError **error);
/* Makes the section of a sweep whose results have been written, once for all the writings of the index. */
void ts_page_add_sweep(TsContents *contents, TsSweep *sweep);
/* The page of all the shipped ones, in which those not added yet are called unfinished. `accuracy` is what
 * `validate --json` prints, or NULL until that is known. */
gboolean ts_page_write_index(const char *path, const TsContents *contents, JsonObject *accuracy,
                             GError **error);
