/* A remark says on which side an answer lies, and never what the right one is. */
#include "course/predictions.h"

#include <math.h>
#include <string.h>

#include "base/ini.h"
#include "base/text.h"
#include "course/folders.h"
#include "study/pool.h"

static GPtrArray *command_of(const TsAssignment *assignment, JsonObject *question)
{
    GPtrArray *command = ts_command_new("run", NULL);
    g_auto(GStrv) words = ts_course_words(question, "run");
    for (char **word = words; *word != NULL; word++)
        g_ptr_array_add(command, g_strdup(*word));
    if (assignment->platform != NULL)
        ts_command_add(command, "--platform=%s", assignment->platform);
    for (gpointer *change = assignment->changes->pdata; *change != NULL; change++)
        ts_command_add(command, "--set=%s", (char *)*change);
    ts_command_add(command, "--json");
    return command;
}

/* The seconds or bytes in a unit such as "ms" or "GB". NaN for what is no unit. */
static double size_of(const char *unit)
{
    static const char prefixes[] = "num kMGT";
    if (!g_regex_match_simple("^([num]?s|[kMGT]?B|)$", unit, 0, 0))
        return NAN;
    return strlen(unit) < 2 ? 1 : pow(1000, (double)(strchr(prefixes, *unit) - strchr(prefixes, ' ')));
}

/* In the question's unit. NaN if it has not been run. */
static double value_of(const TsAssignment *assignment, JsonObject *question, GHashTable *simulated)
{
    g_autoptr(GPtrArray) command = command_of(assignment, question);
    g_autofree char *text = ts_command_text("taihusim", command);
    JsonObject *result = g_hash_table_lookup(simulated, text);
    double value = result != NULL ? ts_json_number(result, ts_json_text(question, "key")) : NAN;
    return value / size_of(ts_json_text(question, "unit"));
}

gboolean ts_predictions_simulate(const TsAssignment *assignment, GHashTable *simulated, GError **error)
{
    for (guint i = 0; i < assignment->lab->questions->len; i++) {
        JsonObject *question = assignment->lab->questions->pdata[i];
        if (!isnan(value_of(assignment, question, simulated)))
            continue;
        g_autoptr(GPtrArray) commands = ts_commands_new();
        g_ptr_array_add(commands, command_of(assignment, question));
        g_autoptr(GPtrArray) results = ts_pool_collect(&(TsPool){.workers = 1}, "questions", commands, error);
        if (results == NULL)
            return FALSE;
        g_hash_table_insert(simulated, ts_command_text("taihusim", commands->pdata[0]),
                            json_object_ref(results->pdata[0]));
        if (isnan(value_of(assignment, question, simulated))) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "%s/task.ini: [question %s] needs a key of the result that is a number, and a unit "
                        "from ns to s or from B to TB, or none",
                        assignment->lab->folder, ts_json_text(question, "name"));
            return FALSE;
        }
    }
    return TRUE;
}

/* An answer is in the question's unit, unless it ends in another of that kind. NaN if it is no number. */
static double parse_answer(const char *text, const char *unit)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?<=[\\d.])\\s*([A-Za-z]+)$", text, 0, 0);
    const char *own = parts[0] != NULL && parts[1] != NULL ? parts[1] : unit;
    double value = 0;
    if (parts[0] == NULL || !ts_parse_number("", parts[0], -G_MAXDOUBLE, G_MAXDOUBLE, &value, NULL) ||
        (own != unit && (*unit == '\0' || !g_str_has_suffix(own, unit + strlen(unit) - 1))))
        return NAN;
    return value * size_of(own) / size_of(unit);
}

static const char *answer_to(const GPtrArray *entries, const char *name)
{
    for (guint i = 0; i < entries->len; i++) {
        const TsIniEntry *entry = entries->pdata[i];
        if (g_str_equal(entry->key, name))
            return entry->value;
    }
    return "";
}

guint ts_predictions_judge(const TsAssignment *assignment, const char *folder, GHashTable *simulated,
                           GString *remarks)
{
    g_autofree char *path = g_build_filename(folder, TS_ANSWERS_FILE, NULL);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GPtrArray) entries = ts_ini_read("the answers in", path, &fault);
    if (entries == NULL) {
        g_string_append_printf(remarks, "%s\n", fault->message);
        g_string_replace(remarks, path, TS_ANSWERS_FILE, 0);
        return 0;
    }
    guint right = 0;
    for (guint i = 0; i < assignment->lab->questions->len; i++) {
        JsonObject *question = assignment->lab->questions->pdata[i];
        const char *name = ts_json_text(question, "name"), *text = answer_to(entries, name);
        double answer = parse_answer(text, ts_json_text(question, "unit"));
        double value = value_of(assignment, question, simulated), within = ts_json_number(question, "within");
        const char *remark = answer < value ? "too low" : "too high";
        if (fabs(answer - value) <= within * fabs(value)) {
            remark = "near enough";
            right++;
        } else if (isnan(answer)) {
            remark = *text == '\0' ? "not answered" : "not a number in its unit; write one like 1234.5";
        }
        g_string_append_printf(remarks, "%s: %s\n", name, remark);
    }
    return right;
}
