#include <config.h>

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"

static const struct {
    const char *name;
    TsCommand *run;
    const char *summary;
} commands[] = {
    {"run", ts_command_run, "one job: cluster data, or time a shape"},
    {"sweep", ts_command_sweep, "many jobs, from an experiment file: CSV and plots"},
    {"tune", ts_command_tune, "search for a job's fastest schedule"},
    {"schedule", ts_command_schedule, "print a strategy as a schedule file"},
    {"figures", ts_command_figures, "run every shipped experiment, and write one page of them"},
    {"validate", ts_command_validate, "simulated against published values"},
    {"probe", ts_command_probe, "microbenchmarks of the simulated machine"},
    {"calibrate", ts_command_calibrate, "fit the machine's constants to the published values"},
    {"platform", ts_command_platform, "print the machine as SimGrid platform XML"},
    {"generate", ts_command_generate, "write synthetic data with its true labels"},
    {NULL},
};

gboolean ts_cli_parse(GOptionContext *context, int *argc, char ***argv, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (g_option_context_parse(context, argc, argv, &cause))
        return TRUE;
    if (cause->domain == TS_ERROR)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s; see '%s --help'", cause->message, g_get_prgname());
    return FALSE;
}

void ts_cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "taihusim: note: %s\n", text);
}

static void print_usage(FILE *stream)
{
    fputs("Usage: taihusim COMMAND [options]\n\n"
          "Simulates clustering algorithms on the Sunway TaihuLight supercomputer.\n\nCommands:\n",
          stream);
    for (gsize i = 0; commands[i].name != NULL; i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  taihusim run kmeans data.csv -k 10 --nodes 4\n"
          "  taihusim run kmeans --shape 1265723x196608 -k 2000 --nodes 4096 --strategy level3-released\n\n"
          "'taihusim COMMAND --help' lists a command's options.\n",
          stream);
}

static gboolean dispatch(int argc, char **argv, GError **error)
{
    if (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h") || g_str_equal(argv[0], "help")) {
        print_usage(stdout);
        return TRUE;
    }
    if (g_str_equal(argv[0], "--version")) {
        puts(PACKAGE_STRING);
        return TRUE;
    }
    for (gsize i = 0; commands[i].name != NULL; i++) {
        if (g_str_equal(argv[0], commands[i].name)) {
            g_autofree char *name = g_strconcat("taihusim ", commands[i].name, NULL);
            g_set_prgname(name);
            return commands[i].run(argc, argv, error);
        }
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "there is no command '%s'; see 'taihusim --help'", argv[0]);
    return FALSE;
}

/* Outputs are replaced whole, and child processes die with their parent, so there is nothing to clean up. */
static void on_interrupt(int number G_GNUC_UNUSED)
{
    static const char message[] = "\ntaihusim: interrupted\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(TS_ERROR_FAILED);
}

int main(int argc, char **argv)
{
    /* Only the character set follows the user's locale: numbers read and print the same everywhere. */
    setlocale(LC_CTYPE, "");
    /* A closed pipe or a file over the size limit is a failed write, not a death by signal. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    /* GIO's remote file systems would start threads, and every job forks. */
    g_setenv("GIO_USE_VFS", "local", TRUE);

    if (argc < 2) {
        print_usage(stderr);
        return TS_ERROR_INPUT;
    }
    g_autoptr(GError) error = NULL;
    if (dispatch(argc - 1, argv + 1, &error) && (fflush(stdout) != 0 || ferror(stdout)))
        g_set_error(&error, TS_ERROR, TS_ERROR_FAILED, "cannot write to standard output: %s",
                    g_strerror(errno));
    if (error == NULL)
        return 0;
    fprintf(stderr, "taihusim: %s\n", error->message);
    return error->domain == TS_ERROR ? error->code : TS_ERROR_FAILED;
}
