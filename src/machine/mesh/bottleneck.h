/* Which part of the machine held a run back. */
#pragma once

#include "machine/network/system.h"

/* The part to which the run's time of this kind is mostly due, as a noun such as "data buses". */
const char *ts_bottleneck_resource(const TsSystem *system, const TsSystemUsage *usage, TsTimeKind kind);
