/* Drawing one sample with a chance in proportion to its weight, whichever rank or CPE holds it.
 *
 * Each sample gets an exponential key, -log(u) / weight, from a random number u of its own, and the least key
 * is drawn. So partial draws are combined by ts_op_least, and the result does not depend on the partition. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* (wide weights, TS_I32 sample numbers, drawn): improves `drawn`, a TsBest of a key and a sample's number.
 * Weights of no columns are all 1, and a weight of 0 is never drawn. Scalars 0 and 1 are the seed and the
 * stream of ts_random(). It costs a random number and a logarithm for each sample. */
TS_API extern const TsOp ts_op_weighted_draw;

G_END_DECLS
