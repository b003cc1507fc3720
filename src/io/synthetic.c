/* Moons and rings are evenly spaced, and differ in density, because power iteration clustering tells clusters
 * apart by their degrees: with random angles or equal moons it often fails. */
#include "io/synthetic.h"

#include <math.h>

#include "base/array.h"
#include "base/text.h"

/* Far from the small numbers that the algorithms use, so that one seed can serve the data and the run. */
enum {
    STREAM_ORDER = 0x67656e00,
    STREAM_CENTRE,
    STREAM_VARIANCE,
    STREAM_RADIUS,
    STREAM_ANGLE,
};

/* A sample: its row, and its rank among those of its cluster. */
typedef struct {
    gint64 row, cluster, rank;
} Member;

TsRecipe ts_recipe_default(TsPattern pattern)
{
    static const TsRecipe defaults[] = {
        {TS_PATTERN_BLOBS, .n = 1000, .d = 2, .k = 3, .noise = 1},
        {TS_PATTERN_ELLIPSOIDS, .n = 5000, .d = 80, .k = 5, .noise = 1},
        {TS_PATTERN_MOONS, .n = 900, .d = 2, .k = 2, .noise = 0.05},
        {TS_PATTERN_CIRCLES, .n = 900, .d = 2, .k = 3, .noise = 0.05},
    };
    return defaults[pattern];
}

static gint64 cluster_size(const TsRecipe *recipe, gint64 cluster)
{
    if (recipe->pattern == TS_PATTERN_MOONS) {
        gint64 smaller = (recipe->n + 1) / 3;
        return cluster == 0 ? recipe->n - smaller : smaller;
    }
    if (!recipe->uneven)
        return ts_share(recipe->n, recipe->k, cluster).size;
    gint64 rest = recipe->n / 2;
    return cluster == 0 ? recipe->n - rest : ts_share(rest, recipe->k - 1, cluster - 1).size;
}

static const char *find_fault(const TsRecipe *recipe)
{
    gboolean is_moons = recipe->pattern == TS_PATTERN_MOONS;
    if (is_moons && (recipe->k != 2 || recipe->uneven))
        return "there are always two moons, of sizes 2:1; leave out -k and --uneven";
    if ((is_moons || recipe->pattern == TS_PATTERN_CIRCLES) && recipe->d < 2)
        return "moons and circles lie in a plane; give a d of 2 or more";
    if (recipe->uneven && recipe->k < 2)
        return "--uneven needs a second cluster; give a k of 2 or more";
    if (cluster_size(recipe, recipe->k - 1) == 0)
        return "a cluster would be empty; raise n or lower k";
    return NULL;
}

/* Fisher and Yates's shuffle, from the inside out. */
static void deal_labels(const TsRecipe *recipe, gint32 *labels)
{
    gint64 row = 0;
    for (gint32 cluster = 0; cluster < recipe->k; cluster++) {
        for (gint64 end = row + cluster_size(recipe, cluster); row < end; row++) {
            gint64 other = (gint64)(ts_random(recipe->seed, STREAM_ORDER, row) * (row + 1));
            labels[row] = labels[other];
            labels[other] = cluster;
        }
    }
}

/* Box and Muller's transform. */
static double noise_at(const TsRecipe *recipe, gint64 row, gint64 axis)
{
    guint64 index = row * recipe->d + axis;
    return recipe->noise * sqrt(-2 * log(ts_random(recipe->seed, STREAM_RADIUS, index))) *
           cos(2 * G_PI * ts_random(recipe->seed, STREAM_ANGLE, index));
}

static double in_gaussian(const TsRecipe *recipe, Member member, gint64 axis)
{
    guint64 index = member.cluster * recipe->d + axis;
    double centre = 20 * ts_random(recipe->seed, STREAM_CENTRE, index) - 10, variance = 1;
    if (recipe->pattern == TS_PATTERN_ELLIPSOIDS) /* still 1 on average */
        variance = 0.25 + 1.5 * ts_random(recipe->seed, STREAM_VARIANCE, index);
    return centre + sqrt(variance) * noise_at(recipe, member.row, axis);
}

static double on_moon(const TsRecipe *recipe, Member member, gint64 axis)
{
    double angle = G_PI * member.rank / MAX(cluster_size(recipe, member.cluster) - 1, 1);
    double upper = axis == 0 ? cos(angle) : sin(angle), lower = (axis == 0 ? 1 : 0.5) - upper;
    return (member.cluster == 0 ? upper : lower) + noise_at(recipe, member.row, axis);
}

static double on_ring(const TsRecipe *recipe, Member member, gint64 axis)
{
    double angle = 2 * G_PI * member.rank / cluster_size(recipe, member.cluster);
    return (member.cluster + 1 + noise_at(recipe, member.row, 0)) * (axis == 0 ? cos(angle) : sin(angle));
}

static double coordinate(const TsRecipe *recipe, Member member, gint64 axis)
{
    if (recipe->pattern == TS_PATTERN_BLOBS || recipe->pattern == TS_PATTERN_ELLIPSOIDS)
        return in_gaussian(recipe, member, axis);
    if (axis >= 2)
        return noise_at(recipe, member.row, axis);
    return (recipe->pattern == TS_PATTERN_MOONS ? on_moon : on_ring)(recipe, member, axis);
}

/* Rounding keeps a CSV short, and hides the last bits in which maths libraries differ. Adding 0 undoes -0. */
static void place_samples(const TsRecipe *recipe, const gint32 *labels, double *values)
{
    g_autofree gint32 *placed = g_new0(gint32, recipe->k);
    for (gint64 row = 0; row < recipe->n; row++) {
        Member member = {row, labels[row], placed[labels[row]]++};
        for (gint64 axis = 0; axis < recipe->d; axis++)
            *values++ = round(coordinate(recipe, member, axis) * 1e6) / 1e6 + 0.0;
    }
}

TsDataset *ts_dataset_generate(const TsRecipe *recipe, GError **error)
{
    const char *fault = find_fault(recipe);
    if (fault != NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "n = %s, d = %s, k = %s: %s",
                    ts_text_count(recipe->n).text, ts_text_count(recipe->d).text,
                    ts_text_count(recipe->k).text, fault);
        return NULL;
    }
    double bytes =
        (double)recipe->n * (recipe->d * sizeof(double) + sizeof(gint32)) + recipe->k * sizeof(gint32);
    if (!ts_host_can_hold(bytes, "the generated data", error))
        return NULL;
    g_autoptr(TsDataset) dataset = ts_dataset_new();
    dataset->samples = ts_matrix_new(TS_F64, recipe->n, recipe->d, error);
    if (dataset->samples == NULL)
        return NULL;
    dataset->truth = ts_matrix_new(TS_I32, recipe->n, 1, error);
    if (dataset->truth == NULL)
        return NULL;
    deal_labels(recipe, dataset->truth->data);
    place_samples(recipe, dataset->truth->data, dataset->samples->data);
    return g_steal_pointer(&dataset);
}
