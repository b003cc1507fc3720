/* A broadcast or a reduction among CPEs of one row or one column, as puts and gets on the register queues. */
#pragma once

#include "machine/mesh/core.h"

typedef struct {
    TsAxis axis;
    TsGroup places;  /* the members' columns in a row, or their rows in a column, as bits; two at least */
    int root;        /* the place that a broadcast comes from */
    gint64 messages; /* that the block fills */
    gboolean reduces;
    double combine_cycles; /* in a reduction: to get a message and combine it */
} TsLineExchange;

/* One member's part. The messages have no payload. */
void ts_line_exchange_run(TsCore *core, const TsLineExchange *line);

typedef struct {
    double cycles;       /* until the last member is through */
    double bus_messages; /* that all the members put */
} TsLineCost;

/* What the same takes on an idle bus, if the members begin together. Each kind of exchange is run once, on a
 * mesh of its own, and then costs a look-up. A long one is extrapolated from two shorter. */
TsLineCost ts_line_exchange_cost(const TsMachine *machine, const TsLineExchange *line);
