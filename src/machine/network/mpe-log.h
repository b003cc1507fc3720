/* The log of what an MPE did, for src/views to draw. It only watches: nothing here moves a clock. It has a
 * limit, and marks what it left out. Which rank is the busiest is known only at the end, so each keeps one.
 */
#pragma once

#include "machine/network/mpe.h"

/* It begins where the one before it ends. A kernel, a fold or a gap is one span for each kind of time. */
typedef struct {
    double end_s;
    const char *name;
    const TsSite *site;  /* in a compiled program; or NULL */
    guint8 kind, origin; /* a TsTimeKind and a TsSpanOrigin */
    gint8 phase;         /* or -1 */
    guint8 in_kernel, in_collective;
} TsRankSpan;

struct TsMpeLog {
    GArray *spans, *launches; /* of TsRankSpan and TsKernelRun */
    guint limit;
    double logged_s[TS_TIME_KINDS];
    gboolean behind;                /* something has been left out since the last span */
    const char *kernel, *operation; /* that the next time is spent on */
    TsRange rows, columns;          /* of the largest block of samples that it has held */

    /* Of a compiled program, or NULL: the site of the call that the MPE is in or, for `arithmetic`, the line
     * that has taken the most cycles since it was last asked for. */
    const TsSite *(*locate)(gpointer program, gboolean arithmetic);
    gpointer program;
};

#define TS_TRACE_RANKS 256

/* Gives every MPE a log. */
void ts_system_open_logs(TsSystem *system);
/* Number `index` of the ranks that have long logs: the first ones, then some from all over the machine. */
gint64 ts_system_chosen_rank(const TsSystem *system, gint64 index);
/* After the run: the log, up to the rank's end. */
const TsMpeLog *ts_mpe_log_finish(const TsMpe *mpe);

/* These two come before the time is added to the ledger. */
void ts_mpe_log_spend(const TsMpe *mpe, TsTimeKind kind, double seconds);
void ts_mpe_log_kernel(const TsMpe *mpe, const TsKernelRun *kernel);

/* These do nothing without a log. */

/* After folded rounds have been added to the ledger. `before` is the ledger a round before the fold. */
void ts_mpe_log_rounds(const TsMpe *mpe, const TsLedger *before);
void ts_mpe_log_samples(const TsMpe *mpe, TsRange rows, TsRange columns);
/* Names the MPE's next span. */
void ts_mpe_log_operation(const TsMpe *mpe, const char *name);
