/* The debugger and profiler of -lswlu. Any function named swlu_* links, and does nothing: taihusim exec gives
 * the line of a crash and the time of each line by itself. */
#pragma once

__SW_FUNCTION void swlu_debug_init(void);
__SW_FUNCTION void swlu_prof_init(void);
__SW_FUNCTION void swlu_prof_start(void);
__SW_FUNCTION void swlu_prof_stop(void);
__SW_FUNCTION void swlu_prof_print(void);
