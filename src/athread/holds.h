/* Memory that a call keeps after it has returned, as MPI_Irecv does until its wait. check.h has the calls
 * that begin and end a hold. */
#pragma once

#include "athread/runtime.h"

/* Finds a use of bytes that are held. The cost is linear in the number of the rank's holds. */
void ts_holds_check(TsProcessor *self, TsRegion memory, gboolean writes);
