/* Where a processor is: the line that it is at, and the calls that have led there. */
#pragma once

#include "athread/runtime.h"

/* A line, as it is reached by one chain of calls, inlined or not. Places are interned. */
struct TsProgramPlace {
    TsSite site; /* its name gives the outermost call first, as in "slave.c:15: in cpe.h:17" */
    const TsProgramSite *line;
    const TsProgramPlace *caller; /* or NULL */
    const TsProgramSite *own;     /* the last line of the chain that is not in a header, if any is not */
};

/* Where it is now. The cost is linear in the depth of the calls. */
const TsProgramPlace *ts_place_of(const TsProcessor *self);
/* Where the function that it is in was called. NULL in main() or in a kernel. */
const TsProgramPlace *ts_caller_of(const TsProcessor *self);

static inline const char *ts_where(const TsProcessor *self)
{
    return ts_place_of(self)->site.name;
}
