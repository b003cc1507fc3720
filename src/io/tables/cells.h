/* The cells of a line of text, and what each one holds. */
#pragma once

#include "taihusim.h"

/* A piece of a line, without its padding and outer quotes. It has no NUL of its own. */
typedef struct {
    const char *text;
    gsize length;
} TsCell;

/* Reused from line to line. */
typedef struct {
    TsCell *at;
    gint64 count, capacity;
    gint64 filled; /* the count without the empty cells at the end */
} TsCells;

void ts_cells_clear(TsCells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsCells, ts_cells_clear)

/* A delimiter of ' ' stands for any run of spaces and tabs. " # " begins a comment.
 * Stops at one cell more than TS_MAX_COLUMNS. */
void ts_cells_split(TsCells *cells, const char *line, char delimiter);

typedef enum {
    TS_CELL_NUMBER, /* also nan and inf */
    TS_CELL_EMPTY,
    TS_CELL_MISSING, /* ?, NA and the like */
    TS_CELL_WORD,
} TsCellKind;

/* `mark` is the decimal mark, '.' or ','; the other one, or a space, may group thousands.
 * The value is correctly rounded, and NaN for all but a number. */
TsCellKind ts_cell_parse(TsCell cell, char mark, double *value);

/* Whether the cell is a whole number in plain digits, at most 18 of them. */
gboolean ts_cell_parse_index(TsCell cell, gint64 *index);

/* The cell as UTF-8, with its doubled quotes undone. */
char *ts_cell_string(TsCell cell);
/* The same for a message: short, and with no control characters. */
char *ts_cell_excerpt(TsCell cell);
