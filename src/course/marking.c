/* From an attempt to its verdict, and the next thing to try. The first fault decides: it must build, end, be
 * free of hazards, be right, and only then be fast. */
#include "course/marking.h"

#include <math.h>

#include "base/text.h"
#include "course/attempt.h"
#include "course/quiz.h"

static void decide(JsonObject *mark, const char *verdict, const char *reason, const char *next)
{
    ts_json_set_text(mark, "verdict", verdict);
    json_object_set_boolean_member(mark, "passed", g_str_equal(verdict, "passed"));
    ts_json_set_text(mark, "reason", reason);
    ts_json_set_text(mark, "next", next);
}

static double cycles_of_cpes(JsonObject *result, const char *key)
{
    JsonArray *lines = json_object_get_array_member(result, "lines");
    double cycles = 0;
    for (guint i = 0; i < json_array_get_length(lines); i++) {
        JsonObject *line = json_array_get_object_element(lines, i);
        if (g_str_equal(ts_json_text(line, "processor"), "cpe"))
            cycles += ts_json_number(line, key);
    }
    return cycles;
}

/* As course.ini names it. */
static const char *greatest_cost(JsonObject *result)
{
    const char *kind = ts_json_text(result, "bottleneck");
    double loads = cycles_of_cpes(result, "memory_cycles"), requests = cycles_of_cpes(result, "dma_cycles");
    if (g_str_equal(ts_json_text(result, "bottleneck_resource"), "MPE"))
        return "mpe";
    return g_str_equal(kind, "dma") && loads > requests ? "memory" : kind;
}

static void judge_time(JsonObject *mark, const TsLab *lab, JsonObject *result)
{
    double time_s = ts_json_number(result, "time.total_s");
    ts_json_set_number(mark, "time_s", time_s);
    ts_json_set_number(mark, "terms_per_s", (double)lab->ranks * lab->n * lab->k * lab->d / time_s);
    ts_json_set_text(mark, "cost", greatest_cost(result));
    g_autofree char *reason =
        g_strdup_printf("the answer is right, in %s against a target of %s", ts_text_seconds(time_s).text,
                        ts_text_seconds(lab->target_s).text);
    g_autofree char *advice = ts_lab_advice(lab, greatest_cost(result));
    if (time_s <= lab->target_s)
        decide(mark, "passed", reason,
               "Set the time beside your prediction. 'taihusim lab copy --solution' has a worked one.");
    else
        decide(mark, "too slow", reason, advice);
}

static void judge_run(JsonObject *mark, const TsLab *lab, GBytes *quiz, const TsAttempt *attempt)
{
    JsonArray *findings = json_object_get_array_member(attempt->result, "findings");
    g_autofree char *fault = ts_quiz_judge(lab, quiz, attempt->answer);
    json_object_set_boolean_member(mark, "right", fault == NULL);
    if (json_array_get_length(findings) > 0)
        decide(mark, "hazard", ts_json_text(json_array_get_object_element(findings, 0), "message"),
               "Mend the first finding. A program with a hazard is right only by luck.");
    else if (fault != NULL)
        decide(mark, "wrong", fault, "Follow that value through your code. A CPE may call printf().");
    else
        judge_time(mark, lab, attempt->result);
}

JsonObject *ts_mark(const TsLab *lab, const char *folder, guint64 seed, const char *report, GError **error)
{
    g_autoptr(GBytes) quiz = ts_quiz_make(lab, seed);
    g_autoptr(TsAttempt) attempt = ts_attempt_make(lab, folder, quiz, report, error);
    if (attempt == NULL)
        return NULL;
    JsonObject *mark = json_object_new();
    g_autofree char *name = g_filename_display_name(folder);
    g_autofree char *limit =
        g_strdup_printf("it was stopped, as it seems to loop for ever: the limit is %s of simulated time",
                        ts_text_seconds(lab->limit_s).text);
    ts_json_set_text(mark, "folder", name);
    ts_json_set_text(mark, "lab", lab->name);
    json_object_set_boolean_member(mark, "right", FALSE);
    ts_json_set_number(mark, "target_s", lab->target_s);
    ts_json_set_number(mark, "time_s", NAN);
    if (!attempt->was_built)
        decide(mark, "not built", "it does not compile", "Mend the compiler's first error.");
    else if (attempt->ran_too_long)
        decide(mark, "endless", limit, "Find what should end the loop at the line that is named.");
    else if (attempt->result == NULL)
        decide(mark, "stopped", "the simulator stopped it at a fault",
               "Mend the line that the simulator names.");
    else
        judge_run(mark, lab, quiz, attempt);
    ts_json_set_text(mark, "output", attempt->output);
    ts_json_set_text(mark, "messages", attempt->messages);
    return mark;
}
