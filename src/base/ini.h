/* INI files, read with line numbers and in order, which GKeyFile does not keep. */
#pragma once

#include <glib.h>

typedef struct {
    char *section, *key, *value;
    int line;
} TsIniEntry;

/* Of TsIniEntry. Lines that begin with # or ; are comments. A key may stand once in a section, and the file
 * must have at least one. `what` names the kind of file in errors. */
GPtrArray *ts_ini_read(const char *what, const char *path, GError **error);
GPtrArray *ts_ini_parse(const char *path, const char *text, gsize size, GError **error);
