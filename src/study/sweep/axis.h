/* Lists and ranges, as an experiment writes them: "1, 2, 5", "512..8192 step 512", "16KiB..256KiB times 2".
 */
#pragma once

#include "base/text.h"

#define TS_MAX_POINTS 100000

/* Of char *: the items between commas. Double quotes keep an item whole. */
GPtrArray *ts_list_split(const char *text);
/* The same, with each range replaced by its values. */
GPtrArray *ts_axis_values(const char *text, GError **error);

/* Adds a copy of `text` to an array of strings, unless it is there. Returns its index. */
guint ts_strings_place(GPtrArray *strings, const char *text);
gboolean ts_strings_have(const GPtrArray *strings, const char *text);
