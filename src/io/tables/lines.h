/* The lines of a text file, without its blank lines. LF, CRLF and CR all end a line. */
#pragma once

#include "io/source.h"

typedef struct {
    char *text;          /* NULL at the end of the file */
    gint64 number;       /* from 1 */
    gboolean is_comment; /* it begins with # or %; only among TS_LINES_CSV_AND_COMMENTS */
} TsLine;

/* Some lines, for a note. */
typedef struct {
    gint64 count, first;
} TsLineTally;

static inline void ts_line_tally_add(TsLineTally *tally, gint64 number)
{
    tally->first = tally->count++ == 0 ? number : MIN(tally->first, number);
}

typedef enum {
    TS_LINES_CSV,              /* a line end inside quotes is part of the line, and comments are skipped */
    TS_LINES_CSV_AND_COMMENTS, /* the same, with the comments */
    TS_LINES_PLAIN,            /* neither quotes nor # mean anything */
} TsLineSyntax;

#define TS_MAX_HEAD_LINES 1000

typedef struct {
    TsSource *source;
    TsLineSyntax syntax;
    void (*rewrite)(char *text); /* may shorten each line before anyone sees it; or NULL */
    gint64 passed;               /* line ends so far */
    GArray *head;                /* of TsLine: those of ts_lines_look_ahead() */
    guint replayed;              /* of those */
} TsLines;

void ts_lines_clear(TsLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsLines, ts_lines_clear)

/* Fills `head` with the next TS_MAX_HEAD_LINES lines, or 512 KiB of longer ones, not counting comments.
 * ts_lines_next() still gives each of them. */
gboolean ts_lines_look_ahead(TsLines *lines, GError **error);
/* The text lasts until the next call. */
gboolean ts_lines_next(TsLines *lines, TsLine *line, GError **error);
/* The same, skipping the lines whose first sign is one of `comment_signs`, and each line's indent. */
gboolean ts_lines_next_content(TsLines *lines, const char *comment_signs, TsLine *line, GError **error);

/* Sets a TS_ERROR_INPUT that begins "FILE: line 3: ", and returns FALSE. */
gboolean ts_line_fail(const TsSource *source, const TsLine *line, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
