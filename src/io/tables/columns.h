/* Which of a file's columns are features, which holds the class, and what to call them. */
#pragma once

#include "io/dataset.h"
#include "io/source.h"

typedef enum {
    TS_COLUMN_FEATURE,
    TS_COLUMN_TRUTH,
    TS_COLUMN_UNUSED,
    TS_COLUMN_BLANK, /* unused because it is empty, so it must stay empty */
} TsColumnRole;

typedef struct {
    gint64 count;
    GStrv names;   /* or NULL */
    guint8 *roles; /* of TsColumnRole */
} TsColumns;

/* Every column is a feature, but for those that --drop and --truth-column name. Copies `names`. */
gboolean ts_columns_init(TsColumns *columns, gint64 count, GStrv names, const TsReadOptions *options,
                         const TsSource *source, GError **error);
void ts_columns_clear(TsColumns *columns);

/* "column 5", or "column 5 (class)". */
char *ts_column_title(const TsColumns *columns, gint64 column);
/* The first few of `list`, an array of gint64, and how many more there are. */
char *ts_column_titles(const TsColumns *columns, const GArray *list);
