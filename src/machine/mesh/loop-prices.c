/* The cycles of a TsLoop, which is scheduled once for each machine. */
#include "machine/mesh/loop-prices.h"

#include <math.h>
#include <taihusim/loops.h>

#include "machine/mesh/loop-text.h"
#include "machine/mesh/prices.h"

static struct {
    TsMachine machine;
    double lanes;
    GHashTable *round_cycles; /* by ways and body */
} priced;

void ts_loops_price_on(const TsMachine *machine, TsType real)
{
    g_clear_pointer(&priced.round_cycles, g_hash_table_unref);
    priced.machine = *machine;
    priced.lanes = ts_prices_of(machine, real)->lanes;
    priced.round_cycles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static double round_cycles(const char *body, int ways)
{
    g_autofree char *key = g_strdup_printf("%d %s", ways, body);
    const double *found = g_hash_table_lookup(priced.round_cycles, key);
    if (found != NULL)
        return *found;
    double cycles = ts_text_loop_cycles(&priced.machine, body, ways);
    g_hash_table_insert(priced.round_cycles, g_steal_pointer(&key), g_memdup2(&cycles, sizeof cycles));
    return cycles;
}

double ts_loop_cycles(const TsLoop *loop, double values)
{
    if (priced.round_cycles == NULL)
        ts_fail(TS_ERROR_FAILED, "a cost is asked for outside any job");
    int ways = MAX(loop->ways, 1);
    double rounds = loop->by_vector ? ceil(values / priced.lanes) : values;
    return rounds * (round_cycles(loop->body, ways) / ways +
                     loop->missed_branches * priced.machine.branch_miss_cycles);
}
