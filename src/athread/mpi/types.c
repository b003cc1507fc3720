/* The layout of datatypes, and the predefined ones. A type is a tree of runs, so its cost does not grow with
 * its counts. */
#include "athread/mpi/types.h"

/* ---- Building ---- */

static void clear_type(gpointer data)
{
    TsMpiType *type = data;
    for (guint i = 0; i < type->runs->len; i++)
        ts_mpi_release(g_array_index(type->runs, TsMpiRun, i).type);
    g_array_unref(type->runs);
    g_array_unref(type->integers);
    g_array_unref(type->addresses);
    g_ptr_array_unref(type->types);
}

TsMpiType *ts_mpi_type_new(int combiner)
{
    TsMpiType *type = ts_mpi_object_new(sizeof *type, clear_type);
    type->alignment = 1;
    type->is_dense = TRUE;
    type->combiner = combiner;
    type->runs = g_array_new(FALSE, FALSE, sizeof(TsMpiRun));
    type->integers = g_array_new(FALSE, FALSE, sizeof(int));
    type->addresses = g_array_new(FALSE, FALSE, sizeof(MPI_Aint));
    type->types = g_ptr_array_new_with_free_func(ts_mpi_release);
    return type;
}

/* `first` and `last` are the lowest and the highest address of an element of `part`. */
static void widen_bounds(TsMpiType *type, const TsMpiType *part, gint64 first, gint64 last)
{
    gboolean moves_lower = part->has_lower || (part->bytes > 0 && !type->has_lower);
    gboolean moves_upper = part->has_upper || (part->bytes > 0 && !type->has_upper);
    /* The first bound replaces what there was, and so does the first that the program has set. */
    gboolean keeps_lower = type->has_lower || (type->bytes > 0 && !part->has_lower);
    gboolean keeps_upper = type->has_upper || (type->bytes > 0 && !part->has_upper);
    if (moves_lower)
        type->lower = keeps_lower ? MIN(type->lower, first + part->lower) : first + part->lower;
    if (moves_upper)
        type->upper = keeps_upper ? MAX(type->upper, last + part->upper) : last + part->upper;
    type->has_lower |= part->has_lower;
    type->has_upper |= part->has_upper;
}

static gboolean is_dense(const TsMpiRun *run)
{
    const TsMpiType *part = run->type;
    return part->is_dense && (run->length == 1 || ts_mpi_extent(part) == part->bytes) &&
           (run->blocks == 1 || run->stride_bytes == run->length * part->bytes);
}

void ts_mpi_type_add(TsMpiType *type, TsMpiRun run)
{
    const TsMpiType *part = run.type;
    if (run.blocks == 0 || run.length == 0)
        return;
    gint64 across = (run.blocks - 1) * run.stride_bytes, along = (run.length - 1) * ts_mpi_extent(part);
    gint64 first = run.offset_bytes + MIN(across, 0) + MIN(along, 0);
    gint64 last = run.offset_bytes + MAX(across, 0) + MAX(along, 0);
    widen_bounds(type, part, first, last);
    if (part->bytes == 0)
        return;

    if (type->bytes == 0) {
        type->true_lower = type->true_upper = first + part->true_lower;
        type->unit = part->unit;
    }
    type->is_dense &= is_dense(&run) && first + part->true_lower == type->true_upper;
    type->true_lower = MIN(type->true_lower, first + part->true_lower);
    type->true_upper = MAX(type->true_upper, last + part->true_upper);
    type->unit = type->unit == part->unit ? part->unit : NULL;
    type->alignment = MAX(type->alignment, part->alignment);
    type->bytes += run.blocks * run.length * part->bytes;
    type->elements += run.blocks * run.length * part->elements;
    ts_mpi_hold(run.type);
    g_array_append_val(type->runs, run);
}

void ts_mpi_type_pad(TsMpiType *type)
{
    gint64 beyond = ts_mpi_extent(type) % type->alignment;
    if (beyond > 0 && !type->has_lower && !type->has_upper)
        type->upper += type->alignment - beyond;
}

void ts_mpi_type_resize(TsMpiType *type, gint64 lower, gint64 extent)
{
    type->lower = lower;
    type->upper = lower + extent;
    type->has_lower = type->has_upper = TRUE;
}

/* ---- The predefined ones, which a rank makes when it first names them ---- */

typedef struct {
    const char *name;
    TsMpiArithmetic arithmetic;
    int bytes, external_bytes;
    MPI_Datatype value, place; /* of a pair */
} Predefined;

