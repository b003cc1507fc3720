/* The inputs, the outputs and the scratch files of a build. */
#include "compiler/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/output.h"

typedef struct {
    TsBuildOutput kind;
    const char *path; /* interned */
    GString *contents;
} Output;

struct TsBuildFiles {
    GHashTable *scratch; /* from a name to its descriptor */
    GArray *uses;        /* of TsFileUse, with interned paths */
    GArray *outputs;
};

static void close_descriptor(gpointer descriptor)
{
    close(GPOINTER_TO_INT(descriptor));
}

static void clear_output(gpointer output)
{
    g_string_free(((Output *)output)->contents, TRUE);
}

TsBuildFiles *ts_build_files_new(void)
{
    TsBuildFiles *files = g_new(TsBuildFiles, 1);
    files->scratch = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, close_descriptor);
    files->uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    files->outputs = g_array_new(FALSE, FALSE, sizeof(Output));
    g_array_set_clear_func(files->outputs, clear_output);
    return files;
}

void ts_build_files_free(TsBuildFiles *files)
{
    g_hash_table_unref(files->scratch);
    g_array_unref(files->uses);
    g_array_unref(files->outputs);
    g_free(files);
}

const char *ts_build_scratch(TsBuildFiles *files, const char *name, const char *text)
{
    if (!g_hash_table_contains(files->scratch, name))
        g_hash_table_insert(files->scratch, (gpointer)name, GINT_TO_POINTER(memfd_create(name, 0)));
    int descriptor = GPOINTER_TO_INT(g_hash_table_lookup(files->scratch, name));
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, text, strlen(text), 0) != (ssize_t)strlen(text))
        ts_fail(TS_ERROR_INPUT, "cannot keep %s in memory: %s", name, g_strerror(errno));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    return g_intern_string(path);
}

void ts_build_note_input(TsBuildFiles *files, const char *path)
{
    TsFileUse use = {.what = "an input", .path = g_intern_string(path)};
    g_array_append_val(files->uses, use);
}

void ts_build_add_output(TsBuildFiles *files, TsBuildOutput kind, const char *path, GString *contents)
{
    Output output = {.kind = kind, .path = g_intern_string(path), .contents = contents};
    for (guint i = 0; kind == TS_BUILD_TEXT && i < files->outputs->len; i++) {
        Output *earlier = &g_array_index(files->outputs, Output, i);
        if (earlier->kind == kind && earlier->path == output.path) {
            g_string_append_len(earlier->contents, contents->str, (gssize)contents->len);
            clear_output(&output);
            return;
        }
    }
    TsFileUse use = {.what = "the output", .path = output.path, .written = TRUE};
    g_array_append_val(files->uses, use);
    g_array_append_val(files->outputs, output);
}

/* For whoever may read it. */
static void make_executable(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 && S_ISREG(status.st_mode))
        g_chmod(path, (int)(status.st_mode | (status.st_mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2));
}

gboolean ts_build_commit(const TsBuildFiles *files, GError **error)
{
    if (!ts_outputs_check_distinct((const TsFileUse *)files->uses->data, files->uses->len, error))
        return FALSE;
    for (guint i = 0; i < files->outputs->len; i++) {
        const Output *output = &g_array_index(files->outputs, Output, i);
        if (!ts_file_replace(output->path, output->contents->str, output->contents->len, error))
            return FALSE;
        if (output->kind == TS_BUILD_PROGRAM)
            make_executable(output->path);
    }
    return TRUE;
}
