/* One run of a compiled program: from its options to its result, trace and report. */
#pragma once

#include "athread/image.h"
#include "base/json.h"
#include "taihusim.h"

/* The options of taihusim exec, as written. Any may be NULL. */
typedef struct {
    char **arguments; /* the program's path, and its arguments */
    char *ranks, *ranks_per_node, *cpes, *host_stack, *max_time;
    char *cgs, *ldm_share_mode, *ldm_share_size;
    char *platform, **changes;
    char *result, *trace, *report;
    gboolean check, no_merge, no_fold, timing_only, stacks_in_memory;
} TsProgramJob;

/* How a run ended. */
typedef struct {
    int status;          /* the program's own, or a TsError */
    const char *failure; /* why the simulator stopped it, or NULL */
    JsonObject *result;  /* NULL if it stopped it */
    const GPtrArray *findings;
} TsProgramEnd;

/* Runs the job in this process, which can do so once. It returns only if the job is refused. Otherwise it
 * writes the files that were asked for, and calls `on_end`, which must not return. */
gboolean ts_program_run(const TsProgramJob *job, void (*on_end)(const TsProgramEnd *end), GError **error);

/* Appends to an array of TsFileUse what a run is known to read: the program, its sources, the files that its
 * arguments name, and standard input. The paths belong to `arguments` and `image`. */
void ts_program_add_inputs(GArray *uses, char **arguments, const TsImage *image);
