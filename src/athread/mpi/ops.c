/* MPI's predefined operations, and calling a program's own. */
#include "athread/mpi/ops.h"

#include <string.h>

#include "athread/mpi/buffers.h"
#include "athread/timing-only/messages.h"

typedef struct {
    MPI_User_function *function;
    gint64 commutes; /* as wide as the pointer, since rows are compared by their bytes */
} UserOp;

/* ---- Numbers. C has no other way to write one loop for a dozen types. ---- */

typedef void Combine(MPI_Op op, gconstpointer left, gpointer right, gint64 count);

#define CASE(Type, op, result)                                                     \
    case op:                                                                       \
        for (gint64 i = 0; i < count; i++) {                                       \
            Type a = ((const Type *)left)[i], b = ((Type *)right)[i]; /* NOLINT */ \
            ((Type *)right)[i] = (Type)(result);                      /* NOLINT */ \
        }                                                                          \
        break;
/* Integers wrap, as they do on the machine. */
#define FIELD(Type, Wrapping) \
    CASE(Type, MPI_SUM, (Wrapping)a + (Wrapping)b) CASE(Type, MPI_PROD, (Wrapping)a *(Wrapping)b)
#define ORDERED(Type)                      \
    CASE(Type, MPI_MAX, MAX(a, b))         \
    CASE(Type, MPI_MIN, MIN(a, b))         \
    CASE(Type, MPI_LAND, a != 0 && b != 0) \
    CASE(Type, MPI_LOR, a != 0 || b != 0) CASE(Type, MPI_LXOR, (a != 0) != (b != 0))
#define BITWISE(Type) CASE(Type, MPI_BAND, a &b) CASE(Type, MPI_BOR, a | b) CASE(Type, MPI_BXOR, a ^ b)
#define COMBINE(name, cases)                                                                \
    static void combine_##name(MPI_Op op, gconstpointer left, gpointer right, gint64 count) \
    {                                                                                       \
        switch (op) {                                                                       \
            cases                                                                           \
        }                                                                                   \
    }
#define INTEGER(name, Type) COMBINE(name, FIELD(Type, __uint128_t) ORDERED(Type) BITWISE(Type))
#define REAL(name, Type) COMBINE(name, FIELD(Type, Type) ORDERED(Type))
#define COMPLEX(name, Type) COMBINE(name, FIELD(Type, Type))

INTEGER(i8, gint8)
INTEGER(i16, gint16)
INTEGER(i32, gint32)
INTEGER(i64, gint64)
INTEGER(i128, __int128_t)
INTEGER(u8, guint8)
INTEGER(u16, guint16)
INTEGER(u32, guint32)
INTEGER(u64, guint64)
REAL(f32, float)
REAL(f64, double)
REAL(f128, long double)
COMPLEX(c64, float _Complex)
COMPLEX(c128, double _Complex)
COMPLEX(c256, long double _Complex)

static Combine *combiner_of(const TsMpiType *unit)
{
    /* By the binary logarithm of the size. */
    static Combine *const combiners[][6] = {
        [TS_MPI_BITS] = {combine_u8},
        [TS_MPI_SIGNED] = {combine_i8, combine_i16, combine_i32, combine_i64, combine_i128},
        [TS_MPI_UNSIGNED] = {combine_u8, combine_u16, combine_u32, combine_u64},
        [TS_MPI_REAL] = {[2] = combine_f32, combine_f64, combine_f128},
        [TS_MPI_COMPLEX] = {[3] = combine_c64, combine_c128, combine_c256}};
    return combiners[unit->arithmetic][g_bit_nth_lsf(unit->bytes, -1)];
}

static gboolean is_defined_on(MPI_Op op, const TsMpiType *unit)
{
    switch (unit->arithmetic) {
    case TS_MPI_BITS:
        return op >= MPI_BAND && op <= MPI_BXOR;
    case TS_MPI_SIGNED:
    case TS_MPI_UNSIGNED:
        return op <= MPI_BXOR;
    case TS_MPI_REAL:
        return op <= MPI_LXOR;
    case TS_MPI_COMPLEX:
        return op == MPI_SUM || op == MPI_PROD;
    case TS_MPI_PAIR:
        return op == MPI_MINLOC || op == MPI_MAXLOC;
    default:
        return FALSE;
    }
}

