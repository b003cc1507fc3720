/* The figures page's account of every published measurement. */
#pragma once

#include <json-glib/json-glib.h>

#include "base/ini.h"

/* Appends the section, below its heading. `accuracy` is what `validate --json` prints, and `words` is
 * [accuracy] or NULL. */
void ts_validation_add(GString *page, const TsIniHeader *words, JsonObject *accuracy);
