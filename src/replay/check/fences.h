/* Running an operation on copies of its operands that have nothing around them, to see whether it overruns.
 */
#pragma once

#include "replay/rank.h"

typedef struct {
    const char *how; /* such as "writes before"; NULL if it kept to its operands */
    const char *remedy;
    int operand;
} TsOverrun;

/* Its operands get only what it wrote within them. The cost is that of copying them twice. */
TsOverrun ts_run_fenced(TsSession *session, const TsOp *op, const TsArray *operands, const double *scalars);
