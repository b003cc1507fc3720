/* What the files of the views share. */
#pragma once

#include "views/views.h"

GString *ts_draw_trace_event(const TsFinishedRun *run);
GString *ts_draw_paje(const TsFinishedRun *run);

/* The report's page with its style and scripts in place, still without a run's data. */
char *ts_report_page(GError **error);
