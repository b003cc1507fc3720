/* The calls that make datatypes, free them and ask about them. */
#include "athread/mpi/attributes.h"
#include "athread/mpi/types.h"

/* A new type that remembers its arguments for MPI_Type_get_contents, which begin with these. */
#define NEW_TYPE(combiner, old, ...) \
    new_type(combiner, old, (int[]){__VA_ARGS__}, G_N_ELEMENTS(((int[]){__VA_ARGS__})))

static TsMpiType *new_type(int combiner, TsMpiType *old, const int *integers, guint count)
{
    TsMpiType *type = ts_mpi_type_new(combiner);
    g_array_append_vals(type->integers, integers, count);
    if (old != NULL)
        g_ptr_array_add(type->types, ts_mpi_hold(old));
    return type;
}

static int hand_over(TsProcessor *self, TsMpiType *type, MPI_Datatype *made)
{
    *made = ts_mpi_hand_over(self->rank, __MPI_TYPE, type);
    return MPI_SUCCESS;
}

static void add_block(TsMpiType *type, TsMpiType *old, gint64 offset_bytes, gint64 length)
{
    ts_mpi_type_add(type,
                    (TsMpiRun){.type = old, .offset_bytes = offset_bytes, .length = length, .blocks = 1});
}

/* ---- Even ones ---- */

static int make_contiguous(TsProcessor *self, int count, MPI_Datatype handle, MPI_Datatype *made)
{
    TsMpiType *old = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(old != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT);
    TsMpiType *type = NEW_TYPE(MPI_COMBINER_CONTIGUOUS, old, count);
    add_block(type, old, 0, count);
    return hand_over(self, type, made);
}

static int make_strided(TsProcessor *self, int combiner, int count, int length, MPI_Aint stride,
                        MPI_Datatype handle, MPI_Datatype *made)
{
    TsMpiType *old = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(old != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT);
    TS_MPI_REQUIRE(length >= 0, MPI_ERR_ARG);
    TsMpiType *type = NEW_TYPE(combiner, old, count, length);
    if (combiner == MPI_COMBINER_VECTOR) {
        g_array_append_vals(type->integers, &(int){(int)stride}, 1);
        stride *= ts_mpi_extent(old);
    } else {
        g_array_append_val(type->addresses, stride);
    }
    ts_mpi_type_add(type, (TsMpiRun){.type = old, .length = length, .blocks = count, .stride_bytes = stride});
    return hand_over(self, type, made);
}

static int make_vector(TsProcessor *self, int count, int length, int stride, MPI_Datatype old,
                       MPI_Datatype *made)
{
    return make_strided(self, MPI_COMBINER_VECTOR, count, length, stride, old, made);
}

static int make_hvector(TsProcessor *self, int count, int length, MPI_Aint stride_bytes, MPI_Datatype old,
                        MPI_Datatype *made)
{
    return make_strided(self, MPI_COMBINER_HVECTOR, count, length, stride_bytes, old, made);
}

static int make_resized(TsProcessor *self, MPI_Datatype handle, MPI_Aint lower, MPI_Aint extent,
                        MPI_Datatype *made)
{
    TsMpiType *old = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(old != NULL, MPI_ERR_TYPE);
    TsMpiType *type = new_type(MPI_COMBINER_RESIZED, old, NULL, 0);
    g_array_append_val(type->addresses, lower);
    g_array_append_val(type->addresses, extent);
    add_block(type, old, 0, 1);
    ts_mpi_type_resize(type, lower, extent);
    return hand_over(self, type, made);
}

static int duplicate(TsProcessor *self, MPI_Datatype handle, MPI_Datatype *made)
{
    TsMpiType *old = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(old != NULL, MPI_ERR_TYPE);
    TsMpiType *type = new_type(MPI_COMBINER_DUP, old, NULL, 0);
    add_block(type, old, 0, 1);
    type->is_committed = old->is_committed;
    hand_over(self, type, made);
    return ts_mpi_attributes_copy(self->rank, &old->object, made);
}

/* ---- Fortran's kinds: the smallest type with so many decimal digits, and so large an exponent ---- */

