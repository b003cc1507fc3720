/* For --timing-only: what each node of the CPEs' code computes. The image has a row for every node of the
 * graph of values, and operands are nodes too; 0 is none. An instruction with more than two operands is a
 * chain of rows. */
#pragma once

#include <glib.h>

typedef enum {
    TS_OPERATION_PLAIN,    /* follows from the path alone, as the address of a local variable does */
    TS_OPERATION_CONSTANT, /* is `number` */
    TS_OPERATION_GLOBAL,   /* is the address of a global, or near it */
    TS_OPERATION_ARGUMENT, /* is that of the spawn */
    TS_OPERATION_FOREIGN,  /* comes from the C library, and so from anywhere */
    TS_OPERATION_INPUT,    /* is input `number` of a spawn. Only the runtime makes such rows */

    TS_OPERATION_LOAD,    /* from the address `a` */
    TS_OPERATION_STORE,   /* of `b`, to the address `a` */
    TS_OPERATION_CALLS,   /* the memory that the calls at `site` use; `a` is the sum of their pointers */
    TS_OPERATION_RECEIVE, /* a message, which is some part of `a` */
    TS_OPERATION_STEERS, /* no value: the time at `site` follows `a`, which is the value of node `b`. `number`
                            is the TsFlowKind */
    TS_OPERATION_BLOCK,  /* no value: a basic block, whose first segment is `number` */

    TS_OPERATION_EITHER, /* is `a`, or `b` if there is one. `a` comes first in time */
    TS_OPERATION_MIX,    /* is any function of both */

    /* Arithmetic on integers of `bits` bits. Each is held with its sign, but that of one bit is 0 or 1. */
    TS_OPERATION_ADD,
    TS_OPERATION_SUBTRACT,
    TS_OPERATION_MULTIPLY,
    TS_OPERATION_DIVIDE,
    TS_OPERATION_DIVIDE_UNSIGNED,
    TS_OPERATION_REMAINDER,
    TS_OPERATION_REMAINDER_UNSIGNED,
    TS_OPERATION_AND,
    TS_OPERATION_OR,
    TS_OPERATION_XOR,
    TS_OPERATION_SHIFT_LEFT,
    TS_OPERATION_SHIFT_RIGHT,
    TS_OPERATION_SHIFT_RIGHT_UNSIGNED,
    TS_OPERATION_TRUNCATE,
    TS_OPERATION_ZERO_EXTEND,
    TS_OPERATION_EQUAL,
    TS_OPERATION_LESS,
    TS_OPERATION_LESS_UNSIGNED,
} TsOperationKind;

typedef struct {
    guint8 kind;        /* a TsOperationKind */
    guint8 is_monotone; /* as an operand grows, so does the result, or the time; or it only falls */
    guint16 bits;       /* 0 for a load or a store of anything but an integer or a pointer */
    guint32 a, b;
    guint32 block; /* the node of the block that it stands in; 0 if that does not matter */
    guint32 site;
    guint32 unused;
    gint64 number;
} TsImageOperation;
