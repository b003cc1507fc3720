/* The operations of reductions and of one-sided accumulations, on packed elements. */
#pragma once

#include "athread/mpi/types.h"

typedef struct {
    MPI_Op handle;
    MPI_User_function *function; /* NULL if it is predefined */
    gboolean commutes;
} TsMpiOp;

/* MPI_SUCCESS, or why it cannot combine elements of `type`. MPI_REPLACE and MPI_NO_OP never can. */
int ts_mpi_op_find(TsProgramRank *rank, MPI_Op handle, const TsMpiType *type, TsMpiOp *op);
/* The result replaces the right operand. */
void ts_mpi_op_apply(TsProgramRank *rank, const TsMpiOp *op, TsMpiType *type, gconstpointer left,
                     gpointer right, gint64 count);