static int make_kind(TsProcessor *self, int combiner, int digits, int range, MPI_Datatype *made)
{
    static const struct {
        int combiner, digits, range;
        MPI_Datatype type;
    } kinds[] = {
        {MPI_COMBINER_F90_REAL, 6, 37, MPI_REAL4},       {MPI_COMBINER_F90_REAL, 15, 307, MPI_REAL8},
        {MPI_COMBINER_F90_COMPLEX, 6, 37, MPI_COMPLEX8}, {MPI_COMBINER_F90_COMPLEX, 15, 307, MPI_COMPLEX16},
        {MPI_COMBINER_F90_INTEGER, 0, 2, MPI_INTEGER1},  {MPI_COMBINER_F90_INTEGER, 0, 4, MPI_INTEGER2},
        {MPI_COMBINER_F90_INTEGER, 0, 9, MPI_INTEGER4},  {MPI_COMBINER_F90_INTEGER, 0, 18, MPI_INTEGER8}};
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].combiner != combiner || kinds[i].digits < digits || kinds[i].range < range)
            continue;
        TsMpiType *type = combiner == MPI_COMBINER_F90_INTEGER ? NEW_TYPE(combiner, NULL, range)
                                                               : NEW_TYPE(combiner, NULL, digits, range);
        add_block(type, ts_mpi_type(self->rank, kinds[i].type), 0, 1);
        type->is_committed = TRUE;
        return hand_over(self, type, made);
    }
    return MPI_ERR_ARG;
}

static int make_real(TsProcessor *self, int digits, int range, MPI_Datatype *made)
{
    return make_kind(self, MPI_COMBINER_F90_REAL, digits, range, made);
}

static int make_complex(TsProcessor *self, int digits, int range, MPI_Datatype *made)
{
    return make_kind(self, MPI_COMBINER_F90_COMPLEX, digits, range, made);
}

static int make_integer(TsProcessor *self, int range, MPI_Datatype *made)
{
    return make_kind(self, MPI_COMBINER_F90_INTEGER, 0, range, made);
}

/* ---- Listed ones ---- */

/* Each list has a value for each block. Where one is NULL, the member after it serves. */
typedef struct {
    int count;
    const int *lengths;
    int length;
    const int *places;
    const MPI_Aint *offsets_bytes;
    const MPI_Datatype *types;
    MPI_Datatype type;
} Listing;

