/* Adding up sites, and naming one in a result. */
#include "athread/sites.h"

#include <string.h>

double ts_site_total_s(const TsProgramSite *site)
{
    double seconds = site->compute_s;
    for (TsDelay delay = 0; delay < TS_DELAYS; delay++)
        seconds += site->delay_s[delay];
    return seconds;
}

void ts_site_add(TsProgramSite *site, const TsProgramSite *other, gint64 times)
{
    site->compute_s += other->compute_s * (double)times;
    for (TsDelay delay = 0; delay < TS_DELAYS; delay++)
        site->delay_s[delay] += other->delay_s[delay] * (double)times;
    site->accesses += other->accesses * times;
    site->dma.requests += other->dma.requests * times;
    site->dma.blocks += other->dma.blocks * times;
    site->dma.bytes += other->dma.bytes * times;
    site->dma.unaligned += other->dma.unaligned * times;
    site->dma.lost_s += other->dma.lost_s * (double)times;
}

JsonObject *ts_site_add_to_list(JsonArray *list, const TsProgramSite *site)
{
    g_autofree char *file = g_strndup(site->site.name, strrchr(site->site.name, ':') - site->site.name);
    JsonObject *object = ts_json_add_object(list);
    ts_json_set_text(object, "file", file);
    ts_json_set_count(object, "line", site->row->line);
    return object;
}
