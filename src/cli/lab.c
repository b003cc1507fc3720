/* taihusim lab: lists the labs of the course, copies one into a folder, and checks the work in such folders.
 */
#include "base/text.h"
#include "cli/programs.h"
#include "course/marking.h"
#include "views/views.h"

#define FORMAT 1

typedef struct {
    char *lab, *seed, *report;
    gboolean solution, json;
} Options;

static void options_clear(Options *options)
{
    g_free(options->lab);
    g_free(options->seed);
    g_free(options->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void list(const GPtrArray *labs)
{
    printf("%2s  %-9s %-44s %-11s %7s  %s\n", "", "Name", "Subject", "You", "Minutes", "Target");
    for (guint i = 0; i < labs->len; i++) {
        const TsLab *lab = labs->pdata[i];
        gboolean has_code = ts_lab_has_code(lab);
        printf("%2d  %-9s %-44s %-11s %7d%s%s\n", lab->number, lab->name, lab->title,
               has_code ? "write code" : "predict", (int)lab->minutes, has_code ? "  " : "",
               has_code ? ts_text_seconds(lab->target_s).text : "");
    }
    puts("\nBegin with: taihusim lab copy 1");
}

static gboolean copy(const GPtrArray *labs, char **words, const Options *options, GError **error)
{
    if (words[0] == NULL || g_strv_length(words) > 2)
        return ts_job_refuse(error, "give a lab, and perhaps a folder; see 'taihusim lab --help'");
    const TsLab *lab = ts_lab_find(labs, words[0], error);
    if (lab == NULL)
        return FALSE;
    g_autofree char *usual = g_strconcat(lab->name, options->solution ? "-solution" : "", NULL);
    const char *folder = words[1] != NULL ? words[1] : usual;
    if (!ts_lab_copy(lab, options->solution, folder, error))
        return FALSE;
    printf("Lab %d, %s, is in %s. Read its %s.\n", lab->number, lab->title, folder,
           options->solution && ts_lab_has_code(lab) ? "SOLUTION.md" : "README.md");
    return TRUE;
}

/* ---- Checking ---- */

static const TsLab *lab_for(const GPtrArray *labs, const char *folder, const Options *options, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        ts_job_refuse(error, "%s is no folder; give one from 'taihusim lab copy'", folder);
        return NULL;
    }
    const TsLab *lab =
        options->lab ? ts_lab_find(labs, options->lab, error) : ts_lab_of_folder(labs, folder, error);
    if (lab == NULL || ts_lab_has_code(lab))
        return lab;
    ts_job_refuse(error, "the lab '%s' has no code to check; its README.md ends with the answers", lab->name);
    return NULL;
}

static void print_mark(JsonObject *mark, gboolean is_alone)
{
    if (is_alone)
        printf("%s%s\n", ts_json_text(mark, "output"), ts_json_text(mark, "messages"));
    printf("%s: %s: %s\n", ts_json_text(mark, "folder"), ts_json_text(mark, "verdict"),
           ts_json_text(mark, "reason"));
    if (is_alone)
        printf("Next: %s\n", ts_json_text(mark, "next"));
    fflush(stdout);
}

/* All are looked at before any is run, so that a mistyped name wastes no time. */
static gboolean check_usage(const GPtrArray *labs, char **folders, const Options *options, GError **error)
{
    for (char **folder = folders; *folder != NULL; folder++)
        if (lab_for(labs, *folder, options, error) == NULL)
            return FALSE;
    if (options->report != NULL && folders[1] != NULL)
        return ts_job_refuse(error, "--report shows one run; give one folder");
    return ts_views_check(NULL, options->report, error) && ts_cli_check_compiler(error);
}

static gboolean check(const GPtrArray *labs, char **folders, const Options *options, GError **error)
{
    gint64 seed = g_random_int(), count = g_strv_length(folders), passed = 0;
    if ((options->seed != NULL && !ts_parse_integer("--seed", options->seed, 0, G_MAXUINT32, &seed, error)) ||
        !check_usage(labs, folders, options, error))
        return FALSE;
    g_autoptr(JsonObject) all = json_object_new();
    JsonArray *marks = json_array_new();
    ts_json_set_count(all, "format", FORMAT);
    ts_json_set_count(all, "seed", (double)seed);
    json_object_set_array_member(all, "marks", marks);
    for (char **folder = folders; *folder != NULL; folder++) {
        const TsLab *lab = lab_for(labs, *folder, options, error);
        JsonObject *mark = lab != NULL ? ts_mark(lab, *folder, seed, options->report, error) : NULL;
        if (mark == NULL)
            return FALSE;
        json_array_add_object_element(marks, mark);
        passed += json_object_get_boolean_member(mark, "passed");
        if (!options->json)
            print_mark(mark, count == 1);
    }
    g_autofree char *text = options->json ? ts_json_format(all) : NULL;
    fputs(text != NULL ? text : "", stdout);
    fflush(stdout);
    if (passed < count)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                    "%d of %d passed; --seed %" G_GINT64_FORMAT " gives the same data again", (int)passed,
                    (int)count, seed);
    return passed == count;
}

gboolean ts_command_lab(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"solution", 0, 0, G_OPTION_ARG_NONE, &options.solution, "copy: with the worked solution", NULL},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &options.report, "check: write a page about the run",
         "FILE.html"},
        {"lab", 0, 0, G_OPTION_ARG_STRING, &options.lab, "check: as this lab, whatever the folders say",
         "LAB"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &options.seed,
         "check: of the data; by default a new one each time", "S"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "check: print the marks as one JSON object", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("list | copy LAB [FOLDER] | check [FOLDER...]");
    g_option_context_set_summary(
        context, "A course that takes one k-means kernel from the MPE to the whole machine. A check runs\n"
                 "your code on new data, looks for hazards, and holds its time to the lab's target.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim lab copy cores\n"
                                              "  taihusim lab check cores --report run.html\n"
                                              "  taihusim lab check --lab dma --json submissions/*/\n");
    g_option_context_add_main_entries(context, entries, NULL);
    enum {
        LIST,
        COPY,
        CHECK
    };
    int action = LIST;
    if (!ts_cli_parse(context, &argc, &argv, error) ||
        (argc > 1 && !ts_parse_choice("lab", argv[1], "list|copy|check", &action, error)))
        return FALSE;
    argv[argc] = NULL;
    gboolean has_check_options = options.lab || options.seed || options.report || options.json;
    if ((action != COPY && options.solution) || (action != CHECK && has_check_options) ||
        (action == LIST && argc > 2))
        return ts_job_refuse(error, "those arguments do not go together; see 'taihusim lab --help'");

    g_autoptr(GPtrArray) labs = ts_labs_read(error);
    if (labs == NULL)
        return FALSE;
    if (action == COPY)
        return copy(labs, argv + 2, &options, error);
    if (action == CHECK)
        return check(labs, argc > 2 ? argv + 2 : (char *[]){".", NULL}, &options, error);
    list(labs);
    return TRUE;
}
