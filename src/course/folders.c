/* A folder's files are gathered in a table, from each relative path to its GBytes, and then written. So a
 * file that cannot be read leaves nothing behind. */
#include <config.h>

#include "course/folders.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/ini.h"
#include "base/paths.h"
#include "io/output.h"
#include "study/pool.h"

#define MARKER "lab.ini" /* in a student's folder */
#define FORMAT "1"
#define MOST_SUBMITTED_FILES 100
#define MOST_SUBMITTED_BYTES (4 << 20)
/* make takes these names as they are. Others, such as "slave (1).c", are strays. No folder that it allows has
 * the name of a given file. */
#define SUBMITTED_NAME \
    "^(?!Makefile/)([\\w-]{1,64}/){0,4}[\\w\\x80-\\xff][\\w\\x80-\\xff.+-]{0,99}\\.(c|h|inc|ini)$"

/* ---- Tables of files ---- */

static GHashTable *files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

/* Takes the text. */
static void add_text(GHashTable *files, const char *name, char *text)
{
    g_hash_table_insert(files, g_strdup(name), g_bytes_new_take(text, strlen(text)));
}

static gboolean add_file(GHashTable *files, const char *name, const char *path, GError **error)
{
    char *text = NULL;
    gsize size = 0;
    if (!ts_small_file_read("the file", path, &text, &size, error))
        return FALSE;
    g_hash_table_insert(files, g_strdup(name), g_bytes_new_take(text, size));
    return TRUE;
}

/* Lists what is under root/relative, but for folders, and what is hidden. Links are not followed. */
static gboolean list_tree(GPtrArray *names, const char *root, const char *relative, GError **error)
{
    g_autofree char *folder = g_build_filename(root, relative, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *entry; listing != NULL && (entry = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *name = g_build_filename(relative, entry, NULL);
        g_autofree char *path = g_build_filename(root, name, NULL);
        GStatBuf status;
        if (*entry == '.' || g_lstat(path, &status) != 0)
            continue;
        if (!S_ISDIR(status.st_mode))
            g_ptr_array_add(names, g_steal_pointer(&name));
        else if (!list_tree(names, root, name, error))
            return FALSE;
    }
    return listing != NULL;
}

/* `left_out` is a regular expression, or NULL. */
static gboolean add_tree(GHashTable *files, const char *root, const char *left_out, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    gboolean done = list_tree(names, root, "", error);
    for (guint i = 0; done && i < names->len; i++) {
        g_autofree char *path = g_build_filename(root, names->pdata[i], NULL);
        if (left_out == NULL || !g_regex_match_simple(left_out, names->pdata[i], G_REGEX_RAW, 0))
            done = add_file(files, names->pdata[i], path, error);
    }
    return done;
}

static gboolean write_file(const char *folder, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) == 0)
        return ts_file_replace(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot make the folder %s: %s", parent, g_strerror(errno));
    return FALSE;
}

/* Whether all that the folder holds is among the files, and unchanged, and `last` is not there yet. */
static gboolean is_unfinished(const char *folder, GHashTable *files, const char *last)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) found = files_new();
    list_tree(names, folder, "", NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_equal(name, last) || !g_hash_table_contains(files, name) ||
            !add_file(found, name, path, NULL) ||
            !g_bytes_equal(g_hash_table_lookup(found, name), g_hash_table_lookup(files, name)))
            return FALSE;
    }
    return TRUE;
}

/* The file `last` shows that the folder is whole. */
static gboolean write_files(GHashTable *files, const char *folder, const char *last, GError **error)
{
    if (!is_unfinished(folder, files, last)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s is not empty, and nothing is replaced; name a new folder", folder);
        return FALSE;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (gpointer name, bytes; g_hash_table_iter_next(&each, &name, &bytes);)
        if (!g_str_equal(name, last) && !write_file(folder, name, bytes, error))
            return FALSE;
    return write_file(folder, last, g_hash_table_lookup(files, last), error);
}

/* ---- A lab's files ---- */

static gboolean add_listed(GHashTable *files, const TsLab *lab, const char *key, GError **error)
{
    g_auto(GStrv) listed = ts_course_words(lab->keys, key);
    for (char **file = listed; *file != NULL; file++) {
        g_autofree char *name = g_path_get_basename(*file),
                        *path = g_build_filename(lab->folder, *file, NULL);
        if (!add_file(files, name, path, error))
            return FALSE;
    }
    return TRUE;
}

/* Appends a word that make hands to the shell as it is. */
static void append_word(GString *makefile, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_autoptr(GString) escaped = g_string_new(quoted);
    g_string_replace(escaped, "$", "$$", 0);
    g_string_replace(escaped, "#", "\\#", 0);
    g_string_append_printf(makefile, " %s", escaped->str);
}

static gboolean add_makefile(GHashTable *files, const TsAssignment *assignment, GError **error)
{
    g_autofree char *path = ts_data_path("labs/rules.mk"), *program = ts_program_path(), *rules = NULL;
    g_autofree char *course = g_canonicalize_filename(assignment->course->folder, NULL);
    gsize size = 0;
    if (!ts_small_file_read("the labs' rules", path, &rules, &size, error))
        return FALSE;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "LAB = %s\nRANKS = %d\nCC = %s\nTAIHUSIM =", assignment->lab->name,
                    (int)ts_json_number(assignment->lab->keys, "ranks"), TS_CLANG);
    append_word(text, program);
    g_string_append(text, "\nCOURSE =");
    append_word(text, course);
    g_string_append(text, assignment->platform ? "\nMACHINE = --platform=" TS_PLATFORM_FILE : "\nMACHINE =");
    for (gpointer *change = assignment->changes->pdata; *change != NULL; change++)
        append_word(g_string_append(text, " --set"), *change);
    g_string_append_printf(text, "\n\n%s", rules);
    add_text(files, "Makefile", g_string_free(text, FALSE));
    return assignment->platform == NULL || add_file(files, TS_PLATFORM_FILE, assignment->platform, error);
}

