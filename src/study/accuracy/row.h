/* A row that sets a measurement beside its simulation. */
#pragma once

#include "base/json.h"

/* Ends a row with "published", "simulated" and "error". A `published` of NaN is not known. */
void ts_row_compare(JsonObject *row, double published, double simulated);
