/* Contention that SimGrid's network does not have: between a node's two directions, among the ranks of a
 * node, and among short messages, which are not flows of SimGrid's. */
#pragma once

#include "machine/network/routes.h"

G_BEGIN_DECLS

typedef struct TsLinks TsLinks;

TsLinks *ts_links_new(const TsMachine *machine, const TsTopology *topology, gint64 nodes);

/* A short message takes its turn on each link of its route, among the other short ones. Returns when it
 * arrives, if it sets out at the engine's present. */
double ts_links_pass_short(TsLinks *links, TsNode from, TsNode to, gint64 bytes);

/* A long message sets out now. Each of its nodes shares one bandwidth evenly among the long messages that
 * enter and leave it, and another among those that stay inside. */
void ts_links_begin_long(TsLinks *links, gint64 from, gint64 to, gint64 bytes);
/* How much longer `node` needs for the long messages of this size to `to` that had set out by `began_s`, if
 * no other joins them; 0 when it is through. */
double ts_links_long_left_s(TsLinks *links, gint64 node, gint64 to, gint64 bytes, double began_s);

G_END_DECLS
