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

/* `mark` is the decimal mark, '.' or ','; the other one, or a space, may group thousands. A currency
 * sign is passed over, (2.21) and 2.21- are negative, and 12% is 0.12.
 * The value is correctly rounded, and NaN for all but a number. */
TsCellKind ts_cell_parse(TsCell cell, char mark, double *value);

/* Parses the cells of `count` columns, and tells whether each was a number. */
gboolean ts_cells_parse(const TsCell *cells, const gint64 *columns, gint64 count, char mark, double *values);

/* Whether the cell is true or false, as programs and spreadsheets write them. Only then is `value` set, to 1
 * or 0. */
gboolean ts_cell_parse_flag(TsCell cell, double *value);

/* Whether the cell is a whole number in plain digits, at most 18 of them. */
gboolean ts_cell_parse_index(TsCell cell, gint64 *index);

/* The cell as UTF-8, with its doubled quotes undone, and plain spaces for no-break ones. */
char *ts_cell_string(TsCell cell);
/* A name, in a form that is equal however it was saved. */
char *ts_cell_key(TsCell cell);
/* As ts_cell_string(), for a message: short, and with no control characters. */
char *ts_cell_excerpt(TsCell cell);
