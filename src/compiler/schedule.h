/* The order of a segment's instructions, and its spills. */
#pragma once

#include "compiler/select.h"

/* Reorders the segment for the latencies of `machine`, and adds loads and stores if it needs too many
 * registers. */
void ts_schedule(TsSegment *segment, const TsMachine *machine);
