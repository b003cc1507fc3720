/* The contents of one CG's 64 LDMs, while a kernel carries the data or they are kept for the next. */
#pragma once

#include "replay/steps.h"

struct TsLdm {
    TsArray buffers[TS_CPES][TS_MAX_BUFFERS];
    char *memory;
    TsRegion whole[TS_CPES];
    TsHazards *hazards; /* under --check */
    const TsPlay *play; /* that uses it now */
};

/* With the recording's buffers, none of them written. */
TsLdm *ts_ldm_new(const TsRecording *recording);
void ts_ldm_free(TsLdm *ldm);
