/* Groups, and the calls that make them. Ranks at an even stride need no list. */
#include "athread/mpi/groups.h"

/* What one rank's handle stands for. */
typedef struct {
    TsMpiObject object;
    TsMpiGroup *group;
} Handle;

static void clear_group(gpointer data)
{
    TsMpiGroup *group = data;
    g_free((gpointer)group->members.listed);
    g_clear_pointer(&group->by_rank, g_hash_table_unref);
}

TsMpiGroup *ts_mpi_group_new_range(gint64 first, gint64 size)
{
    TsMpiGroup *group = ts_mpi_object_new(sizeof *group, clear_group);
    group->members = (TsMembers){.first = first, .stride = 1, .size = size};
    return group;
}

TsMpiGroup *ts_mpi_group_new(const int *ranks, gint64 size)
{
    TsMpiGroup *group = ts_mpi_group_new_range(size > 0 ? ranks[0] : 0, size);
    group->members.stride = size > 1 ? ranks[1] - ranks[0] : 1;
    for (gint64 member = 2; member < size && group->members.listed == NULL; member++)
        if (ranks[member] != ts_member_rank(&group->members, member))
            group->members = (TsMembers){0, 1, size, g_memdup2(ranks, size * sizeof *ranks)};
    return group;
}

int ts_mpi_group_member(TsMpiGroup *group, gint64 rank)
{
    const TsMembers *members = &group->members;
    if (members->listed == NULL) {
        gint64 member = (rank - members->first) / members->stride;
        gboolean is_in = member >= 0 && member < members->size && ts_member_rank(members, member) == rank;
        return is_in ? (int)member : MPI_UNDEFINED;
    }
    if (group->by_rank == NULL) {
        group->by_rank = g_hash_table_new(NULL, NULL);
        for (int member = 0; member < members->size; member++)
            g_hash_table_insert(group->by_rank, GINT_TO_POINTER(members->listed[member]),
                                GINT_TO_POINTER(member + 1));
    }
    int found = GPOINTER_TO_INT(g_hash_table_lookup(group->by_rank, GINT_TO_POINTER(rank)));
    return found > 0 ? found - 1 : MPI_UNDEFINED;
}

int ts_mpi_group_compare(TsMpiGroup *a, TsMpiGroup *b)
{
    int result = a->members.size == b->members.size ? MPI_IDENT : MPI_UNEQUAL;
    for (gint64 member = 0; a != b && member < a->members.size && result != MPI_UNEQUAL; member++) {
        int other = ts_mpi_group_member(b, ts_member_rank(&a->members, member));
        if (other != member)
            result = other == MPI_UNDEFINED ? MPI_UNEQUAL : MPI_SIMILAR;
    }
    return result;
}

/* ---- Sets ---- */

/* Appends the ranks of `group` that are in `other`, or those that are not. */
static void append_ranks(GArray *ranks, const TsMpiGroup *group, TsMpiGroup *other, gboolean are_in)
{
    for (gint64 member = 0; member < group->members.size; member++) {
        int rank = (int)ts_member_rank(&group->members, member);
        if ((ts_mpi_group_member(other, rank) != MPI_UNDEFINED) == are_in)
            g_array_append_val(ranks, rank);
    }
}

static TsMpiGroup *select_ranks(const TsMpiGroup *group, TsMpiGroup *other, gboolean are_in)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    append_ranks(ranks, group, other, are_in);
    return ts_mpi_group_new((int *)ranks->data, ranks->len);
}

static TsMpiGroup *intersect(TsMpiGroup *first, TsMpiGroup *second)
{
    return select_ranks(first, second, TRUE);
}

static TsMpiGroup *subtract(TsMpiGroup *first, TsMpiGroup *second)
{
    return select_ranks(first, second, FALSE);
}

