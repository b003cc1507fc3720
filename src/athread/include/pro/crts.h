/* The SW26010-Pro's library, for whichever side this file is compiled for. */
#pragma once

#ifdef __sw_slave__
#include "slave.h"
#else
#include "athread.h"
#endif
