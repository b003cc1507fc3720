/* Slices of the binomial distribution, rounded so that they add up to its mean. */
#include "assumed.h"

#include <math.h>

#include "ops.h"

/* What the lowest `fraction` of the outcomes add to the mean number of successes. */
static double lowest_outcomes(gint64 trials, double chance, double fraction)
{
    const double deviations = 8;
    double mean = trials * chance, sum = 0;
    if (chance <= 0 || chance >= 1 || fraction >= 1)
        return mean * fraction;
    gint64 successes = (gint64)fmax(mean - deviations * sqrt(mean), 0);
    double probability = exp(lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1) +
                             successes * log(chance) + (trials - successes) * log1p(-chance));
    for (; fraction > 0 && successes <= trials; successes++) {
        sum += successes * fmin(probability, fraction);
        fraction -= probability;
        probability *= chance / (1 - chance) * (trials - successes) / (successes + 1);
    }
    return sum;
}

static gint64 successes_of(const TsPlan *plan, gint64 trials, double chance, gint64 part)
{
    const double certain = 0.999; /* beyond which the first outcomes are too unlikely for a double */
    gint64 parts = plan->schedule.cpe.n;
    gboolean in_step = !plan->tiles.centroids_stay && plan->schedule.centroid_load == TS_LOAD_SHARED;
    if (!in_step || chance > certain)
        return llround((part + 1) * trials * chance) - llround(part * trials * chance);
    return llround(parts * lowest_outcomes(trials, chance, (part + 1.0) / parts)) -
           llround(parts * lowest_outcomes(trials, chance, (double)part / parts));
}

/* A sample that searches any group has been tightened. */
gint64 ts_assumed_work(const TsPlan *plan, gboolean searches, gint64 samples, gint64 centroids, gint64 part)
{
    double survival = (double)plan->survival_ppm / TS_MILLION;
    if (!searches && plan->unlabelled)
        return 0;
    if (!searches)
        return successes_of(plan, samples, fmin(survival * plan->groups, 1) * centroids / plan->cg_share.k,
                            part);
    gint64 groups = ts_ceil_div(centroids, plan->group_size);
    gint64 blocks = ts_search_blocks((TsRange){0, centroids}, plan->group_size);
    return MAX(successes_of(plan, samples * groups, survival, part), 0) * blocks / groups;
}
