/* The shipped platforms and experiments, and small files like them. */
#pragma once

#include <glib.h>

/* `relative` under $TAIHUSIM_DATA_DIR, else beside the running program, else under the install prefix. */
char *ts_data_path(const char *relative);

/* The path of something that is installed for this program's own use. */
char *ts_helper_path(const char *name);
/* That this program was built with LLVM. */
gboolean ts_compiler_check(GError **error);

/* Reads a whole file of at most 16 MiB, less any byte-order mark. `what` names its kind in errors. */
gboolean ts_small_file_read(const char *what, const char *path, char **text, gsize *size, GError **error);
