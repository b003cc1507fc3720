/* Finds a table's delimiter and decimal mark from its first lines. */
#pragma once

#include "io/tables/lines.h"

typedef struct {
    char delimiter; /* as for ts_cells_split() */
    char mark;      /* '.' or ',' */
} TsDialect;

/* `head` is an array of TsLine. */
gboolean ts_dialect_detect(TsDialect *dialect, const GArray *head, const TsSource *source, GError **error);
