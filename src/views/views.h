/* --trace and --report. The job's own process draws them from the machine's logs, and its parent writes the
 * files. docs/views.md has the formats. */
#pragma once

#include "sim/job.h"

/* Before the simulation: the files' extensions, and that they can be written. */
gboolean ts_views_check(const TsJob *job, GError **error);

/* The options that name a view. Ends with NULL. */
extern const char *const ts_view_options[];
gboolean ts_views_wanted(const TsJob *job);

/* In the job's process, after ts_result_finish(): the text of the file that `option` names. */
GString *ts_view_draw(const TsJob *job, const char *option);
gboolean ts_views_save(const TsJob *job, const TsResult *result, GError **error);

/* ---- The formats. `source` is the data file's name in UTF-8, or NULL. ---- */

GString *ts_draw_trace_event(const char *source);
GString *ts_draw_paje(const char *source);
GString *ts_draw_report(const char *source, const TsDataset *dataset);

/* The report's page with its style and scripts in place, still without a run's data. */
char *ts_report_page(GError **error);

/* On one line, and with no '<', so that it is safe inside a page too. */
void ts_append_json(GString *text, JsonObject *object);
