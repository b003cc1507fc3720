/* Attributes and names. A handle tells its kind, so one function serves for all three. */
#include "athread/mpi/attributes.h"

#include <string.h>

#include "athread/mpi/communicators.h"
#include "athread/mpi/types.h"

typedef struct {
    MPI_Copy_function *copy;
    MPI_Delete_function *erase;
    gpointer state;
    gint64 number; /* no two keys are alike */
} Key;

typedef struct {
    int key;
    gpointer value;
} Attribute;

TsMpiObject *ts_mpi_any_object(TsProgramRank *rank, int handle)
{
    int kind = TS_MPI_KIND(handle);
    if (kind == __MPI_COMM)
        return (TsMpiObject *)ts_mpi_comm(rank, handle);
    if (kind == __MPI_TYPE)
        return (TsMpiObject *)ts_mpi_type(rank, handle);
    TsMpiObject *object = kind == __MPI_WIN || kind == __MPI_FILE ? ts_mpi_find(rank, kind, handle) : NULL;
    ts_mpi_set_subject(rank, object);
    return object;
}

int ts_mpi_bad_handle(const TsProgramRank *rank)
{
    const char *name = rank->mpi->call.name;
    if (g_str_has_prefix(name, "MPI_Type_"))
        return MPI_ERR_TYPE;
    if (g_str_has_prefix(name, "MPI_Win_"))
        return MPI_ERR_WIN;
    return g_str_has_prefix(name, "MPI_File_") ? MPI_ERR_FILE : MPI_ERR_COMM;
}

/* ---- Attributes ---- */

static guint count_of(const TsMpiObject *object)
{
    return object->attributes != NULL ? object->attributes->len : 0;
}

static Attribute *find(const TsMpiObject *object, int key)
{
    for (guint i = 0; i < count_of(object); i++)
        if (g_array_index(object->attributes, Attribute, i).key == key)
            return &g_array_index(object->attributes, Attribute, i);
    return NULL;
}

/* NULL if it is predefined. */
static const Key *key_of(TsProgramRank *rank, int key)
{
    return ts_mpi_row(rank->mpi->keyvals, __MPI_KEYVAL, key);
}

void ts_mpi_attributes_add(TsMpiObject *object, int key, gpointer value)
{
    if (object->attributes == NULL)
        object->attributes = g_array_new(FALSE, FALSE, sizeof(Attribute));
    g_array_append_vals(object->attributes, &(Attribute){key, value}, 1);
}

/* The program's function may add keys and attributes, which moves the others. */
static int delete_one(TsProgramRank *rank, TsMpiObject *object, int key)
{
    const Attribute *attribute = find(object, key);
    const Key *known = key_of(rank, key);
    if (attribute != NULL && known != NULL && known->erase != NULL) {
        TsMpiCallback callback = ts_mpi_begin_callback(rank);
        int result = known->erase(object->handle, key, attribute->value, known->state);
        ts_mpi_end_callback(rank, callback);
        TS_MPI_TRY(result);
    }
    attribute = find(object, key);
    if (attribute != NULL)
        g_array_remove_index(object->attributes, attribute - (Attribute *)object->attributes->data);
    return MPI_SUCCESS;
}

int ts_mpi_attributes_delete(TsProgramRank *rank, TsMpiObject *object)
{
    while (count_of(object) > 0)
        TS_MPI_TRY(
            delete_one(rank, object, g_array_index(object->attributes, Attribute, count_of(object) - 1).key));
    return MPI_SUCCESS;
}

int ts_mpi_attributes_free_owner(TsProgramRank *rank, int *handle)
{
    TsMpiObject *object = ts_mpi_any_object(rank, *handle);
    if (object->handed_over == 1)
        TS_MPI_TRY(ts_mpi_attributes_delete(rank, object));
    ts_mpi_take_back(rank, handle);
    return MPI_SUCCESS;
}

int ts_mpi_attributes_copy(TsProgramRank *rank, const TsMpiObject *from, int *made)
{
    TsMpiObject *to = ts_mpi_any_object(rank, *made);
    for (guint i = 0; i < count_of(from); i++) {
        Attribute attribute = g_array_index(from->attributes, Attribute, i);
        const Key *key = key_of(rank, attribute.key);
        int is_copied = key->copy == MPI_DUP_FN, result = MPI_SUCCESS;
        if (key->copy != NULL && !is_copied) {
            TsMpiCallback callback = ts_mpi_begin_callback(rank);
            result = key->copy(from->handle, attribute.key, key->state, attribute.value, &attribute.value,
                               &is_copied);
            ts_mpi_end_callback(rank, callback);
        }
        if (result != MPI_SUCCESS) {
            ts_mpi_attributes_delete(rank, to);
            ts_mpi_take_back(rank, made);
            return result;
        }
        if (is_copied)
            ts_mpi_attributes_add(to, attribute.key, attribute.value);
    }
    return MPI_SUCCESS;
}

