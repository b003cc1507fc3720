/* INI files, read with line numbers and in order, which GKeyFile does not keep. */
#pragma once

#include <taihusim/ini.h>

/* The same as ts_ini_read(), from text in memory. */
GPtrArray *ts_ini_parse(const char *path, const char *text, gsize size, GError **error);
