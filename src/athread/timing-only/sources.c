/* Every load of a watched CPE comes here, so the usual repeats are known without a look into a table. */
#include "athread/timing-only/sources.h"

#include <string.h>

static guint hash_fetch(gconstpointer data)
{
    const TsFetch *fetch = data;
    return (guint)fetch->word * 31 + fetch->access;
}

static gboolean fetches_are_equal(gconstpointer first, gconstpointer second)
{
    const TsFetch *a = first, *b = second;
    return a->word == b->word && a->access == b->access;
}

static guint hash_link(gconstpointer data)
{
    const TsLink *link = data;
    return (link->node * 8191 + link->low) * 31 + link->high;
}

static gboolean links_are_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(TsLink)) == 0;
}

TsSources *ts_sources_new(guint nodes)
{
    TsSources *sources = g_new(TsSources, 1);
    *sources = (TsSources){.accesses = g_new0(guint8, nodes),
                           .fetches = g_ptr_array_new_with_free_func(g_free),
                           .links = g_ptr_array_new_with_free_func(g_free),
                           .known_fetches = g_hash_table_new(hash_fetch, fetches_are_equal),
                           .known_links = g_hash_table_new(hash_link, links_are_equal),
                           .last_sources = g_new(TsSource, nodes)};
    for (guint node = 0; node < nodes; node++)
        sources->last_sources[node] = TS_SOURCE_DATA;
    return sources;
}

void ts_sources_free(TsSources *sources)
{
    g_hash_table_unref(sources->known_fetches);
    g_hash_table_unref(sources->known_links);
    g_ptr_array_unref(sources->fetches);
    g_ptr_array_unref(sources->links);
    g_free(sources->accesses);
    g_free(sources->last_sources);
    g_free(sources);
}

TsSource ts_sources_fetch(TsSources *sources, gsize word, guint32 access)
{
    TsFetch fetch = {.word = word, .access = access};
    TsSource source = GPOINTER_TO_UINT(g_hash_table_lookup(sources->known_fetches, &fetch));
    if (source != TS_SOURCE_NONE)
        return source;
    source = TS_SOURCE_FETCHED | sources->fetches->len;
    g_ptr_array_add(sources->fetches, g_memdup2(&fetch, sizeof fetch));
    g_hash_table_insert(sources->known_fetches, ts_sources_fetch_of(sources, source),
                        GUINT_TO_POINTER(source));
    return source;
}

/* Such a link has one source, and is known by it. */
static gboolean is_repeated(TsSources *sources, TsLink link)
{
    guint32 *last = &sources->last_sources[link.node], now = link.low;
    if (ts_source_is_fetched(link.low)) {
        last = &ts_sources_fetch_of(sources, link.low)->last_load;
        now = link.node;
    }
    gboolean repeats = *last == now;
    *last = now;
    return repeats;
}

void ts_sources_link(TsSources *sources, TsLink link)
{
    if ((link.low == link.high && is_repeated(sources, link)) ||
        g_hash_table_contains(sources->known_links, &link))
        return;
    g_ptr_array_add(sources->links, g_memdup2(&link, sizeof link));
    g_hash_table_add(sources->known_links, sources->links->pdata[sources->links->len - 1]);
}
