/* The operations of the CPEs' code as one trial has wired them: each load has what it was seen to meet. */
#pragma once

#include "athread/timing-only/trial.h"

/* As a TsImageOperation. But none is an ARGUMENT or a RECEIVE, and a LOAD or CALLS has its value in `b`, as a
 * STORE does. What is known not to have been executed is PLAIN. */
typedef struct {
    TsOperationKind kind;
    guint bits;
    guint32 a, b;
    gint64 number;
    gboolean is_monotone;
    gboolean is_dead;         /* it was not executed */
    gboolean follows_address; /* of an access: another address might give another value */
    const TsFetch *fetch;     /* of an INPUT that is no argument */
} TsWire;

/* `rows` are the image's, and `spent_ticks` a trial's in each segment. */
static inline gboolean ts_operation_was_executed(const GArray *rows, const TsImageOperation *row,
                                                 const gint64 *spent_ticks)
{
    return row->block == 0 || spent_ticks[g_array_index(rows, TsImageOperation, row->block).number] > 0;
}

/* Of TsWire: one for each node, and more after them. The trial has been concluded with these inputs, of which
 * the first is the spawn's argument. */
GArray *ts_wires_of(const TsTimingTrial *trial, const gint64 *spent_ticks, const TsInputs *inputs);
