/* Yinyang's groups: centroids that lie near each other, so that one lower bound serves them well.
 *
 * Ding et al. cluster the first centroids by k-means. Tiles need groups of one size, so here the centroids
 * are halved again and again, by a 2-means whose cut falls between two whole groups. It costs a few passes
 * over the centroids for each halving. */
#pragma once

#include <taihusim.h>

/* Writes the centroids' numbers to `order`, a column of TS_I32, group after group. It runs on the MPE. */
void ts_order_by_groups(TsRank *rank, TsArray centroids, gint64 group_size, TsArray order);
