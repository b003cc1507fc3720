/* From a submission to its verdict, its points, and the next thing to try. The first fault decides: it must
 * build, end, be free of hazards, be right, be fast, and use the means that the lab teaches. */
#include "course/marking.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "course/attempt.h"
#include "course/folders.h"
#include "course/predictions.h"
#include "io/output.h"

/* ---- Marks ---- */

static void award(JsonObject *mark, double for_right, double for_fast)
{
    ts_json_set_number(mark, "right_points", for_right);
    ts_json_set_number(mark, "fast_points", for_fast);
    ts_json_set_number(mark, "points", for_right + for_fast);
}

static JsonObject *mark_new(const TsAssignment *assignment, const char *folder)
{
    JsonObject *mark = json_object_new(), *keys = assignment->lab->keys;
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *shown = g_filename_display_name(folder), *name = g_filename_display_basename(path);
    ts_json_set_text(mark, "folder", shown);
    ts_json_set_text(mark, "student", assignment->student != NULL ? assignment->student : name);
    ts_json_set_text(mark, "lab", assignment->lab->name);
    json_object_set_boolean_member(mark, "right", FALSE);
    ts_json_set_number(mark, "target_s", ts_lab_has_code(assignment->lab) ? assignment->target_s : NAN);
    ts_json_set_number(mark, "time_s", NAN);
    award(mark, 0, 0);
    ts_json_set_number(mark, "most_points",
                       ts_json_number(keys, "right-points") + ts_json_number(keys, "fast-points"));
    ts_json_set_text(mark, "output", "");
    ts_json_set_text(mark, "messages", "");
    return mark;
}

G_GNUC_PRINTF(4, 5)
static void decide(JsonObject *mark, const char *verdict, const char *next, const char *reason, ...)
{
    va_list arguments;
    va_start(arguments, reason);
    g_autofree char *text = g_strdup_vprintf(reason, arguments);
    va_end(arguments);
    /* It is one line of the class's list, and may quote the student. */
    for (char *letter = text; *letter != '\0'; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = ' ';
    ts_json_set_text(mark, "verdict", verdict);
    json_object_set_boolean_member(mark, "passed", g_str_equal(verdict, "passed"));
    ts_json_set_text(mark, "reason", text);
    ts_json_set_text(mark, "next", next);
}

static void keep_texts(JsonObject *mark, const TsConfined *outcome)
{
    g_autofree char *output = ts_confined_text(outcome, TS_FD_OUTPUT);
    g_autofree char *messages = ts_confined_text(outcome, TS_FD_MESSAGES);
    ts_json_set_text(mark, "output", output);
    ts_json_set_text(mark, "messages", messages);
}

/* ---- The result of a run ---- */

/* NULL unless the program ran to its end. */
static JsonObject *result_of(const TsConfined *outcome)
{
    g_autoptr(JsonObject) result = ts_json_parse(g_bytes_get_data(outcome->files[TS_FD_RESULT], NULL));
    gboolean is_whole = ts_json_number(result, "time.total_s") >= 0 &&
                        ts_json_text(result, "bottleneck") != NULL && ts_json_list(result, "lines") != NULL &&
                        ts_json_list(result, "findings") != NULL;
    return is_whole ? g_steal_pointer(&result) : NULL;
}

/* A key of the result, or one of its lines after "cpe." or "mpe.", summed over those processors. */
static double measure(JsonObject *result, const char *key)
{
    if (!g_str_has_prefix(key, "cpe.") && !g_str_has_prefix(key, "mpe."))
        return ts_json_number(result, key);
    g_autofree char *processor = g_strndup(key, strlen("cpe"));
    JsonArray *lines = ts_json_list(result, "lines");
    double sum = 0;
    for (guint i = 0; i < json_array_get_length(lines); i++) {
        JsonObject *line = json_array_get_object_element(lines, i);
        if (g_strcmp0(ts_json_text(line, "processor"), processor) == 0)
            sum += ts_json_number(line, key + strlen("cpe."));
    }
    return sum;
}

/* As the keys of [advice] name it. */
static const char *greatest_cost(JsonObject *result)
{
    const char *kind = ts_json_text(result, "bottleneck");
    if (g_strcmp0(ts_json_text(result, "bottleneck_resource"), "MPE") == 0)
        return "mpe";
    gboolean mostly_loads = measure(result, "cpe.memory_cycles") > measure(result, "cpe.dma_cycles");
    return g_str_equal(kind, "dma") && mostly_loads ? "memory" : kind;
}

static const char *advice_on(const TsAssignment *assignment, const char *cost)
{
    const char *texts[] = {ts_json_text(assignment->lab->advice, cost),
                           ts_json_text(assignment->course->advice, cost)};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i] != NULL && *texts[i] != '\0')
            return texts[i];
    return "Begin with the line that takes most cycles.";
}

