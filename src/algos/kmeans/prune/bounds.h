/* The rules by which bounds rule distances out, for one sample at a time.
 *
 * Hamerly, "Making k-means even faster", SDM 2010; Ding, Zhao, Shen, Musuvathi and Mytkowicz, "Yinyang
 * K-Means", ICML 2015. A sample keeps an upper bound on the distance to its own centroid, and for each group
 * of centroids a lower bound on the distance to all the others in it. Hamerly's method is the case of one
 * group. When the centroids move, the triangle inequality widens the bounds by as much. A group whose lower
 * bound is still above the upper bound cannot hold the nearest centroid.
 *
 * Centroids are stored group by group, and a label is a position in that order. Bounds are on distances, not
 * on their squares, and are always rounded outwards: no near-tie is ruled out. */
#pragma once

#include <taihusim.h>

typedef enum {
    TS_STAGE_SETTLED,   /* its label cannot change */
    TS_STAGE_DOUBTED,   /* its upper bound is to be made exact */
    TS_STAGE_OPEN,      /* it may have to search groups */
    TS_STAGE_SEARCHING, /* it is in the middle of one */
} TsStage;

/* What is kept for a sample during one iteration: a row of TS_I32. */
typedef struct {
    gint32 stage;
    gint32 earlier; /* its label before */
    gint32 number;  /* that its nearest centroid so far has outside the groups, which decides ties */
} TsNotes;

typedef struct {
    TsType real;
    gint64 group_size, groups;
    gpointer bounds; /* the upper one, and then a lower one for each group */
    TsBest *best;
    TsNotes *notes;
} TsBounded;

/* A distance of at least the root of this canonical square. */
double ts_distance_above(TsType real, double square);

/* The steps of an iteration, in their order. `shifts` have how far each centroid moved, and its number. */

/* Lowers each group's bound by its drift: the farthest that one of its centroids moved. */
void ts_bounds_lower(const TsBounded *sample, const double *drifts);
/* Raises the upper bound by the shift of the sample's own centroid. Returns whether it is now in doubt. */
gboolean ts_bounds_raise(const TsBounded *sample, TsBest shift);
/* For a sample in doubt: takes the squared distance to its own centroid. */
void ts_bounds_tighten(const TsBounded *sample, double square);
/* Whether it must search the centroids from position `first` to the end of that group. */
gboolean ts_bounds_allow(const TsBounded *sample, gint64 first);
/* Takes the squared distances to some centroids of one group, or NULL if they were ruled out. A square may be
 * given as INFINITY if it is neither the least of them, nor the next after a new nearest centroid. */
void ts_bounds_search(const TsBounded *sample, TsRange positions, const double *squares,
                      const TsBest *shifts);
/* If the label has changed, the earlier centroid is now one of the others. */
void ts_bounds_finish(const TsBounded *sample);