/* ---- Pairs, which are not aligned once they are packed ---- */

/* A long double holds each of them exactly. */
static long double read_number(const TsMpiType *type, const char *bytes)
{
    union {
        gint16 i16;
        gint32 i32;
        gint64 i64;
        float f32;
        double f64;
        long double f128;
    } number = {.f128 = 0};
    memcpy(&number, bytes, type->bytes);
    if (type->arithmetic == TS_MPI_REAL)
        return type->bytes == 4 ? number.f32 : type->bytes == 8 ? number.f64 : number.f128;
    return type->bytes == 2 ? number.i16 : type->bytes == 4 ? number.i32 : number.i64;
}

static void combine_pairs(MPI_Op op, const TsMpiType *pair, const char *left, char *right, gint64 count)
{
    const TsMpiType *value = g_array_index(pair->runs, TsMpiRun, 0).type;
    const TsMpiType *place = g_array_index(pair->runs, TsMpiRun, 1).type;
    for (gint64 i = 0; i < count; i++, left += pair->bytes, right += pair->bytes) {
        long double a = read_number(value, left), b = read_number(value, right);
        gboolean is_first =
            read_number(place, left + value->bytes) < read_number(place, right + value->bytes);
        if ((op == MPI_MINLOC ? a < b : a > b) || (a == b && is_first))
            memcpy(right, left, pair->bytes);
    }
}

/* ---- The program's own function, which expects elements to lie as their type says ---- */

/* Returns the block to free. It has room for whole extents, as the function may copy structures. */
static char *lay_out(TsMpiBuffer *buffer, gconstpointer packed)
{
    const TsMpiType *type = buffer->type;
    gint64 along = (buffer->count - 1) * ts_mpi_extent(type), alignment = G_MEM_ALIGN * 2;
    gint64 first = (MIN(type->true_lower, type->lower) + MIN(along, 0)) & -alignment;
    char *block = g_malloc0(MAX(type->true_upper, type->upper) + MAX(along, 0) - first);
    buffer->address = (gint64)block - first;
    ts_mpi_unpack(buffer, packed, buffer->bytes);
    return block;
}

static void call_function(TsProgramRank *rank, const TsMpiOp *op, TsMpiType *type, gconstpointer left,
                          gpointer right, int count)
{
    TsMpiBuffer in = {.count = count, .type = type, .bytes = count * type->bytes}, out = in;
    char *in_block = lay_out(&in, left), *out_block = lay_out(&out, right);
    /* It may have freed the handle since it began the reduction. */
    MPI_Datatype handle = ts_mpi_hand_over(rank, __MPI_TYPE, ts_mpi_hold(type));

    TsMpiCallback callback = ts_mpi_begin_callback(rank);
    rank->mpi->is_combining = TRUE;
    op->function((gpointer)in.address, (gpointer)out.address, &count, &(MPI_Datatype){handle});
    rank->mpi->is_combining = FALSE;
    ts_mpi_end_callback(rank, callback);

    ts_mpi_pack(&out, right);
    ts_mpi_take_back(rank, &handle);
    g_free(in_block);
    g_free(out_block);
}

/* ---- Either ---- */

int ts_mpi_op_find(TsProgramRank *rank, MPI_Op handle, const TsMpiType *type, TsMpiOp *op)
{
    const UserOp *own = ts_mpi_row(rank->mpi->ops, __MPI_OP, handle);
    if (own != NULL) {
        *op = (TsMpiOp){handle, own->function, own->commutes != 0};
        return MPI_SUCCESS;
    }
    *op = (TsMpiOp){handle, NULL, TRUE};
    TS_MPI_REQUIRE(handle >= MPI_MAX && handle <= MPI_MAXLOC, MPI_ERR_OP);
    if (type->bytes > 0 && (type->unit == NULL || !is_defined_on(handle, type->unit)))
        return ts_mpi_explain(rank, MPI_ERR_OP, "the operation is not defined on %s",
                              type->unit != NULL ? type->unit->object.name : "a mixture of types");
    return MPI_SUCCESS;
}

