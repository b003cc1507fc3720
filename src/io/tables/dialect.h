/* Finds a table's delimiter and decimal mark from its first lines. */
#pragma once

#include "io/tables/lines.h"

typedef struct {
    char delimiter; /* as for ts_cells_split() */
    char mark;      /* '.' or ',' */
} TsDialect;

/* `head` is an array of TsLine. With `of_words`, the table need hold no number. A `mark` that is set stays.
 */
gboolean ts_dialect_detect(TsDialect *dialect, const GArray *head, gboolean of_words, const TsSource *source,
                           GError **error);
