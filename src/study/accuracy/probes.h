/* Microbenchmarks of the simulated machine. Each repeats the rows of a published file, as a program of the
 * same steps that the algorithms use. */
#pragma once

#include "sim/job.h"

#define TS_PROBE_NAMES "dma|register|mpi|stream|allreduce|strided|scatter|spawn|pro-dma|pro-rma|programs"
#define TS_PROBE_INPUTS 7

typedef struct {
    const char *name;
    const char *choices; /* "a|b" for words, which a program sees by their positions; NULL for numbers */
    double least, most;
    const char *fallback; /* where a row does not give it; optional */
} TsProbeInput;

typedef struct {
    const char *name, *unit;
    const char *file, *rows; /* a file in published/, or else the text of one */
    const char *measured;    /* its column of results */
    TsProbeInput inputs[TS_PROBE_INPUTS + 1];
    /* Rows with the same first input are one job, on this many nodes; NULL is one. */
    gint64 (*nodes)(const double *inputs);
    /* Every rank calls it, and rank 0's answer counts. */
    double (*measure)(TsRank *rank, const TsProblem *problem, const double *inputs);
    /* Optional. It takes only the rows whose column "group" begins so. Their column "parameters" may give
     * inputs. */
    const char *group;
    const char *platform; /* that was measured, unless it is the TaihuLight */
    /* For a probe that is no recorded program, in place of all but its name and unit: gives its rows. */
    JsonArray *(*run)(const char *platform, GStrv changes, GError **error);
} TsProbe;

/* In the order of TS_PROBE_NAMES. */
extern const TsProbe ts_probes[];

const TsProbe *ts_probe_find(const char *name);

/* As `probe --json` prints it. `platform` and `changes` are --platform and --set, and may be NULL. */
JsonObject *ts_probe_run(const TsProbe *probe, const char *platform, GStrv changes, GError **error);
