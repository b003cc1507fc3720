/* A column that sums up each row, as a pivot table's margin does. */
#pragma once

#include "io/reader.h"
#include "io/tables/head.h"

/* Leaves out, with a note, a first or last feature that is named as a total or a mean, and is that of all the
 * others. It passes over those of --keep. */
void ts_leave_out_margins(TsReader *reader, const TsHead *head);
