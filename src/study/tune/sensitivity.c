/* Halves and doubles each constant of the machine, to see the winner's time move, and who overtakes it. */
#include <math.h>

#include "study/tune/analysis.h"

#define MATTERS 0.01 /* a change in time smaller than this is none */
#define RIVALS 3     /* runners-up that may overtake the winner */

typedef struct {
    const TsConstant *constant;
    double factor;
    const TsTrial *winner; /* on the changed machine */
    guint first_rival, rivals;
} Variation;

static double effect(const Variation *variation, const TsTrial *winner)
{
    return fabs(log(variation->winner->iteration_s / winner->iteration_s));
}

static int by_effect(gconstpointer a, gconstpointer b, gpointer winner)
{
    return (effect(a, winner) < effect(b, winner)) - (effect(a, winner) > effect(b, winner));
}

static GArray *vary_constants(const TsJob *job, const TsTrial *winner, GPtrArray *trials)
{
    static const double factors[] = {0.5, 2};
    GArray *variations = g_array_new(FALSE, FALSE, sizeof(Variation));
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++) {
        for (gsize i = 0; i < G_N_ELEMENTS(factors); i++) {
            g_autofree char *change = ts_tune_scaled(job, constant, factors[i]);
            if (change == NULL || !ts_constant_is_felt(constant, TS_JOBS_RECORDED))
                continue;
            Variation variation = {constant, factors[i], ts_trial_add_changed(trials, winner, change)};
            g_array_append_val(variations, variation);
        }
    }
    return variations;
}

static JsonObject *describe_variation(const Variation *variation, const TsTrial *winner,
                                      const GPtrArray *trials)
{
    JsonObject *entry = json_object_new();
    json_object_set_string_member(entry, "constant", variation->constant->key);
    json_object_set_double_member(entry, "factor", variation->factor);
    if (variation->winner->result != NULL)
        json_object_set_double_member(entry, "time_ratio",
                                      variation->winner->iteration_s / winner->iteration_s);
    else
        json_object_set_null_member(entry, "time_ratio");
    json_object_set_boolean_member(entry, "matters", effect(variation, winner) > MATTERS);

    guint place = 0;
    double least_s = variation->winner->iteration_s * (1 - MATTERS);
    for (guint i = 0; i < variation->rivals; i++) {
        const TsTrial *rival = trials->pdata[variation->first_rival + i];
        place = rival->iteration_s < least_s ? i + 1 : place;
        least_s = fmin(least_s, rival->iteration_s);
    }
    json_object_set_boolean_member(entry, "winner_changes", place > 0);
    if (place == 0)
        return entry;
    const TsTrial *rival = trials->pdata[variation->first_rival + place - 1];
    g_autofree char *options = ts_trial_text(rival);
    ts_json_set_text(entry, "new_options", options);
    if (json_object_has_member(rival->result, "partition"))
        json_object_set_member(entry, "new_winner", json_object_dup_member(rival->result, "partition"));
    return entry;
}

gboolean ts_tune_sensitivity(const TsTuning *tuning, JsonObject *report, GError **error)
{
    const GPtrArray *ranking = tuning->ranking;
    const TsTrial *winner = ranking->pdata[0];
    g_autoptr(GPtrArray) trials = ts_trials_new();
    g_autoptr(GArray) variations = vary_constants(tuning->job, winner, trials);
    for (guint i = 0; i < variations->len; i++) {
        Variation *variation = &g_array_index(variations, Variation, i);
        variation->first_rival = trials->len;
        for (; variation->rivals < MIN(RIVALS, ranking->len - 1); variation->rivals++)
            ts_trial_add_changed(trials, ranking->pdata[1 + variation->rivals], variation->winner->changes);
    }
    if (!ts_trials_run(tuning, trials, "sensitivity, run", error))
        return FALSE;

    g_array_sort_with_data(variations, by_effect, (gpointer)winner);
    JsonArray *entries = json_array_new();
    for (guint i = 0; i < variations->len; i++)
        json_array_add_object_element(
            entries, describe_variation(&g_array_index(variations, Variation, i), winner, trials));
    json_object_set_array_member(report, "sensitivity", entries);
    return TRUE;
}
