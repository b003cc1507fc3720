/* The files that have been given uncomputed values. Without --timing-only there are none. */
#pragma once

#include "athread/runtime.h"

#define TS_ANY_FILE (-1) /* in place of a descriptor */

void ts_file_spoil(const TsProgramRank *rank, int descriptor);
gboolean ts_file_is_spoilt(const TsProgramRank *rank, int descriptor);