TsMpiGroup *ts_mpi_group_union(TsMpiGroup *first, TsMpiGroup *second)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    append_ranks(ranks, first, first, TRUE);
    append_ranks(ranks, second, first, FALSE);
    return ts_mpi_group_new((int *)ranks->data, ranks->len);
}

/* ---- Handles ---- */

static void clear_handle(gpointer handle)
{
    ts_mpi_release(((Handle *)handle)->group);
}

static Handle *new_handle(TsMpiGroup *group)
{
    Handle *handle = ts_mpi_object_new(sizeof *handle, clear_handle);
    handle->group = group;
    return handle;
}

TsMpiGroup *ts_mpi_group(TsProgramRank *rank, MPI_Group handle)
{
    const Handle *found = ts_mpi_find(rank, __MPI_GROUP, handle);
    if (found == NULL && handle == MPI_GROUP_EMPTY)
        found = ts_mpi_predefine(rank, handle, new_handle(ts_mpi_group_new_range(0, 0)), NULL);
    return found != NULL ? found->group : NULL;
}

MPI_Group ts_mpi_group_hand_over(TsProgramRank *rank, TsMpiGroup *group)
{
    if (group->members.size > 0)
        return ts_mpi_hand_over(rank, __MPI_GROUP, new_handle(group));
    ts_mpi_release(group);
    return MPI_GROUP_EMPTY;
}

static int free_group(TsProcessor *self, MPI_Group *handle)
{
    TS_MPI_REQUIRE(ts_mpi_group(self->rank, *handle) != NULL, MPI_ERR_GROUP);
    if (*handle != MPI_GROUP_EMPTY)
        ts_mpi_take_back(self->rank, handle);
    *handle = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}

/* ---- Questions ---- */

static int get_size(TsProcessor *self, MPI_Group handle, int *size)
{
    const TsMpiGroup *group = ts_mpi_group(self->rank, handle);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    *size = (int)group->members.size;
    return MPI_SUCCESS;
}

static int get_rank(TsProcessor *self, MPI_Group handle, int *member)
{
    TsMpiGroup *group = ts_mpi_group(self->rank, handle);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    *member = ts_mpi_group_member(group, self->rank->mpe->id);
    return MPI_SUCCESS;
}

static int translate(TsProcessor *self, MPI_Group first, int count, const int *members, MPI_Group second,
                     int *translated)
{
    TsMpiGroup *from = ts_mpi_group(self->rank, first), *to = ts_mpi_group(self->rank, second);
    TS_MPI_REQUIRE(from != NULL && to != NULL, MPI_ERR_GROUP);
    for (int i = 0; i < count; i++) {
        int member = members[i];
        TS_MPI_REQUIRE(member == MPI_PROC_NULL || (member >= 0 && member < from->members.size), MPI_ERR_RANK);
        translated[i] = member == MPI_PROC_NULL
                            ? member
                            : ts_mpi_group_member(to, ts_member_rank(&from->members, member));
    }
    return MPI_SUCCESS;
}

static int compare(TsProcessor *self, MPI_Group first, MPI_Group second, int *result)
{
    TsMpiGroup *a = ts_mpi_group(self->rank, first), *b = ts_mpi_group(self->rank, second);
    TS_MPI_REQUIRE(a != NULL && b != NULL, MPI_ERR_GROUP);
    *result = ts_mpi_group_compare(a, b);
    return MPI_SUCCESS;
}

/* ---- New ones ---- */

static int make_from_two(TsProcessor *self, MPI_Group first, MPI_Group second, MPI_Group *made,
                         TsMpiGroup *(*make)(TsMpiGroup *first, TsMpiGroup *second))
{
    TsMpiGroup *a = ts_mpi_group(self->rank, first), *b = ts_mpi_group(self->rank, second);
    TS_MPI_REQUIRE(a != NULL && b != NULL, MPI_ERR_GROUP);
    *made = ts_mpi_group_hand_over(self->rank, make(a, b));
    return MPI_SUCCESS;
}

