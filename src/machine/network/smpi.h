/* SimGrid's MPI on this machine's network, for compiled programs. Its messages cost what those of network.c
 * do. */
#pragma once

#include "machine/network/mpe.h"

G_BEGIN_DECLS

/* Makes an actor for each rank of a placed system. In it, `body` may call MPI. */
void ts_smpi_start(TsSystem *system, gsize stack_bytes, void (*body)(TsMpe *mpe, gpointer data),
                   gpointer data);
/* Stops the calling rank for good. It stays an actor, as others may still address it. */
G_GNUC_NORETURN void ts_smpi_retire(TsMpe *mpe);
/* SMPI charges the receiver only for an eager message. This adds the cost of one that waited for both ends.
 */
void ts_smpi_received(TsMpe *mpe, gint64 bytes);
/* The MPE copies or adds inside a call of MPI. */
void ts_smpi_work(const TsMpe *mpe, double seconds);

G_END_DECLS
