/* Finds the files that ship with the program, and reads small ones whole. */
#include <config.h>

#include "base/paths.h"

#include <errno.h>
#include <stdio.h>

#include "taihusim.h"

char *ts_data_path(const char *relative)
{
    const char *chosen = g_getenv("TAIHUSIM_DATA_DIR");
    if (chosen != NULL)
        return g_build_filename(chosen, relative, NULL);

    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    static const char *const nearby[] = {"taihusim-data", "../share/taihusim"};
    for (gsize i = 0; i < G_N_ELEMENTS(nearby); i++) {
        g_autofree char *data = g_canonicalize_filename(nearby[i], folder[0] == '/' ? folder : NULL);
        if (g_file_test(data, G_FILE_TEST_IS_DIR))
            return g_build_filename(data, relative, NULL);
    }
    return g_build_filename(TS_PKGDATADIR, relative, NULL);
}

char *ts_helper_path(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program != NULL ? program : "/");
    static const char *const nearby[] = {".", "../libexec/taihusim"};
    for (gsize i = 0; i < G_N_ELEMENTS(nearby); i++) {
        g_autofree char *path = g_build_filename(folder, nearby[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_canonicalize_filename(path, NULL);
    }
    return g_build_filename(TS_PKGLIBEXECDIR, name, NULL);
}

gboolean ts_compiler_check(GError **error)
{
    g_autofree char *compiler = ts_helper_path("taihusim-cc");
    if (!g_file_test(compiler, G_FILE_TEST_EXISTS)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "this taihusim was built without its compiler; install clang, llvm-dev and libclang-dev, "
                    "and configure and build it again, as './quickstart cc' does");
        return FALSE;
    }
    return TRUE;
}

gboolean ts_small_file_read(const char *what, const char *path, char **text, gsize *size, GError **error)
{
    const gsize most_bytes = 16 << 20;
    g_autoptr(GString) contents = g_string_new(NULL);
    FILE *file = fopen(path, "rb");
    char chunk[4096];
    while (file != NULL && !feof(file) && !ferror(file) && contents->len <= most_bytes)
        g_string_append_len(contents, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    const char *fault = file == NULL || ferror(file) ? g_strerror(errno)
                        : contents->len > most_bytes ? "it is over 16 MiB"
                                                     : NULL;
    if (file != NULL)
        fclose(file);
    if (fault != NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot read %s %s: %s", what, path, fault);
        return FALSE;
    }
    if (g_str_has_prefix(contents->str, "\xef\xbb\xbf"))
        g_string_erase(contents, 0, 3);
    *size = contents->len;
    *text = g_string_free(g_steal_pointer(&contents), FALSE);
    return TRUE;
}
