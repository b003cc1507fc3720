/* The commands run in the student's folder, so that messages name its files as the student does. All that
 * they write goes to a scratch folder. */
#include "course/attempt.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "study/pool.h"

#define HOST_LIMIT_S 120
#define MOST_FILE_BYTES (64 << 20)
#define MOST_SHOWN_BYTES 8192

typedef struct {
    const TsLab *lab;
    const char *folder;
    char *scratch;
    GPtrArray *paths; /* that have been given out in the scratch folder */
    TsAttempt *attempt;
} Work;

static const char *scratch_path(const Work *work, const char *name)
{
    g_ptr_array_add(work->paths, g_build_filename(work->scratch, name, NULL));
    return work->paths->pdata[work->paths->len - 1];
}

static char *beginning_of(const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return g_strdup("");
    return g_utf8_make_valid(text, (gssize)MIN(size, MOST_SHOWN_BYTES));
}

/* In the child. A program that waits or prints for ever takes no simulated time over it. */
static void set_limits(gpointer unused G_GNUC_UNUSED)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_FILE_BYTES, MOST_FILE_BYTES});
    alarm(HOST_LIMIT_S);
}

/* Takes a command of this program. */
static gboolean run(const Work *work, GPtrArray *words, GError **error)
{
    g_autoptr(GPtrArray) command = words;
    TsAttempt *attempt = work->attempt;
    g_ptr_array_insert(command, 0, ts_program_path());
    g_ptr_array_add(command, NULL);

    const char *output = scratch_path(work, "output"), *messages = scratch_path(work, "messages");
    g_unlink(output);
    g_unlink(messages);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_set_cwd(launcher, work->folder);
    g_subprocess_launcher_set_stdout_file_path(launcher, output);
    g_subprocess_launcher_set_stderr_file_path(launcher, messages);
    g_subprocess_launcher_set_child_setup(launcher, set_limits, NULL, NULL);
    g_autoptr(GSubprocess) child =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)command->pdata, error);
    if (child == NULL || !g_subprocess_wait(child, NULL, error))
        return FALSE;

    g_free(attempt->output);
    g_free(attempt->messages);
    attempt->output = beginning_of(output);
    attempt->messages = beginning_of(messages);
    attempt->status =
        g_subprocess_get_if_exited(child) ? g_subprocess_get_exit_status(child) : TS_ERROR_FAILED;
    attempt->ran_too_long =
        strstr(attempt->messages, "is still running at --max-time") != NULL ||
        (g_subprocess_get_if_signaled(child) && g_subprocess_get_term_sig(child) == SIGALRM);
    return TRUE;
}

/* ---- Building ---- */

static GPtrArray *compiler_command(const TsLab *lab)
{
    GPtrArray *command = ts_command_new("cc", "-std=gnu99", "-O2", "-msimd", NULL);
    ts_command_add(command, "-DN=%d", (int)lab->n);
    ts_command_add(command, "-DK=%d", (int)lab->k);
    ts_command_add(command, "-DD=%d", (int)lab->d);
    return command;
}

/* Each C file of the starting code is compiled: host.c for the MPE, and the others for the CPEs. */
static gboolean build(const Work *work, const char *program, GError **error)
{
    g_autoptr(GPtrArray) link = compiler_command(work->lab);
    for (char **file = work->lab->start; *file != NULL; file++) {
        g_autofree char *name = g_path_get_basename(*file), *object_name = g_strconcat(name, ".o", NULL);
        if (!g_str_has_suffix(name, ".c"))
            continue;
        const char *object = scratch_path(work, object_name);
        GPtrArray *compile = compiler_command(work->lab);
        const char *words[] = {g_str_equal(name, "host.c") ? "-host" : "-slave", "-c", name, "-o", object};
        for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
            ts_command_add(compile, "%s", words[i]);
        if (!run(work, compile, error))
            return FALSE;
        if (work->attempt->status != 0)
            return TRUE;
        ts_command_add(link, "%s", object);
    }
    g_autofree char *main_file = ts_lab_path("main.c");
    g_ptr_array_add(link, g_canonicalize_filename(main_file, NULL));
    ts_command_add(link, "-o%s", program);
    if (!run(work, g_steal_pointer(&link), error))
        return FALSE;
    work->attempt->was_built = work->attempt->status == 0;
    return TRUE;
}

/* ---- Running ---- */

static void collect(TsAttempt *attempt, const char *result_path, const char *answer_path)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    char *answer = NULL;
    gsize size = 0;
    if (!json_parser_load_from_file(parser, result_path, NULL) || json_parser_get_root(parser) == NULL ||
        !JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser)) ||
        !g_file_get_contents(answer_path, &answer, &size, NULL))
        return;
    attempt->result = json_node_dup_object(json_parser_get_root(parser));
    attempt->answer = g_bytes_new_take(answer, size);
}

static gboolean execute(const Work *work, const char *program, GBytes *quiz, const char *report,
                        GError **error)
{
    const TsLab *lab = work->lab;
    const char *data = scratch_path(work, "data"), *answer = scratch_path(work, "answer"),
               *result = scratch_path(work, "result.json");
    const GFileSetContentsFlags plainly = G_FILE_SET_CONTENTS_NONE;
    if (!g_file_set_contents_full(data, g_bytes_get_data(quiz, NULL), (gssize)g_bytes_get_size(quiz), plainly,
                                  0600, error) ||
        !g_file_set_contents_full(answer, "", 0, plainly, 0600, error))
        return FALSE;

    GPtrArray *command = ts_command_new("exec", "--check", NULL);
    ts_command_add(command, "--ranks=%d", (int)lab->ranks);
    ts_command_add(command, "--max-time=%s", ts_text_number(lab->limit_s, 6).text);
    ts_command_add(command, "--result=%s", result);
    for (char **change = lab->changes; *change != NULL; change++)
        ts_command_add(command, "--set=%s", *change);
    if (report != NULL) {
        g_autofree char *absolute = g_canonicalize_filename(report, NULL);
        ts_command_add(command, "--report=%s", absolute);
    }
    const char *words[] = {program, data, answer};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        ts_command_add(command, "%s", words[i]);
    if (!run(work, command, error))
        return FALSE;
    collect(work->attempt, result, answer);
    return TRUE;
}

TsAttempt *ts_attempt_make(const TsLab *lab, const char *folder, GBytes *quiz, const char *report,
                           GError **error)
{
    g_autofree char *made = g_dir_make_tmp("taihusim-lab-XXXXXX", error);
    if (made == NULL)
        return NULL;
    g_autofree char *scratch = g_canonicalize_filename(made, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(TsAttempt) attempt = g_new0(TsAttempt, 1);
    const Work work = {.lab = lab, .folder = folder, .scratch = scratch, .paths = paths, .attempt = attempt};
    const char *program = scratch_path(&work, lab->name);
    gboolean done =
        build(&work, program, error) && (!attempt->was_built || execute(&work, program, quiz, report, error));
    for (guint i = 0; i < paths->len; i++)
        g_unlink(paths->pdata[i]);
    g_rmdir(scratch);
    return done ? g_steal_pointer(&attempt) : NULL;
}

void ts_attempt_free(TsAttempt *attempt)
{
    g_free(attempt->output);
    g_free(attempt->messages);
    g_clear_pointer(&attempt->result, json_object_unref);
    g_clear_pointer(&attempt->answer, g_bytes_unref);
    g_free(attempt);
}
