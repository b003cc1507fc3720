/* Addresses and indices as sums, which tells how they move in a loop and whether two can overlap. */
#pragma once

#include "compiler/ir.h"

#define TS_MAX_TERMS 8

typedef struct {
    LLVMValueRef value;
    gint64 factor;
} TsTerm;

/* constant + the sum of factor x value. */
typedef struct {
    gint64 constant;
    int count;
    TsTerm terms[TS_MAX_TERMS];
} TsLinear;

/* Takes apart the arithmetic that `block` does for a value. What comes from elsewhere is one term. */
TsLinear ts_linear_of(LLVMValueRef value, LLVMBasicBlockRef block);
/* Whether the two differ by a constant. */
gboolean ts_linear_parallel(const TsLinear *a, const TsLinear *b);

#define TS_STRIDE_IRREGULAR G_MININT64 /* it does not change by the same amount in each round */
#define TS_STRIDE_UNKNOWN G_MAXINT64   /* it does, but not by a constant */

/* How much a value gains in each round of a loop that is one block. */
gint64 ts_stride_of(LLVMValueRef value, LLVMBasicBlockRef loop);
/* Whether such a loop ends by a count. */
gboolean ts_loop_is_counted(LLVMBasicBlockRef loop);

/* Whether two accesses are surely to different variables. As in sw5cc, their types prove nothing. */
gboolean ts_accesses_are_apart(LLVMValueRef a, LLVMValueRef b);
