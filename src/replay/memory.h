/* Main memory, beyond the steps of taihusim.h. */
#pragma once

#include "replay/rank.h"

/* Counts an array as held by the CG until ts_release(), and returns it. */
TsArray ts_rank_occupy(TsRank *rank, TsArray array);
/* As ts_allocate(), but not cleared. */
TsArray ts_rank_scratch(TsRank *rank, TsType type, gint64 rows, gint64 columns);
