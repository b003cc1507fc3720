/* What each choice is worth: the winner is simulated with that choice, and no other, as the baseline has it.
 * Choices help each other, so their worths do not multiply to the gain. */
#include <math.h>

#include "study/tune/analysis.h"

/* The winner without its choices on a topic; or NULL if they are the baseline's already. */
static TsTrial *add_without(const TsTuning *tuning, const char *topic, GPtrArray *trials)
{
    const GStrv best = ts_tuning_best(tuning)->options;
    g_autofree GStrv options = g_memdup2(best, (tuning->topics->len + 1) * sizeof *best);
    for (guint i = 0; i < tuning->topics->len; i++)
        if (tuning->topics->pdata[i] == topic)
            options[i] = tuning->baseline->options[i];
    if (g_strv_equal((const char *const *)options, (const char *const *)best))
        return NULL;
    TsTrial *trial = ts_trial_add(trials, options);
    /* If they differ in this topic alone, that is the baseline. */
    if (g_strv_equal((const char *const *)options, (const char *const *)tuning->baseline->options)) {
        trial->done = TRUE;
        trial->iteration_s = tuning->baseline->iteration_s;
    }
    return trial;
}

/* The winner's own choices that `without` lacks, such as "kernel=vector". */
static char *list_choices(const TsTrial *best, const TsTrial *without)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; best->options[i] != NULL; i++)
        if (!g_str_equal(best->options[i], without->options[i]))
            g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", best->options[i]);
    g_string_replace(text, "schedule=", "", 0);
    return g_string_free(text, FALSE);
}

gboolean ts_tune_worth(const TsTuning *tuning, JsonObject *report, GError **error)
{
    if (tuning->baseline == NULL)
        return TRUE;
    g_autoptr(GPtrArray) trials = ts_trials_new(), topics = g_ptr_array_new();
    for (guint i = 0; i < tuning->topics->len; i++) {
        gpointer topic = tuning->topics->pdata[i];
        if (!g_ptr_array_find(topics, topic, NULL) && add_without(tuning, topic, trials) != NULL)
            g_ptr_array_add(topics, topic);
    }
    if (!ts_trials_run(tuning, trials, "the worth of each choice, trial", error))
        return FALSE;

    const TsTrial *best = ts_tuning_best(tuning);
    JsonArray *steps = ts_json_add_list(report, "steps");
    for (guint i = 0; i < trials->len; i++) {
        const TsTrial *without = trials->pdata[i];
        g_autofree char *choices = list_choices(best, without);
        JsonObject *step = ts_json_add_object(steps);
        ts_json_set_text(step, "step", topics->pdata[i]);
        ts_json_set_text(step, "changes", choices);
        ts_json_set_number(step, "iteration_s", without->iteration_s);
        ts_json_set_number(step, "speedup", without->iteration_s / best->iteration_s);
    }
    return TRUE;
}
