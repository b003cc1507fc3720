/* The hazards of a kernel, put into words: the kernel, the CPE, the buffer and the remedy. */
#pragma once

#include "replay/check/fences.h"
#include "replay/player.h"

/* The machine's checker for the play's LDM, which is made if that is new. */
TsHazards *ts_hazards_of_play(const TsPlay *play);

void ts_report_overrun(const TsPlay *play, int cpe, const TsStep *step, TsOverrun overrun);
/* The step's transfer clashes with `user`, which has the same main memory. */
void ts_report_unjoined(const TsPlay *play, int cpe, const TsStep *step, const char *user);
