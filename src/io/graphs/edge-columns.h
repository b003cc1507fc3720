/* What the columns of a list of edges hold. */
#pragma once

#include "io/tables/table.h"

typedef struct {
    gint64 ends[2];
    gint64 weight; /* or -1 */
} TsEdgeColumns;

/* Settles the header of an open table, names its columns, and chooses among them. */
gboolean ts_edge_columns_choose(TsEdgeColumns *chosen, TsTable *table, GError **error);
