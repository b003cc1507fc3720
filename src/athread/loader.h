/* Loading a program: its prices on this machine, and a private copy of its code and globals for each rank. */
#pragma once

#include "athread/runtime.h"

/* Fills in the execution's sites, costs and prices. */
void ts_loader_prepare(TsExecution *execution);
/* Under --timing-only, all ranks get that of the first. */
void ts_loader_copy(TsProgramRank *rank);
