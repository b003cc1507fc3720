/* What an experiment says about its results: what they show, why some published points are missed, and whose
 * work they were compared with. */
#pragma once

#include "study/sweep/sections.h"

/* Checks the sections [finding NAME], [cause NAME] and [rival CASE]. */
gboolean ts_annotations_check(const TsExperiment *experiment, GError **error);

/* The sentences of the findings that hold, with their numbers; or, unless `holding`, a sentence on each that
 * the results contradict. A finding with no result is in neither. It may be empty. */
char *ts_findings_text(const TsExperiment *experiment, gboolean holding);

/* The text of the first cause that covers the point and its present error, or NULL. */
const char *ts_cause_of(const TsExperiment *experiment, const TsPoint *point);

typedef struct {
    const char *hardware; /* NULL if the point's case has no rival */
    double seconds;       /* of one iteration */
} TsRival;

TsRival ts_rival_of(const TsExperiment *experiment, const TsPoint *point);
