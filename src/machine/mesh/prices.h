/* What the common loops cost: distances in three ways, streams of values, and the steps of a reduction. Each
 * is written down as instructions and scheduled by the pipeline, unless the platform gives its price. */
#pragma once

#include "machine/platform/constants.h"

/* Fills in the machine's prices from its constants. */
void ts_prices_derive(TsMachine *machine);

static inline const TsPrices *ts_prices_of(const TsMachine *machine, TsType real)
{
    return real == TS_F32 ? &machine->prices_f32 : &machine->prices_f64;
}

/* With the overheads that are fitted to the code that the k-means paper's authors released. */
static inline const TsPrices *ts_released_prices_of(const TsMachine *machine, TsType real)
{
    return real == TS_F32 ? &machine->released_f32 : &machine->released_f64;
}

/* The cycles of an operation with these counts, in one of the three forms of loop. */
double ts_price_cycles(const TsMachine *machine, const TsPrices *prices, TsArithmetic arithmetic,
                       TsCost cost);
