/* What an experiment says about its published points: why some are missed, and whose work they were
 * compared with. */
#pragma once

#include "study/sweep/sections.h"

/* Checks the sections [cause NAME] and [rival CASE]. */
gboolean ts_annotations_check(const TsExperiment *experiment, GError **error);

/* The text of the first cause that covers the point and its present error, or NULL. */
const char *ts_cause_of(const TsExperiment *experiment, const TsPoint *point);

typedef struct {
    const char *hardware; /* NULL if the point's case has no rival */
    double seconds;       /* of one iteration */
} TsRival;

TsRival ts_rival_of(const TsExperiment *experiment, const TsPoint *point);
