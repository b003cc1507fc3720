/* Products that are not rounded, for sums of squares whose small differences matter. */
#pragma once

#include <math.h>

#include <taihusim.h>

static inline void ts_wide_add_product(TsWide *sum, double a, double b)
{
    ts_wide_add(sum, a * b);
    ts_wide_add(sum, fma(a, b, -(a * b)));
}

/* Turns the squares of n values into their squares about the mean, by taking away the mean times their `sum`.
 * The mean is rounded; `rest` is what that leaves of the sum. */
static inline void ts_wide_centre(TsWide *squares, TsWide sum, double n)
{
    double mean = (sum.high + sum.low) / n;
    TsWide rest = sum;
    ts_wide_add_product(&rest, -mean, n);
    ts_wide_add_product(squares, -mean, sum.high);
    ts_wide_add_product(squares, -mean, sum.low);
    ts_wide_add_product(squares, -mean, rest.high + rest.low);
}
