/* The tuner's report as text. */
#pragma once

#include "base/json.h"

/* Prints the parts that the report has. `schedule` is the winner as a file, or NULL. */
void ts_cli_tune_summary(JsonObject *report, const char *schedule);