static int make_listed(TsProcessor *self, int combiner, Listing list, MPI_Datatype *made)
{
    gboolean is_struct = combiner == MPI_COMBINER_STRUCT;
    gboolean is_even = combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    TsMpiType *old = ts_mpi_type(self->rank, list.type);
    TS_MPI_REQUIRE(old != NULL || is_struct, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(list.count >= 0, MPI_ERR_COUNT);
    for (int i = 0; i < list.count; i++) {
        TS_MPI_REQUIRE((is_even ? list.length : list.lengths[i]) >= 0, MPI_ERR_ARG);
        TS_MPI_REQUIRE(!is_struct || ts_mpi_type(self->rank, list.types[i]) != NULL, MPI_ERR_TYPE);
    }

    TsMpiType *type = NEW_TYPE(combiner, old, list.count);
    g_array_append_vals(type->integers, is_even ? &list.length : list.lengths, is_even ? 1 : list.count);
    if (list.places != NULL)
        g_array_append_vals(type->integers, list.places, list.count);
    else
        g_array_append_vals(type->addresses, list.offsets_bytes, list.count);
    for (int i = 0; i < list.count; i++) {
        if (is_struct) {
            old = ts_mpi_type(self->rank, list.types[i]);
            g_ptr_array_add(type->types, ts_mpi_hold(old));
        }
        add_block(type, old,
                  list.places != NULL ? list.places[i] * ts_mpi_extent(old) : list.offsets_bytes[i],
                  is_even ? list.length : list.lengths[i]);
    }
    if (is_struct)
        ts_mpi_type_pad(type);
    return hand_over(self, type, made);
}

static int make_indexed(TsProcessor *self, int count, const int *lengths, const int *places, MPI_Datatype old,
                        MPI_Datatype *made)
{
    return make_listed(self, MPI_COMBINER_INDEXED, (Listing){count, lengths, .places = places, .type = old},
                       made);
}

static int make_hindexed(TsProcessor *self, int count, const int *lengths, const MPI_Aint *offsets,
                         MPI_Datatype old, MPI_Datatype *made)
{
    return make_listed(self, MPI_COMBINER_HINDEXED,
                       (Listing){count, lengths, .offsets_bytes = offsets, .type = old}, made);
}

static int make_indexed_block(TsProcessor *self, int count, int length, const int *places, MPI_Datatype old,
                              MPI_Datatype *made)
{
    return make_listed(self, MPI_COMBINER_INDEXED_BLOCK,
                       (Listing){count, .length = length, .places = places, .type = old}, made);
}

static int make_hindexed_block(TsProcessor *self, int count, int length, const MPI_Aint *offsets,
                               MPI_Datatype old, MPI_Datatype *made)
{
    return make_listed(self, MPI_COMBINER_HINDEXED_BLOCK,
                       (Listing){count, .length = length, .offsets_bytes = offsets, .type = old}, made);
}

static int make_struct(TsProcessor *self, int count, const int *lengths, const MPI_Aint *offsets,
                       const MPI_Datatype *types, MPI_Datatype *made)
{
    return make_listed(self, MPI_COMBINER_STRUCT,
                       (Listing){count, lengths, .offsets_bytes = offsets, .types = types}, made);
}

/* ---- Parts of arrays ---- */

/* What is taken of one dimension: `length` rows from `first` on, and again in each `period`. */
typedef struct {
    gint64 size, first, length, period;
} Cut;

static TsMpiType *cut_dimension(TsMpiType *row, Cut cut)
{
    TsMpiType *type = ts_mpi_type_new(MPI_COMBINER_RESIZED);
    gint64 extent = ts_mpi_extent(row), room = cut.size - cut.first - cut.length;
    gint64 whole = room >= 0 ? room / cut.period + 1 : 0, last = cut.first + whole * cut.period;
    ts_mpi_type_add(type, (TsMpiRun){row, cut.first * extent, cut.length, whole, cut.period * extent});
    add_block(type, row, last * extent, MAX(cut.size - last, 0));
    ts_mpi_type_resize(type, 0, cut.size * extent);
    return type;
}

static void add_cuts(TsMpiType *type, TsMpiType *old, const Cut *cuts, int dimensions, int order)
{
    TsMpiType *row = ts_mpi_hold(old);
    for (int i = 0; i < dimensions; i++) {
        TsMpiType *rows = cut_dimension(row, cuts[order == MPI_ORDER_C ? dimensions - 1 - i : i]);
        ts_mpi_release(row);
        row = rows;
    }
    add_block(type, row, 0, 1);
    ts_mpi_release(row);
}

static int make_subarray(TsProcessor *self, int dimensions, const int *sizes, const int *lengths,
                         const int *firsts, int order, MPI_Datatype handle, MPI_Datatype *made)
{
    TsMpiType *old = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(old != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(dimensions > 0 && (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN), MPI_ERR_ARG);
    g_autofree Cut *cuts = g_new(Cut, dimensions);
    for (int i = 0; i < dimensions; i++) {
        if (lengths[i] < 0 || firsts[i] < 0 || (gint64)firsts[i] + lengths[i] > sizes[i])
            return ts_mpi_explain(self->rank, MPI_ERR_ARG,
                                  "%d rows from %d on are not among the %d of dimension %d", lengths[i],
                                  firsts[i], sizes[i], i);
        cuts[i] = (Cut){sizes[i], firsts[i], lengths[i], .period = (gint64)sizes[i] + 1};
    }
    TsMpiType *type = NEW_TYPE(MPI_COMBINER_SUBARRAY, old, dimensions);
    g_array_append_vals(type->integers, sizes, dimensions);
    g_array_append_vals(type->integers, lengths, dimensions);
    g_array_append_vals(type->integers, firsts, dimensions);
    g_array_append_val(type->integers, order);
    add_cuts(type, old, cuts, dimensions, order);
    return hand_over(self, type, made);
}

static int make_darray(TsProcessor *self, int ranks, int rank, int dimensions, const int *sizes,
                       const int *distributions, const int *lengths, const int *grid, int order,
                       MPI_Datatype handle, MPI_Datatype *made)
{
    TsMpiType *old = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(old != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(dimensions > 0 && (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN), MPI_ERR_ARG);
    TS_MPI_REQUIRE(rank >= 0 && rank < ranks, MPI_ERR_RANK);
    g_autofree Cut *cuts = g_new(Cut, dimensions);
    gint64 inner_ranks = 1; /* the grid is in C's order, whatever that of the array */
    for (int i = dimensions - 1; i >= 0; inner_ranks *= grid[i--]) {
        TS_MPI_REQUIRE(sizes[i] >= 0 && grid[i] > 0 && inner_ranks <= ranks, MPI_ERR_ARG);
        gint64 length = lengths[i], parts = distributions[i] == MPI_DISTRIBUTE_NONE ? 1 : grid[i];
        if (length == MPI_DISTRIBUTE_DFLT_DARG || distributions[i] == MPI_DISTRIBUTE_NONE)
            length = distributions[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : MAX((sizes[i] + parts - 1) / parts, 1);
        TS_MPI_REQUIRE(length > 0 &&
                           (distributions[i] == MPI_DISTRIBUTE_CYCLIC || length * parts >= sizes[i]),
                       MPI_ERR_ARG);
        cuts[i] = (Cut){sizes[i], rank / inner_ranks % parts * length, length, parts * length};
    }
    TS_MPI_REQUIRE(inner_ranks == ranks, MPI_ERR_ARG);
    TsMpiType *type = NEW_TYPE(MPI_COMBINER_DARRAY, old, ranks, rank, dimensions);
    g_array_append_vals(type->integers, sizes, dimensions);
    g_array_append_vals(type->integers, distributions, dimensions);
    g_array_append_vals(type->integers, lengths, dimensions);
    g_array_append_vals(type->integers, grid, dimensions);
    g_array_append_val(type->integers, order);
    add_cuts(type, old, cuts, dimensions, order);
    return hand_over(self, type, made);
}

/* ---- The rest of their lives ---- */

static int commit(TsProcessor *self, const MPI_Datatype *handle)
{
    TsMpiType *type = ts_mpi_type(self->rank, *handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    type->is_committed = TRUE;
    return MPI_SUCCESS;
}

static int free_type(TsProcessor *self, MPI_Datatype *handle)
{
    TsMpiType *type = ts_mpi_type(self->rank, *handle);
    TS_MPI_REQUIRE(type != NULL && type->combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE);
    return ts_mpi_attributes_free_owner(self->rank, handle);
}

static int get_large_size(TsProcessor *self, MPI_Datatype handle, MPI_Count *bytes)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    *bytes = type->bytes;
    return MPI_SUCCESS;
}

static int get_size(TsProcessor *self, MPI_Datatype handle, int *bytes)
{
    MPI_Count large = 0;
    TS_MPI_TRY(get_large_size(self, handle, &large));
    *bytes = large <= G_MAXINT ? (int)large : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* MPI_Count is as wide as MPI_Aint, so these serve for both. */
static int get_bounds(TsProcessor *self, MPI_Datatype handle, MPI_Aint *lower, MPI_Aint *extent)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    *lower = type->lower;
    *extent = ts_mpi_extent(type);
    return MPI_SUCCESS;
}

static int get_true_bounds(TsProcessor *self, MPI_Datatype handle, MPI_Aint *lower, MPI_Aint *extent)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    *lower = type->true_lower;
    *extent = type->true_upper - type->true_lower;
    return MPI_SUCCESS;
}

static int get_extent(TsProcessor *self, MPI_Datatype handle, MPI_Aint *extent)
{
    return get_bounds(self, handle, &(MPI_Aint){0}, extent);
}

static int get_lower(TsProcessor *self, MPI_Datatype handle, MPI_Aint *lower)
{
    return get_bounds(self, handle, lower, &(MPI_Aint){0});
}

static int get_upper(TsProcessor *self, MPI_Datatype handle, MPI_Aint *upper)
{
    MPI_Aint lower = 0, extent = 0;
    TS_MPI_TRY(get_bounds(self, handle, &lower, &extent));
    *upper = lower + extent;
    return MPI_SUCCESS;
}

static int get_envelope(TsProcessor *self, MPI_Datatype handle, int *integers, int *addresses, int *types,
                        int *combiner)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    gboolean is_named = type->combiner == MPI_COMBINER_NAMED;
    *integers = is_named ? 0 : (int)type->integers->len;
    *addresses = is_named ? 0 : (int)type->addresses->len;
    *types = is_named ? 0 : (int)type->types->len;
    *combiner = type->combiner;
    return MPI_SUCCESS;
}

static int get_contents(TsProcessor *self, MPI_Datatype handle, int most_integers, int most_addresses,
                        int most_types, int *integers, MPI_Aint *addresses, MPI_Datatype *types)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL && type->combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(most_integers >= (int)type->integers->len && most_addresses >= (int)type->addresses->len &&
                       most_types >= (int)type->types->len,
                   MPI_ERR_ARG);
    for (guint i = 0; i < type->integers->len; i++)
        integers[i] = g_array_index(type->integers, int, i);
    for (guint i = 0; i < type->addresses->len; i++)
        addresses[i] = g_array_index(type->addresses, MPI_Aint, i);
    for (guint i = 0; i < type->types->len; i++)
        hand_over(self, ts_mpi_hold(type->types->pdata[i]), &types[i]);
    return MPI_SUCCESS;
}

static int match_size(TsProcessor *self, int class, int bytes, MPI_Datatype *matched)
{
    static const MPI_Datatype sized[][4] = {
        [MPI_TYPECLASS_REAL] = {MPI_REAL4, MPI_REAL8, MPI_REAL16},
        [MPI_TYPECLASS_INTEGER] = {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8},
        [MPI_TYPECLASS_COMPLEX] = {MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32}};
    TS_MPI_REQUIRE(class >= 0 && class < (int)G_N_ELEMENTS(sized), MPI_ERR_ARG);
    for (gsize i = 0; i < G_N_ELEMENTS(*sized) && sized[class][i] != MPI_DATATYPE_NULL; i++) {
        *matched = sized[class][i];
        if (ts_mpi_type(self->rank, *matched)->bytes == bytes)
            return MPI_SUCCESS;
    }
    return MPI_ERR_ARG;
}

static int get_address(TsProcessor *self G_GNUC_UNUSED, const void *place, MPI_Aint *address)
{
    *address = (MPI_Aint)place;
    return MPI_SUCCESS;
}

const TsImport ts_mpi_type_imports[] = {
    TS_MPI_IMPORT(MPI_Type_contiguous, make_contiguous),
    TS_MPI_IMPORT(MPI_Type_vector, make_vector),
    TS_MPI_IMPORT(MPI_Type_create_hvector, make_hvector),
    TS_MPI_IMPORT(MPI_Type_hvector, make_hvector),
    TS_MPI_IMPORT(MPI_Type_create_resized, make_resized),
    TS_MPI_IMPORT(MPI_Type_dup, duplicate),
    TS_MPI_IMPORT(MPI_Type_create_f90_real, make_real),
    TS_MPI_IMPORT(MPI_Type_create_f90_complex, make_complex),
    TS_MPI_IMPORT(MPI_Type_create_f90_integer, make_integer),
    TS_MPI_IMPORT(MPI_Type_indexed, make_indexed),
    TS_MPI_IMPORT(MPI_Type_create_hindexed, make_hindexed),
    TS_MPI_IMPORT(MPI_Type_hindexed, make_hindexed),
    TS_MPI_IMPORT(MPI_Type_create_indexed_block, make_indexed_block),
    TS_MPI_IMPORT(MPI_Type_create_hindexed_block, make_hindexed_block),
    TS_MPI_IMPORT(MPI_Type_create_struct, make_struct),
    TS_MPI_IMPORT(MPI_Type_struct, make_struct),
    TS_MPI_IMPORT(MPI_Type_create_subarray, make_subarray),
    TS_MPI_IMPORT(MPI_Type_create_darray, make_darray),
    TS_MPI_IMPORT(MPI_Type_commit, commit),
    TS_MPI_IMPORT(MPI_Type_free, free_type),
    TS_MPI_IMPORT(MPI_Type_size, get_size),
    TS_MPI_IMPORT(MPI_Type_size_x, get_large_size),
    TS_MPI_IMPORT(MPI_Type_get_extent, get_bounds),
    TS_MPI_IMPORT(MPI_Type_get_extent_x, get_bounds),
    TS_MPI_IMPORT(MPI_Type_get_true_extent, get_true_bounds),
    TS_MPI_IMPORT(MPI_Type_get_true_extent_x, get_true_bounds),
    TS_MPI_IMPORT(MPI_Type_extent, get_extent),
    TS_MPI_IMPORT(MPI_Type_lb, get_lower),
    TS_MPI_IMPORT(MPI_Type_ub, get_upper),
    TS_MPI_IMPORT(MPI_Type_get_envelope, get_envelope),
    TS_MPI_IMPORT(MPI_Type_get_contents, get_contents),
    TS_MPI_IMPORT(MPI_Type_match_size, match_size),
    TS_MPI_IMPORT(MPI_Get_address, get_address),
    TS_MPI_IMPORT(MPI_Address, get_address),
    {NULL},
};
