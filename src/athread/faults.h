/* Telling the user what a program did wrong, and where. */
#pragma once

#include "athread/runtime.h"

typedef struct {
    const char *kind;
    const TsProgramSite *site;
    char *message; /* of the first */
    gint64 count;
} TsFinding;

/* "CPE 5", "the MPE" or, with several ranks, "CPE 5 of rank 2". */
TsText ts_processor_name(const TsProcessor *self);

/* Ends the run with "FILE:LINE: WHO " and the text. */
G_GNUC_NORETURN void ts_fault(const TsProcessor *self, TsError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Records a finding of --check in the same form. Those of one `kind` at one line are counted, and the first
 * is shown. */
void ts_find(const TsProcessor *self, const TsProgramSite *site, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds a warning to the result, unless it is there already. */
void ts_add_warning(TsExecution *execution, const char *format, ...) G_GNUC_PRINTF(2, 3);
