/* Where the words that the CPEs of a trial have loaded came from. With the image's operations, that tells how
 * each value follows the spawn's inputs. */
#pragma once

#include "athread/operations.h"

#define TS_WORD_BYTES ((gsize)4) /* these are followed as one */

/* Of one word: the node of the store that wrote it, or one of these. */
typedef guint32 TsSource;

#define TS_SOURCE_NONE ((TsSource)0)                    /* it is the same on every rank */
#define TS_SOURCE_DATA G_MAXUINT32                      /* see trial.h */
#define TS_SOURCE_FIRST_VALUE (((TsSource)1 << 29) - 1) /* as the program began, and not read since */
#define TS_SOURCE_FETCHED ((TsSource)1 << 30)           /* beside the number of a TsFetch */
#define TS_SOURCE_RECEIVED ((TsSource)1 << 29) /* from another CPE: beside a store's node, or alone */

static inline gboolean ts_source_is_fetched(TsSource source)
{
    return source != TS_SOURCE_DATA && (source & TS_SOURCE_FETCHED) != 0;
}

/* A word of main memory as it was before the spawn, and the load or the call that has read it. */
typedef struct {
    gsize word; /* its address over TS_WORD_BYTES */
    guint32 access;
    guint32 last_load; /* that was linked to it */
} TsFetch;

/* What a load has met. A store of part of a word has a link too, to what was there. */
typedef struct {
    guint32 node;
    TsSource low, high; /* they differ only in an integer of two words */
    guint32 is_whole;   /* they are all of an integer */
} TsLink;

typedef enum {
    TS_ACCESS_SEEN = 1 << 0,
    TS_ACCESS_PLACES = 1 << 1, /* its address decides what later loads find */
} TsAccessFlags;

typedef struct {
    guint8 *accesses;   /* TsAccessFlags of each node */
    GPtrArray *fetches; /* of TsFetch */
    GPtrArray *links;   /* of TsLink, in the order of time */

    /* For sources.c. */
    GHashTable *known_fetches, *known_links;
    TsSource *last_sources; /* of each node */
} TsSources;

TsSources *ts_sources_new(guint nodes);
void ts_sources_free(TsSources *sources);

/* The same word and access give the same source. */
TsSource ts_sources_fetch(TsSources *sources, gsize word, guint32 access);
static inline TsFetch *ts_sources_fetch_of(const TsSources *sources, TsSource source)
{
    return sources->fetches->pdata[source & ~TS_SOURCE_FETCHED];
}
/* Only the first of like links is kept. */
void ts_sources_link(TsSources *sources, TsLink link);
