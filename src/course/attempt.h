/* The steps of checking a lab of code, each in the sandbox. An error is the host's or the lab's, and never
 * the student's. */
#pragma once

#include "course/labs.h"
#include "course/sandbox.h"

typedef struct {
    const TsSandbox *sandbox;
    const TsAssignment *assignment;
    const char *copy;      /* the private copy of the student's folder */
    const char *reference; /* the folder in which ts_reference_build() has built the lab's */
} TsAttempt;

/* Makes the folder `attempt->reference`, where no student's program can see it. */
gboolean ts_reference_build(const TsAttempt *attempt, GError **error);

/* These two leave what happened in `outcome`, which starts as zeros. */

gboolean ts_attempt_build(const TsAttempt *attempt, TsConfined *outcome, GError **error);
/* By `taihusim exec --check`, on the data that the reference makes from the seed. */
gboolean ts_attempt_run(const TsAttempt *attempt, gint64 seed, gboolean reports, TsConfined *outcome,
                        GError **error);

/* The first fault of an answer, or "" if it is right. */
char *ts_attempt_judge(const TsAttempt *attempt, gint64 seed, GBytes *answer, GError **error);
