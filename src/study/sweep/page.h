/* One HTML page of sweeps. */
#pragma once

#include "study/sweep/sweep.h"

gboolean ts_page_write(const char *path, const char *title, JsonObject *accuracy, TsSweep *const *sweeps,
                       guint count, GError **error);