static int create_key(TsProcessor *self, MPI_Copy_function *copy, MPI_Delete_function *erase, int *made,
                      gpointer state)
{
    GArray **keys = &self->rank->mpi->keyvals;
    *made = ts_mpi_add_row(keys, __MPI_KEYVAL, &(Key){copy, erase, state, *keys != NULL ? (*keys)->len : 0},
                           sizeof(Key));
    return MPI_SUCCESS;
}

static int free_key(TsProcessor *self, int *key)
{
    TS_MPI_REQUIRE(key_of(self->rank, *key) != NULL, MPI_ERR_KEYVAL);
    *key = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

static int delete_attribute(TsProcessor *self, int handle, int key)
{
    TsMpiObject *object = ts_mpi_any_object(self->rank, handle);
    TS_MPI_REQUIRE(object != NULL, ts_mpi_bad_handle(self->rank));
    TS_MPI_REQUIRE(key_of(self->rank, key) != NULL, MPI_ERR_KEYVAL);
    return delete_one(self->rank, object, key);
}

static int set_attribute(TsProcessor *self, int handle, int key, gpointer value)
{
    TS_MPI_TRY(delete_attribute(self, handle, key));
    ts_mpi_attributes_add(ts_mpi_any_object(self->rank, handle), key, value);
    return MPI_SUCCESS;
}

/* Those that every communicator has. NULL for any other. */
static const int *environment_attribute(TsProgramRank *rank, int key)
{
    static const int most_tag = G_MAXINT, host = MPI_PROC_NULL, io = MPI_ANY_SOURCE, one = 1, zero = 0;
    switch (key) {
    case MPI_TAG_UB:
        return &most_tag;
    case MPI_HOST:
        return &host;
    case MPI_IO:
        return &io;
    case MPI_WTIME_IS_GLOBAL:
        return &one;
    case MPI_APPNUM:
        return &zero;
    case MPI_UNIVERSE_SIZE:
        return &rank->mpi->universe_size;
    case MPI_LASTUSEDCODE:
        return &rank->mpi->last_error_code;
    default:
        return NULL;
    }
}

static int get_attribute(TsProcessor *self, int handle, int key, gconstpointer *value, int *is_set)
{
    const TsMpiObject *object = ts_mpi_any_object(self->rank, handle);
    TS_MPI_REQUIRE(object != NULL, ts_mpi_bad_handle(self->rank));
    TS_MPI_REQUIRE(TS_MPI_KIND(key) == __MPI_KEYVAL, MPI_ERR_KEYVAL);
    const Attribute *attribute = find(object, key);
    const int *environment =
        TS_MPI_KIND(handle) == __MPI_COMM ? environment_attribute(self->rank, key) : NULL;
    *is_set = attribute != NULL || environment != NULL;
    if (*is_set)
        *value = attribute != NULL ? attribute->value : environment;
    return MPI_SUCCESS;
}

/* ---- Names ---- */

static int set_name(TsProcessor *self, int handle, const char *name)
{
    TsMpiObject *object = ts_mpi_any_object(self->rank, handle);
    TS_MPI_REQUIRE(object != NULL, ts_mpi_bad_handle(self->rank));
    g_free(object->name);
    object->name = g_strndup(name, MPI_MAX_OBJECT_NAME - 1);
    return MPI_SUCCESS;
}

static int get_name(TsProcessor *self, int handle, char *name, int *length)
{
    const TsMpiObject *object = ts_mpi_any_object(self->rank, handle);
    TS_MPI_REQUIRE(object != NULL, ts_mpi_bad_handle(self->rank));
    *length = (int)g_strlcpy(name, object->name != NULL ? object->name : "", MPI_MAX_OBJECT_NAME);
    return MPI_SUCCESS;
}

#define CALLS_OF(kind)                                             \
    TS_MPI_IMPORT(MPI_##kind##_create_keyval, create_key),         \
        TS_MPI_IMPORT(MPI_##kind##_free_keyval, free_key),         \
        TS_MPI_IMPORT(MPI_##kind##_set_attr, set_attribute),       \
        TS_MPI_IMPORT(MPI_##kind##_get_attr, get_attribute),       \
        TS_MPI_IMPORT(MPI_##kind##_delete_attr, delete_attribute), \
        TS_MPI_IMPORT(MPI_##kind##_set_name, set_name), TS_MPI_IMPORT(MPI_##kind##_get_name, get_name)

const TsImport ts_mpi_attribute_imports[] = {
    CALLS_OF(Comm),
    CALLS_OF(Type),
    CALLS_OF(Win),
    TS_MPI_IMPORT(MPI_Keyval_create, create_key),
    TS_MPI_IMPORT(MPI_Keyval_free, free_key),
    TS_MPI_IMPORT(MPI_Attr_put, set_attribute),
    TS_MPI_IMPORT(MPI_Attr_get, get_attribute),
    TS_MPI_IMPORT(MPI_Attr_delete, delete_attribute),
    {NULL},
};
