/* Times kernels on the one detailed CG of --resolution cg. That happens in a second process, with an engine
 * of its own, so that the main clock does not move. */
#pragma once

#include "machine/recording.h"

/* Before this process starts its own engine or any thread. */
void ts_timer_start(void);
/* Does nothing if no timer runs. */
void ts_timer_stop(void);

/* Kernels with the same steps are timed once. */
const TsMeshTime *ts_timer_time(const TsRecording *recording);

/* Starts this process's engine on the session's platform, or ends the run. */
void ts_load_platform(gboolean network, gint64 actors);
