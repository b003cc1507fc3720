/* A rank's further CGs, on its node. */
#pragma once

#include "athread/runtime.h"

/* Gives a rank that has been opened its other CGs, and a team with the thread of main(). */
void ts_node_open_cgs(TsProgramRank *rank);
