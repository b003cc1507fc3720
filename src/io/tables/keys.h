/* Columns of numbers that measure nothing: row numbers, ids and classes. */
#pragma once

#include "io/reader.h"
#include "io/tables/head.h"

/* Leaves out, with a note, each feature that is one of them, and refuses one that only may be. It passes over
 * those of --keep, and never takes the only feature. */
gboolean ts_leave_out_keys(TsReader *reader, const TsHead *head, GError **error);

/* Whether the column numbers the rows, as 0, 1, 2... or 1, 2, 3... */
gboolean ts_counts_rows(const TsHead *head, gint64 column);
/* Whether a column's name is that of an id, or of a row number. */
gboolean ts_is_key_name(const char *name);
