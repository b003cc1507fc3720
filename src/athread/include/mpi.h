/* MPI, as SimGrid's SMPI declares it. Only the MPE may call it. */
#pragma once

#include <smpi/smpi.h>
