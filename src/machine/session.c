/* What an algorithm can ask of its job, and tell it. */
#include "machine/session.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "machine/timer.h"

TsSession ts_session;

void ts_fail(TsError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ts_timer_stop();
    if (ts_session.on_failed != NULL)
        ts_session.on_failed(code, message);
    g_error("%s", message);
}

const TsAlgorithm *ts_problem_algorithm(const TsProblem *problem G_GNUC_UNUSED)
{
    return ts_session.algorithm;
}

const char *ts_option(const TsProblem *problem G_GNUC_UNUSED, const char *name)
{
    return g_hash_table_lookup(ts_session.options, name);
}

double ts_option_number(const TsProblem *problem, const char *name)
{
    const char *text = ts_option(problem, name);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

double ts_machine_constant(const TsProblem *problem G_GNUC_UNUSED, const char *key)
{
    GError *error = NULL;
    const TsConstant *constant = ts_constant_find(key, &error);
    if (constant == NULL)
        ts_fail(TS_ERROR_FAILED, "%s", error->message);
    return ts_constant_value(constant, &ts_session.machine);
}

gint64 ts_charged_bytes(const TsProblem *problem, TsType type)
{
    gint64 real_bytes = (gint64)ts_type_size(problem->real);
    return type == TS_WIDE ? real_bytes : type == TS_BEST ? real_bytes + 4 : (gint64)ts_type_size(type);
}

double ts_cost_cycles(const TsProblem *problem, TsArithmetic arithmetic, TsCost cost)
{
    const TsMachine *machine = &ts_session.machine;
    double lanes = problem->real == TS_F32 ? machine->lanes_f32 : machine->lanes_f64;
    gboolean scalar = arithmetic == TS_ARITHMETIC_SCALAR;
    if (scalar)
        lanes = 1;
    double cycles = cost.cycles + ceil(cost.divided / lanes) * machine->divide_cycles +
                    ceil(cost.streamed / lanes) *
                        (scalar ? machine->scalar_stream_cycles : machine->vector_stream_cycles);
    double distances = cost.rows * cost.columns, vectors = ceil(cost.length / lanes);
    double unrolled = 4 * floor(vectors / 4);
    switch (arithmetic) {
    case TS_ARITHMETIC_SCALAR:
        return cycles + distances * (vectors * machine->scalar_term_cycles + machine->scalar_distance_cycles);
    case TS_ARITHMETIC_VECTOR:
        return cycles + distances * (unrolled * machine->vector_term_cycles +
                                     (vectors - unrolled) * machine->vector_tail_cycles +
                                     machine->vector_distance_cycles);
    case TS_ARITHMETIC_BLOCKED:
        /* Peak is one vector FMA a cycle. A block of 4 x 4 costs the same when it is partly empty. */
        distances = 16 * ceil(cost.rows / 4) * ceil(cost.columns / 4);
        return cycles +
               distances * (vectors / machine->blocked_efficiency + machine->blocked_distance_cycles);
    }
    g_assert_not_reached();
}

/* The object that holds a dotted key, whose last part `key` then names. */
static JsonObject *holder_of(const char **key)
{
    JsonObject *object = ts_session.report;
    for (const char *dot = strchr(*key, '.'); dot != NULL; *key = dot + 1, dot = strchr(*key, '.')) {
        g_autofree char *name = g_strndup(*key, dot - *key);
        JsonNode *member = json_object_get_member(object, name);
        if (member == NULL || !JSON_NODE_HOLDS_OBJECT(member))
            json_object_set_object_member(object, name, json_object_new());
        object = json_object_get_object_member(object, name);
    }
    return object;
}

void ts_report_number(const TsProblem *problem G_GNUC_UNUSED, const char *key, double value)
{
    JsonObject *holder = holder_of(&key);
    if (isfinite(value))
        json_object_set_double_member(holder, key, value);
    else
        json_object_set_null_member(holder, key);
}

void ts_report_count(const TsProblem *problem G_GNUC_UNUSED, const char *key, gint64 value)
{
    JsonObject *holder = holder_of(&key);
    json_object_set_int_member(holder, key, value);
}

void ts_report_text(const TsProblem *problem G_GNUC_UNUSED, const char *key, const char *value)
{
    JsonObject *holder = holder_of(&key);
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    json_object_set_string_member(holder, key, valid);
}

void ts_warn(const TsProblem *problem G_GNUC_UNUSED, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    if (!g_ptr_array_find_with_equal_func(ts_session.warnings, valid, g_str_equal, NULL))
        g_ptr_array_add(ts_session.warnings, g_steal_pointer(&valid));
}

void ts_session_transferred(TsTrafficKind traffic, const TsArray *payload)
{
    TsFault *fault = &ts_session.fault;
    if (fault->countdown == 0 || fault->traffic != traffic || payload->rows * payload->columns == 0)
        return;
    if (--fault->countdown > 0)
        return;
    if (payload->type == TS_BEST)
        ((TsBest *)payload->data)->index ^= 1;
    else
        ts_array_set(payload, 0, 0, ts_array_get(payload, 0, 0) + 1000);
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
