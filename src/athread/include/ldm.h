/* The LDM heap, which slave.h declares. */
#pragma once

#include "slave.h"