#define BASIC(name, arithmetic, bytes, external_bytes) \
    [TS_MPI_NUMBER(name)] = {#name, TS_MPI_##arithmetic, bytes, external_bytes}
#define PAIR(name, value, place) [TS_MPI_NUMBER(name)] = {#name, TS_MPI_PAIR, 0, 0, value, place}

static const Predefined predefined[] = {
    BASIC(MPI_CHAR, SIGNED, 1, 1),
    BASIC(MPI_SIGNED_CHAR, SIGNED, 1, 1),
    BASIC(MPI_UNSIGNED_CHAR, UNSIGNED, 1, 1),
    BASIC(MPI_BYTE, BITS, 1, 1),
    BASIC(MPI_PACKED, OPAQUE, 1, 1),
    BASIC(MPI_WCHAR, UNSIGNED, 4, 2),
    BASIC(MPI_SHORT, SIGNED, 2, 2),
    BASIC(MPI_UNSIGNED_SHORT, UNSIGNED, 2, 2),
    BASIC(MPI_INT, SIGNED, 4, 4),
    BASIC(MPI_UNSIGNED, UNSIGNED, 4, 4),
    BASIC(MPI_LONG, SIGNED, 8, 4),
    BASIC(MPI_UNSIGNED_LONG, UNSIGNED, 8, 4),
    BASIC(MPI_LONG_LONG_INT, SIGNED, 8, 8),
    BASIC(MPI_UNSIGNED_LONG_LONG, UNSIGNED, 8, 8),
    BASIC(MPI_FLOAT, REAL, 4, 4),
    BASIC(MPI_DOUBLE, REAL, 8, 8),
    BASIC(MPI_LONG_DOUBLE, REAL, 16, 0),
    BASIC(MPI_C_BOOL, UNSIGNED, 1, 1),
    BASIC(MPI_INT8_T, SIGNED, 1, 1),
    BASIC(MPI_INT16_T, SIGNED, 2, 2),
    BASIC(MPI_INT32_T, SIGNED, 4, 4),
    BASIC(MPI_INT64_T, SIGNED, 8, 8),
    BASIC(MPI_UINT8_T, UNSIGNED, 1, 1),
    BASIC(MPI_UINT16_T, UNSIGNED, 2, 2),
    BASIC(MPI_UINT32_T, UNSIGNED, 4, 4),
    BASIC(MPI_UINT64_T, UNSIGNED, 8, 8),
    BASIC(MPI_C_COMPLEX, COMPLEX, 8, 8),
    BASIC(MPI_C_DOUBLE_COMPLEX, COMPLEX, 16, 16),
    BASIC(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, 32, 0),
    BASIC(MPI_AINT, SIGNED, 8, 8),
    BASIC(MPI_OFFSET, SIGNED, 8, 8),
    BASIC(MPI_COUNT, SIGNED, 8, 8),
    BASIC(MPI_CXX_BOOL, UNSIGNED, 1, 1),
    BASIC(MPI_CXX_FLOAT_COMPLEX, COMPLEX, 8, 8),
    BASIC(MPI_CXX_DOUBLE_COMPLEX, COMPLEX, 16, 16),
    BASIC(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, 32, 0),
    BASIC(MPI_CHARACTER, SIGNED, 1, 1),
    BASIC(MPI_LOGICAL, SIGNED, 4, 4),
    BASIC(MPI_INTEGER, SIGNED, 4, 4),
    BASIC(MPI_INTEGER1, SIGNED, 1, 1),
    BASIC(MPI_INTEGER2, SIGNED, 2, 2),
    BASIC(MPI_INTEGER4, SIGNED, 4, 4),
    BASIC(MPI_INTEGER8, SIGNED, 8, 8),
    BASIC(MPI_INTEGER16, SIGNED, 16, 16),
    BASIC(MPI_REAL, REAL, 4, 4),
    BASIC(MPI_REAL4, REAL, 4, 4),
    BASIC(MPI_REAL8, REAL, 8, 8),
    BASIC(MPI_REAL16, REAL, 16, 0),
    BASIC(MPI_DOUBLE_PRECISION, REAL, 8, 8),
    BASIC(MPI_COMPLEX, COMPLEX, 8, 8),
    BASIC(MPI_DOUBLE_COMPLEX, COMPLEX, 16, 16),
    BASIC(MPI_COMPLEX8, COMPLEX, 8, 8),
    BASIC(MPI_COMPLEX16, COMPLEX, 16, 16),
    BASIC(MPI_COMPLEX32, COMPLEX, 32, 0),
    PAIR(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT),
    PAIR(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT),
    PAIR(MPI_LONG_INT, MPI_LONG, MPI_INT),
    PAIR(MPI_SHORT_INT, MPI_SHORT, MPI_INT),
    PAIR(MPI_2INT, MPI_INT, MPI_INT),
    PAIR(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT),
    PAIR(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER),
    PAIR(MPI_2REAL, MPI_REAL, MPI_REAL),
    PAIR(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION),
    BASIC(MPI_LB, OPAQUE, 0, 0),
    BASIC(MPI_UB, OPAQUE, 0, 0),
};

static TsMpiType *new_basic(const Predefined *row, MPI_Datatype handle)
{
    TsMpiType *type = ts_mpi_object_new(sizeof *type, NULL);
    type->bytes = type->upper = type->true_upper = row->bytes;
    type->elements = row->bytes > 0;
    type->alignment = MAX(row->arithmetic == TS_MPI_COMPLEX ? row->bytes / 2 : row->bytes, 1);
    type->has_lower = handle == MPI_LB;
    type->has_upper = handle == MPI_UB;
    type->is_dense = TRUE;
    type->external_bytes = row->external_bytes;
    type->combiner = MPI_COMBINER_NAMED;
    return type;
}

static TsMpiType *new_pair(TsMpiType *value, TsMpiType *place)
{
    TsMpiType *type = ts_mpi_type_new(MPI_COMBINER_NAMED);
    ts_mpi_type_add(type, (TsMpiRun){.type = value, .length = 1, .blocks = 1});
    ts_mpi_type_add(
        type,
        (TsMpiRun){.type = place, .offset_bytes = MAX(value->bytes, place->bytes), .length = 1, .blocks = 1});
    ts_mpi_type_pad(type);
    return type;
}

TsMpiType *ts_mpi_type(TsProgramRank *rank, MPI_Datatype handle)
{
    TsMpiType *type = ts_mpi_find(rank, __MPI_TYPE, handle);
    if (type != NULL || handle < MPI_CHAR ||
        handle >= __MPI_HANDLE(__MPI_TYPE, (int)G_N_ELEMENTS(predefined)))
        return type;
    const Predefined *row = &predefined[TS_MPI_NUMBER(handle)];
    type = row->arithmetic == TS_MPI_PAIR
               ? new_pair(ts_mpi_type(rank, row->value), ts_mpi_type(rank, row->place))
               : new_basic(row, handle);
    type->arithmetic = row->arithmetic;
    type->unit = type;
    type->is_committed = TRUE;
    return ts_mpi_predefine(rank, handle, type, row->name);
}

/* ---- Walking ---- */

/* How many of `count` things of that size are skipped whole. */
static gint64 skip(TsMpiWalk *walk, gint64 bytes, gint64 count)
{
    gint64 skipped = walk->skipped_bytes < bytes ? 0 : MIN(walk->skipped_bytes / bytes, count);
    walk->skipped_bytes -= skipped * bytes;
    return skipped;
}

static void visit(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type)
{
    gint64 skipped = MIN(walk->skipped_bytes, bytes), taken = MIN(bytes - skipped, walk->left_bytes);
    walk->skipped_bytes -= skipped;
    walk->left_bytes -= taken;
    if (taken > 0)
        walk->visit(walk, address + skipped, taken, type);
}

static void walk_runs(const TsMpiType *type, gint64 address, TsMpiWalk *walk)
{
    for (guint i = 0; i < type->runs->len && walk->left_bytes > 0; i++) {
        const TsMpiRun *run = &g_array_index(type->runs, TsMpiRun, i);
        for (gint64 block = skip(walk, run->length * run->type->bytes, run->blocks);
             block < run->blocks && walk->left_bytes > 0; block++)
            ts_mpi_type_walk(run->type, address + run->offset_bytes + block * run->stride_bytes, run->length,
                             walk);
    }
}

void ts_mpi_type_walk(const TsMpiType *type, gint64 address, gint64 count, TsMpiWalk *walk)
{
    gboolean is_one_piece = walk->by_basic_type ? type->runs == NULL : type->is_dense;
    gint64 extent = ts_mpi_extent(type);
    if (type->bytes == 0)
        return;
    if (is_one_piece && extent == type->bytes) {
        visit(walk, address + type->true_lower, count * type->bytes, type);
        return;
    }
    for (gint64 i = skip(walk, type->bytes, count); i < count && walk->left_bytes > 0; i++) {
        if (is_one_piece)
            visit(walk, address + i * extent + type->true_lower, type->bytes, type);
        else
            walk_runs(type, address + i * extent, walk);
    }
}
