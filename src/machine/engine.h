/* Starting SimGrid, and the few calls that its C interface lacks. There is one engine in a process. */
#pragma once

#include <simgrid/actor.h>

#include "taihusim.h"

G_BEGIN_DECLS

/* NULL, or what SimGrid found wrong with the platform. */
char *ts_engine_start(const char *platform_xml, gint64 actors, gboolean computes);
void ts_engine_spawn(sg_host_t host, void (*body)(gpointer data), gpointer data);
/* `on_deadlock` must not return. */
void ts_engine_run(void (*on_deadlock)(gpointer data), gpointer data);
/* The host or link "cg<number>-<part>". Its absence ends the run, with a message about the platform at
 * `path`. */
sg_host_t ts_part_host(const char *path, gint64 number, const char *part);
sg_link_t ts_part_link(const char *path, gint64 number, const char *part);
/* The sg_link_t between two hosts, in order. Their latencies are added to `latency_s`, unless it is NULL. */
GPtrArray *ts_engine_route(sg_host_t from, sg_host_t to, double *latency_s);

G_END_DECLS
