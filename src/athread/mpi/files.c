/* Opening files, their views and their positions. All ranks use one descriptor, so each sees at once what
 * another has written. */
#include "athread/mpi/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "athread/faults.h"
#include "athread/mpi/attributes.h"
#include "athread/mpi/splitting.h"

TsMpiFile *ts_mpi_file(TsProgramRank *rank, MPI_File handle)
{
    TsMpiFile *file = ts_mpi_find(rank, __MPI_FILE, handle);
    ts_mpi_set_subject(rank, file != NULL ? &file->object : &rank->mpi->null_file);
    return file;
}

int ts_mpi_file_error(TsProgramRank *rank, const char *path)
{
    static const int classes[][2] = {
        {ENOENT, MPI_ERR_NO_SUCH_FILE}, {EEXIST, MPI_ERR_FILE_EXISTS},    {EACCES, MPI_ERR_ACCESS},
        {EROFS, MPI_ERR_READ_ONLY},     {ENOSPC, MPI_ERR_NO_SPACE},       {EDQUOT, MPI_ERR_QUOTA},
        {EISDIR, MPI_ERR_BAD_FILE},     {ENAMETOOLONG, MPI_ERR_BAD_FILE}, {ENOTDIR, MPI_ERR_BAD_FILE}};
    int number = errno, class = MPI_ERR_IO;
    for (gsize i = 0; i < G_N_ELEMENTS(classes); i++)
        if (classes[i][0] == number)
            class = classes[i][1];
    return ts_mpi_explain(rank, class, "%s: %s", path, g_strerror(number));
}

/* ---- Opening and closing ---- */

static void clear_open_file(gpointer open)
{
    g_free(((TsMpiOpenFile *)open)->path);
}

static void clear_file(gpointer data)
{
    TsMpiFile *file = data;
    ts_mpi_release(file->comm);
    ts_mpi_release(file->open);
    ts_mpi_release(file->elementary);
    ts_mpi_release(file->pattern);
}

/* MPICH's programs may name the kind of file system first. */
static const char *path_in(const char *name)
{
    static const char *const prefixes[] = {"ufs:", "nfs:", "lustre:"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return name;
}

static gint64 bytes_in(const TsMpiOpenFile *open)
{
    struct stat status = {0};
    fstat(open->descriptor, &status);
    return status.st_size;
}

static void open_on_host(TsProgramRank *rank, TsMpiOpenFile *shared, const char *path, int mode)
{
    int flags = (mode & MPI_MODE_RDONLY) != 0 ? O_RDONLY : (mode & MPI_MODE_WRONLY) != 0 ? O_WRONLY : O_RDWR;
    if (mode & MPI_MODE_CREATE)
        flags |= (mode & MPI_MODE_EXCL) != 0 ? O_CREAT | O_EXCL : O_CREAT;
    g_autofree char *folder = g_get_current_dir();
    shared->path = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    shared->descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (shared->descriptor < 0)
        shared->error = ts_mpi_file_error(rank, path);
    else if (mode & MPI_MODE_APPEND)
        shared->position = bytes_in(shared);
}

static gboolean is_mode(int mode)
{
    int access = mode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR);
    if (access == MPI_MODE_RDONLY)
        return (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)) == 0;
    return access == MPI_MODE_WRONLY || (access == MPI_MODE_RDWR && (mode & MPI_MODE_SEQUENTIAL) == 0);
}

