#include "host/race.h"

#include <math.h>

#include "host/nearest.h"

static TsCost race_cost(const TsArray *operands)
{
    const double cycles_a_sample = 60; /* a random number and a logarithm */
    return (TsCost){.cycles = cycles_a_sample * operands[1].rows};
}

static void race(const TsArray *operands, const double *scalars)
{
    const TsArray *rates = &operands[0], *numbers = &operands[1];
    TsBest *leader = operands[2].data;
    for (gint64 i = 0; i < numbers->rows; i++) {
        double rate = rates->columns > 0 ? ts_array_get(rates, i, 0) : 1;
        gint32 number = ((const gint32 *)numbers->data)[i * numbers->stride];
        double uniform = ts_random((guint64)scalars[0], (guint64)scalars[1], number);
        /* -log(u) is at least 1 - u, which settles most samples without the logarithm. */
        if (rate > 0 && 1 - uniform <= 2 * leader->value * rate)
            ts_best_offer(leader, -log(uniform) / rate, number);
    }
}

const TsOp ts_op_race = {"race", race_cost, race, "rru"};
