/* What axes and legends call each key. */
#include "study/sweep/captions.h"

#include <math.h>
#include <string.h>

const char *ts_key_caption(const char *key)
{
    static const struct {
        const char *key, *caption;
    } captions[] = {
        {"time.iteration_s", "Time of one iteration (s)"},
        {"time.iterations_s", "Time of the iteration (s)"},
        {"best.iteration_s", "Time of one iteration, tuned (s)"},
        {"time.total_s", "Total time (s)"},
        {"breakdown_s", "Time (s)"},
        {"breakdown_s.compute", "arithmetic"},
        {"breakdown_s.dma", "waiting for DMA"},
        {"breakdown_s.register", "register buses"},
        {"breakdown_s.network", "MPI"},
        {"breakdown_s.other", "launches and the rest"},
        {"phases_s", "Time (s)"},
        {"phases_s.kmeans", "k-means"},
        {"bytes.dma", "Moved by DMA"},
        {"bytes.register", "Sent over the register buses"},
        {"bytes.network", "Sent by MPI"},
        {"memory.peak_bytes", "Main memory of a CG"},
        {"ldm.peak_bytes", "LDM of a CPE"},
        {"energy_j", "Energy, at most (J)"},
        {"flops", "Floating-point operations"},
        {"imbalance", "Busiest CPE's arithmetic over the mean"},
        {"inertia", "Sum of squared errors"},
        {"entropy_bits", "Entropy (bits a vector)"},
        {"quality.adjusted_rand", "Adjusted Rand index"},
        {"quality.rand", "Rand index"},
        {"quality.jaccard", "Jaccard index"},
        {"quality.fowlkes_mallows", "Fowlkes-Mallows index"},
        {"n", "Samples, n"},
        {"d", "Dimensions, d"},
        {"k", "Clusters, k"},
        {"nodes", "Nodes"},
        {"ranks", "MPI ranks, one a CG"},
        {"iteration", "Iteration"},
        {"case", ""},
        {"series", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(captions); i++)
        if (g_str_equal(key, captions[i].key))
            return captions[i].caption;
    const char *dot = strchr(key, '.');
    gboolean is_member = dot != NULL && strchr(key, ',') == NULL;
    g_autofree char *words = g_strdelimit(g_strdup(is_member ? dot + 1 : key), "_", ' ');
    return g_intern_string(words);
}

static gboolean is_seconds(const char *key)
{
    return (g_str_has_suffix(key, "_s") && !g_str_has_suffix(key, "_per_s")) || strstr(key, "_s.") != NULL;
}

static gboolean is_bytes(const char *key)
{
    return g_str_has_suffix(key, "_bytes") || g_str_has_prefix(key, "bytes");
}

const char *ts_axis_caption(const char *key)
{
    const char *caption = ts_key_caption(key);
    if (strchr(caption, '(') != NULL || !(is_seconds(key) || is_bytes(key)))
        return caption;
    if (strchr(key, ',') != NULL)
        return is_seconds(key) ? "Time (s)" : "Bytes";
    g_autofree char *whole = g_strdup_printf(is_seconds(key) ? "Time: %s (s)" : "%s (B)", caption);
    return g_intern_string(whole);
}

TsText ts_key_text(const char *key, double value)
{
    if (is_seconds(key))
        return ts_text_seconds(value);
    if (is_bytes(key))
        return ts_text_bytes(value);
    return fabs(value) >= 999.5 && fabs(value) < 1e9 ? ts_text_count(llround(value))
                                                     : ts_text_number(value, 3);
}

gboolean ts_key_is_simulated(const char *key)
{
    static const char *const of_the_machine[] = {"time",     "bytes",       "ldm",      "memory",  "peak",
                                                 "flops",    "imbalance",   "energy_j", "speedup", "best",
                                                 "baseline", "pessimistic", "printed",  NULL};
    char first[32];
    g_strlcpy(first, key, MIN(strcspn(key, ".") + 1, sizeof first));
    return g_strv_contains(of_the_machine, first) || g_str_has_suffix(first, "_s") ||
           g_str_has_suffix(key, "_s");
}