static int open_file(TsProcessor *self, MPI_Comm handle, const char *name, int mode,
                     MPI_Info info G_GNUC_UNUSED, MPI_File *made)
{
    TsProgramRank *rank = self->rank;
    ts_mpi_set_subject(rank, &rank->mpi->null_file);
    TsMpiComm *comm = ts_mpi_comm(rank, handle);
    *made = MPI_FILE_NULL;
    TS_MPI_REQUIRE(comm != NULL && !ts_mpi_comm_is_inter(comm), MPI_ERR_COMM);
    TS_MPI_REQUIRE(name != NULL, MPI_ERR_BAD_FILE);
    TS_MPI_REQUIRE(is_mode(mode), MPI_ERR_AMODE);

    TsMpiFile *file = ts_mpi_object_new(sizeof *file, clear_file);
    file->open = ts_mpi_comm_share(rank, comm, sizeof *file->open, clear_open_file);
    if (comm->me == 0)
        open_on_host(rank, file->open, path_in(name), mode);
    file->comm = ts_mpi_comm_copy(rank, comm);
    file->position = file->open->position;
    /* No rank may move the shared position until all have read it. */
    if (mode & MPI_MODE_APPEND)
        ts_mpi_comm_barrier(rank, file->comm);
    int error = file->open->error;
    if (error != MPI_SUCCESS) {
        ts_mpi_release(file);
        return error;
    }
    file->object.errhandler = rank->mpi->null_file.errhandler;
    file->mode = mode;
    file->elementary = ts_mpi_hold(ts_mpi_type(rank, MPI_BYTE));
    file->pattern = ts_mpi_hold(file->elementary);
    file->representation = "native";
    *made = ts_mpi_hand_over(rank, __MPI_FILE, file);
    ts_add_warning(rank->execution,
                   "the file system is not simulated, so the time leaves out MPI-IO but for its "
                   "copies in memory and its barriers");
    return MPI_SUCCESS;
}

/* The first rank that leaves the barrier closes it. */
static int close_file(TsProcessor *self, MPI_File *handle)
{
    TsMpiFile *file = ts_mpi_file(self->rank, *handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    TsMpiOpenFile *open = file->open;
    ts_mpi_comm_barrier(self->rank, file->comm);
    int result = MPI_SUCCESS;
    if (open->descriptor >= 0 && (close(open->descriptor) != 0 ||
                                  ((file->mode & MPI_MODE_DELETE_ON_CLOSE) != 0 && unlink(open->path) != 0)))
        result = ts_mpi_file_error(self->rank, open->path);
    open->descriptor = -1;
    ts_mpi_take_back(self->rank, handle);
    return result;
}

static int delete_file(TsProcessor *self, const char *name)
{
    ts_mpi_set_subject(self->rank, &self->rank->mpi->null_file);
    TS_MPI_REQUIRE(name != NULL, MPI_ERR_BAD_FILE);
    return unlink(path_in(name)) == 0 ? MPI_SUCCESS : ts_mpi_file_error(self->rank, name);
}

/* ---- The whole file ---- */

static int resize(TsProcessor *self, MPI_File handle, MPI_Offset bytes, gboolean may_shrink)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    TS_MPI_REQUIRE(bytes >= 0, MPI_ERR_ARG);
    TS_MPI_REQUIRE((file->mode & MPI_MODE_RDONLY) == 0, MPI_ERR_READ_ONLY);
    int result = MPI_SUCCESS;
    ts_mpi_comm_barrier(self->rank, file->comm);
    if (file->comm->me == 0 && (may_shrink || bytes > bytes_in(file->open)) &&
        ftruncate(file->open->descriptor, bytes) != 0)
        result = ts_mpi_file_error(self->rank, file->open->path);
    ts_mpi_comm_broadcast(self->rank, file->comm, 0, &result, sizeof result);
    return result;
}

static int set_size(TsProcessor *self, MPI_File handle, MPI_Offset bytes)
{
    return resize(self, handle, bytes, TRUE);
}

static int preallocate(TsProcessor *self, MPI_File handle, MPI_Offset bytes)
{
    return resize(self, handle, bytes, FALSE);
}

static int get_size(TsProcessor *self, MPI_File handle, MPI_Offset *bytes)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *bytes = bytes_in(file->open);
    return MPI_SUCCESS;
}

static int get_group(TsProcessor *self, MPI_File handle, MPI_Group *group)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *group = ts_mpi_group_hand_over(self->rank, ts_mpi_hold(file->comm->group));
    return MPI_SUCCESS;
}

static int get_mode(TsProcessor *self, MPI_File handle, int *mode)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *mode = file->mode;
    return MPI_SUCCESS;
}

/* Every access is atomic, and none is cached. */
static int set_atomicity(TsProcessor *self, MPI_File handle, int is_atomic)
{
    TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    file->is_atomic = is_atomic != 0;
    return MPI_SUCCESS;
}

static int get_atomicity(TsProcessor *self, MPI_File handle, int *is_atomic)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *is_atomic = file->is_atomic;
    return MPI_SUCCESS;
}

static int synchronise(TsProcessor *self, MPI_File handle)
{
    return ts_mpi_file(self->rank, handle) != NULL ? MPI_SUCCESS : MPI_ERR_FILE;
}

