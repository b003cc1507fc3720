/* Reading the course, and copying a lab out of it. */
#include "course/labs.h"

#include <errno.h>
#include <string.h>

#include "base/ini.h"
#include "base/paths.h"
#include "base/text.h"
#include "io/output.h"

#define ADVICE "advice"
#define MARKER "lab.ini" /* in a student's folder */
#define FORMAT "1"

char *ts_lab_path(const char *relative)
{
    g_autofree char *own = g_build_filename("labs", relative, NULL);
    return ts_data_path(own);
}

/* ---- The course ---- */

static GStrv words_of(GKeyFile *course, const char *name, const char *key)
{
    GStrv words = g_key_file_get_string_list(course, name, key, NULL, NULL);
    return words != NULL ? words : g_new0(char *, 1);
}

static TsLab *lab_new(GKeyFile *course, const char *name, int number)
{
    TsLab *lab = g_new(TsLab, 1);
    *lab = (TsLab){.number = number,
                   .name = g_strdup(name),
                   .title = g_key_file_get_string(course, name, "title", NULL),
                   .minutes = g_key_file_get_int64(course, name, "minutes", NULL),
                   .start = words_of(course, name, "start"),
                   .solution = words_of(course, name, "solution"),
                   .n = g_key_file_get_int64(course, name, "n", NULL),
                   .k = g_key_file_get_int64(course, name, "k", NULL),
                   .d = g_key_file_get_int64(course, name, "d", NULL),
                   .ranks = MAX(g_key_file_get_int64(course, name, "ranks", NULL), 1),
                   .changes = words_of(course, name, "set"),
                   .wants_table = g_key_file_get_boolean(course, name, "table", NULL),
                   .target_s = g_key_file_get_double(course, name, "target", NULL),
                   .limit_s = g_key_file_get_double(course, name, "limit", NULL),
                   .course = g_key_file_ref(course)};
    return lab;
}

static void lab_free(gpointer data)
{
    TsLab *lab = data;
    g_free(lab->name);
    g_free(lab->title);
    g_strfreev(lab->start);
    g_strfreev(lab->solution);
    g_strfreev(lab->changes);
    g_key_file_unref(lab->course);
    g_free(lab);
}

GPtrArray *ts_labs_read(GError **error)
{
    g_autofree char *path = ts_lab_path("course.ini");
    g_autoptr(GKeyFile) course = g_key_file_new();
    g_key_file_set_list_separator(course, ' ');
    if (!g_key_file_load_from_file(course, path, G_KEY_FILE_NONE, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    GPtrArray *labs = g_ptr_array_new_with_free_func(lab_free);
    g_auto(GStrv) names = g_key_file_get_groups(course, NULL);
    for (char **name = names; *name != NULL; name++)
        if (!g_str_equal(*name, ADVICE))
            g_ptr_array_add(labs, lab_new(course, *name, (int)labs->len + 1));
    return labs;
}

const TsLab *ts_lab_find(const GPtrArray *labs, const char *name, GError **error)
{
    for (guint i = 0; i < labs->len; i++) {
        const TsLab *lab = labs->pdata[i];
        if (g_str_equal(name, lab->name) || g_str_equal(name, ts_text_count(lab->number).text))
            return lab;
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "there is no lab '%s'; 'taihusim lab list' lists them",
                name);
    return NULL;
}

char *ts_lab_advice(const TsLab *lab, const char *cost)
{
    char *own = g_key_file_get_string(lab->course, lab->name, cost, NULL);
    return own != NULL ? own : g_key_file_get_string(lab->course, ADVICE, cost, NULL);
}

/* ---- A student's folder ---- */

static const char *value_in(const GPtrArray *entries, const char *key)
{
    for (guint i = 0; i < entries->len; i++) {
        const TsIniEntry *entry = entries->pdata[i];
        if (g_str_equal(entry->key, key))
            return entry->value;
    }
    return "";
}

const TsLab *ts_lab_of_folder(const GPtrArray *labs, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, MARKER, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s has no " MARKER
                    "; give a folder from 'taihusim lab copy', or name its lab with --lab",
                    folder);
        return NULL;
    }
    g_autoptr(GPtrArray) entries = ts_ini_read("the lab's marker", path, error);
    if (entries == NULL)
        return NULL;
    if (!g_str_equal(value_in(entries, "format"), FORMAT)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s has format '%s', and this taihusim reads format " FORMAT, path,
                    value_in(entries, "format"));
        return NULL;
    }
    return ts_lab_find(labs, value_in(entries, "name"), error);
}

static gboolean make_empty_folder(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_mkdir_with_parents(folder, 0777) == 0 ? g_dir_open(folder, 0, NULL) : NULL;
    if (listing == NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot make the folder %s: %s", folder,
                    g_strerror(errno));
    else if (g_dir_read_name(listing) != NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s is not empty, and nothing is replaced; name a new folder", folder);
    else
        return TRUE;
    return FALSE;
}

static gboolean copy_files(const char *const *files, const char *folder, GError **error)
{
    for (; *files != NULL; files++) {
        g_autofree char *from = ts_lab_path(*files), *name = g_path_get_basename(*files);
        g_autofree char *to = g_build_filename(folder, name, NULL), *text = NULL;
        gsize size = 0;
        if (!ts_small_file_read("a file of the lab", from, &text, &size, error) ||
            !ts_file_replace(to, text, size, error))
            return FALSE;
    }
    return TRUE;
}

gboolean ts_lab_copy(const TsLab *lab, gboolean solved, const char *folder, GError **error)
{
    g_autofree char *task = g_build_filename(lab->name, "README.md", NULL);
    g_autofree char *notes = g_build_filename(lab->name, "solution", "SOLUTION.md", NULL);
    g_autofree char *marker_path = g_build_filename(folder, MARKER, NULL);
    g_autofree char *marker = g_strdup_printf("[lab]\nformat = " FORMAT "\nname = %s\n", lab->name);
    if (!make_empty_folder(folder, error) || !copy_files((const char *[]){task, NULL}, folder, error) ||
        !ts_file_replace(marker_path, marker, strlen(marker), error))
        return FALSE;
    if (!ts_lab_has_code(lab))
        return TRUE;
    if (!copy_files((const char *[]){"lab.h", NULL}, folder, error) ||
        !copy_files((const char *const *)lab->start, folder, error))
        return FALSE;
    return !solved || (copy_files((const char *[]){notes, NULL}, folder, error) &&
                       copy_files((const char *const *)lab->solution, folder, error));
}
