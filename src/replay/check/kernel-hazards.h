/* The hazards of a kernel, put into words: the kernel, the CPE, the buffer and the remedy. */
#pragma once

#include "replay/check/fences.h"
#include "replay/player.h"

/* The machine's checker for the play's LDM, which is made if that is new. */
TsHazards *ts_watch_for_hazards(const TsPlay *play);

void ts_report_overstep(const TsPlay *play, int cpe, const TsStep *step, TsOverstep overstep);
/* The step's transfer clashes with `user`, which has the same main memory. */
void ts_report_unjoined(const TsPlay *play, int cpe, const TsStep *step, const char *user);
