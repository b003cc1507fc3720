/* INI files, such as schedules, read in order and with their line numbers. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* The library makes these; later versions may add fields at the end. */
typedef struct {
    char *section, *key;
    char *value; /* without a comment or needless quotes; TRUE and False are "true" and "false" */
    int line;
    char *whole; /* all that follows the =, for a key whose value may hold # or ; */
} TsIniEntry;

/* The TsIniEntry of each key in the file; g_ptr_array_unref() frees them. The file is UTF-8, and its lines
 * end in LF, CRLF or CR. A comment begins with # or ; at the start of a line, or after a space and outside
 * double quotes. A key may stand once in a section, and the file must have at least one. Otherwise it returns
 * NULL with a TS_ERROR_INPUT, in which `what` names the kind of file. */
TS_API GPtrArray *ts_ini_read(const char *what, const char *path, GError **error);

G_END_DECLS