/* Sets `unmet` to what the first need that the run does not meet says, if there is one. */
static gboolean check_needs(const TsLab *lab, JsonObject *result, const char **unmet, GError **error)
{
    if (measure(result, "cpe.compute_cycles") <= measure(result, "mpe.compute_cycles"))
        *unmet = "the MPE computes more than all the CPEs together";
    for (guint i = 0; i < lab->needs->len; i++) {
        JsonObject *need = lab->needs->pdata[i];
        double value = measure(result, ts_json_text(need, "measure"));
        if (isnan(value)) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s/task.ini: a result has no number called %s",
                        lab->folder, ts_json_text(need, "measure"));
            return FALSE;
        }
        if (*unmet == NULL && (value < ts_json_number(need, "least") || value > ts_json_number(need, "most")))
            *unmet = ts_json_text(need, "says");
    }
    return TRUE;
}

static gboolean judge_right_run(JsonObject *mark, const TsAssignment *assignment, JsonObject *result,
                                GError **error)
{
    JsonObject *keys = assignment->lab->keys;
    const char *unmet = NULL;
    if (!check_needs(assignment->lab, result, &unmet, error))
        return FALSE;
    double time_s = ts_json_number(result, "time.total_s");
    gboolean is_fast = time_s <= assignment->target_s;
    ts_json_set_number(mark, "time_s", time_s);
    if (ts_json_number(keys, "terms") > 0)
        ts_json_set_number(mark, "terms_per_s", ts_json_number(keys, "terms") / time_s);
    ts_json_set_text(mark, "cost", greatest_cost(result));
    if (unmet == NULL)
        award(mark, ts_json_number(keys, "right-points"), is_fast ? ts_json_number(keys, "fast-points") : 0);

    g_autofree char *reason =
        g_strdup_printf("the answer is right, in %s against a target of %s%s%s", ts_text_seconds(time_s).text,
                        ts_text_seconds(assignment->target_s).text, unmet ? "; it earns no points, as " : "",
                        unmet ? unmet : "");
    if (!is_fast)
        decide(mark, "too slow", advice_on(assignment, greatest_cost(result)), "%s", reason);
    else if (unmet != NULL)
        decide(mark, "bypassed", "Do it by the means that README.md describes.", "%s", reason);
    else
        decide(mark, "passed", "Set the time beside your prediction.", "%s", reason);
    return TRUE;
}

static gboolean judge_run(JsonObject *mark, const TsAttempt *attempt, gint64 seed, const TsConfined *outcome,
                          GError **error)
{
    g_autoptr(JsonObject) result = result_of(outcome);
    JsonArray *findings = ts_json_list(result, "findings");
    g_autofree char *fault =
        result != NULL ? ts_attempt_judge(attempt, seed, outcome->files[TS_FD_ANSWER], error) : NULL;
    if (result != NULL && fault == NULL)
        return FALSE;
    keep_texts(mark, outcome);
    json_object_set_boolean_member(mark, "right", g_strcmp0(fault, "") == 0);
    if (outcome->timed_out)
        decide(mark, "endless", "Find what the program waits for.",
               "it was stopped after %s of the host's time", ts_text_seconds(outcome->most_s).text);
    else if (strstr(ts_json_text(mark, "messages"), "is still running at --max-time") != NULL)
        decide(mark, "endless", "Find what should end the loop at the line that is named.",
               "it was stopped, as it seems to loop for ever: the limit is %s of simulated time",
               ts_text_seconds(attempt->assignment->limit_s).text);
    else if (g_bytes_get_size(outcome->files[TS_FD_OUTPUT]) == TS_MOST_FILE_BYTES)
        decide(mark, "stopped", "Print less.", "it printed more than %d MiB", TS_MOST_FILE_BYTES >> 20);
    else if (result == NULL)
        decide(mark, "stopped", "Mend the line that the simulator names first.",
               "the simulator stopped it at a fault");
    else if (json_array_get_length(findings) > 0)
        decide(mark, "hazard", "Mend the first finding. A program with a hazard is right only by luck.", "%s",
               ts_json_text(json_array_get_object_element(findings, 0), "message"));
    else if (*fault != '\0')
        decide(mark, "wrong", "Follow that value through your code. A CPE may call printf().", "%s", fault);
    else
        return judge_right_run(mark, attempt->assignment, result, error);
    return TRUE;
}