/* ---- Positions ---- */

void ts_mpi_file_walk(const TsMpiFile *file, gint64 position, gint64 bytes,
                      void (*visit)(TsMpiWalk *walk, gint64 offset, gint64 bytes, const TsMpiType *type),
                      gpointer data)
{
    TsMpiWalk walk = {.skipped_bytes = position * file->elementary->bytes,
                      .left_bytes = bytes,
                      .visit = visit,
                      .data = data};
    gint64 patterns = (walk.skipped_bytes + bytes) / MAX(file->pattern->bytes, 1) + 1;
    ts_mpi_type_walk(file->pattern, file->displacement, patterns, &walk);
}

static void note_offset(TsMpiWalk *walk, gint64 offset, gint64 bytes G_GNUC_UNUSED,
                        const TsMpiType *type G_GNUC_UNUSED)
{
    *(gint64 *)walk->data = offset;
}

static gint64 offset_of(const TsMpiFile *file, gint64 position)
{
    gint64 offset = file->displacement;
    ts_mpi_file_walk(file, position, 1, note_offset, &offset);
    return offset;
}

/* The first position that is beyond the file. A view's offsets never fall. */
static gint64 end_of(const TsMpiFile *file)
{
    gint64 bytes = bytes_in(file->open), low = 0, high = file->pattern->bytes > 0 ? bytes : 0;
    while (low < high) {
        gint64 middle = low + (high - low) / 2;
        if (offset_of(file, middle) < bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int move(const TsMpiFile *file, gint64 *position, gint64 offset, int from)
{
    TS_MPI_REQUIRE(from == MPI_SEEK_SET || from == MPI_SEEK_CUR || from == MPI_SEEK_END, MPI_ERR_ARG);
    if (from != MPI_SEEK_SET)
        offset += from == MPI_SEEK_CUR ? *position : end_of(file);
    TS_MPI_REQUIRE(offset >= 0, MPI_ERR_ARG);
    *position = offset;
    return MPI_SUCCESS;
}

static int seek(TsProcessor *self, MPI_File handle, MPI_Offset offset, int from)
{
    TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    return move(file, &file->position, offset, from);
}

static int seek_shared(TsProcessor *self, MPI_File handle, MPI_Offset offset, int from)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    ts_mpi_comm_barrier(self->rank, file->comm);
    int result = file->comm->me == 0 ? move(file, &file->open->position, offset, from) : MPI_SUCCESS;
    ts_mpi_comm_broadcast(self->rank, file->comm, 0, &result, sizeof result);
    return result;
}

static int get_position(TsProcessor *self, MPI_File handle, MPI_Offset *position)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *position = file->position;
    return MPI_SUCCESS;
}

static int get_shared_position(TsProcessor *self, MPI_File handle, MPI_Offset *position)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *position = file->open->position;
    return MPI_SUCCESS;
}

static int get_offset(TsProcessor *self, MPI_File handle, MPI_Offset position, MPI_Offset *offset)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    TS_MPI_REQUIRE(position >= 0, MPI_ERR_ARG);
    *offset = offset_of(file, position);
    return MPI_SUCCESS;
}

/* ---- Views ---- */

typedef struct {
    gboolean may_overlap, is_wrong;
    gint64 least_offset; /* of the next piece */
} Order;

static void check_order(TsMpiWalk *walk, gint64 offset, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    Order *order = walk->data;
    order->is_wrong |= offset < order->least_offset;
    order->least_offset = order->may_overlap ? offset : offset + bytes;
}

static int check_pattern(TsProgramRank *rank, const TsMpiFile *file, const TsMpiType *pattern)
{
    Order order = {.may_overlap = (file->mode & MPI_MODE_RDONLY) != 0};
    ts_mpi_type_walk(pattern, 0, 1,
                     &(TsMpiWalk){.left_bytes = pattern->bytes, .visit = check_order, .data = &order});
    if (order.is_wrong)
        return ts_mpi_explain(rank, MPI_ERR_IO, "the displacements of a view's type must rise from 0 on");
    return MPI_SUCCESS;
}

