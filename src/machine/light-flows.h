/* Long messages among light actors. They take SimGrid's routes, and share its links as its model CM02 does:
 * after the route's latency, by max-min fairness, with shares in inverse proportion to that latency. */
#pragma once

#include <simgrid/forward.h>

#include <glib.h>

/* `arrived` is called when the last byte has. */
void ts_light_flow_start(sg_host_t from, sg_host_t to, gint64 bytes, void (*arrived)(gpointer data),
                         gpointer data);
/* Gives new rates to the flows that the latest starts and ends could affect. */
void ts_light_flows_settle(void);