/* ---- One submission ---- */

static JsonObject *mark_run(const TsAttempt *attempt, const char *folder, gint64 seed, const char *report,
                            GError **error)
{
    g_auto(TsConfined) outcome = {0};
    g_autoptr(JsonObject) mark = mark_new(attempt->assignment, folder);
    if (!ts_attempt_run(attempt, seed, report != NULL, &outcome, error) ||
        !judge_run(mark, attempt, seed, &outcome, error))
        return NULL;
    gsize size = 0;
    const char *page = g_bytes_get_data(outcome.files[TS_FD_REPORT], &size);
    return report == NULL || size == 0 || ts_file_replace(report, page, size, error) ? g_steal_pointer(&mark)
                                                                                     : NULL;
}

static JsonObject *mark_code(const TsMarking *marking, const TsAttempt *attempt, const char *folder,
                             GError **error)
{
    g_auto(TsConfined) build = {0};
    if (!ts_attempt_build(attempt, &build, error))
        return NULL;
    if (!build.succeeded) {
        JsonObject *mark = mark_new(attempt->assignment, folder);
        keep_texts(mark, &build);
        decide(mark, "not built",
               "Mend the compiler's first error. The Makefile says which files are the MPE's.",
               "it does not compile");
        return mark;
    }
    g_autoptr(JsonObject) mark = mark_run(attempt, folder, marking->seed, marking->report, error);
    if (mark == NULL || !marking->seed_is_known || !json_object_get_boolean_member(mark, "right"))
        return g_steal_pointer(&mark);
    g_autoptr(JsonObject) unseen = mark_run(attempt, folder, g_random_int(), NULL, error);
    if (unseen != NULL && json_object_get_boolean_member(unseen, "right") &&
        ts_json_number(unseen, "points") >= ts_json_number(mark, "points"))
        return g_steal_pointer(&mark);
    g_autofree char *reason =
        unseen ? g_strconcat("on new data, ", ts_json_text(unseen, "reason"), NULL) : NULL;
    if (unseen != NULL)
        ts_json_set_text(unseen, "reason", reason);
    return g_steal_pointer(&unseen);
}

static JsonObject *mark_predictions(const TsAttempt *attempt, const char *folder, GHashTable *simulated)
{
    const TsAssignment *assignment = attempt->assignment;
    JsonObject *mark = mark_new(assignment, folder);
    g_autoptr(GString) remarks = g_string_new(NULL);
    guint right = ts_predictions_judge(assignment, attempt->copy, simulated, remarks);
    guint count = assignment->lab->questions->len;
    award(mark, ts_json_number(mark, "most_points") * right / count, 0);
    json_object_set_boolean_member(mark, "right", right == count);
    ts_json_set_text(mark, "messages", remarks->str);
    decide(mark, right == count ? "passed" : "wrong",
           right == count ? "Run the jobs, and explain what your sums left out."
                          : "Work out the others again, and write them into " TS_ANSWERS_FILE ".",
           "%u of %u predictions are near enough", right, count);
    return mark;
}

/* ---- The class ---- */

