/* What axes and legends call each key. */
#include "study/sweep/captions.h"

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

gboolean ts_key_is_simulated(const char *key)
{
    static const char *const of_the_machine[] = {"time",     "bytes",       "ldm",      "memory",  "peak",
                                                 "flops",    "imbalance",   "energy_j", "speedup", "best",
                                                 "baseline", "pessimistic", NULL};
    char first[32];
    g_strlcpy(first, key, MIN(strcspn(key, ".") + 1, sizeof first));
    return g_strv_contains(of_the_machine, first) || g_str_has_suffix(first, "_s") ||
           g_str_has_suffix(key, "_s");
}
