/* A broadcast or a reduction among CPEs of one row or one column, by RMA. */
#pragma once

#include "machine/mesh/line.h"

/* One member's part. The transfers have no payload. */
void ts_rma_exchange_run(TsCore *core, const TsLineExchange *line);