static JsonObject *mark_one(const TsMarking *marking, guint index, GHashTable *simulated, GError **error)
{
    const TsAssignment *assignment = marking->assignments->pdata[index];
    const char *folder = marking->folders[index];
    g_autofree char *copy = g_strdup_printf("%s/%u", marking->sandbox->scratch, index);
    g_autofree char *reference = g_build_filename(marking->sandbox->scratch, assignment->lab->name, NULL);
    const TsAttempt attempt = {marking->sandbox, assignment, copy, reference};
    g_autoptr(GError) fault = NULL;
    if (!ts_lab_copy_privately(assignment, folder, copy, &fault, error))
        return NULL;
    if (fault == NULL)
        return ts_lab_has_code(assignment->lab) ? mark_code(marking, &attempt, folder, error)
                                                : mark_predictions(&attempt, folder, simulated);
    JsonObject *mark = mark_new(assignment, folder);
    g_autofree char *reason = g_utf8_make_valid(fault->message, -1);
    decide(mark, "not built", "Hand in plain files, and only those that the lab needs.", "%s", reason);
    return mark;
}

/* What submissions share is made first: each lab's reference, and the values that predictions aim at. */
static gboolean prepare(const TsMarking *marking, GHashTable *simulated, GError **error)
{
    gboolean done = TRUE;
    for (guint i = 0; done && i < marking->assignments->len; i++) {
        const TsAssignment *assignment = marking->assignments->pdata[i];
        g_autofree char *reference = g_build_filename(marking->sandbox->scratch, assignment->lab->name, NULL);
        if (!ts_lab_has_code(assignment->lab))
            done = ts_predictions_simulate(assignment, simulated, error);
        else if (!g_file_test(reference, G_FILE_TEST_EXISTS))
            done = ts_reference_build(&(TsAttempt){marking->sandbox, assignment, NULL, reference}, error);
    }
    return done;
}

JsonArray *ts_mark_all(const TsMarking *marking, GError **error)
{
    g_autoptr(GHashTable) simulated =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_object_unref);
    if (!prepare(marking, simulated, error))
        return NULL;
    const guint count = marking->assignments->len;
    g_autofree JsonObject **marks = g_new0(JsonObject *, count + 1);
    guint told = 0;
    int failed = FALSE;
#pragma omp parallel for schedule(dynamic) num_threads(MIN(marking->threads, count))
    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) own = NULL;
        JsonObject *mark = g_atomic_int_get(&failed) ? NULL : mark_one(marking, i, simulated, &own);
#pragma omp critical
        {
            marks[i] = mark;
            if (own != NULL && g_atomic_int_compare_and_exchange(&failed, FALSE, TRUE))
                g_propagate_error(error, g_steal_pointer(&own));
            while (marking->on_mark != NULL && marks[told] != NULL)
                marking->on_mark(marks[told++]);
        }
    }
    g_autoptr(JsonArray) all = json_array_new();
    for (guint i = 0; i < count; i++)
        if (marks[i] != NULL)
            json_array_add_object_element(all, marks[i]);
    return failed ? NULL : g_steal_pointer(&all);
}

/* ---- The gradebook ---- */

static char *cell_of(JsonObject *mark, const char *key)
{
    const char *text = ts_json_text(mark, key);
    double number = ts_json_number(mark, key);
    if (text == NULL)
        return g_strdup(isnan(number) ? "" : ts_text_number(number, 6).text);
    /* A spreadsheet would make a number or a date of a name such as 007, 1e5 or mar-1. */
    gboolean is_name = g_str_equal(key, "student") || g_str_equal(key, "folder");
    gboolean looks_numeric =
        g_regex_match_simple("^([\\d\\s.,/:e%-]*|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)[ "
                             "/-]?\\d+[/%]?$|^(true|false)$",
                             text, G_REGEX_CASELESS, 0);
    g_autofree char *guarded = g_strconcat(is_name && looks_numeric ? "'" : "", text, NULL);
    return ts_csv_quote(guarded);
}

GString *ts_gradebook(JsonArray *marks)
{
    static const char *const keys[] = {"student",     "lab",    "verdict",     "right_points",
                                       "fast_points", "points", "most_points", "time_s",
                                       "target_s",    "folder", "reason",      NULL};
    g_autofree char *header = g_strjoinv(",", (char **)keys);
    GString *text = g_string_new(header);
    for (guint i = 0; i < json_array_get_length(marks); i++) {
        for (const char *const *key = keys; *key != NULL; key++) {
            g_autofree char *cell = cell_of(json_array_get_object_element(marks, i), *key);
            g_string_append_printf(text, "%c%s", key == keys ? '\n' : ',', cell);
        }
    }
    return g_string_append_c(text, '\n');
}
