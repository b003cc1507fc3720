/* taihusim cc. The compiler is a program of its own, so that no other command loads LLVM. */
#include <config.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/programs.h"

static const char help[] =
    "Usage:\n"
    "  taihusim cc [sw5cc's arguments]\n\n"
    "Compiles and links an athread program, as sw5cc and mpicc do. MPI is always there.\n\n"
    "Application Options:\n"
    "  -host, -slave      Compile for the MPE or for the CPEs; without either, a file that includes slave.h "
    "is for the CPEs\n"
    "  -c, -S, -E         Stop at an object file, at its text, or after the preprocessor\n"
    "  -o FILE            Name the output (default a.out)\n"
    "  -O0 to -O3         From -O2, the default, short loops are unrolled\n"
    "  -g                 With -O0, let gdb show each CPE's variables\n"
    "  -msimd             With -O3, vectorise loops over arrays\n"
    "  -OPT:IEEE_arith=2  Vectorise sums too, which changes their rounding\n"
    "  -I, -D, -L, -l     As in gcc, and so are -U, -std, -W and -M\n"
    "  --platform FILE    Compile for another machine, which the program remembers\n"
    "  --set KEY=VALUE    Change a constant of it; repeatable\n"
    "  -hybrid            Ignored, like the flags that tune the vendor's compiler\n\n"
    "Examples:\n"
    "  taihusim cc -slave -O3 -msimd -c slave.c\n"
    "  taihusim cc host.c slave.o -o program\n";

gboolean ts_cli_become(const char *path, char **arguments, GError **error)
{
    /* A signal that is ignored would stay so. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execvp(path, arguments);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot run %s: %s", path, g_strerror(errno));
    return FALSE;
}

gboolean ts_cli_add_passed(GPtrArray *command, const char *variable, GError **error)
{
    const char *passed = g_getenv(variable);
    g_auto(GStrv) words = NULL;
    if (passed != NULL && *passed != '\0' && !g_shell_parse_argv(passed, NULL, &words, error))
        return FALSE;
    for (char **word = words; word != NULL && *word != NULL; word++)
        g_ptr_array_add(command, g_strdup(*word));
    return TRUE;
}

gboolean ts_command_cc(int argc, char **argv, GError **error)
{
    if (g_strv_contains((const char *const *)argv, "--help") ||
        g_strv_contains((const char *const *)argv, "-h")) {
        fputs(help, stdout);
        return TRUE;
    }
    if (g_strv_contains((const char *const *)argv, "--version") ||
        (argc == 2 && g_str_equal(argv[1], "-v"))) {
        puts(PACKAGE_STRING);
        return TRUE;
    }
    g_autofree char *compiler = ts_helper_path("taihusim-cc"), *data = ts_data_path("");
    if (!ts_compiler_check(error))
        return FALSE;
    g_autofree char *simulator = g_file_read_link("/proc/self/exe", error);
    g_setenv("TAIHUSIM_DATA_DIR", data, TRUE);
    if (simulator == NULL)
        return FALSE;
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_steal_pointer(&simulator));
    g_autofree char *driver = g_path_get_basename(argv[0]);
    g_ptr_array_add(command, g_strconcat("--driver=", driver, NULL));
    if (!ts_cli_add_passed(command, TS_MACHINE_OPTIONS_VARIABLE, error))
        return FALSE;
    for (int i = 1; i <= argc; i++)
        g_ptr_array_add(command, g_strdup(argv[i]));
    return ts_cli_become(compiler, (char **)command->pdata, error);
}
