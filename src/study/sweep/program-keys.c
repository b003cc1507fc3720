/* Checks the keys of a compiled program's point, and turns them into words and files. */
#include "study/sweep/program-keys.h"

#include <string.h>

#include "base/paths.h"
#include "study/compiled.h"

#define OWN_KEYS "sources|program|flags|define|arguments|arg|inputs"
#define PLACEHOLDER "\\{([A-Za-z][-\\w.]*)\\}"

/* `exec` has its own limits, which depend on the machine and on the other options. */
static const TsOption exec_options[] = {
    {.name = "ranks", .kind = TS_OPTION_INTEGER},
    {.name = "ranks-per-node", .kind = TS_OPTION_INTEGER},
    {.name = "cpes", .kind = TS_OPTION_INTEGER},
    {.name = "host-stack", .kind = TS_OPTION_INTEGER},
    {.name = "max-time", .kind = TS_OPTION_NUMBER},
    {.name = "timing-only", .kind = TS_OPTION_FLAG},
    {.name = "check", .kind = TS_OPTION_FLAG},
    {.name = "no-merge", .kind = TS_OPTION_FLAG},
    {.name = "platform", .kind = TS_OPTION_TEXT, .argument = "FILE"},
    {.name = "trace", .kind = TS_OPTION_OUTPUT},
    {.name = "report", .kind = TS_OPTION_OUTPUT},
};

const TsOption *ts_exec_option(const char *key)
{
    for (gsize i = 0; i < G_N_ELEMENTS(exec_options); i++)
        if (g_str_equal(key, exec_options[i].name))
            return &exec_options[i];
    return NULL;
}

static gboolean is_among(const char *key, const char *keys)
{
    g_autofree char *first = g_strndup(key, strcspn(key, "."));
    int choice = 0;
    return ts_parse_choice("", first, keys, &choice, NULL);
}

gboolean ts_is_program_key(const char *key)
{
    return is_among(key, OWN_KEYS "|ranks|ranks-per-node|cpes|host-stack|max-time|timing-only");
}

/* ---- Words ---- */

static const TsSetting *setting_for(const TsPoint *point, const char *placeholder)
{
    g_autofree char *own = g_strconcat("arg.", placeholder, NULL);
    const TsSetting *setting = ts_point_setting(point, own);
    return setting != NULL ? setting : ts_point_setting(point, placeholder);
}

/* A size may be written 1e6, which atoi() would read as 1. */
static gboolean append_value(const GMatchInfo *match, GString *text, gpointer point)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const TsSetting *setting = setting_for(point, name);
    gint64 size = 0;
    if (is_among(setting->key, "n|d|k|nodes|ranks") &&
        ts_parse_integer("", setting->value, 0, G_MAXINT64, &size, NULL))
        g_string_append_printf(text, "%" G_GINT64_FORMAT, size);
    else
        g_string_append(text, setting->value);
    return FALSE;
}

static char *filled_in(const TsPoint *point, const char *text)
{
    g_autoptr(GRegex) placeholder = g_regex_new(PLACEHOLDER, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(placeholder, text, -1, 0, 0, append_value, (gpointer)point, NULL);
}

GPtrArray *ts_point_words(const TsPoint *point, const char *key)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) written = NULL;
    if (ts_point_get(point, key) != NULL &&
        g_shell_parse_argv(ts_point_get(point, key), NULL, &written, NULL))
        for (char **word = written; *word != NULL; word++)
            g_ptr_array_add(words, filled_in(point, *word));
    return words;
}

GPtrArray *ts_point_defines(const TsPoint *point)
{
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (!g_str_has_prefix(setting->key, "define."))
            continue;
        g_autofree char *value = filled_in(point, setting->value);
        ts_command_add(flags, "-D%s=%s", setting->key + strlen("define."), value);
    }
    return flags;
}

/* ---- Files ---- */

/* The file that an argument names, whole or after an =, and where in it that name begins; or NULL. */
static char *file_named_in(const TsExperiment *experiment, const char *word, int *offset)
{
    const char *equals = strchr(word, '='), *names[] = {word, equals != NULL ? equals + 1 : word};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = ts_experiment_file(experiment, names[i]);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            *offset = (int)(names[i] - word);
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}

GPtrArray *ts_point_arguments(const TsExperiment *experiment, const TsPoint *point)
{
    GPtrArray *words = ts_point_words(point, "arguments");
    for (guint i = 0; i < words->len; i++) {
        int offset = 0;
        g_autofree char *path = file_named_in(experiment, words->pdata[i], &offset);
        if (path == NULL)
            continue;
        g_autofree char *word = words->pdata[i];
        words->pdata[i] = g_strdup_printf("%.*s%s", offset, word, path);
    }
    return words;
}

void ts_program_files_add(GPtrArray *files, const TsExperiment *experiment, const TsPoint *point)
{
    static const char *const keys[] = {"sources", "program", "inputs", "arguments", "flags"};
    for (gsize i = 0; ts_point_is_compiled(point) && i < G_N_ELEMENTS(keys); i++) {
        g_autoptr(GPtrArray) words = ts_point_words(point, keys[i]);
        for (guint j = 0; j < words->len; j++) {
            g_autofree char *path = is_among(keys[i], "arguments|flags")
                                        ? file_named_in(experiment, words->pdata[j], &(int){0})
                                        : ts_experiment_file(experiment, words->pdata[j]);
            if (path != NULL)
                ts_sources_add(files, path);
        }
    }
}

/* ---- Checks of one key. Their errors do not yet say where. ---- */

