/* Handles. Their numbers go on rising, so one that has been freed is an error and not another object.
 * But a new datatype gets the handle of the one just freed, as in MPICH, where programs have come to rely on
 * it. */
#include "athread/mpi/objects.h"

#include <string.h>

#include "athread/callers.h"
#include "athread/faults.h"
#include "athread/process.h"

gpointer ts_mpi_object_new(gsize bytes, void (*clear)(gpointer object))
{
    TsMpiObject *object = g_malloc0(bytes);
    *object = (TsMpiObject){.references = 1, .clear = clear, .errhandler = MPI_ERRORS_ARE_FATAL};
    return object;
}

gpointer ts_mpi_hold(gpointer object)
{
    ((TsMpiObject *)object)->references++;
    return object;
}

void ts_mpi_release(gpointer data)
{
    TsMpiObject *object = data;
    if (object == NULL || --object->references > 0)
        return;
    if (object->clear != NULL)
        object->clear(object);
    g_clear_pointer(&object->attributes, g_array_unref);
    g_free(object->name);
    g_free(object);
}

/* ---- Handles ---- */

gpointer ts_mpi_find(TsProgramRank *rank, int kind, int handle)
{
    return TS_MPI_KIND(handle) == kind ? g_hash_table_lookup(rank->mpi->objects, GINT_TO_POINTER(handle))
                                       : NULL;
}

int ts_mpi_hand_over(TsProgramRank *rank, int kind, gpointer data)
{
    TsMpi *mpi = rank->mpi;
    TsMpiObject *object = data;
    if (object->handed_over++ > 0)
        return object->handle;
    if (object->handle == 0 && kind == __MPI_TYPE) {
        object->handle = mpi->spare_type;
        mpi->spare_type = MPI_DATATYPE_NULL;
    }
    while (object->handle == 0 || ts_mpi_find(rank, kind, object->handle) != NULL) {
        mpi->last_number = MAX(TS_MPI_NUMBER(mpi->last_number + 1), TS_MPI_FIRST_NUMBER);
        object->handle = __MPI_HANDLE(kind, mpi->last_number);
    }
    g_hash_table_insert(mpi->objects, GINT_TO_POINTER(object->handle), object);
    return object->handle;
}

gpointer ts_mpi_predefine(TsProgramRank *rank, int handle, gpointer data, const char *name)
{
    TsMpiObject *object = data;
    object->handle = handle;
    object->name = g_strdup(name);
    ts_mpi_hand_over(rank, TS_MPI_KIND(handle), object);
    return object;
}

void ts_mpi_take_back(TsProgramRank *rank, int *handle)
{
    TsMpiObject *object = ts_mpi_find(rank, TS_MPI_KIND(*handle), *handle);
    if (--object->handed_over == 0)
        g_hash_table_remove(rank->mpi->objects, GINT_TO_POINTER(*handle));
    if (TS_MPI_KIND(*handle) == __MPI_TYPE && object->references == 1)
        rank->mpi->spare_type = *handle;
    *handle = 0;
    ts_mpi_release(object);
}

int ts_mpi_add_row(GArray **table, int kind, gconstpointer row, gsize bytes)
{
    if (*table == NULL)
        *table = g_array_new(FALSE, FALSE, bytes);
    guint place = 0;
    while (place < (*table)->len && memcmp((*table)->data + place * bytes, row, bytes) != 0)
        place++;
    if (place == (*table)->len)
        g_array_append_vals(*table, row, 1);
    return __MPI_HANDLE(kind, TS_MPI_FIRST_NUMBER + (int)place);
}

gpointer ts_mpi_row(GArray *table, int kind, int handle)
{
    int place = TS_MPI_NUMBER(handle) - TS_MPI_FIRST_NUMBER;
    if (table == NULL || TS_MPI_KIND(handle) != kind || place < 0 || place >= (int)table->len)
        return NULL;
    return table->data + (gsize)place * g_array_get_element_size(table);
}

/* ---- The call under way ---- */

void ts_mpi_set_subject(TsProgramRank *rank, const TsMpiObject *object)
{
    TsMpiCall *call = &rank->mpi->call;
    if (object == NULL || call->errhandler != MPI_ERRHANDLER_NULL)
        return;
    call->subject = object->handle;
    call->errhandler = object->errhandler;
}

int ts_mpi_explain(TsProgramRank *rank, int error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (rank->mpi->explanation == NULL)
        rank->mpi->explanation = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error;
}

void ts_mpi_refuse(TsProcessor *self, const char *how)
{
    ts_fail(TS_ERROR_FAILED, "%s: %s is not supported%s", ts_where(self), self->rank->mpi->call.name, how);
}

TsMpiCallback ts_mpi_begin_callback(TsProgramRank *rank)
{
    ts_process_switch(rank->execution, rank);
    return (TsMpiCallback){.call = rank->mpi->call, .site = rank->host.registers.site};
}

void ts_mpi_end_callback(TsProgramRank *rank, TsMpiCallback callback)
{
    rank->mpi->call = callback.call;
    rank->host.registers.site = callback.site;
}
