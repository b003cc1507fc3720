/* Error handlers, classes and texts. The library's codes are its classes. */
#include "athread/mpi/errors.h"

#include "athread/faults.h"
#include "athread/mpi/attributes.h"

#define CLASS(name, text) [name] = {#name, text}

static const struct {
    const char *name, *text;
} classes[] = {
    CLASS(MPI_SUCCESS, "no error"),
    CLASS(MPI_ERR_BUFFER, "the buffer cannot be used"),
    CLASS(MPI_ERR_COUNT, "a count is out of range"),
    CLASS(MPI_ERR_TYPE, "the datatype is null, freed or of the wrong kind"),
    CLASS(MPI_ERR_TAG, "the tag is out of range"),
    CLASS(MPI_ERR_COMM, "the communicator is null, freed or of the wrong kind"),
    CLASS(MPI_ERR_RANK, "a rank is out of range"),
    CLASS(MPI_ERR_ROOT, "the root is out of range"),
    CLASS(MPI_ERR_GROUP, "the group is null or freed"),
    CLASS(MPI_ERR_OP, "the operation is null or of the wrong kind"),
    CLASS(MPI_ERR_TOPOLOGY, "the communicator has no such topology"),
    CLASS(MPI_ERR_DIMS, "the dimensions do not fit"),
    CLASS(MPI_ERR_ARG, "an argument is out of range"),
    CLASS(MPI_ERR_UNKNOWN, "the error is unknown"),
    CLASS(MPI_ERR_TRUNCATE, "the message is longer than the receiver expects"),
    CLASS(MPI_ERR_OTHER, "the error is of no other class"),
    CLASS(MPI_ERR_INTERN, "the library has failed"),
    CLASS(MPI_ERR_IN_STATUS, "the error is in a status"),
    CLASS(MPI_ERR_PENDING, "the request has not ended"),
    CLASS(MPI_ERR_REQUEST, "the request is null, freed or in the wrong state"),
    CLASS(MPI_ERR_ACCESS, "permission is denied"),
    CLASS(MPI_ERR_AMODE, "the modes of access contradict each other"),
    CLASS(MPI_ERR_BAD_FILE, "the name is not that of a file"),
    CLASS(MPI_ERR_CONVERSION, "a conversion has failed"),
    CLASS(MPI_ERR_DUP_DATAREP, "the representation exists already"),
    CLASS(MPI_ERR_FILE_EXISTS, "the file exists"),
    CLASS(MPI_ERR_FILE_IN_USE, "the file is in use"),
    CLASS(MPI_ERR_FILE, "the file is not open"),
    CLASS(MPI_ERR_INFO, "the info is null or freed"),
    CLASS(MPI_ERR_INFO_KEY, "the key is empty or too long"),
    CLASS(MPI_ERR_INFO_VALUE, "the value is too long"),
    CLASS(MPI_ERR_INFO_NOKEY, "the info has no such key"),
    CLASS(MPI_ERR_IO, "reading or writing has failed"),
    CLASS(MPI_ERR_NAME, "there is no such service"),
    CLASS(MPI_ERR_NO_MEM, "the memory is full"),
    CLASS(MPI_ERR_NOT_SAME, "the ranks give different arguments"),
    CLASS(MPI_ERR_NO_SPACE, "the disk is full"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "there is no such file"),
    CLASS(MPI_ERR_PORT, "there is no such port"),
    CLASS(MPI_ERR_QUOTA, "the quota is used up"),
    CLASS(MPI_ERR_READ_ONLY, "the file can only be read"),
    CLASS(MPI_ERR_SERVICE, "the service is not published"),
    CLASS(MPI_ERR_SPAWN, "processes cannot be started"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "there is no such representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "the file does not allow this"),
    CLASS(MPI_ERR_WIN, "the window is null or freed"),
    CLASS(MPI_ERR_BASE, "the address is not that of a block"),
    CLASS(MPI_ERR_LOCKTYPE, "a lock is either shared or exclusive"),
    CLASS(MPI_ERR_KEYVAL, "the key is invalid or predefined"),
    CLASS(MPI_ERR_RMA_CONFLICT, "accesses of a window conflict"),
    CLASS(MPI_ERR_RMA_SYNC, "the window's fences, locks or starts do not allow this now"),
    CLASS(MPI_ERR_SIZE, "the size is out of range"),
    CLASS(MPI_ERR_DISP, "the displacement or its unit is out of range"),
    CLASS(MPI_ERR_ASSERT, "the assertion is invalid"),
    CLASS(MPI_ERR_RMA_RANGE, "the target is beyond the window"),
    CLASS(MPI_ERR_RMA_ATTACH, "the memory cannot be attached"),
    CLASS(MPI_ERR_RMA_SHARED, "ranks of different nodes cannot share memory"),
    CLASS(MPI_ERR_RMA_FLAVOR, "the window is of the wrong kind"),
    CLASS(MPI_ERR_LASTCODE, "it is the last of the predefined codes"),
};

/* ---- Codes that the program adds ---- */

typedef struct {
    int class;
    const char *text; /* interned */
} Code;

static Code *added_code(const TsMpi *mpi, int code)
{
    gboolean is_added = code > MPI_ERR_LASTCODE && code <= mpi->last_error_code;
    return is_added ? &g_array_index(mpi->error_codes, Code, code - MPI_ERR_LASTCODE - 1) : NULL;
}

static gboolean is_class(int code)
{
    return code >= 0 && code <= MPI_ERR_LASTCODE;
}

static int add_code(TsProcessor *self, int class, int *code)
{
    TsMpi *mpi = self->rank->mpi;
    if (mpi->error_codes == NULL)
        mpi->error_codes = g_array_new(FALSE, FALSE, sizeof(Code));
    g_array_append_vals(mpi->error_codes, &(Code){class, ""}, 1);
    *code = ++mpi->last_error_code;
    return MPI_SUCCESS;
}

static int add_class(TsProcessor *self, int *class)
{
    return add_code(self, self->rank->mpi->last_error_code + 1, class);
}

static int add_text(TsProcessor *self, int code, const char *text)
{
    Code *added = added_code(self->rank->mpi, code);
    TS_MPI_REQUIRE(added != NULL, MPI_ERR_ARG);
    added->text = g_intern_string(text);
    return MPI_SUCCESS;
}

static int get_class(TsProcessor *self, int code, int *class)
{
    const Code *added = added_code(self->rank->mpi, code);
    *class = added != NULL ? added->class : is_class(code) ? code : MPI_ERR_UNKNOWN;
    return MPI_SUCCESS;
}

static char *describe(const TsMpi *mpi, int code, const char *explanation)
{
    const Code *added = added_code(mpi, code);
    if (is_class(code))
        return g_strconcat(classes[code].name, ": ", explanation != NULL ? explanation : classes[code].text,
                           NULL);
    return added != NULL ? g_strdup(added->text) : g_strdup_printf("the code %d", code);
}

static int get_text(TsProcessor *self, int code, char *text, int *length)
{
    g_autofree char *whole = describe(self->rank->mpi, code, NULL);
    *length = (int)MIN(g_strlcpy(text, whole, MPI_MAX_ERROR_STRING), MPI_MAX_ERROR_STRING - 1);
    return MPI_SUCCESS;
}

/* ---- Handlers ---- */

void ts_mpi_raise(TsProcessor *self, int error)
{
    TsProgramRank *rank = self->rank;
    TsMpi *mpi = rank->mpi;
    ts_mpi_any_object(rank, MPI_COMM_WORLD); /* the subject, if there is no other */
    g_autofree char *explanation = g_steal_pointer(&mpi->explanation);
    if (mpi->call.errhandler == MPI_ERRORS_ARE_FATAL)
        ts_fault(self, TS_ERROR_FAILED, "calls %s, which fails with %s", mpi->call.name,
                 describe(mpi, error, explanation));
    MPI_Handler_function **function = ts_mpi_row(mpi->errhandlers, __MPI_ERRHANDLER, mpi->call.errhandler);
    if (function == NULL)
        return;
    TsMpiCallback callback = ts_mpi_begin_callback(rank);
    (*function)(&(int){mpi->call.subject}, &error);
    ts_mpi_end_callback(rank, callback);
}

static gboolean is_handler(const TsMpi *mpi, MPI_Errhandler handler)
{
    return handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_RETURN ||
           ts_mpi_row(mpi->errhandlers, __MPI_ERRHANDLER, handler) != NULL;
}

static int create_handler(TsProcessor *self, MPI_Handler_function *function, MPI_Errhandler *made)
{
    TS_MPI_REQUIRE(function != NULL, MPI_ERR_ARG);
    *made = ts_mpi_add_row(&self->rank->mpi->errhandlers, __MPI_ERRHANDLER, &function, sizeof function);
    return MPI_SUCCESS;
}

static int free_handler(TsProcessor *self, MPI_Errhandler *handler)
{
    TS_MPI_REQUIRE(is_handler(self->rank->mpi, *handler), MPI_ERR_ARG);
    *handler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

/* NULL if there is no such object. MPI_FILE_NULL has the handler that new files get. */
static TsMpiObject *owner_of(TsProgramRank *rank, int handle)
{
    if (handle != MPI_FILE_NULL || ts_mpi_bad_handle(rank) != MPI_ERR_FILE)
        return ts_mpi_any_object(rank, handle);
    ts_mpi_set_subject(rank, &rank->mpi->null_file);
    return &rank->mpi->null_file;
}

static int set_handler(TsProcessor *self, int handle, MPI_Errhandler handler)
{
    TsMpiObject *object = owner_of(self->rank, handle);
    TS_MPI_REQUIRE(object != NULL, ts_mpi_bad_handle(self->rank));
    TS_MPI_REQUIRE(is_handler(self->rank->mpi, handler), MPI_ERR_ARG);
    object->errhandler = handler;
    return MPI_SUCCESS;
}

static int get_handler(TsProcessor *self, int handle, MPI_Errhandler *handler)
{
    const TsMpiObject *object = owner_of(self->rank, handle);
    TS_MPI_REQUIRE(object != NULL, ts_mpi_bad_handle(self->rank));
    *handler = object->errhandler;
    return MPI_SUCCESS;
}

static int call_handler(TsProcessor *self, int handle, int error)
{
    TS_MPI_REQUIRE(owner_of(self->rank, handle) != NULL, ts_mpi_bad_handle(self->rank));
    ts_mpi_raise(self, error);
    return MPI_SUCCESS;
}

#define CALLS_OF(kind)                                             \
    TS_MPI_IMPORT(MPI_##kind##_create_errhandler, create_handler), \
        TS_MPI_IMPORT(MPI_##kind##_set_errhandler, set_handler),   \
        TS_MPI_IMPORT(MPI_##kind##_get_errhandler, get_handler),   \
        TS_MPI_IMPORT(MPI_##kind##_call_errhandler, call_handler)

const TsImport ts_mpi_error_imports[] = {
    CALLS_OF(Comm),
    CALLS_OF(Win),
    CALLS_OF(File),
    TS_MPI_IMPORT(MPI_Errhandler_create, create_handler),
    TS_MPI_IMPORT(MPI_Errhandler_set, set_handler),
    TS_MPI_IMPORT(MPI_Errhandler_get, get_handler),
    TS_MPI_IMPORT(MPI_Errhandler_free, free_handler),
    TS_MPI_IMPORT(MPI_Add_error_class, add_class),
    TS_MPI_IMPORT(MPI_Add_error_code, add_code),
    TS_MPI_IMPORT(MPI_Add_error_string, add_text),
    TS_MPI_IMPORT(MPI_Error_class, get_class),
    TS_MPI_IMPORT(MPI_Error_string, get_text),
    {NULL},
};
