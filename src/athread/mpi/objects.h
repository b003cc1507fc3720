/* A rank's MPI library: its state, and the objects that a program knows by their handles. */
#pragma once

#include "athread/include/mpi.h"
#include "athread/runtime.h"

#define TS_MPI_IMPORT(name, function) TS_IMPORT(#name, function, TS_SIDE_MPE)

/* Guards, for functions that return MPI's error classes. */
#define TS_MPI_REQUIRE(condition, error) \
    G_STMT_START                         \
    {                                    \
        if (!(condition))                \
            return error;                \
    }                                    \
    G_STMT_END
#define TS_MPI_TRY(call)            \
    G_STMT_START                    \
    {                               \
        int failure = call;         \
        if (failure != MPI_SUCCESS) \
            return failure;         \
    }                               \
    G_STMT_END

#define TS_MPI_KIND(handle) ((handle) >> __MPI_KIND_SHIFT)
#define TS_MPI_NUMBER(handle) ((handle) & ((1 << __MPI_KIND_SHIFT) - 1))
/* Lower numbers are predefined. */
#define TS_MPI_FIRST_NUMBER 128

/* The first member of each. The program may free a handle while a request still needs the object. */
typedef struct {
    int handle;
    int references;
    int handed_over; /* times that the program has got the handle and not freed it */
    void (*clear)(gpointer object);

    /* Of those kinds that have them. */
    MPI_Errhandler errhandler;
    char *name;
    GArray *attributes;
} TsMpiObject;

/* What a call of the program's own function would overwrite, if that calls MPI. */
typedef struct {
    const char *name;
    double began_s;
    /* The object to whose handler an error goes; with none, that is MPI_COMM_WORLD. */
    int subject;
    MPI_Errhandler errhandler;
} TsMpiCall;

typedef struct TsMpiWaitLog TsMpiWaitLog;

/* The arrays are NULL until they are needed, as there may be very many ranks. */
struct TsMpi {
    TsMpiCall call;
    char *explanation;       /* of its error, or NULL */
    gboolean is_combining;   /* the program's own operation runs, perhaps in the background */
    gboolean is_out_of_step; /* one of the library's own collectives has met another kind */
    int thread_level, universe_size;

    GHashTable *objects; /* by handle */
    int last_number;
    MPI_Datatype spare_type;     /* the handle of the latest that has gone */
    guint64 contexts;            /* that this rank has made */
    int windows, shared_windows; /* that are open */
    GArray *errhandlers, *ops, *keyvals, *error_codes;
    int last_error_code;
    TsMpiObject null_file; /* which has an error handler */

    GPtrArray *detached; /* requests that the program has no handle of */
    struct {
        void *data;
        gint64 bytes, used_bytes;
    } attached; /* for MPI_Bsend */

    /* The present round of a loop that polls. */
    struct {
        gint64 futile_rounds;
        guint news;
        gboolean has_found;
        double next_s; /* the earliest that a poll is known to succeed */
    } polling;

    TsMpiWaitLog *wait_log; /* under --check */
};

/* Zeros, with one reference. `clear` may be NULL. */
gpointer ts_mpi_object_new(gsize bytes, void (*clear)(gpointer object));
gpointer ts_mpi_hold(gpointer object);
/* NULL will do. */
void ts_mpi_release(gpointer object);

/* NULL if the handle is no live one of that kind. A predefined object must have been added first. */
gpointer ts_mpi_find(TsProgramRank *rank, int kind, int handle);
/* Returns a handle for the program, which takes over the caller's reference. */
int ts_mpi_hand_over(TsProgramRank *rank, int kind, gpointer object);
gpointer ts_mpi_predefine(TsProgramRank *rank, int handle, gpointer object, const char *name);
/* Frees a handle that is live, and makes it null. */
void ts_mpi_take_back(TsProgramRank *rank, int *handle);

/* Operations, error handlers and keys are rows of a table, and outlive their handles. Like rows are one. */
int ts_mpi_add_row(GArray **table, int kind, gconstpointer row, gsize bytes);
/* NULL if there is none, as for a predefined handle. */
gpointer ts_mpi_row(GArray *table, int kind, int handle);

/* Unless the call has a subject already. */
void ts_mpi_set_subject(TsProgramRank *rank, const TsMpiObject *object);
/* Returns `error`. The text is shown if that ends the run. */
int ts_mpi_explain(TsProgramRank *rank, int error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Ends the run with "NAME is not supported", and then `how`. */
G_GNUC_NORETURN void ts_mpi_refuse(TsProcessor *self, const char *how);

/* Around each call of one of the program's functions. */
typedef struct {
    TsMpiCall call;
    guint32 site;
} TsMpiCallback;

TsMpiCallback ts_mpi_begin_callback(TsProgramRank *rank);
void ts_mpi_end_callback(TsProgramRank *rank, TsMpiCallback callback);

/* Each list ends with a NULL name. */
extern const TsImport ts_mpi_message_imports[], ts_mpi_request_imports[], ts_mpi_collective_imports[],
    ts_mpi_reduction_imports[], ts_mpi_comm_imports[], ts_mpi_splitting_imports[], ts_mpi_group_imports[],
    ts_mpi_topology_imports[], ts_mpi_type_imports[], ts_mpi_packing_imports[], ts_mpi_op_imports[],
    ts_mpi_attribute_imports[], ts_mpi_info_imports[], ts_mpi_error_imports[], ts_mpi_window_imports[],
    ts_mpi_epoch_imports[], ts_mpi_one_sided_imports[], ts_mpi_file_imports[], ts_mpi_file_access_imports[];
