/* The host's memory for actors. With a hundred thousand of them, page faults and page tables take as long as
 * the simulation does. Nothing here is given back: actors last as long as their process. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Has the kernel bring in the pages that so many ranks will touch. A thread does that while the caller loads
 * the platform; it must be joined before a stack is taken. */
GThread *ts_actor_memory_prepare(gint64 ranks, gsize stack_bytes);

/* Its lowest address. Only the pages that are touched are held. */
char *ts_actor_stack_new(gsize bytes, gboolean guarded);

G_END_DECLS
