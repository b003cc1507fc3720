/* The stand-in for bsub: runs the job at once, as `taihusim exec`. */
#include <errno.h>
#include <gio/gio.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/programs.h"
#include "io/output.h"
#include "sim/program.h"

static const char *const with_value[] = {"-n",
                                         "-N",
                                         "-np",
                                         "-cgsp",
                                         "-host_stack",
                                         "-o",
                                         "-sw3runarg",
                                         "-q",
                                         "-J",
                                         "-m",
                                         "-node",
                                         "-share_size",
                                         "-cross_size",
                                         "-priv_size",
                                         "-sw3run",
                                         "-mpecg",
                                         "-cache_size",
                                         "-ro_size",
                                         "-timelimit",
                                         "-exclude",
                                         "-swrunarg",
                                         "-host_stack0",
                                         "-share_size0",
                                         "-cross_size0",
                                         "-i",
                                         "-PARSE",
                                         "-ldm_share_mode",
                                         "-ldm_share_size",
                                         NULL};
static const char *const switches[] = {"-b",     "-I",         "-p",      "-pr",      "-perf",
                                       "-debug", "-exclu",     "-cross",  "-k",       "-l",
                                       "-r",     "-allmaster", "-shared", "-xmalloc", NULL};

/* Fills `flags` from each flag to its value, and returns the program with its arguments. */
static char **parse_flags(char **words, GHashTable *flags, GError **error)
{
    for (; *words != NULL && **words == '-'; words++) {
        gboolean has_value = g_strv_contains(with_value, *words);
        if (has_value ? words[1] == NULL : !g_strv_contains(switches, *words)) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        has_value ? "bsub's %s needs a value" : "bsub's %s is not known here; leave it out",
                        *words);
            return NULL;
        }
        g_hash_table_insert(flags, words[0], words[has_value]);
        words += has_value;
    }
    if (*words == NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "bsub needs a program after its options");
    return *words != NULL ? words : NULL;
}

static gboolean count_of(GHashTable *flags, const char *flag, gint64 *value, GError **error)
{
    const char *text = g_hash_table_lookup(flags, flag);
    g_autofree char *what = g_strconcat("bsub's ", flag, NULL);
    return text == NULL || ts_parse_integer(what, text, 1, G_MAXINT, value, error);
}

/* exec judges its value. */
static void pass_on(GPtrArray *command, GHashTable *flags, const char *flag, const char *option)
{
    const char *value = g_hash_table_lookup(flags, flag);
    if (value != NULL)
        g_ptr_array_add(command, g_strconcat(option, "=", value, NULL));
}

static gboolean add_ldm_options(GPtrArray *command, GHashTable *flags, GError **error)
{
    static const char *const sizes_kib[] = {"0", "32", "128", NULL};
    const char *size = g_hash_table_lookup(flags, "-cache_size");
    if (size != NULL && !g_strv_contains(sizes_kib, size)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "bsub's -cache_size is '%s'; give 0, 32 or 128, in KiB",
                    size);
        return FALSE;
    }
    if (size != NULL)
        g_ptr_array_add(command, g_strconcat("--set=cpe-cache=", size, "KiB", NULL));
    if (!g_hash_table_contains(flags, "-b"))
        g_ptr_array_add(command, g_strdup("--stacks-in-memory"));
    return TRUE;
}

