/* The lines of a text file, without its comments and blank lines. LF, CRLF and CR all end a line. */
#pragma once

#include "io/source.h"

typedef struct {
    char *text;    /* NULL at the end of the file */
    gint64 number; /* from 1 */
} TsLine;

typedef struct {
    TsSource *source;
    gint64 passed; /* line ends so far */
} TsLines;

/* The text lasts until the next call. A line end inside quotes is part of the line. */
gboolean ts_lines_next(TsLines *lines, TsLine *line, GError **error);
