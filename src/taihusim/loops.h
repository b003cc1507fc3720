/* The cost of a loop from its instructions, so that it follows the latencies of the platform.
 *
 *     static const TsLoop scale = {.body = "x = load; x = float x FACTOR; store x", .ways = 4};
 *     return (TsCost){.cycles = ts_loop_cycles(&scale, values)};
 *
 * An instruction is "RESULT = KIND SOURCES" or "KIND SOURCES", with up to three sources, and semicolons part
 * them. Any other word names a register. The kinds:
 *
 *     float          add, multiply, multiply-add or compare
 *     divide         or a square root
 *     shuffle        also a select of floats or vectors
 *     integer        add, compare, shift, logic or select
 *     multiply       of integers
 *     load           a float or a vector, from LDM
 *     load-integer   from LDM
 *     message        a put or a get on a register bus
 *     store, branch
 *
 * The loop's own counter and branch are added, and all are put in order for the CPE's two pipes, as `taihusim
 * cc` orders compiled code. Nothing moves across a branch or a message, and no load or store across a store.
 * A register keeps its value from one round to the next. docs/machine.md has the pipeline's rules. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

typedef struct {
    const char *body; /* for one value */
    /* Rounds that run side by side, an instruction of each in turn; 0 is 1. Each has its own registers, apart
     * from those whose names begin with a capital. */
    int ways;
    gboolean by_vector;     /* a round takes a vector of values */
    double missed_branches; /* that go against their prediction, in a round */
} TsLoop;

/* The cycles that the loop takes over `values`, once it is steady, on the machine of the job that is being
 * checked or run. A body that cannot be read ends the run. It is scheduled only once. */
TS_API double ts_loop_cycles(const TsLoop *loop, double values);

/* In a CPE's program: cycles that belong to no operation, such as those of the loops round them. Without
 * a name, views show them as part of the arithmetic next to them. */
TS_API void ts_cpe_spend(TsCpe *cpe, const char *name, double cycles);

TS_API extern const TsLoop ts_loop_random;      /* ts_random() */
TS_API extern const TsLoop ts_loop_logarithm;   /* of one value at a time */
TS_API extern const TsLoop ts_loop_exponential; /* of vectors */

G_END_DECLS
