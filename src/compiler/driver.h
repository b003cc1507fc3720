/* taihusim cc: sw5cc's work, done with clang and LLVM. */
#pragma once

#include <glib.h>

/* `arguments` are sw5cc's, and end with NULL. A program that is linked will start `simulator` when it is run
 * by itself. `warnings` gains lines of text. clang and the host's linker write their own messages to standard
 * error. */
gboolean ts_compile(char **arguments, const char *simulator, GPtrArray *warnings, GError **error);
