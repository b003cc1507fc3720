/* Running a recording on a mesh. */
#pragma once

#include "replay/ldm.h"

typedef struct {
    TsRank *rank;
    const TsRecording *recording;
    const TsLaunch *launch;
    TsMesh *mesh;
    /* With an LDM, the CPEs carry the data, and no round is skipped. With `even_rounds` (see counts.h), loops
     * that follow the data do so by what a shortcut has left in main memory. With neither, they make the
     * rounds that they assume. */
    TsLdm *ldm;
    const gint64 *even_rounds;
    TsMeshLog *log; /* optional */
} TsPlaySetting;

/* All that the setting points to must last until the play ends. */
TsPlay *ts_play_begin(const TsPlaySetting *setting);
/* Up to a time in the kernel, which may be infinite. */
void ts_play_until(TsPlay *play, double until_s);
/* Plays the rest. `work` may be NULL; it gets what the machine counted, which leaves out any skipped rounds.
 */
TsMeshTime ts_play_end(TsPlay *play, TsWork *work);
