/* Sessions, and what an algorithm can ask of its own and tell it. */
#include "replay/session.h"

#include "base/array.h"

TsSession *ts_session_new(const TsAlgorithm *algorithm, const TsProblem *problem, const TsPlatform *platform)
{
    TsSession *session = g_new(TsSession, 1);
    *session = (TsSession){
        .problem = *problem,
        .algorithm = algorithm,
        .system = {.platform = platform, .machine = *ts_platform_machine(platform), .count = problem->ranks},
        .options = g_hash_table_new(g_str_hash, g_str_equal),
        .inputs = g_hash_table_new(g_str_hash, g_str_equal),
        .outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ts_matrix_free),
        .report = json_object_new(),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .outcome = {.iteration_ends_s = g_array_new(FALSE, TRUE, sizeof(double)),
                    .ldm_terms = -1,
                    .declared = g_ptr_array_new(),
                    .findings = g_ptr_array_new_with_free_func(g_free)},
    };
    session->problem.session = session;
    return session;
}

void ts_session_free(TsSession *session)
{
    g_free(session->problem.plan);
    g_hash_table_unref(session->options);
    g_hash_table_unref(session->inputs);
    g_hash_table_unref(session->outputs);
    json_object_unref(session->report);
    g_ptr_array_unref(session->warnings);
    g_array_unref(session->outcome.iteration_ends_s);
    g_ptr_array_unref(session->outcome.declared);
    g_ptr_array_unref(session->outcome.findings);
    g_free(session);
}

TsSession *ts_session_of(const TsProblem *problem)
{
    if (problem->session == NULL)
        ts_fail(TS_ERROR_FAILED, "a TsProblem is used that is neither the job's own nor a copy of it");
    return problem->session;
}

const TsAlgorithm *ts_problem_algorithm(const TsProblem *problem)
{
    return ts_session_of(problem)->algorithm;
}

const char *ts_option(const TsProblem *problem, const char *name)
{
    return g_hash_table_lookup(ts_session_of(problem)->options, name);
}

gboolean ts_option_is_given(const TsProblem *problem, const char *name)
{
    const char *text = ts_option(problem, name);
    for (const TsOption *option = ts_problem_algorithm(problem)->options;
         option != NULL && option->name != NULL; option++)
        if (text == option->fallback && g_str_equal(option->name, name))
            return FALSE;
    return text != NULL;
}

double ts_option_number(const TsProblem *problem, const char *name)
{
    const char *text = ts_option(problem, name);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

double ts_machine_constant(const TsProblem *problem, const char *key)
{
    GError *error = NULL;
    const TsConstant *constant = ts_constant_find(key, &error);
    if (constant == NULL)
        ts_fail(TS_ERROR_FAILED, "%s", error->message);
    return ts_constant_value(constant, &ts_session_of(problem)->system.machine);
}

void ts_report_number(const TsProblem *problem, const char *key, double value)
{
    ts_json_set_number(ts_session_of(problem)->report, key, value);
}

void ts_report_count(const TsProblem *problem, const char *key, gint64 value)
{
    ts_json_set(ts_session_of(problem)->report, key, json_node_init_int(json_node_alloc(), value));
}

void ts_report_text(const TsProblem *problem, const char *key, const char *value)
{
    ts_json_set_text(ts_session_of(problem)->report, key, value);
}

void ts_warn(const TsProblem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    if (!g_ptr_array_find_with_equal_func(ts_session_of(problem)->warnings, valid, g_str_equal, NULL))
        g_ptr_array_add(ts_session_of(problem)->warnings, g_steal_pointer(&valid));
}

void ts_session_transferred(TsSession *session, TsTrafficKind traffic, TsType type, gpointer data)
{
    TsFault *fault = &session->fault;
    if (fault->countdown == 0 || fault->traffic != traffic || --fault->countdown > 0)
        return;
    TsArray first = {.data = data, .type = type, .rows = 1, .columns = 1, .stride = 1};
    if (type == TS_BEST)
        ((TsBest *)data)->index ^= 1;
    else if (type == TS_I32)
        *(gint32 *)data ^= 1;
    else
        ts_array_set(&first, 0, 0, ts_array_get(&first, 0, 0) + 1000);
}

char *ts_ldm_map_text(const TsLdmMap *map)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < map->count; i++)
        if (map->buffers[i].bytes > 0)
            g_string_append_printf(text, "\n  %-10s %9s B", map->buffers[i].name,
                                   ts_text_count(map->buffers[i].bytes).text);
    return g_string_free(text, FALSE);
}
