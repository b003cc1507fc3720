/* Finds from a table's first lines where its data begins, and which columns hold numbers. */
#pragma once

#include "io/dialect.h"
#include "io/reader.h"

/* Sets up the reader's columns, and leaves in `head`, an array of TsLine, only the lines of data. */
gboolean ts_layout_detect(TsReader *reader, GArray *head, TsDialect dialect, GError **error);
