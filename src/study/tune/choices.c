/* The search among the choices that an algorithm names: all their combinations if the budget allows, and
 * otherwise one choice at a time from the fastest so far, until none helps. */
#include <string.h>

#include "study/tune/search.h"

#define MOST_COMBINATIONS 100000

typedef struct {
    TsTuning *tuning;
    GPtrArray *choices; /* for each, a GStrv of its options: "tile=2", "tile=4" */
    GHashTable *tried;
} Search;

/* `stem` is "OPTION=", or "OPTION=KEY=" for a list. */
static gboolean is_pinned(const TsJob *given, const char *stem)
{
    g_auto(GStrv) sides = g_strsplit(stem, "=", 2);
    const char *value = g_hash_table_lookup(given->options, sides[0]);
    g_auto(GStrv) lines = g_strsplit(value != NULL ? value : "", "\n", -1);
    for (GStrv line = lines; *line != NULL; line++)
        if (g_str_has_prefix(*line, sides[1]))
            return TRUE;
    return FALSE;
}

static gboolean read_choice(Search *search, const TsJob *given, const char *choice, GError **error)
{
    const char *name = ts_job_strategy(given)->name, *last = strrchr(choice, '=');
    if (last == NULL || last[1] == '\0')
        return ts_job_refuse(error, "%s: its choice '%s' is not OPTION=a|b|c", name, choice);
    g_autofree char *stem = g_strndup(choice, last + 1 - choice), *topic = g_strndup(choice, last - choice);
    g_auto(GStrv) options = g_strsplit(last + 1, "|", -1);
    for (GStrv option = options; *option != NULL; option++) {
        g_autofree char *value = *option;
        *option = g_strconcat(stem, value, NULL);
        g_auto(GStrv) sides = g_strsplit(*option, "=", 2);
        g_autoptr(TsJob) job = ts_job_copy(search->tuning->job);
        if (!ts_job_set(job, sides[0], sides[1], error)) {
            g_prefix_error(error, "%s: in its choice '%s': ", name, choice);
            return FALSE;
        }
    }
    if (!is_pinned(given, stem)) {
        g_ptr_array_add(search->choices, g_steal_pointer(&options));
        g_ptr_array_add(search->tuning->topics, (gpointer)g_intern_string(topic));
    }
    return TRUE;
}

static void enlist(Search *search, const GStrv options)
{
    if (g_hash_table_add(search->tried, g_strjoinv("\n", options)))
        ts_trial_add(search->tuning->trials, options);
}

/* Every value of the choices from `first` up to `end`, with the others as in `options`. */
static void enlist_all(Search *search, const GStrv options, guint first, guint end)
{
    if (first == end) {
        enlist(search, options);
        return;
    }
    g_autofree GStrv varied = g_memdup2(options, (search->choices->len + 1) * sizeof *options);
    for (GStrv option = search->choices->pdata[first]; *option != NULL; option++) {
        varied[first] = *option;
        enlist_all(search, varied, first + 1, end);
    }
}

static gboolean simulate(TsTuning *tuning, GError **error)
{
    gboolean ran = ts_trials_run(tuning, tuning->trials, "choices, trial", error);
    ts_trials_sort(tuning->trials);
    return ran;
}

static gboolean descend(Search *search, const TsTrial *best, GError **error)
{
    TsTuning *tuning = search->tuning;
    guint count = search->choices->len;
    for (guint i = 0, unhelpful = 0; unhelpful < count; i = (i + 1) % count) {
        enlist_all(search, best->options, i, i + 1);
        if (!simulate(tuning, error))
            return FALSE;
        unhelpful = tuning->trials->pdata[0] == best ? unhelpful + 1 : 1;
        best = tuning->trials->pdata[0];
    }
    return TRUE;
}

static gboolean search_choices(Search *search, gboolean exhaustive, GError **error)
{
    TsTuning *tuning = search->tuning;
    double combinations = 1;
    g_autofree GStrv defaults = g_new0(char *, search->choices->len + 1);
    for (guint i = 0; i < search->choices->len; i++) {
        combinations *= g_strv_length(search->choices->pdata[i]);
        defaults[i] = "";
    }
    if (exhaustive && combinations > MOST_COMBINATIONS)
        return ts_job_refuse(error,
                             "--exhaustive: the choices have %.0f combinations, and at most %d can be tried; "
                             "pin some by giving their options",
                             combinations, MOST_COMBINATIONS);

    /* The defaults compete too, so the winner is never slower. */
    enlist(search, defaults);
    if (!simulate(tuning, error))
        return FALSE;
    const TsTrial *as_given = tuning->trials->pdata[0];
    tuning->baseline = as_given->result != NULL ? as_given : NULL;
    tuning->baseline_name = g_strdup("its defaults");
    if (!exhaustive && combinations > ts_tune_budget(tuning->job))
        return descend(search, as_given, error);
    enlist_all(search, defaults, 0, search->choices->len);
    return simulate(tuning, error);
}

gboolean ts_tune_choices(TsTuning *tuning, TsJob *given, gboolean exhaustive, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {tuning, choices, tried};
    for (const char *const *choice = ts_job_strategy(given)->choices; *choice != NULL; choice++)
        if (!read_choice(&search, given, *choice, error))
            return FALSE;

    gboolean ended = search_choices(&search, exhaustive, error);
    guint refused = 0;
    for (guint i = 0; i < tuning->trials->len; i++) {
        TsTrial *trial = tuning->trials->pdata[i];
        if (trial->result != NULL)
            g_ptr_array_add(tuning->ranking, trial);
        else
            refused += trial->done;
    }
    ts_json_set_count(tuning->rejected, "refused", refused);
    ts_json_set_count(tuning->rejected, "by_simulation", MAX(tuning->ranking->len, 1) - 1);
    return ended;
}
