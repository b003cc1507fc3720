/* What --check has found. The run goes on after a finding, so that one run shows them all. */
#pragma once

#include "replay/rank.h"

/* Adds a sentence with the place, the mistake and the remedy, unless one with the same `subject` and `kind`
 * stands already: 64 CPEs on every rank usually make the same mistake. */
void ts_finding(TsSession *session, const char *subject, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The message of a run that has failed: any findings, which are the likely cause, and then `message`. */
char *ts_findings_explain(const TsSession *session, const char *message);
