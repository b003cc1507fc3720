/* The machine's logs laid out as tracks of events on the run's clock, within a budget. No two events of a
 * track overlap, and those of a rank's track add up to its ledger. */
#pragma once

#include "machine/mesh/mesh-log.h"
#include "machine/network/mpe-log.h"
#include "views/views.h"

/* Tracks that are no part of a mesh. */
enum {
    TS_TRACK_PHASES = -3,
    TS_TRACK_RANK,
    TS_TRACK_KERNELS
};

typedef struct {
    char name[24];
    gint64 rank;
    int part; /* of the mesh, or a TS_TRACK_ */
} TsTrack;

/* What an event is. The category is a key of breakdown_s, or wait, folded, left-out, kernel or phase. */
typedef struct {
    const char *name, *category;
    guint32 bytes;
    TsSpanOrigin origin;
    const char *place;  /* FILE:LINE in a compiled program, or NULL */
    const char *sum_of; /* on a rank's track: what it is the sum of one kind of time of; or NULL */
} TsLabel;

/* The report's script reads these as bytes. */
typedef struct {
    double start_s, end_s;
    guint32 label;
    guint16 track;
    gint16 cpe; /* that a controller or a bus serves, or -1 */
} TsEvent;

typedef struct {
    int ranks;           /* that get a track, at most TS_TRACE_RANKS; the busiest is added */
    guint rank_events;   /* on the tracks of all but the busiest */
    guint events;        /* in all; the meshes get what the ranks leave */
    gboolean every_mesh; /* and not the busiest rank's only */
    gboolean every_cg;   /* of that rank, and not only one that has launched kernels */
} TsTimelineBudget;

typedef struct {
    GArray *tracks, *labels, *events; /* of TsTrack, TsLabel and TsEvent */
    GPtrArray *notes;                 /* sentences on what was left out */
    guint busiest_track;              /* of the rank that breakdown_s describes */
    GHashTable *numbers;              /* of the labels */
    const TsFinishedRun *run;
} TsTimeline;

TsTimeline *ts_timeline_new(const TsFinishedRun *run, TsTimelineBudget budget);
void ts_timeline_free(TsTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsTimeline, ts_timeline_free)

/* For a trace file: sorted by track and time, and on whole nanoseconds, which is all that viewers keep. */
TsTimeline *ts_timeline_for_trace(const TsFinishedRun *run);
