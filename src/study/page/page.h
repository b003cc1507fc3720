/* Pages of sweeps, with links to the files beside them. contents.c has the words and groups of the figures
 * page, pictures.c the plots and images, and comparison.c, trends.c and validation.c compare with the
 * published timings. */
#pragma once

#include "study/page/contents.h"

/* The page of one sweep whose results have been written. */
gboolean ts_page_write_sweep(const char *path, TsSweep *sweep, GError **error);
/* The page of all the shipped ones. `accuracy` is what `validate --json` prints. */
gboolean ts_page_write_index(const char *path, const TsContents *contents, JsonObject *accuracy,
                             GError **error);
