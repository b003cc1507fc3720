/* SMPI, for what the MPI of compiled programs leaves to it. */
#pragma once

#include <smpi/smpi.h>

#include "machine/network/mpe.h"

G_BEGIN_DECLS

/* Makes an actor for each rank of a placed system. In it, `body` may call MPI. */
void ts_smpi_start(TsSystem *system, gsize stack_bytes, void (*body)(TsMpe *mpe, gpointer data),
                   gpointer data);

G_END_DECLS
