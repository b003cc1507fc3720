/* --schedule KEY=VALUE, for an algorithm whose schedule is a few choices among words. */
#include <taihusim/plan.h>
#include <taihusim/text.h>

static gboolean read_change(const char *change, const TsChoice *choices, int *chosen, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(change, "=", 2);
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; choices[i].key != NULL; i++) {
        if (g_strv_length(parts) == 2 && g_str_equal(g_strstrip(parts[0]), choices[i].key)) {
            g_autofree char *what = g_strconcat("--schedule ", choices[i].key, NULL);
            return ts_parse_choice(what, g_strstrip(parts[1]), choices[i].words, &chosen[i], error);
        }
        g_string_append_printf(known, "%s%s=%s", i > 0 ? ", " : "", choices[i].key, choices[i].words);
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--schedule: '%s' is not one of %s", change, known->str);
    return FALSE;
}

gboolean ts_choices_read(const TsProblem *problem, const TsChoice *choices, int *chosen, GError **error)
{
    for (int i = 0; choices[i].key != NULL; i++)
        chosen[i] = 0;
    const char *given = ts_option(problem, "schedule");
    g_auto(GStrv) changes = g_strsplit(given ? given : "", "\n", -1);
    for (char **change = changes; *change != NULL; change++)
        if (!read_change(*change, choices, chosen, error))
            return FALSE;

    for (int i = 0; choices[i].key != NULL; i++) {
        g_autofree char *key = g_strconcat("schedule.", choices[i].key, NULL);
        g_auto(GStrv) words = g_strsplit(choices[i].words, "|", -1);
        ts_report_text(problem, key, words[chosen[i]]);
    }
    return TRUE;
}
