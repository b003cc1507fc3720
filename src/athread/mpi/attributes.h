/* What a program attaches to communicators, datatypes and windows. */
#pragma once

#include "athread/mpi/objects.h"

/* A communicator, datatype, window or file, by the kind in its handle. NULL if there is none. */
TsMpiObject *ts_mpi_any_object(TsProgramRank *rank, int handle);
/* The error class of a bad handle, in a call that serves for several kinds. */
int ts_mpi_bad_handle(const TsProgramRank *rank);

/* The object must not have one of that key yet. */
void ts_mpi_attributes_add(TsMpiObject *object, int key, gpointer value);
/* Copies them to a new object. If the program's function refuses, that is freed. */
int ts_mpi_attributes_copy(TsProgramRank *rank, const TsMpiObject *from, int *made);
/* The latest first. */
int ts_mpi_attributes_delete(TsProgramRank *rank, TsMpiObject *object);
/* Frees a handle, and with the last one the attributes. */
int ts_mpi_attributes_free_owner(TsProgramRank *rank, int *handle);
