/* What values and operations cost on the simulated machine. */
#include "replay/cost.h"

#include <dlfcn.h>

#include "base/array.h"
#include "machine/mesh/prices.h"

gint64 ts_charged_bytes(const TsProblem *problem, TsType type)
{
    gint64 real_bytes = (gint64)ts_type_size(problem->real);
    return type == TS_WIDE ? real_bytes : type == TS_BEST ? real_bytes + 4 : (gint64)ts_type_size(type);
}

double ts_cost_cycles(const TsProblem *problem, TsArithmetic arithmetic, TsCost cost)
{
    const TsMachine *machine = &ts_session_of(problem)->system.machine;
    return ts_price_cycles(machine, ts_prices_of(machine, problem->real), arithmetic, cost);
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
    if (session->shared == NULL) /* an estimate, before the job runs */
        return;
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