/* Those that a check takes from the course, whatever the student has made of them. */
static gboolean add_given(GHashTable *files, const TsAssignment *assignment, GError **error)
{
    const TsLab *lab = assignment->lab;
    add_text(files, MARKER,
             g_strconcat("[lab]\nformat = " FORMAT "\nname = ", lab->name,
                         assignment->student ? "\nstudent = " : "\n", assignment->student, "\n", NULL));
    return !ts_lab_has_code(lab) ||
           (add_listed(files, lab, "given", error) && add_makefile(files, assignment, error));
}

/* With these, clangd and other tools of clang read a file as `taihusim cc` does. */
static char *editor_flags(void)
{
    g_autofree char *path = ts_data_path("src/athread/include"),
                    *headers = g_canonicalize_filename(path, NULL);
    return g_strdup_printf("-xc\n-std=gnu99\n-D__sw_64__\n-D__taihusim__\n-I%s\n-include\n%s/sunway.h\n",
                           headers, headers);
}

static char *empty_answers(const TsLab *lab)
{
    GString *text = g_string_new("[answers]\n");
    for (guint i = 0; i < lab->questions->len; i++) {
        JsonObject *question = lab->questions->pdata[i];
        const char *unit = ts_json_text(question, "unit");
        g_string_append_printf(text, "\n# %s%s%s\n%s =\n", ts_json_text(question, "asks"),
                               *unit != '\0' ? ", in " : "", unit, ts_json_text(question, "name"));
    }
    return g_string_free(text, FALSE);
}

gboolean ts_lab_copy(const TsAssignment *assignment, gboolean solved, const char *folder, GError **error)
{
    const TsLab *lab = assignment->lab;
    g_autofree char *text = g_build_filename(lab->folder, "README.md", NULL);
    g_autofree char *solution = g_build_filename(lab->folder, "solution", NULL);
    if (solved && !g_file_test(solution, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "this course has no solution of the lab '%s'",
                    lab->name);
        return FALSE;
    }
    g_autoptr(GHashTable) files = files_new();
    if (ts_lab_has_code(lab))
        add_text(files, "compile_flags.txt", editor_flags());
    else
        add_text(files, TS_ANSWERS_FILE, empty_answers(lab));
    return add_file(files, "README.md", text, error) &&
           (!ts_lab_has_code(lab) || add_listed(files, lab, "start", error)) &&
           (!solved || add_tree(files, solution, NULL, error)) && add_given(files, assignment, error) &&
           write_files(files, folder, MARKER, error);
}

/* ---- Whole courses ---- */

gboolean ts_course_publish(const TsCourse *course, const char *folder, GError **error)
{
    g_autoptr(GHashTable) files = files_new();
    return add_tree(files, course->folder, "(^|/)solution(/|$)", error) &&
           write_files(files, folder, "course.ini", error);
}

gboolean ts_course_start(const char *folder, GError **error)
{
    g_autofree char *example = ts_data_path("examples/course");
    g_autoptr(GHashTable) files = files_new();
    return add_tree(files, example, NULL, error) && write_files(files, folder, "course.ini", error);
}

/* ---- A submission ---- */

JsonObject *ts_lab_marker(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, MARKER, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s has no " MARKER
                    "; give a folder from 'taihusim lab copy', or name its lab with --lab",
                    folder);
        return NULL;
    }
    g_autoptr(GPtrArray) entries = ts_ini_read("the lab's marker", path, error);
    if (entries == NULL)
        return NULL;
    g_autoptr(JsonObject) marker = json_object_new();
    for (guint i = 0; i < entries->len; i++) {
        const TsIniEntry *entry = entries->pdata[i];
        json_object_set_string_member(marker, entry->key, entry->value);
    }
    if (g_strcmp0(ts_json_text(marker, "format"), FORMAT) == 0 && ts_json_text(marker, "name") != NULL)
        return g_steal_pointer(&marker);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "%s must have format = " FORMAT " and a name; mend it, or name its lab with --lab", path);
    return NULL;
}

static gboolean add_submission(GHashTable *files, const char *folder, GError **fault)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    gboolean done = list_tree(names, folder, "", fault);
    gint64 bytes = 0;
    for (guint i = 0; done && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        GStatBuf status;
        if (!g_regex_match_simple(SUBMITTED_NAME, names->pdata[i], G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
            continue;
        if (g_lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
            g_set_error(fault, TS_ERROR, TS_ERROR_INPUT, "%s is a link or a device; hand in the file itself",
                        (char *)names->pdata[i]);
            return FALSE;
        }
        bytes += status.st_size;
        if (bytes > MOST_SUBMITTED_BYTES || g_hash_table_size(files) == MOST_SUBMITTED_FILES) {
            g_set_error(fault, TS_ERROR, TS_ERROR_INPUT, "its sources are over %d files or %d MiB",
                        MOST_SUBMITTED_FILES, MOST_SUBMITTED_BYTES >> 20);
            return FALSE;
        }
        done = add_file(files, names->pdata[i], path, fault);
    }
    return done;
}

gboolean ts_lab_copy_privately(const TsAssignment *assignment, const char *folder, const char *copy,
                               GError **fault, GError **error)
{
    g_autoptr(GHashTable) files = files_new();
    if (folder != NULL && !add_submission(files, folder, fault))
        return TRUE;
    return add_given(files, assignment, error) && write_files(files, copy, MARKER, error);
}
