/* The check of one student's work. docs/teaching.md lists the keys of its mark. */
#pragma once

#include "base/json.h"
#include "course/labs.h"

/* `seed` decides the data, and `report` is NULL or the path of a page to write. */
JsonObject *ts_mark(const TsLab *lab, const char *folder, guint64 seed, const char *report, GError **error);
