/* Traces and the report page, drawn from a finished run. docs/views.md has the formats. */
#pragma once

#include "base/json.h"
#include "io/dataset.h"
#include "machine/network/mpe.h"

typedef struct {
    const TsSystem *system; /* with its logs */
    gint64 busiest_rank;
    JsonObject *result;
    /* These may be NULL. */
    const char *source; /* the data file's name, in UTF-8 */
    const TsDataset *dataset;
    const TsArray *labels;
    GHashTable *options; /* from a name to its text as given; a repeated option has a value on each line */
    JsonObject *listing; /* of a compiled program: its sources, loops and LDM */
} TsFinishedRun;

/* Before the simulation: the extensions of --trace and --report, and that the files can be written. Either
 * path may be NULL. */
gboolean ts_views_check(const char *trace_path, const char *report_path, GError **error);
/* The same for a page alone. */
gboolean ts_page_check(const char *option, const char *path, GError **error);

/* In the format that the path's extension names. */
GString *ts_draw_trace(const TsFinishedRun *run, const char *path);
GString *ts_draw_report(const TsFinishedRun *run);
/* One page from the two that --report wrote to these files, in this release or an earlier one. */
GString *ts_draw_comparison(const char *first_path, const char *second_path, GError **error);
