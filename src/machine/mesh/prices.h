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

/* The cycles of an operation with these counts, at a precision and in one of the three forms of loop. */
double ts_price_cycles(const TsMachine *machine, TsType real, TsArithmetic arithmetic, TsCost cost);
/* For each message that a reduction takes and adds, or `compares` with its best. Code `as_released` by the
 * paper's authors also pays register-overhead, unless the platform gives the whole price. */
double ts_price_combine_cycles(const TsMachine *machine, gboolean compares, gboolean as_released);
