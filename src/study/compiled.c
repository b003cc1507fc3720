/* The commands that emit, build and run a program, and what is made of their output. */
#include "study/compiled.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "io/output.h"
#include "machine/platform/constants.h"
#include "taihusim/text.h"

#define EMITTED_FOLDER "emitted"
#define RESULT_FILE "exec.json"
#define OUTPUT_FILE "output.txt"
#define MOST_MESSAGE_BYTES 2000

TsCompiledJob *ts_compiled_job_new(void)
{
    TsCompiledJob *job = g_new(TsCompiledJob, 1);
    *job = (TsCompiledJob){.emit = g_ptr_array_new_with_free_func(g_free),
                           .sources = g_ptr_array_new_with_free_func(g_free),
                           .flags = g_ptr_array_new_with_free_func(g_free),
                           .changes = g_ptr_array_new_with_free_func(g_free),
                           .options = g_ptr_array_new_with_free_func(g_free),
                           .arguments = g_ptr_array_new_with_free_func(g_free)};
    return job;
}

void ts_compiled_job_free(TsCompiledJob *job)
{
    g_ptr_array_unref(job->emit);
    g_ptr_array_unref(job->sources);
    g_free(job->program);
    g_ptr_array_unref(job->flags);
    g_free(job->platform);
    g_ptr_array_unref(job->changes);
    g_ptr_array_unref(job->options);
    g_ptr_array_unref(job->arguments);
    g_free(job);
}

/* ---- The commands ---- */

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_words(GPtrArray *command, const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++)
        g_ptr_array_add(command, g_strdup(words->pdata[i]));
}

void ts_sources_add(GPtrArray *files, const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (folder == NULL) {
        g_ptr_array_add(files, g_strdup(path));
        return;
    }
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;)
        if (g_regex_match_simple("^[^.].*\\.(c|cc|cpp|cxx)$", name, G_REGEX_RAW, 0))
            g_ptr_array_add(found, g_build_filename(path, name, NULL));
    g_ptr_array_sort(found, by_name);
    add_words(files, found);
}

static void add_machine(GPtrArray *command, const TsCompiledJob *job, TsJobKinds kinds)
{
    if (job->platform != NULL)
        ts_command_add(command, "--platform=%s", job->platform);
    for (guint i = 0; i < job->changes->len; i++) {
        const char *change = job->changes->pdata[i];
        g_autofree char *key = g_strndup(change, strcspn(change, "="));
        const TsConstant *constant = ts_constant_find(key, NULL);
        if (constant == NULL || ts_constant_is_felt(constant, kinds))
            ts_command_add(command, "--set=%s", change);
    }
}

char *ts_compiled_program(const TsCompiledJob *job, const char *folder)
{
    if (job->program != NULL)
        return g_strdup(job->program);
    return job->emit->len > 0 ? g_build_filename(folder, EMITTED_FOLDER, job->emit->pdata[0], NULL)
                              : g_build_filename(folder, "program", NULL);
}

/* NULL if there is nothing to emit. A schedule is chosen by the times of recorded kernels. */
static GPtrArray *emit_command(const TsCompiledJob *job, const char *folder)
{
    if (job->emit->len == 0)
        return NULL;
    GPtrArray *command = ts_command_new("emit", NULL);
    add_words(command, job->emit);
    add_machine(command, job, TS_JOBS_RECORDED);
    ts_command_add(command, "--out=%s/" EMITTED_FOLDER, folder);
    return command;
}

/* NULL if the program is built already. An emitted one is built as on the machine, by its own Makefile. */
static GPtrArray *compile_command(const TsCompiledJob *job, const char *folder)
{
    if (job->program != NULL)
        return NULL;
    GPtrArray *command = ts_command_new(job->emit->len > 0 ? "env" : "cc", NULL);
    add_machine(command, job, TS_JOBS_COMPILED);
    if (job->emit->len > 0) {
        ts_command_add(command, "make");
        ts_command_add(command, "-s");
        ts_command_add(command, "--directory=%s/" EMITTED_FOLDER, folder);
        return command;
    }
    for (guint i = 0; i < job->sources->len; i++)
        ts_sources_add(command, job->sources->pdata[i]);
    add_words(command, job->flags);
    ts_command_add(command, "-o");
    g_ptr_array_add(command, ts_compiled_program(job, folder));
    return command;
}

static GPtrArray *exec_command(const TsCompiledJob *job, const char *folder)
{
    GPtrArray *command = ts_command_new("exec", NULL);
    add_machine(command, job, TS_JOBS_COMPILED);
    add_words(command, job->options);
    ts_command_add(command, "--result=%s/" RESULT_FILE, folder);
    g_ptr_array_add(command, ts_compiled_program(job, folder));
    add_words(command, job->arguments);
    return command;
}

char *ts_compiled_text(const TsCompiledJob *job, const char *folder)
{
    GPtrArray *commands[] = {emit_command(job, folder), compile_command(job, folder),
                             exec_command(job, folder)};
    GString *line = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i] == NULL)
            continue;
        g_autofree char *text = ts_command_text("taihusim", commands[i]);
        g_string_append_printf(line, "%s%s", line->len > 0 ? " && " : "", text);
        g_ptr_array_unref(commands[i]);
    }
    return g_string_free(line, FALSE);
}

