/* Recording a kernel on all 64 CPEs. */
#pragma once

#include "replay/steps.h"

/* Records the program anew for some CPEs. The others are left with no steps. */
void ts_record_cpes(TsSession *session, const TsLaunch *launch, TsRecording *recording, TsGroup cpes);

/* The launch's recording, made at its first use by any rank. `keeps_ldm` says that other kernels rely on what
 * it leaves in LDM, or it on them. */
TsRecording *ts_recording_for(TsSession *session, const TsLaunch *launch, gboolean keeps_ldm);
