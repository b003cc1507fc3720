/* Starting SimGrid, and the few calls that its C interface lacks. There is one engine in a process. */
#pragma once

#include <glib.h>
#include <simgrid/actor.h>

G_BEGIN_DECLS

/* NULL, or what SimGrid found wrong with the platform. */
char *ts_engine_start(const char *platform_xml, gint64 actors, gboolean computes);
void ts_engine_spawn(sg_host_t host, void (*body)(gpointer data), gpointer data);
/* `on_deadlock` must not return. */
void ts_engine_run(void (*on_deadlock)(void));
/* NULL if there is none. */
sg_link_t ts_engine_link(const char *name);
/* Link number `hop` on the route between two hosts, or NULL. */
sg_link_t ts_engine_route_link(sg_host_t from, sg_host_t to, guint hop);

G_END_DECLS
