/* What values and operations cost on the simulated machine. */
#include "replay/cost.h"

#include <dlfcn.h>
#include <math.h>

#include "base/array.h"

gint64 ts_charged_bytes(const TsProblem *problem, TsType type)
{
    gint64 real_bytes = (gint64)ts_type_size(problem->real);
    return type == TS_WIDE ? real_bytes : type == TS_BEST ? real_bytes + 4 : (gint64)ts_type_size(type);
}

double ts_cost_cycles(const TsProblem *problem, TsArithmetic arithmetic, TsCost cost)
{
    const TsMachine *machine = &ts_session_of(problem)->system.machine;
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

gint64 ts_array_charged_bytes(const TsProblem *problem, const TsArray *array)
{
    return array->rows * array->columns * ts_charged_bytes(problem, array->type);
}

gboolean ts_is_built_in(gconstpointer address)
{
    Dl_info own, other;
    return dladdr((gconstpointer)ts_is_built_in, &own) != 0 && dladdr(address, &other) != 0 &&
           own.dli_fbase == other.dli_fbase;
}

void ts_cost_note_origin(TsSession *session, gconstpointer origin, const char *name, double cycles)
{
    if (session->shared->priced == NULL || !g_hash_table_add(session->shared->priced, (gpointer)origin) ||
        ts_is_built_in(origin))
        return;
    GPtrArray *declared = session->outcome.declared;
    if (!g_ptr_array_find_with_equal_func(declared, name, g_str_equal, NULL))
        g_ptr_array_add(declared, (gpointer)g_intern_string(name));
    if (cycles == 0)
        ts_warn(&session->problem,
                "the plug-in declares that '%s' costs nothing, and the time takes its word", name);
}
