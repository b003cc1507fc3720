/* An exchange within a line, by register messages or by RMA as the chip has them, and its time. */
#pragma once

#include "machine/mesh/line.h"

/* One member's part. Its transfers have no payload. */
void ts_line_exchange_run(TsCore *core, const TsLineExchange *line);

typedef struct {
    double cycles; /* until the last member is through */
    double bytes;  /* that all the members send */
} TsLineCost;

/* What the same takes on an idle mesh, if the members begin together. Each kind of exchange is run once, on a
 * mesh of its own, and then costs a look-up. A long one is extrapolated from two shorter. */
TsLineCost ts_line_exchange_cost(const TsMachine *machine, const TsLineExchange *line);
