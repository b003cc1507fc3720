/* The loops of the pruned kernel, as instructions. */
#include "pruned-costs.h"

#include <taihusim/loops.h>

TsCost ts_cost_of_lowering(gint64 samples, gint64 groups)
{
    static const TsLoop lower = {
        .body = "bound = load; drift = load; bound = float bound drift; store bound;"
                "t = float bound least; least = shuffle t bound least",
        .ways = 4,
        .by_vector = TRUE,
    };
    return (TsCost){.cycles = ts_loop_cycles(&lower, (double)samples * groups)};
}

TsCost ts_cost_of_tests(gint64 tests)
{
    /* It takes no branch: the sample is always stored, and the end of the list moves on only if it passes. */
    static const TsLoop test = {
        .body = "upper = load; lower = load; t = float upper lower; store END; t = integer t; END = integer "
                "END t",
        .ways = 4,
    };
    return (TsCost){.cycles = ts_loop_cycles(&test, tests)};
}

TsCost ts_cost_of_measuring(gint64 centroids, gint64 length)
{
    return (TsCost){.rows = length > 0, .columns = centroids, .length = length};
}

TsCost ts_cost_of_taking(gint64 centroids, gint64 length)
{
    TsCost cost = ts_cost_of_measuring(centroids, length);
    cost.divided = 1;
    return cost;
}
