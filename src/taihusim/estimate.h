/* Formulas for ranking plans before any is simulated. No reported time comes from them.
 *
 * `launch_s` is what starting the CPEs costs the plan: the constant `spawn`, or two signals if they are
 * resident. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* ts_apply() of an elementwise operation that reads and writes `bytes` in all. */
TS_API double ts_estimate_stream_s(const TsProblem *problem, TsPlace place, double bytes, double launch_s);

/* ts_allreduce() of `bytes`, while the communicators that lie between this one's ranks do the same. It
 * follows the algorithm's own steps, and costs about log(comm.size). */
TS_API double ts_estimate_allreduce_s(const TsProblem *problem, TsComm comm, TsAllreduce algorithm,
                                      double bytes, double launch_s);

G_END_DECLS
