/* Ordered sets of the world's ranks. One never changes, so all ranks may share it. */
#pragma once

#include "athread/mpi/objects.h"
#include "machine/network/collective-steps.h"

typedef struct {
    TsMpiObject object; /* only counts references */
    TsMembers members;
    GHashTable *by_rank; /* of a listed one, once it is needed: each member plus 1 */
} TsMpiGroup;

TsMpiGroup *ts_mpi_group_new_range(gint64 first, gint64 size);
TsMpiGroup *ts_mpi_group_new(const int *ranks, gint64 size);
/* The first, and then those of the second that are not in it. */
TsMpiGroup *ts_mpi_group_union(TsMpiGroup *first, TsMpiGroup *second);

/* The member that is this rank of the world, or MPI_UNDEFINED. */
int ts_mpi_group_member(TsMpiGroup *group, gint64 rank);
/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int ts_mpi_group_compare(TsMpiGroup *a, TsMpiGroup *b);

/* NULL if there is no such group. */
TsMpiGroup *ts_mpi_group(TsProgramRank *rank, MPI_Group handle);
/* Takes over the caller's reference. */
MPI_Group ts_mpi_group_hand_over(TsProgramRank *rank, TsMpiGroup *group);
