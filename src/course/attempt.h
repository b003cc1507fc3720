/* Building a student's folder and running it, by `taihusim cc` and `taihusim exec --check`. The folder is
 * only read. */
#pragma once

#include "base/json.h"
#include "course/labs.h"

typedef struct {
    gboolean was_built;
    gboolean ran_too_long; /* by the simulated clock, or by the host's */
    int status;            /* of the last command */
    char *output;          /* the beginning of what the program printed */
    char *messages;        /* what the last command said of it */
    JsonObject *result;    /* NULL unless it ran to its end */
    GBytes *answer;        /* likewise */
} TsAttempt;

/* `report` is NULL, or the path of a page to write. An error is the host's, and never the student's. */
TsAttempt *ts_attempt_make(const TsLab *lab, const char *folder, GBytes *quiz, const char *report,
                           GError **error);
void ts_attempt_free(TsAttempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsAttempt, ts_attempt_free)
