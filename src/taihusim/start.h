/* The first centroids of k-means, for an algorithm that runs on some of the ranks or makes several starts.
 * docs/starts.md describes each kind of --init. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* As TS_OPTION_INIT, and it offers k-means|| too. */
#define TS_OPTION_ANY_INIT                                                                                 \
    {                                                                                                      \
        .name = "init", .kind = TS_OPTION_INPUT, .argument = "kmeans++|kmeans-parallel|random|first|FILE", \
        .fallback = "kmeans++",                                                                            \
        .help = "The first centroids; with --shape, they are timed only if this is given"                  \
    }

/* As ts_kmeans_start(), by the ranks of `comm` alone. `problem` may be a copy of the job's with another k or
 * seed. The centroids depend on those and on the data, and not on the ranks. */
TS_API void ts_kmeans_start_in(TsRank *rank, const TsProblem *problem, TsComm comm, TsArray centroids,
                               gint64 first_column);

/* Whether a start does anything: with data, or by shape if --init is given. */
TS_API gboolean ts_kmeans_start_is_timed(const TsProblem *problem);

G_END_DECLS
