/* Long messages among light actors. They share the links of their routes as SimGrid's model CM02 does:
 * after the route's latency, by max-min fairness, with shares in inverse proportion to that latency. */
#pragma once

#include "machine/network/routes.h"

void ts_light_flows_begin(const TsMachine *machine);
/* `arrived` is called when the last byte has. */
void ts_light_flow_start(TsNode from, TsNode to, gint64 bytes, void (*arrived)(gpointer data), gpointer data);
/* Gives new rates to the flows that the latest starts and ends could affect. */
void ts_light_flows_settle(void);
