/* taihusim lab: lists the labs of a course, copies one into a folder, and checks the work in such folders. It
 * also starts a course, and makes its edition for students. */
#include "base/paths.h"
#include "base/text.h"
#include "cli/programs.h"
#include "course/folders.h"
#include "course/marking.h"
#include "io/output.h"
#include "study/pool.h"
#include "views/views.h"

#define FORMAT 1

typedef struct {
    char *course, *student, *lab, *seed, *report, *csv, *threads, *platform;
    GStrv changes;
    gboolean solution, json;
} Options;

static void options_clear(Options *options)
{
    char *texts[] = {options->course, options->student, options->lab,     options->seed,
                     options->report, options->csv,     options->threads, options->platform};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(options->changes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void list(const TsCourse *course, const Options *options)
{
    printf("%2s  %-9s %-44s %-11s %7s  %s\n", "", "Name", "Subject", "You", "Minutes", "Target");
    for (guint i = 0; i < course->labs->len; i++) {
        const TsLab *lab = course->labs->pdata[i];
        gboolean has_code = ts_lab_has_code(lab);
        printf("%2d  %-9s %-44s %-11s %7.0f%s%s\n", lab->number, lab->name, ts_json_text(lab->keys, "title"),
               has_code ? "write code" : "predict", ts_json_number(lab->keys, "minutes"),
               has_code ? "  " : "",
               has_code ? ts_text_seconds(ts_json_number(lab->keys, "target")).text : "");
    }
    printf("\nBegin with: taihusim lab copy 1%s%s\n", options->course ? " --course " : "",
           options->course ? options->course : "");
}

static gboolean copy(const TsCourse *course, char **words, const Options *options, GError **error)
{
    const TsLab *lab = ts_course_lab(course, words[0], error);
    g_autoptr(TsAssignment) assignment =
        lab != NULL ? ts_assignment_new(course, lab, options->student, NULL, NULL, error) : NULL;
    if (assignment == NULL)
        return FALSE;
    g_autofree char *usual = g_strconcat(lab->name, options->solution ? "-solution" : "", NULL);
    const char *folder = words[1] != NULL ? words[1] : usual;
    if (!ts_lab_copy(assignment, options->solution, folder, error))
        return FALSE;
    printf("Lab %d, %s, is in %s. Read its %s.\n", lab->number, ts_json_text(lab->keys, "title"), folder,
           options->solution ? "SOLUTION.md" : "README.md");
    return TRUE;
}

/* ---- Checking ---- */

/* A teacher says whose a folder is by its name. Only one that is checked alone is taken at its word. */
static TsAssignment *assignment_of(const TsCourse *course, const char *folder, gboolean is_alone,
                                   const Options *options, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        ts_job_refuse(error, "%s is no folder; give one from 'taihusim lab copy'", folder);
        return NULL;
    }
    g_autoptr(JsonObject) marker = options->lab != NULL ? json_object_new() : ts_lab_marker(folder, error);
    const TsLab *lab =
        marker ? ts_course_lab(course, options->lab ? options->lab : ts_json_text(marker, "name"), error)
               : NULL;
    if (lab == NULL)
        return NULL;
    g_autofree char *path = g_canonicalize_filename(folder, NULL), *name = g_path_get_basename(path);
    const char *student = options->student;
    if (student == NULL && course->students->len > 0)
        student =
            is_alone && ts_course_student(course, name) == NULL ? ts_json_text(marker, "student") : name;
    return ts_assignment_new(course, lab, student, options->platform, options->changes, error);
}

static void print_verdict(JsonObject *mark)
{
    printf("%s: %s: %s\n", ts_json_text(mark, "folder"), ts_json_text(mark, "verdict"),
           ts_json_text(mark, "reason"));
    fflush(stdout);
}

static void print_whole_mark(JsonObject *mark)
{
    printf("%s%s\n", ts_json_text(mark, "output"), ts_json_text(mark, "messages"));
    print_verdict(mark);
    printf("Points: %g of %g\nNext: %s\n", ts_json_number(mark, "points"),
           ts_json_number(mark, "most_points"), ts_json_text(mark, "next"));
}

static gboolean check_outputs(const Options *options, guint count, GError **error)
{
    const TsFileUse uses[] = {{.what = "--platform", .path = options->platform},
                              {.what = "--json", .path = options->json ? "-" : NULL, .written = TRUE},
                              {.what = "--csv", .path = options->csv, .written = TRUE},
                              {.what = "--report", .path = options->report, .written = TRUE}};
    if (options->report != NULL && count > 1)
        return ts_job_refuse(error, "--report shows one run; give one folder");
    if (options->csv != NULL && g_file_test(options->csv, G_FILE_TEST_IS_REGULAR) &&
        g_regex_match_simple("\\.(c|h|ini|md)$", options->csv, G_REGEX_RAW, 0))
        return ts_job_refuse(error, "--csv would overwrite %s; name a file that ends in .csv", options->csv);
    return ts_outputs_check_distinct(uses, G_N_ELEMENTS(uses), error) &&
           ts_views_check(NULL, options->report, error) &&
           (options->csv == NULL || ts_output_check(options->csv, error));
}

static gboolean check_confinement(const TsSandbox *sandbox, guint count, GError **error)
{
    if (sandbox->why_open != NULL && count > 1)
        return ts_job_refuse(
            error,
            "%s, and without it one submission could change another, or your own files. Install "
            "bubblewrap 0.8 or later, and allow it user namespaces; or check each folder in a "
            "container of its own",
            sandbox->why_open);
    if (sandbox->why_open != NULL)
        ts_cli_note("%s, so this folder's code runs with your rights", sandbox->why_open);
    return TRUE;
}

/* Takes the marks. */
static gboolean conclude(JsonArray *marks, gint64 seed, const Options *options, GError **error)
{
    g_autoptr(JsonObject) all = json_object_new();
    ts_json_set_count(all, "format", FORMAT);
    ts_json_set_count(all, "seed", (double)seed);
    json_object_set_array_member(all, "marks", marks);
    g_autofree char *text = options->json ? ts_json_format(all) : NULL;
    fputs(text != NULL ? text : "", stdout);
    fflush(stdout);
    g_autoptr(GString) gradebook = ts_gradebook(marks);
    if (options->csv != NULL && !ts_file_replace(options->csv, gradebook->str, gradebook->len, error))
        return FALSE;
    guint passed = 0, count = json_array_get_length(marks);
    for (guint i = 0; i < count; i++)
        passed += json_object_get_boolean_member(json_array_get_object_element(marks, i), "passed");
    if (passed < count)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                    "%u of %u passed; --seed %" G_GINT64_FORMAT " gives the same data again", passed, count,
                    seed);
    return passed == count;
}

