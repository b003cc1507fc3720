/* Running a compiled program on the simulated machine. There is one run in a process. */
#pragma once

#include "athread/image.h"
#include "base/json.h"
#include "machine/network/system.h"

/* Under --timing-only: the ranks that may execute all their spawns, as one with resident CPEs must. */
#define TS_MOST_OWN_CGS 1024

typedef struct TsExecution TsExecution;

typedef struct {
    const TsImage *image;
    const TsPlatform *platform; /* cut to size */
    char **arguments;           /* of main(), from the program's name on */
    gint64 ranks, ranks_per_node;
    int cgs;      /* that each rank is given, with their memory */
    int used_cgs; /* those, or 1 if the program has no way to start the others */
    int cpes;     /* of each CG */
    struct {
        int mode, cpes; /* as bsub numbers it; and how many then share, or 0 */
        gsize bytes;    /* that each gives */
    } shared_ldm;
    gsize host_stack_bytes;
    gboolean stack_is_cut;     /* below --host-stack, to fit this computer */
    gboolean stacks_in_memory; /* the CPEs', and not in their LDMs */
    double max_time_s;
    gboolean check, tracing, merges, folds, timing_only;

    /* Called when the program has ended, with its exit status. It must not return. */
    void (*on_finished)(TsExecution *execution, int status, gpointer data);
    gpointer data;
} TsExecutionSettings;

TsExecution *ts_execution_new(const TsExecutionSettings *settings);
/* It ends in on_finished, or in ts_fail() with a message that names the line. */
G_GNUC_NORETURN void ts_execution_run(TsExecution *execution);

/* At the end: gives this process back the folder and the standard streams that the program may have changed.
 */
void ts_execution_leave(TsExecution *execution);

TsSystem *ts_execution_system(TsExecution *execution);
/* What --check has found so far: a message for each kind of mistake at each line. The caller frees the array.
 */
GPtrArray *ts_execution_findings(const TsExecution *execution);
/* The message of a failure, with what --timing-only may have had to do with it. The caller frees it. */
char *ts_execution_explain(const TsExecution *execution, TsError code, const char *message);
/* The run's status, from the program's own. */
int ts_execution_status(TsExecution *execution, int status);
/* Adds ldm, spawns, lines, hints, findings and warnings to a result. */
void ts_execution_report(TsExecution *execution, JsonObject *result);
