/* The starts that choose samples far from each other. All the ranks of the start call one together. */
#pragma once

#include "draws.h"

void ts_start_plus_plus(const TsStart *start);
void ts_start_parallel(const TsStart *start);