static gboolean check_belonging(const TsPoint *point, const char *key, GError **error)
{
    if (is_among(key, "case|series|command|algorithm|set|n|d|k|nodes"))
        return TRUE;
    if (!ts_point_is_emitted(point))
        return is_among(key, OWN_KEYS) || ts_exec_option(key) != NULL ||
               ts_job_refuse(error, "a program of your own has no such key; give it an arg.NAME or a "
                                    "define.NAME, or move the key to the series that it is for");
    if (is_among(key, OWN_KEYS "|ranks|ranks-per-node|cpes"))
        return ts_job_refuse(error, "it needs sources or a program. Without those the program is emitted, "
                                    "and runs on all the CGs of its nodes");
    return is_among(key, "shape|strategy|schedule|precision|max-iter") || ts_exec_option(key) != NULL ||
           ts_job_refuse(error, "an emitted program has no such key; it is timed by shape, or by n and d");
}

static gboolean check_option(const TsOption *option, const char *value, GError **error)
{
    switch (option->kind) {
    case TS_OPTION_INTEGER:
        return ts_parse_integer(option->name, value, 1, G_MAXINT, &(gint64){0}, error);
    case TS_OPTION_NUMBER:
        return ts_parse_number(option->name, value, 1e-9, 1e9, &(double){0}, error);
    case TS_OPTION_FLAG:
        return ts_parse_choice(option->name, value, "true|false", &(int){0}, error);
    default:
        return TRUE;
    }
}

/* Adds to `used` the settings that fill the placeholders. */
static gboolean check_placeholders(const TsPoint *point, const char *text, GPtrArray *used, GError **error)
{
    g_autoptr(GRegex) placeholder = g_regex_new(PLACEHOLDER, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(placeholder, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (setting_for(point, name) == NULL)
            return ts_job_refuse(error, "{%s} has no value; add a line arg.%s = VALUES", name, name);
        g_ptr_array_add(used, (gpointer)setting_for(point, name));
    }
    return TRUE;
}

static gboolean check_files(const TsExperiment *experiment, const TsPoint *point, const char *key,
                            GError **error)
{
    g_autoptr(GPtrArray) names = ts_point_words(point, key);
    if (g_str_equal(key, "program") && names->len > 1)
        return ts_job_refuse(error, "it names one file; give the rest as arguments");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = ts_experiment_file(experiment, name);
        g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
        ts_sources_add(sources, path);
        if (g_str_equal(key, "sources") && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (sources->len == 0)
                return ts_job_refuse(error, "the folder '%s' has no file that ends in .c", name);
        } else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return ts_job_refuse(error, "'%s' is no file; paths count from the experiment's folder", name);
        }
    }
    return TRUE;
}

static gboolean check_own_key(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting,
                              GPtrArray *used, GError **error)
{
    const char *key = setting->key;
    if (is_among(key, "sources|flags|define") && ts_point_get(point, "program") != NULL)
        return ts_job_refuse(error, "the program is built already; keep one of the two keys");
    if (is_among(key, "define|arg")) {
        if (!g_regex_match_simple("^(define\\.[A-Za-z_]\\w*|arg\\.[A-Za-z][-\\w]*)$", key, 0, 0))
            return ts_job_refuse(error, "it needs a name, as in define.TILE = 64 or arg.size = 1000");
        return is_among(key, "arg") || check_placeholders(point, setting->value, used, error);
    }
    g_auto(GStrv) words = NULL;
    if (strchr(key, '.') != NULL)
        return ts_job_refuse(error, "this key has no parts; leave out the dot and what follows it");
    if (!g_shell_parse_argv(setting->value, NULL, &words, NULL))
        return ts_job_refuse(error, "a shell could not split '%s' into words; close each quote",
                             setting->value);
    return check_placeholders(point, setting->value, used, error) &&
           (!is_among(key, "sources|program|inputs") || check_files(experiment, point, key, error));
}

static gboolean check_key(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting,
                          GPtrArray *used, GError **error)
{
    const char *key = setting->key;
    if (!check_belonging(point, key, error))
        return FALSE;
    if (g_str_equal(key, "ranks") && ts_point_get(point, "nodes") != NULL)
        return ts_job_refuse(error, "nodes already gives the ranks; keep one of the two");
    if (is_among(key, "k|nodes"))
        return ts_parse_integer(key, setting->value, 1, *key == 'k' ? TS_MAX_CLUSTERS : TS_MAX_NODES,
                                &(gint64){0}, error);
    if (ts_exec_option(key) != NULL)
        return check_option(ts_exec_option(key), setting->value, error);
    return !is_among(key, OWN_KEYS) || check_own_key(experiment, point, setting, used, error);
}

/* ---- The whole point ---- */

/* A size that never changes may only describe the program, for the notes of a plot. */
static gboolean must_be_used(const TsPoint *point, const TsSetting *setting)
{
    return is_among(setting->key, "arg") || (is_among(setting->key, "n|d|k") && !ts_point_is_emitted(point) &&
                                             g_strcmp0(setting->varies_with, setting->key) == 0);
}

gboolean ts_program_point_check(const TsExperiment *experiment, TsPoint *point, GError **error)
{
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (!check_key(experiment, point, setting, used, error))
            return ts_experiment_blame(experiment, setting->line, setting->key, error);
    }
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        const char *dot = strchr(setting->key, '.');
        if (must_be_used(point, setting) && !g_ptr_array_find(used, setting, NULL))
            return ts_experiment_refuse(experiment, setting->line, setting->key, error,
                                        "the program never gets it; write {%s} in arguments or in a define",
                                        dot != NULL ? dot + 1 : setting->key);
    }
    g_autoptr(GError) absence = NULL;
    if (ts_point_get(point, "program") == NULL && !ts_compiler_check(&absence)) {
        point->status = TS_POINT_SKIPPED;
        point->message = g_strdup(absence->message);
    }
    return TRUE;
}
