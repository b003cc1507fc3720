/* Finds a table's delimiter and decimal mark from its first lines. */
#pragma once

#include "io/tables/cells.h"
#include "io/tables/columns.h"
#include "io/tables/lines.h"

typedef struct {
    char delimiter;          /* as for ts_cells_split() */
    char mark;               /* '.' or ',' */
    gboolean is_mark_unseen; /* the numbers so far are all whole, and the delimiter allows either mark */
} TsDialect;

/* `head` is an array of TsLine. With `of_words`, the table need hold no number. A `mark` that is set stays.
 */
gboolean ts_dialect_detect(TsDialect *dialect, const GArray *head, gboolean of_words, const TsSource *source,
                           GError **error);
/* While `is_mark_unseen`: refuses the first number with a mark if that may group thousands. */
gboolean ts_dialect_check_line(TsDialect *dialect, const TsLine *line, const TsCells *cells,
                               const TsColumns *columns, const TsSource *source, GError **error);
