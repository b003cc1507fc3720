/* Lists of hints. The library follows none, and so gives none back. */
#include <string.h>

#include "athread/mpi/attributes.h"

typedef struct {
    TsMpiObject object;
    GPtrArray *keys, *values;
} Info;

static void clear_info(gpointer data)
{
    g_ptr_array_unref(((Info *)data)->keys);
    g_ptr_array_unref(((Info *)data)->values);
}

static Info *new_info(void)
{
    Info *info = ts_mpi_object_new(sizeof *info, clear_info);
    info->keys = g_ptr_array_new_with_free_func(g_free);
    info->values = g_ptr_array_new_with_free_func(g_free);
    return info;
}

static Info *info_of(TsProcessor *self, MPI_Info handle)
{
    Info *info = ts_mpi_find(self->rank, __MPI_INFO, handle);
    return info == NULL && handle == MPI_INFO_ENV ? ts_mpi_predefine(self->rank, handle, new_info(), NULL)
                                                  : info;
}

/* `place` is the number of keys if this one is not among them. */
static int find_key(TsProcessor *self, MPI_Info handle, const char *key, Info **info, guint *place)
{
    *info = info_of(self, handle);
    TS_MPI_REQUIRE(*info != NULL, MPI_ERR_INFO);
    TS_MPI_REQUIRE(key != NULL && *key != '\0' && strlen(key) <= MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY);
    if (!g_ptr_array_find_with_equal_func((*info)->keys, key, g_str_equal, place))
        *place = (*info)->keys->len;
    return MPI_SUCCESS;
}

static int create(TsProcessor *self, MPI_Info *made)
{
    *made = ts_mpi_hand_over(self->rank, __MPI_INFO, new_info());
    return MPI_SUCCESS;
}

static int duplicate(TsProcessor *self, MPI_Info handle, MPI_Info *made)
{
    const Info *info = info_of(self, handle);
    TS_MPI_REQUIRE(info != NULL, MPI_ERR_INFO);
    Info *copy = new_info();
    for (guint i = 0; i < info->keys->len; i++) {
        g_ptr_array_add(copy->keys, g_strdup(info->keys->pdata[i]));
        g_ptr_array_add(copy->values, g_strdup(info->values->pdata[i]));
    }
    *made = ts_mpi_hand_over(self->rank, __MPI_INFO, copy);
    return MPI_SUCCESS;
}

static int free_info(TsProcessor *self, MPI_Info *handle)
{
    TS_MPI_REQUIRE(info_of(self, *handle) != NULL, MPI_ERR_INFO);
    ts_mpi_take_back(self->rank, handle);
    return MPI_SUCCESS;
}

static int set(TsProcessor *self, MPI_Info handle, const char *key, const char *value)
{
    Info *info = NULL;
    guint place = 0;
    TS_MPI_TRY(find_key(self, handle, key, &info, &place));
    TS_MPI_REQUIRE(value != NULL && strlen(value) <= MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE);
    if (place == info->keys->len)
        g_ptr_array_add(info->keys, g_strdup(key));
    else
        g_ptr_array_remove_index(info->values, place);
    g_ptr_array_insert(info->values, (int)place, g_strdup(value));
    return MPI_SUCCESS;
}

static int delete_key(TsProcessor *self, MPI_Info handle, const char *key)
{
    Info *info = NULL;
    guint place = 0;
    TS_MPI_TRY(find_key(self, handle, key, &info, &place));
    TS_MPI_REQUIRE(place < info->keys->len, MPI_ERR_INFO_NOKEY);
    g_ptr_array_remove_index(info->keys, place);
    g_ptr_array_remove_index(info->values, place);
    return MPI_SUCCESS;
}

static int get(TsProcessor *self, MPI_Info handle, const char *key, int most_length, char *value, int *is_set)
{
    Info *info = NULL;
    guint place = 0;
    TS_MPI_TRY(find_key(self, handle, key, &info, &place));
    TS_MPI_REQUIRE(most_length >= 0, MPI_ERR_ARG);
    *is_set = place < info->keys->len;
    if (*is_set)
        g_strlcpy(value, info->values->pdata[place], (gsize)most_length + 1);
    return MPI_SUCCESS;
}

static int get_length(TsProcessor *self, MPI_Info handle, const char *key, int *length, int *is_set)
{
    Info *info = NULL;
    guint place = 0;
    TS_MPI_TRY(find_key(self, handle, key, &info, &place));
    *is_set = place < info->keys->len;
    if (*is_set)
        *length = (int)strlen(info->values->pdata[place]);
    return MPI_SUCCESS;
}

static int count_keys(TsProcessor *self, MPI_Info handle, int *count)
{
    const Info *info = info_of(self, handle);
    TS_MPI_REQUIRE(info != NULL, MPI_ERR_INFO);
    *count = (int)info->keys->len;
    return MPI_SUCCESS;
}

static int get_key(TsProcessor *self, MPI_Info handle, int place, char *key)
{
    const Info *info = info_of(self, handle);
    TS_MPI_REQUIRE(info != NULL, MPI_ERR_INFO);
    TS_MPI_REQUIRE(place >= 0 && place < (int)info->keys->len, MPI_ERR_ARG);
    g_strlcpy(key, info->keys->pdata[place], MPI_MAX_INFO_KEY + 1);
    return MPI_SUCCESS;
}

static int set_hints(TsProcessor *self, int handle, MPI_Info info G_GNUC_UNUSED)
{
    return ts_mpi_any_object(self->rank, handle) != NULL ? MPI_SUCCESS : ts_mpi_bad_handle(self->rank);
}

static int get_hints(TsProcessor *self, int handle, MPI_Info *made)
{
    return ts_mpi_any_object(self->rank, handle) != NULL ? create(self, made) : ts_mpi_bad_handle(self->rank);
}

const TsImport ts_mpi_info_imports[] = {
    TS_MPI_IMPORT(MPI_Info_create, create),           TS_MPI_IMPORT(MPI_Info_dup, duplicate),
    TS_MPI_IMPORT(MPI_Info_free, free_info),          TS_MPI_IMPORT(MPI_Info_set, set),
    TS_MPI_IMPORT(MPI_Info_delete, delete_key),       TS_MPI_IMPORT(MPI_Info_get, get),
    TS_MPI_IMPORT(MPI_Info_get_valuelen, get_length), TS_MPI_IMPORT(MPI_Info_get_nkeys, count_keys),
    TS_MPI_IMPORT(MPI_Info_get_nthkey, get_key),      TS_MPI_IMPORT(MPI_Comm_set_info, set_hints),
    TS_MPI_IMPORT(MPI_Comm_get_info, get_hints),      TS_MPI_IMPORT(MPI_Win_set_info, set_hints),
    TS_MPI_IMPORT(MPI_Win_get_info, get_hints),       TS_MPI_IMPORT(MPI_File_set_info, set_hints),
    TS_MPI_IMPORT(MPI_File_get_info, get_hints),      {NULL},
};