/* ---- Building ---- */

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

/* It follows no link. */
static gboolean remove_tree(const char *folder)
{
    const int most_open_folders = 16;
    return nftw(folder, remove_entry, most_open_folders, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

static TsExit *run(const GPtrArray *command, GError **error)
{
    TsProcess process;
    return ts_command_start(&process, command, error) ? ts_process_finish(&process) : NULL;
}

/* The first lines of a standard error, for those name the cause. */
static char *opening_of(const char *errors)
{
    g_autofree char *valid = g_utf8_make_valid(errors, MIN((gssize)strlen(errors), MOST_MESSAGE_BYTES));
    GString *text = g_string_new(g_strstrip(valid));
    g_string_replace(text, "taihusim: ", "", 0);
    return g_string_free(text, FALSE);
}

static gboolean emit(const TsCompiledJob *job, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) command = emit_command(job, folder);
    if (command == NULL)
        return TRUE;
    g_autoptr(TsExit) exit = run(command, error);
    return exit != NULL && ts_exit_check(exit, error);
}

static gboolean compile(const TsCompiledJob *job, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) command = compile_command(job, folder);
    if (command == NULL)
        return TRUE;
    g_autoptr(TsExit) exit = run(command, error);
    if (exit == NULL || exit->status <= 0)
        return exit != NULL && ts_exit_check(exit, error);
    g_autofree char *messages = opening_of(exit->errors->str);
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "it does not build: %s", messages);
    return FALSE;
}

gboolean ts_compiled_build(const TsCompiledJob *job, const char *folder, GError **error)
{
    if (!remove_tree(folder) || g_mkdir_with_parents(folder, 0777) != 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot make %s an empty folder: %s", folder,
                    g_strerror(errno));
        return FALSE;
    }
    return emit(job, folder, error) && compile(job, folder, error);
}

/* ---- Running ---- */

static gboolean read_number(const char *text, double *number)
{
    return ts_parse_number("", text, -G_MAXDOUBLE, G_MAXDOUBLE, number, NULL);
}

static void add_printed(JsonObject *result, const char *output)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?:iteration +\\d+|(?<name>[A-Za-z_]\\w*):?) +(?<number>\\S+) *$",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(JsonArray) iterations_s = json_array_new();
    double all_s = 0, number = 0;
    for (g_regex_match(pattern, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch_named(match, "name"),
                        *text = g_match_info_fetch_named(match, "number");
        if (!read_number(text, &number))
            continue;
        if (*name != '\0') {
            g_autofree char *key = g_strconcat("printed.", name, NULL);
            ts_json_set_number(result, key, number);
        } else {
            json_array_add_double_element(iterations_s, number);
            all_s += number;
        }
    }
    if (json_array_get_length(iterations_s) == 0)
        return;
    ts_json_set_number(result, "time.iteration_s", all_s / json_array_get_length(iterations_s));
    ts_json_set(result, "time.iterations_s", json_node_init_array(json_node_alloc(), iterations_s));
}

/* Of a run that reached its end, and so has a result. */
static void explain_status(JsonObject *result, const TsExit *exit, GError **error)
{
    JsonArray *findings = ts_json_list(result, "findings");
    if (findings != NULL && json_array_get_length(findings) > 0) {
        JsonObject *first = json_array_get_object_element(findings, 0);
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "--check finds %s:%d: %s", ts_json_text(first, "file"),
                    (int)ts_json_number(first, "line"), ts_json_text(first, "message"));
        return;
    }
    /* The summary of `exec` follows the program's own messages. */
    g_autofree char *heading = g_strdup_printf("\n%s on ", ts_json_text(result, "program"));
    const char *errors = exit->errors->str, *summary = g_strrstr(errors, heading);
    g_autofree char *own = summary != NULL ? g_strndup(errors, summary - errors) : g_strdup(errors);
    g_autofree char *messages = opening_of(own);
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "the program ended with status %d%s%s", exit->status,
                *messages != '\0' ? ": " : "", messages);
}

JsonObject *ts_compiled_exec(const TsCompiledJob *job, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) command = exec_command(job, folder);
    g_autofree char *result_path = g_build_filename(folder, RESULT_FILE, NULL),
                    *output_path = g_build_filename(folder, OUTPUT_FILE, NULL), *text = NULL;
    g_autoptr(TsExit) exit = run(command, error);
    if (exit == NULL || !ts_file_replace(output_path, exit->output->str, exit->output->len, error))
        return NULL;
    g_autoptr(JsonObject) result =
        g_file_get_contents(result_path, &text, NULL, NULL) ? ts_json_parse(text) : NULL;
    if (result == NULL || exit->status < 0) {
        if (ts_exit_check(exit, error))
            g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "the program left no result in %s", result_path);
        return NULL;
    }
    if (exit->status != 0) {
        explain_status(result, exit, error);
        return NULL;
    }
    add_printed(result, exit->output->str);
    return g_steal_pointer(&result);
}

JsonObject *ts_compiled_time(const TsCompiledJob *job, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("taihusim-XXXXXX", error);
    if (folder == NULL)
        return NULL;
    JsonObject *result =
        emit(job, folder, error) && compile(job, folder, error) ? ts_compiled_exec(job, folder, error) : NULL;
    remove_tree(folder);
    return result;
}
