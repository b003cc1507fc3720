/* What the files of the views share. */
#pragma once

#include "views/views.h"

GString *ts_draw_trace_event(const TsFinishedRun *run);
GString *ts_draw_paje(const TsFinishedRun *run);

/* ---- page.c ---- */

/* Of the data in a page. 2 added options, listings, and the places and sums of labels. 3 dropped the
 * heading, which the page now works out. */
#define TS_REPORT_FORMAT 3

/* report/page.html with its style and scripts in place, and with `data`, which is markup, before the scripts.
 */
GString *ts_report_page(const char *data, GError **error);
/* A part of a page's data is an element with one of these types. Its text has no '<'. */
#define TS_JSON_PART "application/json"
#define TS_BYTES_PART "application/octet-stream"
#define TS_PART_OPENING "<script type=\"%s\" id=\"%s\">"
#define TS_PART_CLOSING "</script>"
