/* The mean of a shard's samples, and those of its clusters. */
#include <taihusim/pairs.h>

#include "pair-ops.h"
#include "row-sums.h"

TsCentred ts_shard_centre(const TsShard *shard)
{
    gint64 d = shard->own.columns;
    TsCentred result = {
        .mean = ts_shard_array(shard, shard->own.type, 1, d),
        .centred = ts_shard_array(shard, shard->own.type, shard->own.rows, d),
        .squares = ts_shard_array(shard, TS_WIDE, shard->own.rows, 1),
    };
    TsArray sums = ts_shard_array(shard, TS_WIDE, 1, d), count = ts_shard_array(shard, TS_WIDE, 1, 1);
    if (shard->problem->has_data)
        ts_array_set(&count, 0, 0, shard->n);
    ts_shard_column_sums(shard, shard->own, sums);
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_add, sums);
    ts_apply(shard->rank, TS_ON_MPE, &ts_op_mean, result.mean, sums, count);
    ts_shard_pairs(shard, &ts_pairs_centre, NULL, result.centred, shard->own, result.mean);
    ts_shard_pairs(shard, &ts_pairs_squares, NULL, result.squares, result.centred);
    return result;
}

TsArray ts_shard_means(const TsShard *shard, TsArray labels, gint64 k)
{
    gint64 d = shard->own.columns;
    TsArray table = ts_shard_array(shard, TS_WIDE, k * d + k, 1),
            means = ts_shard_array(shard, shard->own.type, k, d);
    TsArray sums = ts_array_reshape(table, 0, k, d), counts = ts_array_reshape(table, k * d, k, 1);
    ts_shard_member_sums(shard, shard->own, labels, sums, counts);
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_add, table);
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_mean, NULL, means, sums, counts);
    return means;
}
