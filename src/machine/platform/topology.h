/* The shape of the network, from the `topology` and `topo_parameters` of a SimGrid cluster. */
#pragma once

#include "taihusim.h"

typedef struct {
    const char *name; /* for messages */
    gint64 nodes;
    /* The nodes under one lowest switch of a fat tree, in one group of a dragonfly, or in the whole of a
     * torus; and the links that leave them. */
    gint64 supernode_nodes, uplinks;
    /* As the TaihuLight's. Only such a network is cut down to the nodes in use. */
    gboolean is_two_level_tree;
} TsTopology;

/* Refuses whatever SimGrid would abort on, or route wrongly. A message begins with `place`. */
gboolean ts_topology_parse(const char *place, const char *kind, const char *parameters, TsTopology *topology,
                           GError **error);
