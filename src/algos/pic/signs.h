/* What a result shows of the samples' structure. It takes no simulated time. */
#pragma once

#include "plan.h"

/* Up to 1,000 samples from all over the input, and the clusters that k-means gives them. */
typedef struct {
    const TsArray *points; /* all the samples */
    gint64 count, k;
    gint64 *rows, *labels;
    gint64 *sizes;           /* of the clusters */
    double largest, between; /* the shares that lie in the largest cluster, and between two */
} TsPicSample;

/* `z` is the standardised vectors, and `centroids` are those in use. */
TsPicSample ts_pic_sample(const TsShard *shard, const TsPicVectors *vectors, const TsArray *z,
                          const TsArray *centroids);
void ts_pic_sample_clear(TsPicSample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsPicSample, ts_pic_sample_clear)

/* Whether a cluster holds together what lies much farther apart than the samples that the clusters part. */
gboolean ts_pic_spans_a_gap(const TsPicSample *sample);
/* Whether the samples thin out between some of the clusters, or leave a gap there. */
gboolean ts_pic_has_border(const TsPicSample *sample);
/* Up to `most`. */
gint64 ts_pic_count_distinct(const TsArray *points, gint64 most);
