/* MPI, which is SimGrid's SMPI. Only the MPE may call it. */
#pragma once

#include <smpi/smpi.h>
