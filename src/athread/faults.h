/* Telling the user what a program did wrong, and where. */
#pragma once

#include "athread/callers.h"

typedef struct {
    const char *kind;
    const TsProgramPlace *place;
    char *message; /* of the first */
    gint64 count;
} TsFinding;

/* "CPE 5", "the MPE" or, with several CGs and ranks, "CPE 5 of CG 1 of rank 2". */
TsText ts_processor_name(const TsProcessor *self);

/* Ends the run with "PLACE: WHO " and the text. */
G_GNUC_NORETURN void ts_fault(const TsProcessor *self, TsError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Records a finding of --check in the same form. Those of one `kind` at one place are counted, and the first
 * is shown. */
void ts_find_at(const TsProcessor *self, const TsProgramPlace *place, const char *kind, const char *format,
                ...) G_GNUC_PRINTF(4, 5);
#define ts_find(self, kind, ...) ts_find_at(self, ts_place_of(self), kind, __VA_ARGS__)

/* Adds a warning to the result, unless it is there already. */
void ts_add_warning(TsExecution *execution, const char *format, ...) G_GNUC_PRINTF(2, 3);
