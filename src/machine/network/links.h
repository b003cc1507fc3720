/* How bytes get from one node to another. Routes are SimGrid's, and a long message is a flow on its network.
 * Two kinds of contention that SimGrid does not have are added on its clock: short messages queue for the
 * links of their route, and a node has limits of its own. */
#pragma once

#include "machine/engine.h"
#include "machine/platform/constants.h"

G_BEGIN_DECLS

typedef struct TsLinks TsLinks;

/* `hosts` are those of the nodes in use, and outlive it. With `merges`, like messages share a flow. */
TsLinks *ts_links_new(const TsMachine *machine, const sg_host_t *hosts, gint64 nodes, gboolean merges);

/* A short message takes its turn on each link of its route, among the other short ones. Returns when it
 * arrives, if it sets out at the engine's present. */
double ts_links_pass_short(TsLinks *links, gint64 from, gint64 to, gint64 bytes);

typedef struct TsLongMessage TsLongMessage;
struct TsLongMessage {
    gint64 from, to, bytes;
    double start_s;
    void (*arrived)(TsLongMessage *message);
    TsLongMessage *next; /* in its flow */
};

/* A long message shares the links of its route with all other flows. Each of its nodes also shares one
 * bandwidth evenly among the long messages that enter and leave it, and another among those that stay inside.
 * It has arrived when all are through with it. */
void ts_links_pass_long(TsLinks *links, TsLongMessage *message);

G_END_DECLS
