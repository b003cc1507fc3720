/* Main memory, beyond the steps of taihusim.h. */
#pragma once

#include "replay/rank.h"

/* As ts_allocate(), but not cleared. */
TsArray ts_rank_scratch(TsRank *rank, TsType type, gint64 rows, gint64 columns);
