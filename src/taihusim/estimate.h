/* Estimates, for ranking plans before any is simulated. No reported time comes from them, and an algorithm's
 * check may call them. `launch_s` is what ts_estimate_launch_s() gives for the plan. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* Starting the CPEs and joining them: a spawn, or two signals if they are resident. */
TS_API double ts_estimate_launch_s(const TsProblem *problem, gboolean resident);

/* A kernel without its launch, as in a run by shape; the arrays need no data. It records the program for the
 * first and the last CPE, and adds up their steps at the machine's prices, in some tens of microseconds. The
 * CPEs should all do about the same, in groups of ts_cpe_group(), and the first should have a largest share.
 */
TS_API double ts_estimate_kernel_s(const TsProblem *problem, const TsLaunch *launch);

/* The bytes that an operation reads and writes in all. */
TS_API double ts_apply_bytes(const TsProblem *problem, const TsOp *op, const TsArray *operands);

/* Whether ts_apply() takes TS_ON_EITHER to mean the CPEs, if they are free. The arrays need no data. */
TS_API gboolean ts_apply_repays_launch(const TsProblem *problem, const TsOp *op, const TsArray *operands,
                                       double launch_s);

/* ts_apply() of an elementwise operation that reads and writes `bytes` in all. */
TS_API double ts_estimate_stream_s(const TsProblem *problem, TsPlace place, double bytes, double launch_s);

/* ts_allreduce() of `bytes`, while the communicators that lie between this one's ranks do the same. It
 * follows the algorithm's own steps, and costs about log(comm.size). */
TS_API double ts_estimate_allreduce_s(const TsProblem *problem, TsComm comm, TsAllreduce algorithm,
                                      double bytes, double launch_s);

/* Every rank of `comm` sends `bytes` to its neighbour, as round a ring. */
TS_API double ts_estimate_shift_s(const TsProblem *problem, TsComm comm, double bytes);

G_END_DECLS
