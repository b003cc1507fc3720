/* Datatypes: where the bytes of an element lie, and in which order they are packed. */
#pragma once

#include "athread/mpi/objects.h"

/* How a predefined type is computed with. Its size tells the rest. */
typedef enum {
    TS_MPI_OPAQUE,
    TS_MPI_BITS,
    TS_MPI_SIGNED,
    TS_MPI_UNSIGNED,
    TS_MPI_REAL,
    TS_MPI_COMPLEX,
    TS_MPI_PAIR, /* a value and its place, which are its two runs */
} TsMpiArithmetic;

typedef struct TsMpiType TsMpiType;

/* `blocks` at an even stride, each of `length` elements of `type`. */
typedef struct {
    TsMpiType *type;
    gint64 offset_bytes, length, blocks, stride_bytes;
} TsMpiRun;

struct TsMpiType {
    TsMpiObject object;
    gboolean is_committed;
    gint64 bytes, elements; /* that it packs; the elements are basic ones */
    gint64 lower, upper, true_lower, true_upper, alignment;
    gboolean has_lower, has_upper; /* a bound that the program has set overrides those of the data */
    gboolean is_dense;             /* the bytes of one element lie as they are packed */
    GArray *runs;                  /* those that have bytes; NULL in a basic type */
    const TsMpiType *unit;         /* the predefined type that all its bytes belong to, or NULL */

    TsMpiArithmetic arithmetic;
    int external_bytes; /* of a basic type in external32; 0 if that is not supported */

    /* As the program made it. */
    int combiner;
    GArray *integers, *addresses;
    GPtrArray *types;
};

static inline gint64 ts_mpi_extent(const TsMpiType *type)
{
    return type->upper - type->lower;
}

/* NULL if there is no such type. */
TsMpiType *ts_mpi_type(TsProgramRank *rank, MPI_Datatype handle);

/* An empty one, which grows by runs. */
TsMpiType *ts_mpi_type_new(int combiner);
void ts_mpi_type_add(TsMpiType *type, TsMpiRun run);
/* Rounds its extent up, as the compiler does that of a structure. */
void ts_mpi_type_pad(TsMpiType *type);
void ts_mpi_type_resize(TsMpiType *type, gint64 lower, gint64 extent);

/* Visits the pieces of `count` elements in the order in which they are packed. */
typedef struct TsMpiWalk TsMpiWalk;
struct TsMpiWalk {
    gint64 skipped_bytes,
        left_bytes;         /* of the packed bytes. `visit` may end the walk by clearing the second */
    gboolean by_basic_type; /* each piece then has elements of one basic type */
    void (*visit)(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type);
    gpointer data;
};

void ts_mpi_type_walk(const TsMpiType *type, gint64 address, gint64 count, TsMpiWalk *walk);
