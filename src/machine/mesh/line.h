/* A broadcast or a reduction among CPEs of one row or one column. */
#pragma once

#include "machine/mesh/core.h"

typedef struct {
    TsAxis axis;
    TsGroup places;    /* the members' columns in a row, or their rows in a column, as bits; two at least */
    int root;          /* the place that a broadcast comes from */
    gint64 bytes;      /* on register buses, whole messages */
    gint64 part_bytes; /* of one message; with RMA, of a vector */
    gboolean reduces;
    double combine_cycles; /* in a reduction: to take a part and combine it */
} TsLineExchange;
