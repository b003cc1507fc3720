/* Which of a file's columns are features, which holds the class, and what to call them. */
#pragma once

#include "io/dataset.h"
#include "io/source.h"

typedef enum {
    TS_COLUMN_FEATURE,
    TS_COLUMN_KEPT, /* a feature, whatever it looks like */
    TS_COLUMN_TRUTH,
    TS_COLUMN_UNUSED,
    TS_COLUMN_BLANK, /* unused because it is empty, so it must stay empty */
} TsColumnRole;

typedef struct {
    gint64 count;
    GStrv names;   /* or NULL */
    guint8 *roles; /* of TsColumnRole */
    GArray *order; /* of gint64: the features, if centroids dictate them; or NULL */
} TsColumns;

/* Every column is a feature, but for those that --drop and --truth-column name, or that the options' `like`
 * lacks. Copies `names`. */
gboolean ts_columns_init(TsColumns *columns, gint64 count, GStrv names, const TsReadOptions *options,
                         const TsSource *source, GError **error);
void ts_columns_clear(TsColumns *columns);

static inline gboolean ts_column_is_feature(const TsColumns *columns, gint64 column)
{
    return columns->roles[column] == TS_COLUMN_FEATURE || columns->roles[column] == TS_COLUMN_KEPT;
}

/* For each of `wanted`, its place among `names`, as an array of gint64; case counts only where it must. NULL
 * if one is not there just once, which `lacking` then points to. */
GArray *ts_names_find(GStrv wanted, GStrv names, const char **lacking);

/* "column 5", or "column 5 (class)". */
char *ts_column_title(const TsColumns *columns, gint64 column);
/* The first few of `list`, an array of gint64, and how many more there are. */
char *ts_column_titles(const TsColumns *columns, const GArray *list);