static gboolean add_options(GPtrArray *command, GHashTable *flags, GError **error)
{
    gint64 per_node = 0, nodes = 0, ranks = 0, cpes = TS_CPES, stack_mb = 0, first_stack_mb = 0;
    if (!count_of(flags, "-np", &per_node, error) || !count_of(flags, "-N", &nodes, error) ||
        !count_of(flags, "-n", &ranks, error) || !count_of(flags, "-cgsp", &cpes, error) ||
        !count_of(flags, "-host_stack", &stack_mb, error) ||
        !count_of(flags, "-host_stack0", &first_stack_mb, error))
        return FALSE;
    stack_mb = MAX(stack_mb, first_stack_mb);
    const char *loader = g_hash_table_lookup(flags, "-sw3runarg");
    gboolean is_all_share = loader != NULL && strstr(loader, "-a 1") != NULL;
    if (g_hash_table_contains(flags, "-mpecg"))
        pass_on(command, flags, "-mpecg", "--cgs");
    else
        g_ptr_array_add(command, g_strdup(is_all_share ? "--cgs=all" : "--cgs=1"));
    pass_on(command, flags, "-ldm_share_mode", "--ldm-share-mode");
    pass_on(command, flags, "-ldm_share_size", "--ldm-share-size");
    if (!add_ldm_options(command, flags, error))
        return FALSE;
    /* A node has one process under a bare -N. Otherwise it has as many as its CGs allow. */
    if (per_node == 0 && nodes > 0)
        per_node = MAX((ranks + nodes - 1) / nodes, 1);
    if (ranks == 0)
        ranks = MAX(nodes * per_node, 1);
    g_ptr_array_add(command, g_strdup_printf("--ranks=%d", (int)MIN(ranks, G_MAXINT)));
    if (per_node > 0)
        g_ptr_array_add(command, g_strdup_printf("--ranks-per-node=%d", (int)per_node));
    g_ptr_array_add(command, g_strdup_printf("--cpes=%d", (int)cpes));
    /* Stacks are never made smaller than exec's own. */
    g_ptr_array_add(command, g_strdup_printf("--host-stack=%d", (int)CLAMP(stack_mb, 256, 4000)));
    return ts_cli_add_passed(command, TS_MACHINE_OPTIONS_VARIABLE, error) &&
           ts_cli_add_passed(command, TS_EXEC_OPTIONS_VARIABLE, error);
}

static gboolean open_input(const char *path, GError **error)
{
    if (path == NULL || freopen(path, "r", stdin) != NULL)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "bsub's -i: cannot read %s: %s", path, g_strerror(errno));
    return FALSE;
}

static gboolean check_log(const char *path, char **program, GError **error)
{
    g_autoptr(TsImage) image = ts_image_read(program[0], error);
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    if (image == NULL)
        return FALSE;
    ts_program_add_inputs(uses, program, image);
    g_array_append_vals(uses, &(TsFileUse){.what = "bsub's -o", .path = path, .written = TRUE}, 1);
    return ts_outputs_check_distinct((const TsFileUse *)uses->data, uses->len, error);
}

/* Appends the job's output to a file, and shows it too if the job is interactive. */
static gboolean run_into_file(char **command, const char *path, gboolean interactive, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileOutputStream) log = g_file_append_to(file, G_FILE_CREATE_NONE, NULL, error);
    if (log == NULL)
        return FALSE;
    g_autoptr(GSubprocess) job =
        g_subprocess_newv((const char *const *)command,
                          G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDIN_INHERIT, error);
    if (job == NULL)
        return FALSE;
    char chunk[4096];
    gssize size;
    while ((size = g_input_stream_read(g_subprocess_get_stdout_pipe(job), chunk, sizeof chunk, NULL, error)) >
           0) {
        if (!g_output_stream_write_all(G_OUTPUT_STREAM(log), chunk, size, NULL, NULL, error))
            return FALSE;
        fwrite(chunk, 1, interactive ? size : 0, stdout);
    }
    if (size < 0 || !g_subprocess_wait(job, NULL, error))
        return FALSE;
    exit(g_subprocess_get_if_exited(job) ? g_subprocess_get_exit_status(job) : TS_ERROR_FAILED);
}

gboolean ts_command_bsub(int argc G_GNUC_UNUSED, char **argv, GError **error)
{
    g_autoptr(GHashTable) flags = g_hash_table_new(g_str_hash, g_str_equal);
    char **program = parse_flags(argv + 1, flags, error);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_file_read_link("/proc/self/exe", NULL));
    g_ptr_array_add(command, g_strdup("exec"));
    if (program == NULL || !add_options(command, flags, error) ||
        !open_input(g_hash_table_lookup(flags, "-i"), error))
        return FALSE;
    const char *log = g_hash_table_lookup(flags, "-o");
    if (log != NULL && !check_log(log, program, error))
        return FALSE;
    for (; *program != NULL; program++)
        g_ptr_array_add(command, g_strdup(*program));
    g_ptr_array_add(command, NULL);

    if (log != NULL)
        return run_into_file((char **)command->pdata, log, g_hash_table_contains(flags, "-I"), error);
    return ts_cli_become(command->pdata[0], (char **)command->pdata, error);
}
