/* The order in which instructions issue. Compiled code and the built-in loops are both put in order here, and
 * then priced by pipeline.h. */
#pragma once

#include "machine/mesh/pipeline.h"

/* Instructions with no branch, message or call before the last. No register is written twice. */
typedef struct {
    const TsInstruction *instructions;
    int count;
    gboolean is_closed;    /* by its last instruction, which stays last */
    gboolean is_loop_body; /* so a value from outside holds its register throughout */
    /* Whether two of them must keep their order, though the later does not read the earlier's result. */
    gboolean (*must_precede)(gconstpointer data, int earlier, int later);
    /* Whether one works on vectors. Without this, all do but those on integers. */
    gboolean (*is_on_vectors)(gconstpointer data, int index);
    gconstpointer data;
} TsStraightCode;

/* In an order, the two instructions that move a value out of the registers and back. */
enum {
    TS_SPILL_STORE = -1,
    TS_SPILL_LOAD = -2
};

/* Orders the code for the latencies of `machine`. Returns an array of int: the instructions' indices, with
 * spills among them if the registers run out. The cost is quadratic in `count`. */
GArray *ts_schedule_code(const TsMachine *machine, const TsStraightCode *code);

static inline TsInstructionKind ts_spill_kind(int spill)
{
    return spill == TS_SPILL_STORE ? TS_INSTRUCTION_STORE : TS_INSTRUCTION_LOAD;
}
