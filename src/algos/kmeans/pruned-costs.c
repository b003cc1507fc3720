/* The loops of the pruned kernel, as instructions. */
#include "pruned-costs.h"

TsCost ts_cost_of_lowering(gint64 samples, gint64 groups)
{
    return (TsCost){.streamed = 2.0 * samples * groups};
}

TsCost ts_cost_of_tests(gint64 tests)
{
    return (TsCost){.streamed = 4.0 * tests};
}

TsCost ts_cost_of_measuring(gint64 centroids, gint64 length)
{
    return (TsCost){.rows = length > 0 ? 4 : 0, .columns = centroids, .length = length / 4.0};
}

TsCost ts_cost_of_taking(gint64 centroids, gint64 length)
{
    TsCost cost = ts_cost_of_measuring(centroids, length);
    cost.divided = 1;
    return cost;
}
