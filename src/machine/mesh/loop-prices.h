/* ts_loop_cycles() is called from an operation's cost, which has no handle. So it prices on the machine that
 * this process simulates, of which there is one at a time, as there is one engine. */
#pragma once

#include "machine/platform/constants.h"

/* It keeps a copy. `real` gives the lanes. */
void ts_loops_price_on(const TsMachine *machine, TsType real);