static int make_union(TsProcessor *self, MPI_Group first, MPI_Group second, MPI_Group *made)
{
    return make_from_two(self, first, second, made, ts_mpi_group_union);
}

static int make_intersection(TsProcessor *self, MPI_Group first, MPI_Group second, MPI_Group *made)
{
    return make_from_two(self, first, second, made, intersect);
}

static int make_difference(TsProcessor *self, MPI_Group first, MPI_Group second, MPI_Group *made)
{
    return make_from_two(self, first, second, made, subtract);
}

static int make_from_members(TsProcessor *self, MPI_Group handle, int count, const int *members,
                             gboolean excludes, MPI_Group *made)
{
    TsMpiGroup *group = ts_mpi_group(self->rank, handle);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_ARG);
    g_autofree int *ranks = g_new(int, count);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < count; i++) {
        if (members[i] < 0 || members[i] >= group->members.size ||
            !g_hash_table_add(named, GINT_TO_POINTER(members[i])))
            return ts_mpi_explain(self->rank, MPI_ERR_RANK, "rank %d is named twice, or is not among the %d",
                                  members[i], (int)group->members.size);
        ranks[i] = (int)ts_member_rank(&group->members, members[i]);
    }
    TsMpiGroup *chosen = ts_mpi_group_new(ranks, count);
    *made = ts_mpi_group_hand_over(self->rank, excludes ? subtract(group, chosen) : ts_mpi_hold(chosen));
    ts_mpi_release(chosen);
    return MPI_SUCCESS;
}

static int make_from_ranges(TsProcessor *self, MPI_Group handle, int count, int ranges[][3],
                            gboolean excludes, MPI_Group *made)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < count; i++) {
        gint64 last = ranges[i][1], stride = ranges[i][2];
        TS_MPI_REQUIRE(stride != 0, MPI_ERR_ARG);
        for (gint64 member = ranges[i][0]; stride > 0 ? member <= last : member >= last; member += stride) {
            TS_MPI_REQUIRE(members->len < self->rank->execution->system.count, MPI_ERR_RANK);
            g_array_append_vals(members, &(int){(int)member}, 1);
        }
    }
    return make_from_members(self, handle, (int)members->len, (int *)members->data, excludes, made);
}

static int include(TsProcessor *self, MPI_Group handle, int count, const int *members, MPI_Group *made)
{
    return make_from_members(self, handle, count, members, FALSE, made);
}

static int exclude(TsProcessor *self, MPI_Group handle, int count, const int *members, MPI_Group *made)
{
    return make_from_members(self, handle, count, members, TRUE, made);
}

static int include_ranges(TsProcessor *self, MPI_Group handle, int count, int ranges[][3], MPI_Group *made)
{
    return make_from_ranges(self, handle, count, ranges, FALSE, made);
}

static int exclude_ranges(TsProcessor *self, MPI_Group handle, int count, int ranges[][3], MPI_Group *made)
{
    return make_from_ranges(self, handle, count, ranges, TRUE, made);
}

const TsImport ts_mpi_group_imports[] = {
    TS_MPI_IMPORT(MPI_Group_free, free_group),
    TS_MPI_IMPORT(MPI_Group_size, get_size),
    TS_MPI_IMPORT(MPI_Group_rank, get_rank),
    TS_MPI_IMPORT(MPI_Group_translate_ranks, translate),
    TS_MPI_IMPORT(MPI_Group_compare, compare),
    TS_MPI_IMPORT(MPI_Group_union, make_union),
    TS_MPI_IMPORT(MPI_Group_intersection, make_intersection),
    TS_MPI_IMPORT(MPI_Group_difference, make_difference),
    TS_MPI_IMPORT(MPI_Group_incl, include),
    TS_MPI_IMPORT(MPI_Group_excl, exclude),
    TS_MPI_IMPORT(MPI_Group_range_incl, include_ranges),
    TS_MPI_IMPORT(MPI_Group_range_excl, exclude_ranges),
    {NULL},
};
