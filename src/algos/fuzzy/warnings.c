/* The ways in which Fuzzy Minimals ends with clusters of little use, or of none. Each message names its
 * remedy. */
#include <taihusim/text.h>

#include "phases.h"

#define LOPSIDED 0.9       /* of the samples in one cluster */
#define MANY_DIMENSIONS 10 /* from here on, few values of r lie between one prototype and n of them */

static const char *other_remedy(const TsProblem *problem)
{
    if (problem->d < MANY_DIMENSIONS)
        return "";
    return ". Distances differ little in many dimensions, so no r may do: then try kmeans, or pic";
}

static void warn_too_few(const TsProblem *problem, const TsFuzzyOutcome *outcome)
{
    g_autoptr(GString) found = g_string_new("there is only 1 prototype");
    if (outcome->prototypes > 1)
        g_string_printf(found, "there are only %s prototypes", ts_text_count(outcome->prototypes).text);
    if (problem->k > 0)
        g_string_append_printf(found, " for k = %s clusters", ts_text_count(problem->k).text);
    if (((const TsFuzzyPlan *)problem->plan)->factor == TS_FACTOR_AUTO) {
        ts_no_structure(problem, "%s under the best r that was tried, %s%s%s", found->str,
                        ts_text_number(outcome->r, 4).text,
                        outcome->prototypes > 1 ? "; ask for fewer clusters" : "", other_remedy(problem));
        return;
    }
    ts_no_structure(
        problem,
        "%s, as the memberships reach too far to show more minima; a larger --r-factor than %s may find "
        "more%s",
        found->str, ts_text_number(outcome->r, 4).text, other_remedy(problem));
}

static void warn_too_many(const TsShard *shard, const TsFuzzyOutcome *outcome)
{
    const TsFuzzyPlan *plan = shard->problem->plan;
    g_autofree char *text = g_strdup_printf(
        "%s of the %s samples became prototypes: they are too few for r = %s in this many dimensions; "
        "give a smaller --r-factor%s%s",
        ts_text_count(outcome->prototypes).text, ts_text_count(shard->n).text,
        ts_text_number(outcome->r, 4).text, plan->subsets > 1 ? ", or fewer --subsets" : "",
        other_remedy(shard->problem));
    /* Single linkage may still merge them well. */
    if (outcome->clusters < outcome->prototypes && outcome->largest < LOPSIDED * shard->n)
        ts_warn(shard->problem, "%s", text);
    else
        ts_no_structure(shard->problem, "%s", text);
}

static void warn_lopsided(const TsShard *shard, const TsFuzzyOutcome *outcome)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "one of the %s clusters holds %s of the %s samples",
                    ts_text_count(outcome->clusters).text, ts_text_count(outcome->largest).text,
                    ts_text_count(shard->n).text);
    if (outcome->clusters < outcome->prototypes)
        g_string_append_printf(
            text,
            ": single linkage chained most of the %s prototypes together, and set the outlying "
            "ones apart; leave out -k to keep each as a cluster, or choose k by --bannerplot",
            ts_text_count(outcome->prototypes).text);
    else
        g_string_append_printf(
            text, ": the other prototypes are those of outliers; a larger --r-factor than %s may divide it",
            ts_text_number(outcome->r, 4).text);
    ts_warn(shard->problem, "%s%s", text->str, other_remedy(shard->problem));
}

void ts_fuzzy_warn(const TsShard *shard, const TsFuzzyOutcome *outcome)
{
    const TsProblem *problem = shard->problem;
    const TsFuzzyPlan *plan = problem->plan;
    if (!outcome->converged)
        ts_warn(
            problem,
            "some descents were still moving after %s steps, and may count as prototypes; raise --max-iter",
            ts_text_count(problem->max_iter).text);
    if (!ts_shard_is_root(shard))
        return;
    gint64 fewest = problem->k > 0 ? problem->k : MIN(shard->n, 2);
    if (outcome->is_one_cloud) {
        ts_no_structure(problem,
                        "the samples thin out between none of the prototypes by more than chance, so they "
                        "are one cloud; if the columns have different units, try --standardize");
        return;
    }
    /* Each prototype of the search has a basin of many samples, so only merging them can go wrong. */
    if (plan->factor == TS_FACTOR_AUTO && outcome->prototypes >= fewest &&
        outcome->clusters == outcome->prototypes)
        return;
    if (outcome->prototypes < fewest)
        warn_too_few(problem, outcome);
    else if (outcome->converged && outcome->prototypes > 1 && 2 * outcome->prototypes > shard->n)
        warn_too_many(shard, outcome);
    else if (outcome->clusters > 1 && outcome->largest >= LOPSIDED * shard->n)
        warn_lopsided(shard, outcome);
    else if (problem->k == 0 && plan->subsets > 1)
        ts_warn(problem, "each of the --subsets finds prototypes of its own, so a cluster may be counted "
                         "several times; merge them with -k, or a larger --separation");
}
