/* The prices of a program's paths on the platform that it runs on. */
#pragma once

#include "athread/runtime.h"

/* Sets the execution's costs and library prices, and each site's window. The sites must be there. */
void ts_prices_prepare(TsExecution *execution);
