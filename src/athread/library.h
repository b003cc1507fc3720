/* The calls of the C library: what each costs, and which bytes it reads and writes. The host's library does
 * the work. After each call, compiled code gives "ts.library" the function's row, its result and its
 * arguments. */
#pragma once

#include <glib.h>

#define TS_LIBRARY_ARGUMENTS 24 /* of a call; later ones are not looked at */

/* The row of a function. One that is not listed has row 0, and the price of a short call. */
guint32 ts_library_row(const char *name);
/* Whether the arguments matter. */
gboolean ts_library_takes_arguments(guint32 row);
