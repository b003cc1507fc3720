/* The counts of a site, as the profile adds them up. */
#pragma once

#include "athread/runtime.h"

/* Its instructions and all its waits. */
double ts_site_total_s(const TsProgramSite *site);
/* Adds the counts of `other` so many times. */
void ts_site_add(TsProgramSite *site, const TsProgramSite *other, gint64 times);
/* Appends an object that has the site's file and line. */
JsonObject *ts_site_add_to_list(JsonArray *list, const TsProgramSite *site);
