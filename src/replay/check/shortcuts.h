/* Holding a kernel's shortcut to its program: both run from the same arrays, and must leave them the same.
 *
 * While LDM is kept, a program may hold in it what the shortcut has put in main memory already. Such a
 * difference stands, and later shortcuts go on from their own side of it, until the LDM is given up. */
#pragma once

#include "replay/steps.h"

typedef struct TsShortcutTrial TsShortcutTrial;

/* Runs the shortcut, keeps what it wrote, and puts the arrays back as they were. */
TsShortcutTrial *ts_shortcut_try(TsRank *rank, TsRecording *recording, const TsLaunch *launch);
/* After the program has run, and done `work`. Frees the trial. */
void ts_shortcut_judge(TsShortcutTrial *trial, const TsWork *work);
/* Every difference that still stands is a finding. */
void ts_shortcuts_settle(TsRank *rank);
