/* What a value can steer, by the image's graph of which instruction feeds which; and the doubts that the
 * result lists. */
#pragma once

#include "athread/timing-only/state.h"

TsSteering *ts_steering_new(const TsImage *image);
guint ts_steering_nodes(const TsSteering *steering);

/* Flags the node and all that it feeds. Appends each TsImageFlow that leads from a newly flagged node to a
 * line, in the order of their distance. */
void ts_steering_spread(const TsSteering *steering, guint8 *flags, guint32 node, GArray *steered);
/* The site of a flow of this kind that starts at the node itself, or 0. */
guint32 ts_steering_site(const TsSteering *steering, guint32 node, TsFlowKind kind);

/* The node of the memory that the CPEs' calls at this site use, or 0. */
guint32 ts_steering_calls_at(const TsSteering *steering, guint32 site);

/* A reason why the time may not be the full run's. */
typedef struct {
    const TsProgramSite *site;
    const char *kind;
    char *message; /* it begins with FILE:LINE */
} TsDoubt;

/* Only the first of a kind at a line is kept. */
void ts_doubt(TsTimingOnly *timing, const TsProgramSite *site, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* That an uncomputed value, which was met at `source`, steers this site. */
void ts_doubt_flow(TsTimingOnly *timing, const TsProgramSite *site, TsFlowKind kind,
                   const TsProgramSite *source);
/* This node of the MPE's code has got an uncomputed value. */
void ts_meet_uncomputed(TsTimingOnly *timing, const TsProcessor *self, guint32 node);
