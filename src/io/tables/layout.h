/* Finds from a table's first lines where its data begins, and which columns hold numbers. */
#pragma once

#include "io/reader.h"
#include "io/tables/dialect.h"

typedef struct {
    gboolean has_numbers;      /* known even if the detection fails */
    gint64 last_line_above;    /* the number of the last title or header line, or 0 */
    gboolean begins_with_text; /* the first column holds words */
} TsLayout;

/* Sets up the reader's columns too. `head` is an array of TsLine. */
gboolean ts_layout_detect(TsLayout *found, TsReader *reader, const GArray *head, TsDialect dialect,
                          GError **error);
