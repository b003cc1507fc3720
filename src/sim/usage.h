/* The part of a result that says how the machine was used. It is the same for every kind of program. */
#pragma once

#include "base/json.h"
#include "machine/network/system.h"

/* Writes time.total_s, breakdown_s, bottleneck, bottleneck_resource, phases_s, bytes, flops, imbalance,
 * energy_j and peak. */
void ts_usage_report(JsonObject *result, const TsSystem *system, const TsSystemUsage *usage, TsType real);

/* What held a run back, as a clause. */
char *ts_result_bottleneck(JsonObject *json);
