/* A weighted draw by exponential keys; taihusim/sampling.h has the idea. */
#include <math.h>

#include <taihusim/host.h>
#include <taihusim/loops.h>
#include <taihusim/sampling.h>

static TsCost draw_cost(const TsArray *operands)
{
    static const TsLoop key = {.body = "x = load; w = load; w = float w LEAST; t = float x w; branch t",
                               .ways = 4};
    double samples = (double)operands[1].rows;
    return (TsCost){.cycles = ts_loop_cycles(&ts_loop_random, samples) +
                              ts_loop_cycles(&ts_loop_logarithm, samples) + ts_loop_cycles(&key, samples)};
}

static void draw(const TsArray *operands, const double *scalars)
{
    const TsArray *weights = &operands[0], *numbers = &operands[1];
    TsBest *drawn = operands[2].data;
    for (gint64 i = 0; i < numbers->rows; i++) {
        double weight = weights->columns > 0 ? ts_array_get(weights, i, 0) : 1;
        gint32 number = ((const gint32 *)numbers->data)[i * numbers->stride];
        double uniform = ts_random((guint64)scalars[0], (guint64)scalars[1], number);
        /* -log(u) is at least 1 - u, which settles most samples without the logarithm. */
        if (weight > 0 && 1 - uniform <= 2 * drawn->value * weight)
            ts_best_offer(drawn, -log(uniform) / weight, number);
    }
}

const TsOp ts_op_weighted_draw = {.name = "weighted draw", .cost = draw_cost, .run = draw, .access = "rru"};