static gboolean check(const TsCourse *course, char **folders, const Options *options, GError **error)
{
    gint64 seed = g_random_int(), threads = ts_pool_workers(&(TsPool){0});
    guint count = g_strv_length(folders);
    if ((options->seed && !ts_parse_integer("--seed", options->seed, 0, G_MAXUINT32, &seed, error)) ||
        (options->threads &&
         !ts_parse_integer("--threads", options->threads, 1, TS_MAX_WORKERS, &threads, error)) ||
        !check_outputs(options, count, error))
        return FALSE;
    /* All are looked at before any is run, so that a mistyped name wastes no time. */
    g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func((GDestroyNotify)ts_assignment_free);
    gboolean has_code = FALSE;
    for (char **folder = folders; *folder != NULL; folder++) {
        TsAssignment *assignment = assignment_of(course, *folder, count == 1, options, error);
        if (assignment == NULL)
            return FALSE;
        g_ptr_array_add(assignments, assignment);
        has_code |= ts_lab_has_code(assignment->lab);
    }
    g_autofree char *compiler = ts_helper_path("taihusim-cc");
    g_autoptr(TsSandbox) sandbox = ts_sandbox_new(compiler, error);
    if (sandbox == NULL ||
        (has_code && (!ts_compiler_check(error) || !check_confinement(sandbox, count, error))))
        return FALSE;
    TsMarking marking = {.sandbox = sandbox,
                         .folders = folders,
                         .assignments = assignments,
                         .seed = seed,
                         .seed_is_known = options->seed != NULL,
                         .report = options->report,
                         .threads = (guint)threads};
    if (!options->json && g_strcmp0(options->csv, "-") != 0)
        marking.on_mark = count == 1 ? print_whole_mark : print_verdict;
    JsonArray *marks = ts_mark_all(&marking, error);
    return marks != NULL && conclude(marks, seed, options, error);
}

