/* The program's entry: finds the command, runs it, and turns its error into the exit status. */
#include <config.h>

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/programs.h"

static const struct {
    const char *name;
    TsCommand *run;
    const char *summary;
} commands[] = {
    {"run", ts_command_run, "one job: cluster data, or time a shape"},
    {"predict", ts_command_predict, "label samples by saved centroids"},
    {"compare", ts_command_compare, "join the reports of two runs, and say what changed"},
    {"sweep", ts_command_sweep, "many jobs, from an experiment file: CSV and plots"},
    {"tune", ts_command_tune, "search for a job's fastest schedule"},
    {"schedule", ts_command_schedule, "print a strategy as a schedule file"},
    {"emit", ts_command_emit, "write a schedule as athread C, for the real machine"},
    {"cc", ts_command_cc, "compile and link a Sunway program, as sw5cc does"},
    {"exec", ts_command_exec, "run such a program on the simulated machine"},
    {"env", ts_command_env, "run a command with stand-ins for sw5cc, mpicc and bsub"},
    {"lab", ts_command_lab, "the course: list the labs, copy one, check your work"},
    {"figures", ts_command_figures, "run every shipped experiment, and write one page of them"},
    {"validate", ts_command_validate, "simulated against published values"},
    {"probe", ts_command_probe, "microbenchmarks of the simulated machine"},
    {"calibrate", ts_command_calibrate, "fit the machine's constants to the published values"},
    {"platform", ts_command_platform, "print the machine as SimGrid platform XML"},
    {"generate", ts_command_generate, "write synthetic data with its true labels"},
    {NULL},
};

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

/* OpenMP's idle threads spin unless its variable says otherwise, which takes a busy computer's time from
 * those that work. It reads that as it is loaded, so the program starts again. Its own children inherit it.
 */
static void let_idle_threads_sleep(char **argv)
{
    static const char *const computing[] = {"run",      "predict",  "tune",      "sweep", "figures",
                                            "generate", "validate", "calibrate", NULL};
    if (!g_strv_contains(computing, argv[1]) || g_getenv("OMP_WAIT_POLICY") != NULL)
        return;
    g_setenv("OMP_WAIT_POLICY", "passive", TRUE);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (program != NULL)
        execv(program, argv);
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

    g_autofree char *name = g_path_get_basename(argv[0]);
    TsCommand *stand_in = ts_cli_stand_in(name);
    if (argc < 2 && stand_in == NULL) {
        print_usage(stderr);
        return TS_ERROR_INPUT;
    }
    if (stand_in == NULL)
        let_idle_threads_sleep(argv);
    g_autoptr(GError) error = NULL;
    gboolean done = stand_in != NULL ? stand_in(argc, argv, &error) : dispatch(argc - 1, argv + 1, &error);
    if (done && (fflush(stdout) != 0 || ferror(stdout)))
        g_set_error(&error, TS_ERROR, TS_ERROR_FAILED, "cannot write to standard output: %s",
                    g_strerror(errno));
    if (error == NULL)
        return 0;
    fprintf(stderr, "taihusim: %s\n", error->message);
    return error->domain == TS_ERROR ? error->code : TS_ERROR_FAILED;
}
