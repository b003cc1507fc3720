/* Compiled code counts the ticks of each segment. What those counts have gained tells where it has been. */
#include "athread/places.h"

#include "machine/network/mpe-log.h"

typedef struct {
    const TsImageShare *shares; /* they follow each other in the image's table */
    guint count;
    gint64 seen_ticks;
} Segment;

typedef struct {
    const TsProgramRank *rank;
    GArray *segments;
    double *gains;   /* for each site, in ticks; all 0 between calls */
    GArray *gainers; /* the sites that have any */
} Places;

static void add_gains(Places *places, const Segment *segment, gint64 ticks)
{
    for (const TsImageShare *share = segment->shares; share < segment->shares + segment->count; share++) {
        g_array_append_val(places->gainers, share->site);
        places->gains[share->site] += share->share * (double)ticks;
    }
}

const TsSite *ts_places_busiest(const TsProgramRank *rank, gboolean on_cpe)
{
    Places *places = rank->mpe->log->program;
    for (guint i = 0; i < places->segments->len; i++) {
        Segment *segment = &g_array_index(places->segments, Segment, i);
        if (rank->spent_ticks[i] == segment->seen_ticks || (segment->shares->on_cpe != 0) != on_cpe)
            continue;
        add_gains(places, segment, rank->spent_ticks[i] - segment->seen_ticks);
        segment->seen_ticks = rank->spent_ticks[i];
    }
    const TsSite *busiest = NULL;
    double most = 0;
    for (guint i = 0; i < places->gainers->len; i++) {
        guint32 site = g_array_index(places->gainers, guint32, i);
        if (places->gains[site] > most) {
            most = places->gains[site];
            busiest = &rank->execution->sites[site].site;
        }
        places->gains[site] = 0;
    }
    g_array_set_size(places->gainers, 0);
    return busiest;
}

static const TsSite *locate_mpe(gpointer data, gboolean arithmetic)
{
    const TsProgramRank *rank = ((const Places *)data)->rank;
    return arithmetic ? ts_places_busiest(rank, FALSE) : &ts_site_of(&rank->host)->site;
}

void ts_places_open(TsProgramRank *rank)
{
    TsMpeLog *log = rank->mpe->log;
    if (log == NULL)
        return;
    const TsImage *image = rank->execution->settings.image;
    Places *places = g_new(Places, 1);
    log->program = places;
    log->locate = locate_mpe;
    /* CGs that share their code share its counts. */
    const TsProgramRank *first = rank->execution->timing_only != NULL ? rank->execution->ranks : rank->first;
    if (rank != first) {
        *places = *(const Places *)first->mpe->log->program;
        places->rank = rank;
        return;
    }
    *places = (Places){.rank = rank,
                       .segments = g_array_new(FALSE, FALSE, sizeof(Segment)),
                       .gains = g_new0(double, image->tables[TS_TABLE_SITES]->len),
                       .gainers = g_array_new(FALSE, FALSE, sizeof(guint32))};
    for (guint i = 0; i < image->tables[TS_TABLE_SHARES]->len; i++) {
        const TsImageShare *share = TS_IMAGE_ROW(image, TS_TABLE_SHARES, TsImageShare, i);
        if (share->segment == places->segments->len)
            g_array_append_vals(places->segments, &(Segment){.shares = share}, 1);
        g_array_index(places->segments, Segment, share->segment).count++;
    }
}