void ts_mpi_op_apply(TsProgramRank *rank, const TsMpiOp *op, TsMpiType *type, gconstpointer left,
                     gpointer right, gint64 count)
{
    const TsMpiType *unit = type->unit;
    if (count * type->bytes == 0)
        return;
    if (op->function != NULL)
        call_function(rank, op, type, left, right, (int)count);
    else if (unit->arithmetic == TS_MPI_PAIR)
        combine_pairs(op->handle, unit, left, right, count * type->bytes / unit->bytes);
    else
        combiner_of(unit)(op->handle, left, right, count * type->bytes / unit->bytes);
}

/* ---- Calls ---- */

static int create(TsProcessor *self, MPI_User_function *function, int commutes, MPI_Op *made)
{
    TS_MPI_REQUIRE(function != NULL, MPI_ERR_ARG);
    *made =
        ts_mpi_add_row(&self->rank->mpi->ops, __MPI_OP, &(UserOp){function, commutes != 0}, sizeof(UserOp));
    return MPI_SUCCESS;
}

static int free_op(TsProcessor *self, MPI_Op *handle)
{
    TS_MPI_REQUIRE(ts_mpi_row(self->rank->mpi->ops, __MPI_OP, *handle) != NULL, MPI_ERR_OP);
    *handle = MPI_OP_NULL;
    return MPI_SUCCESS;
}

static int ask_commutes(TsProcessor *self, MPI_Op handle, int *commutes)
{
    const UserOp *own = ts_mpi_row(self->rank->mpi->ops, __MPI_OP, handle);
    TS_MPI_REQUIRE(own != NULL || (handle >= MPI_MAX && handle <= MPI_NO_OP), MPI_ERR_OP);
    *commutes = own != NULL ? (int)own->commutes : handle <= MPI_MAXLOC;
    return MPI_SUCCESS;
}

static int reduce_locally(TsProcessor *self, const void *from, void *to, int count, MPI_Datatype type,
                          MPI_Op handle)
{
    TsProgramRank *rank = self->rank;
    TsMpiBuffer left = ts_mpi_buffer(rank, from, count, type), right = ts_mpi_buffer(rank, to, count, type);
    TsMpiOp op;
    TS_MPI_TRY(left.error);
    TS_MPI_TRY(right.error);
    TS_MPI_TRY(ts_mpi_op_find(rank, handle, left.type, &op));
    ts_mpi_buffer_use(rank, &left, TS_MPI_READS);
    ts_mpi_buffer_use(rank, &right, TS_MPI_WRITES);
    g_autofree char *operand = ts_mpi_packed_copy(&left), *result = ts_mpi_packed_copy(&right);
    ts_mpi_op_apply(rank, &op, left.type, operand, result, count);
    ts_mpi_unpack(&right, result, right.bytes);
    if (ts_buffer_is_uncomputed(rank, &left))
        ts_buffer_set_uncomputed(rank, &right, right.bytes, TRUE);
    ts_mpe_spend(rank->mpe, TS_TIME_NETWORK,
                 left.bytes / ts_machine_of(self)->mpi_add_bandwidth * rank->mpe->slowdown);
    return MPI_SUCCESS;
}

const TsImport ts_mpi_op_imports[] = {
    TS_MPI_IMPORT(MPI_Op_create, create),
    TS_MPI_IMPORT(MPI_Op_free, free_op),
    TS_MPI_IMPORT(MPI_Op_commutative, ask_commutes),
    TS_MPI_IMPORT(MPI_Reduce_local, reduce_locally),
    {NULL},
};
