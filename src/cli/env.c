/* taihusim env, and the stand-ins that it puts on the PATH. Each is a link to this program, under the tool's
 * name. */
#include <config.h>

#include <string.h>

#include "base/paths.h"
#include "cli/programs.h"

/* Objects are bitcode, of which binutils' ar may have a plug-in for another LLVM, or none. */
static gboolean run_ar(int argc G_GNUC_UNUSED, char **argv, GError **error)
{
    g_autofree char *tools = g_path_get_dirname(TS_CLANG);
    g_autofree char *tool =
        g_build_filename(tools, g_str_has_suffix(argv[0], "ranlib") ? "llvm-ranlib" : "llvm-ar", NULL);
    argv[0] = tool;
    return ts_cli_become(tool, argv, error);
}

TsCommand *ts_cli_stand_in(const char *name)
{
    /* src/athread/Makefile.inc makes a link for each. */
    static const struct {
        const char *pattern;
        TsCommand *run;
    } stand_ins[] = {
        {"sw*ar", run_ar},       {"sw*ranlib", run_ar},     {"sw*", ts_command_cc},
        {"mpi*", ts_command_cc}, {"bsub", ts_command_bsub},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        if (g_pattern_match_simple(stand_ins[i].pattern, name))
            return stand_ins[i].run;
    return NULL;
}

static gboolean pass_on(const char *option, const char *value, gpointer options, GError **error G_GNUC_UNUSED)
{
    g_autofree char *word = g_strconcat(option, value != NULL ? "=" : NULL, value, NULL),
                    *quoted = g_shell_quote(word);
    g_string_append_printf(options, " %s", quoted);
    return TRUE;
}

/* The command may change its folder before it calls a stand-in. */
static gboolean pass_on_file(const char *option, const char *value, gpointer options, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(value, NULL);
    return pass_on(option, g_str_equal(value, "-") ? value : absolute, options, error);
}

/* A bad platform or setting is refused here, before the command has done half its work. */
static gboolean pass_on_machine(const char *path, char **changes, GError **error)
{
    g_autoptr(TsPlatform) platform = ts_platform_open(path, changes, TS_JOBS_COMPILED, error);
    g_autoptr(GString) options = g_string_new(NULL);
    if (platform == NULL)
        return FALSE;
    if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS))
        pass_on_file("--platform", path, options, NULL);
    else if (path != NULL)
        pass_on("--platform", path, options, NULL);
    for (char **change = changes; change != NULL && *change != NULL; change++)
        pass_on("--set", *change, options, NULL);
    g_setenv(TS_MACHINE_OPTIONS_VARIABLE, options->str, TRUE);
    return TRUE;
}

gboolean ts_command_env(int argc, char **argv, GError **error)
{
    g_autoptr(GString) options = g_string_new(NULL);
    g_autofree char *platform = NULL;
    g_auto(GStrv) changes = NULL;
    const GOptionFlags file = G_OPTION_FLAG_FILENAME;
    const GOptionEntry entries[] = {
        {"check", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, pass_on,
         "As in exec, for each job that bsub runs", NULL},
        {"timing-only", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, pass_on, "Likewise", NULL},
        {"max-time", 0, 0, G_OPTION_ARG_CALLBACK, pass_on, "Likewise", "SECONDS"},
        {"result", 0, file, G_OPTION_ARG_CALLBACK, pass_on_file, "Likewise; the last job's stays", "FILE"},
        {"trace", 0, file, G_OPTION_ARG_CALLBACK, pass_on_file, "Likewise", "FILE"},
        {"report", 0, file, G_OPTION_ARG_CALLBACK, pass_on_file, "Likewise", "FILE.html"},
        {"platform", 0, 0, G_OPTION_ARG_FILENAME, &platform, "Another machine, for the compiler and each job",
         "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &changes, "Change a constant of it; repeatable",
         "KEY=VALUE"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND [ARGUMENTS...]");
    g_option_context_set_summary(
        context,
        "Runs a command with stand-ins for sw5cc, sw9gcc, mpicc, bsub and their kin on its PATH, so\n"
        "that a Sunway project's own Makefile and scripts build and run on the simulator.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim env make run\n"
                                              "  taihusim env --check sh run.sh\n"
                                              "  taihusim env --platform sw26010-pro make run\n");
    g_option_context_set_strict_posix(context, TRUE);
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, options, NULL));
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ts_cli_parse(context, &argc, &argv, error) || !pass_on_machine(platform, changes, error))
        return FALSE;
    argv[argc] = NULL;
    char **command = argv + 1 + (argc > 1 && g_str_equal(argv[1], "--"));
    if (command[0] == NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "name a command; see 'taihusim env --help'");
        return FALSE;
    }
    g_autofree char *stand_ins = ts_helper_path("stand-ins");
    g_autofree char *path =
        g_strconcat(stand_ins, ":", g_getenv("PATH") != NULL ? g_getenv("PATH") : "/usr/bin:/bin", NULL);
    g_setenv("PATH", path, TRUE);
    g_setenv(TS_EXEC_OPTIONS_VARIABLE, options->str, TRUE);
    return ts_cli_become(command[0], command, error);
}
