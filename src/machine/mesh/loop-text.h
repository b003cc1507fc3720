/* The pipeline's time for instructions that are written as text. taihusim/loops.h gives the notation. Text
 * that cannot be read ends the run. */
#pragma once

#include "machine/platform/constants.h"

/* A steady round of `ways` interleaved copies of `body`, with the loop's counter and branch. */
double ts_text_loop_cycles(const TsMachine *machine, const char *body, int ways);
/* The same copies once, on an idle pipeline, until the last result is ready. */
double ts_text_block_cycles(const TsMachine *machine, const char *body, int ways);
