/* libtaihusim: write an algorithm as a program for one core group (CG) of a simulated Sunway TaihuLight.
 *
 * Each CG runs one rank. A rank issues steps: it launches mesh kernels on its 64 CPEs, works on its MPE, and
 * sends MPI messages. A step does its work and charges its time from the same sizes. In a run by shape every
 * array's `data` is NULL and the steps only charge. docs/steps.md is the guide to this header.
 *
 * A step that is misused ends the run with a message; steps return no errors. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define TS_API __attribute__((visibility("default")))

/* ---- Errors. The codes are the program's exit statuses. ---- */

#define TS_ERROR (ts_error_quark())
TS_API GQuark ts_error_quark(void);

typedef enum {
    TS_ERROR_FAILED = 1, /* failed while running */
    TS_ERROR_INPUT = 2,  /* bad usage, data or platform */
    TS_ERROR_FIT = 3,    /* the job does not fit the simulated machine */
} TsError;

/* ---- Arrays ---- */

typedef enum {
    TS_F32,  /* float */
    TS_F64,  /* double */
    TS_I32,  /* gint32 */
    TS_WIDE, /* TsWide; charged as one value of the job's precision */
    TS_BEST, /* TsBest; charged as one value and a 32-bit index */
} TsType;

/* A sum of about 106 bits, so that the order of its terms does not show in the rounded result. */
typedef struct {
    double high, low;
} TsWide;

/* A candidate in a search for the least value. Ties go to the lowest index; an index of -1 is no candidate.
 */
typedef struct {
    double value;
    gint64 index;
} TsBest;

/* A view of a row-major matrix. It does not own its data. */
typedef struct {
    gpointer data; /* NULL in a run by shape */
    TsType type;
    gint64 rows, columns;
    gint64 stride;    /* elements from one row to the next */
    gint64 first_row; /* of this view, in the array that it was cut from */
} TsArray;

/* The indices first .. first + size - 1. */
typedef struct {
    gint64 first, size;
} TsRange;

/* Part `part` of 0 .. total - 1 cut into `parts`. Shares differ by at most one; the first are the larger. */
TS_API TsRange ts_share(gint64 total, gint64 parts, gint64 part);

TS_API TsArray ts_array_rows(TsArray array, TsRange rows);
TS_API TsArray ts_array_columns(TsArray array, TsRange columns);
/* The elements of a packed array from `offset` on, seen as rows x columns. */
TS_API TsArray ts_array_reshape(TsArray array, gint64 offset, gint64 rows, gint64 columns);
TS_API gpointer ts_array_at(const TsArray *array, gint64 row, gint64 column);
/* One element of any type as a double (of a TsBest, its value). Inner loops should use ts_array_at(). */
TS_API double ts_array_get(const TsArray *array, gint64 row, gint64 column);
TS_API void ts_array_set(const TsArray *array, gint64 row, gint64 column, double value);

static inline void ts_wide_add(TsWide *sum, double term)
{
    double high = sum->high + term;
    double taken = high - sum->high;
    sum->low += (sum->high - (high - taken)) + (term - taken);
    sum->high = high;
}

/* ---- Random numbers, by counter: the same whichever rank asks, and in whatever order. ---- */

/* Uniform in (0, 1). */
TS_API double ts_random(guint64 seed, guint64 stream, guint64 index);

G_END_DECLS