/* ---- The command ---- */

typedef enum {
    LIST,
    COPY,
    CHECK,
    NEW,
    PUBLISH
} Action;

static gboolean suits(Action action, int words, const Options *options)
{
    static const struct {
        int least, most;
    } counts[] = {
        [LIST] = {0, 0}, [COPY] = {1, 2}, [CHECK] = {0, G_MAXINT}, [NEW] = {1, 1}, [PUBLISH] = {1, 1}};
    gboolean has_check_options = options->lab || options->seed || options->report || options->json ||
                                 options->csv || options->threads || options->platform || options->changes;
    return words >= counts[action].least && words <= counts[action].most &&
           (action == COPY || !options->solution) && (action == CHECK || !has_check_options) &&
           (action == COPY || action == CHECK || !options->student) && (action != NEW || !options->course);
}

static gboolean act(Action action, char **words, const Options *options, GError **error)
{
    if (action == NEW) {
        if (!ts_course_start(words[0], error))
            return FALSE;
        printf("A course with one lab is in %s. Read its README.md.\n", words[0]);
        return TRUE;
    }
    g_autoptr(TsCourse) course = ts_course_read(options->course, error);
    if (course == NULL)
        return FALSE;
    if (action == COPY)
        return copy(course, words, options, error);
    if (action == CHECK)
        return check(course, words[0] != NULL ? words : (char *[]){".", NULL}, options, error);
    if (action == PUBLISH)
        return ts_course_publish(course, words[0], error);
    list(course, options);
    return TRUE;
}

gboolean ts_command_lab(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    const GOptionArg text = G_OPTION_ARG_STRING, file = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"course", 0, 0, file, &options.course, "In place of the shipped course", "DIR"},
        {"student", 0, 0, file, &options.student, "copy, check: on this student's machine", "NAME"},
        {"solution", 0, 0, G_OPTION_ARG_NONE, &options.solution, "copy: with the worked solution", NULL},
        {"report", 0, 0, file, &options.report, "check: write a page about the run", "FILE.html"},
        {"lab", 0, 0, text, &options.lab, "check: as this lab, whatever the folders say", "LAB"},
        {"seed", 0, 0, text, &options.seed, "check: on this data, and then on new data too", "S"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "check: print the marks as one JSON object", NULL},
        {"csv", 0, 0, file, &options.csv, "check: write a gradebook", "FILE"},
        {"threads", 0, 0, text, &options.threads, "check: so many at once (default one for each core)", "T"},
        {"platform", 0, 0, file, &options.platform, "check: on another machine", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.changes, "check: change a constant; repeatable",
         "KEY=VALUE"},
        {NULL},
    };
    g_autoptr(GOptionContext) context =
        g_option_context_new("list | copy LAB [FOLDER] | check [FOLDER...] | new DIR | publish DIR");
    g_option_context_set_summary(
        context, "A course that takes one k-means kernel from the MPE to the whole machine. A check runs\n"
                 "your code on new data, looks for hazards, and holds its time to the lab's target.\n"
                 "'new' starts a course of your own, and 'publish' copies a course without its solutions.");
    g_option_context_set_description(context,
                                     "Examples:\n"
                                     "  taihusim lab copy cores\n"
                                     "  taihusim lab check cores --report run.html\n"
                                     "  taihusim lab check --lab dma --csv marks.csv submissions/*/\n"
                                     "  taihusim lab new mine\n"
                                     "  taihusim lab publish --course mine for-students\n");
    g_option_context_add_main_entries(context, entries, NULL);
    int action = LIST;
    if (!ts_cli_parse(context, &argc, &argv, error) ||
        (argc > 1 && !ts_parse_choice("lab", argv[1], "list|copy|check|new|publish", &action, error)))
        return FALSE;
    argv[argc] = NULL;
    if (!suits(action, MAX(argc - 2, 0), &options))
        return ts_job_refuse(error, "those arguments do not go together; see 'taihusim lab --help'");
    return act(action, argv + MIN(argc, 2), &options, error);
}
