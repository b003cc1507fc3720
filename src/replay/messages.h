/* Messages between ranks, beyond the steps of taihusim.h. */
#pragma once

#include "replay/rank.h"

/* A send and a receive at once, each optional (a peer of -1). `charged_bytes`, unless it is negative, stands
 * for the size of both. */
void ts_exchange(TsRank *rank, TsComm comm, gint64 to, TsArray sent, gint64 from, TsArray received,
                 gint64 charged_bytes);
