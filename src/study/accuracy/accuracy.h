/* The simulated machine against the real one. A set of measurements is "timings", the paper's, or a probe's.
 * compare.c simulates sets, validate.c sums up their errors, and calibrate.c makes them small. */
#pragma once

#include "machine/platform/platform.h"
#include "sim/published.h"
#include "study/pool.h"

#define TS_TIMINGS "timings"

typedef struct {
    const char *platform; /* NULL for the shipped one */
    GStrv changes;        /* as for --set; may be NULL */
    const GArray *timings;
    const TsPool *pool;
} TsBench;

/* The bench's platform, with its changes made. */
TsPlatform *ts_bench_platform(const TsBench *bench, GError **error);

typedef struct {
    const char *set;
    const GPtrArray *changes; /* of char *, after the bench's own; may be NULL */
    gboolean as_shipped;      /* on the platform that the set was measured on, and not on the bench's */
} TsTrial;

/* Of JsonArray, one for each trial. Its rows have "published", "simulated" and "error". */
GPtrArray *ts_compare(const TsBench *bench, const char *what, const TsTrial *trials, guint count,
                      GError **error);

/* Beside a fitted NAME.xml, NAME.fit has a line for each measurement that the fit used, with its value. */
char *ts_fit_path(const char *platform_path);
char *ts_fit_line(const char *set, JsonObject *row);
/* Without the file, no lines. */
GStrv ts_fit_read(const char *platform_path, GError **error);
/* Whether the fit saw a time of this job. The paper gives some jobs in two figures. */
gboolean ts_fit_has_job(GStrv fit, const TsTiming *timing);
gboolean ts_fit_write(const char *platform_path, const GPtrArray *lines, GError **error);

/* As `validate --json` prints it. */
JsonObject *ts_validate(const TsBench *bench, GError **error);

#define TS_FITTED_SETS "dma|spawn|mpi|vendor|" TS_TIMINGS "|programs|pro-dma|pro-rma"

/* Whether a row of "allreduce" is of the vendor's. */
gboolean ts_row_is_vendor(JsonObject *row);

/* Whether a row of "dma" has many CPEs make short requests, or move blocks of one line. The logs of whole
 * programs are several times as quick at both. */
gboolean ts_row_is_disputed(JsonObject *row);

/* Fits every group of the TaihuLight's constants, or `only` one group, in at most `rounds` each, and writes
 * the platform to `out`. Returns a row for each constant. */
JsonArray *ts_calibrate(const TsBench *bench, const char *only, int rounds, const char *out, GError **error);
