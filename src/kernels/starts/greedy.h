/* Weighted greedy k-means++ on a few rows, as one mesh kernel.
 *
 * Its k rounds follow each other, so what counts is the latency of one. Here a round takes two reductions
 * over the register buses, and no launch or message. The rows stay in LDM if they fit, and are otherwise read
 * again in each round. */
#pragma once

#include <taihusim.h>

/* Copies as many of `rows` to `centroids` as that has rows. `weights` is a wide column. It is local. */
void ts_greedy_choose(TsRank *rank, const TsProblem *problem, TsArray rows, TsArray weights,
                      TsArray centroids);
