/* From sw5cc's C to clang's. */
#pragma once

#include <glib.h>

#define TS_HEADER_FOLDER "src/athread/include" /* in the data folder */

/* Rewrites preprocessed text, keeping its lines. `flags` are those that will compile it, and `path` is its
 * name. What cannot be mended is left for clang to report, and sets `has_errors`. */
gboolean ts_dialect_translate(GString *text, const char *path, const GPtrArray *flags, gboolean *has_errors,
                              GError **error);
