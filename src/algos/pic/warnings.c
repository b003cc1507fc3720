/* Fails a run that has found no structure, and warns of one whose clusters are doubtful. */
#include "warnings.h"

#include <math.h>

#include <taihusim/text.h>

#include "signs.h"

/* Shares of the samples that lie between two clusters. */
#define FEW_BETWEEN 0.1
#define FEW_BETWEEN_ON_GRAPH 0.15 /* whose vectors are smooth even across a thin neck */
#define NONE_APART 0.3
#define LOPSIDED 0.95 /* of the samples in one cluster */

static const char *remedy(const TsProblem *problem)
{
    switch (((const TsPicPlan *)problem->plan)->affinity) {
    case TS_AFFINITY_GAUSSIAN:
        return "try --affinity neighbors, or another --sigma";
    case TS_AFFINITY_COSINE:
        return "try --affinity neighbors";
    case TS_AFFINITY_NEIGHBORS:
        return "the samples may not fall into k groups; try another -k, --neighbors or --standardize";
    default:
        return "the graph may not fall into k groups; try another -k, and see that it holds affinities, not "
               "distances";
    }
}

static void warn_unused(const TsProblem *problem, gint64 used)
{
    const char *cause = "the samples are identical, or the affinity gives their clusters the same degrees";
    const char *advice = remedy(problem);
    if (problem->real == TS_F32) {
        cause = "its entries may differ by less than f32 can hold";
        advice = "use --precision f64";
    }
    ts_no_structure(problem, "v has only %s distinct value%s for k = %s clusters: %s; %s",
                    ts_text_count(used).text, used == 1 ? "" : "s", ts_text_count(problem->k).text, cause,
                    advice);
}

static void examine(const TsProblem *problem, const TsPicSample *sample, const TsPicVectors *vectors)
{
    /* These are only signs. They stop the default, and warn a user who has chosen the affinity. */
    gboolean is_sparse = ts_pic_is_sparse(problem->plan);
    gboolean is_strict = is_sparse && vectors->converged && ts_option(problem, "affinity") == NULL;
    int percent = (int)lround(100 * sample->between);
    gboolean is_lopsided = sample->largest > LOPSIDED;
    /* On a line, noise has thin places by chance, where few samples lie between. */
    gboolean is_doubtful =
        is_lopsided || vectors->has_joined || sample->between > FEW_BETWEEN || problem->d == 1;
    if (is_strict && sample->between > NONE_APART)
        ts_no_structure(problem, "%d%% of the samples lie between two clusters; %s", percent,
                        remedy(problem));
    else if (is_strict && is_doubtful && !ts_pic_has_border(sample))
        ts_no_structure(problem, "the samples thin out between none of the clusters by more than chance; %s",
                        remedy(problem));
    else if (is_lopsided)
        ts_warn(problem,
                "v sets only a few outlying samples apart, and one cluster holds over 95%% of all; %s",
                remedy(problem));
    else if (!is_sparse && ts_pic_spans_a_gap(sample))
        ts_warn(
            problem,
            "v does not separate the samples: it joins groups that lie far apart, and parts samples that lie "
            "close, as it does when clusters have the same density; %s",
            remedy(problem));
    else if (sample->between > (is_sparse ? FEW_BETWEEN_ON_GRAPH : FEW_BETWEEN))
        ts_warn(problem, "v does not separate the samples well: %d%% of them lie between two clusters; %s",
                percent, remedy(problem));
}

void ts_pic_warn(const TsShard *shard, const TsPicVectors *vectors, const TsArray *z, TsArray centroids)
{
    const TsProblem *problem = shard->problem;
    /* Identical samples have arbitrary neighbours, and so vectors that differ. */
    gboolean is_of_neighbors = ((const TsPicPlan *)problem->plan)->affinity == TS_AFFINITY_NEIGHBORS;
    gint64 distinct = is_of_neighbors ? ts_pic_count_distinct(&shard->all, problem->k) : problem->k;
    if (distinct < problem->k) {
        ts_no_structure(
            problem, "the samples have only %s distinct value%s for k = %s clusters; ask for fewer",
            ts_text_count(distinct).text, distinct == 1 ? "" : "s", ts_text_count(problem->k).text);
    } else if (centroids.rows < problem->k) {
        warn_unused(problem, centroids.rows);
    } else if (problem->k > 1) {
        g_auto(TsPicSample) sample = ts_pic_sample(shard, vectors, z, &centroids);
        examine(problem, &sample, vectors);
    }
}