static int set_view(TsProcessor *self, MPI_File handle, MPI_Offset displacement,
                    MPI_Datatype elementary_handle, MPI_Datatype pattern_handle, const char *representation)
{
    TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TsMpiType *elementary = ts_mpi_type(self->rank, elementary_handle);
    TsMpiType *pattern = ts_mpi_type(self->rank, pattern_handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    TS_MPI_REQUIRE(elementary != NULL && pattern != NULL && pattern->is_committed, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(pattern->bytes % MAX(elementary->bytes, 1) == 0, MPI_ERR_TYPE);
    TS_MPI_TRY(check_pattern(self->rank, file, pattern));
    TS_MPI_REQUIRE(displacement >= 0 || displacement == MPI_DISPLACEMENT_CURRENT, MPI_ERR_ARG);
    TS_MPI_REQUIRE(representation != NULL, MPI_ERR_UNSUPPORTED_DATAREP);
    gboolean is_native = g_ascii_strcasecmp(representation, "native") == 0;
    if (g_ascii_strcasecmp(representation, "external32") == 0)
        ts_mpi_refuse(self, " with external32; use the representation \"native\"");
    TS_MPI_REQUIRE(is_native || g_ascii_strcasecmp(representation, "internal") == 0,
                   MPI_ERR_UNSUPPORTED_DATAREP);

    if (displacement == MPI_DISPLACEMENT_CURRENT) {
        ts_mpi_comm_barrier(self->rank, file->comm);
        displacement = offset_of(file, file->open->position);
    }
    ts_mpi_release(file->elementary);
    ts_mpi_release(file->pattern);
    file->elementary = ts_mpi_hold(elementary);
    file->pattern = ts_mpi_hold(pattern);
    file->displacement = displacement;
    file->position = 0;
    file->representation = is_native ? "native" : "internal";
    return seek_shared(self, handle, 0, MPI_SEEK_SET);
}

static int get_view(TsProcessor *self, MPI_File handle, MPI_Offset *displacement, MPI_Datatype *elementary,
                    MPI_Datatype *pattern, char *representation)
{
    const TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    *displacement = file->displacement;
    *elementary = ts_mpi_hand_over(self->rank, __MPI_TYPE, ts_mpi_hold(file->elementary));
    *pattern = ts_mpi_hand_over(self->rank, __MPI_TYPE, ts_mpi_hold(file->pattern));
    g_strlcpy(representation, file->representation, MPI_MAX_DATAREP_STRING);
    return MPI_SUCCESS;
}

static int get_extent(TsProcessor *self, MPI_File handle, MPI_Datatype type_handle, MPI_Aint *extent)
{
    const TsMpiType *type = ts_mpi_type(self->rank, type_handle);
    TS_MPI_REQUIRE(ts_mpi_file(self->rank, handle) != NULL, MPI_ERR_FILE);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    *extent = ts_mpi_extent(type);
    return MPI_SUCCESS;
}

const TsImport ts_mpi_file_imports[] = {
    TS_MPI_IMPORT(MPI_File_open, open_file),
    TS_MPI_IMPORT(MPI_File_close, close_file),
    TS_MPI_IMPORT(MPI_File_delete, delete_file),
    TS_MPI_IMPORT(MPI_File_set_size, set_size),
    TS_MPI_IMPORT(MPI_File_preallocate, preallocate),
    TS_MPI_IMPORT(MPI_File_get_size, get_size),
    TS_MPI_IMPORT(MPI_File_get_group, get_group),
    TS_MPI_IMPORT(MPI_File_get_amode, get_mode),
    TS_MPI_IMPORT(MPI_File_set_atomicity, set_atomicity),
    TS_MPI_IMPORT(MPI_File_get_atomicity, get_atomicity),
    TS_MPI_IMPORT(MPI_File_sync, synchronise),
    TS_MPI_IMPORT(MPI_File_seek, seek),
    TS_MPI_IMPORT(MPI_File_seek_shared, seek_shared),
    TS_MPI_IMPORT(MPI_File_get_position, get_position),
    TS_MPI_IMPORT(MPI_File_get_position_shared, get_shared_position),
    TS_MPI_IMPORT(MPI_File_get_byte_offset, get_offset),
    TS_MPI_IMPORT(MPI_File_set_view, set_view),
    TS_MPI_IMPORT(MPI_File_get_view, get_view),
    TS_MPI_IMPORT(MPI_File_get_type_extent, get_extent),
    {NULL},
};
