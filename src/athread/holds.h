/* Memory that a call keeps after it has returned, as MPI_Irecv does until its wait. check.h has the calls
 * that begin and end a hold. */
#pragma once

#include "athread/runtime.h"

typedef struct TsHold {
    GList link; /* among the rank's holds */
    TsProcessor *holder;
    const TsProgramPlace *place;
    const char *call;
    gboolean writes;
    gboolean is_growing;     /* it does not meet its own new bytes: a datatype may send the same ones twice */
    GArray *pieces;          /* of TsRegion. Those that follow each other evenly are one */
    const char *begin, *end; /* of them all */
} TsHold;

TsHold *ts_hold_new(TsProcessor *self, const char *call, gboolean writes);
void ts_hold_add(TsHold *hold, TsRegion block);
void ts_hold_free(TsHold *hold);

/* Finds a use of bytes that are held. The cost is linear in the number of the rank's holds. */
void ts_holds_check(TsProcessor *self, TsRegion memory, gboolean writes);
