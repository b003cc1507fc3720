/* Running a point with `command = exec`, in a folder of its own that the store keeps. */
#pragma once

#include "study/sweep/store.h"

/* Builds and runs it, and returns its result as text. It changes the current folder, so it is for a forked
 * process. */
char *ts_program_point_run(TsStore *store, TsPoint *point, GError **error);
/* The commands that do so, as a line for a shell in the experiment's folder. */
char *ts_program_point_text(TsStore *store, TsPoint *point);
/* Of char *: the absolute paths of the sources and headers that its latest run compiled. */
GPtrArray *ts_program_point_compiled(TsStore *store, TsPoint *point);
