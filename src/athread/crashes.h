/* A crash of the program, as a message with its line. */
#pragma once

#include "athread/runtime.h"

/* Call it on each thread that runs the program. */
void ts_crashes_catch(TsExecution *execution);
