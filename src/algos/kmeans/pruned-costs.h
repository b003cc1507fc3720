/* What the loops of the pruned kernel cost a CPE. Its operations and the estimate both ask here. */
#pragma once

#include <taihusim.h>

/* Moving each sample's lower bounds, and finding the least. */
TsCost ts_cost_of_lowering(gint64 samples, gint64 groups);
/* Comparing a bound or a label, and listing the sample if it passes. */
TsCost ts_cost_of_tests(gint64 tests);
/* The distances from one sample to a few centroids, over `length` dimensions. */
TsCost ts_cost_of_measuring(gint64 centroids, gint64 length);
/* The same, and turning them into a label and a bound. A `length` of 0 is for distances that are known. */
TsCost ts_cost_of_taking(gint64 centroids, gint64 length);
