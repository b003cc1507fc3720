/* Measurements of the real machine, as CSV files under a header. */
#pragma once

#include "taihusim.h"

typedef struct {
    char *path;
    GStrv columns;
    GPtrArray *rows; /* of GStrv, each as long as `columns` */
    GArray *lines;   /* of int, one for each row */
} TsSheet;

/* The file must have the columns that `needed` lists, as "a,b,c". */
TsSheet *ts_sheet_read(const char *path, const char *needed, GError **error);
/* The same for plain CSV that is part of the program. */
TsSheet *ts_sheet_parse(const char *path, const char *text, const char *needed, GError **error);
void ts_sheet_free(TsSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSheet, ts_sheet_free)

const char *ts_sheet_text(const TsSheet *sheet, guint row, const char *column);
gboolean ts_sheet_integer(const TsSheet *sheet, guint row, const char *column, gint64 most, gint64 *value,
                          GError **error);
/* A positive number, or NaN if the cell is empty. */
gboolean ts_sheet_measure(const TsSheet *sheet, guint row, const char *column, double *value, GError **error);
char *ts_sheet_place(const TsSheet *sheet, guint row, const char *column);
