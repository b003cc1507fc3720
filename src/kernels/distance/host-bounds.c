/* The bounds of each pair of a block of samples and a block of centroids that has been searched. */
#include "host-bounds.h"

#include "base/array.h"
#include "simd.h"

/* Below these, bounds cost about as much as the distances that they save. */
#define FEWEST_SAMPLES 1024
#define FEWEST_DIMENSIONS 32
#define FEWEST_CENTROIDS 16

typedef struct {
    gconstpointer samples;
    gint64 rows, columns, stride, first_centroid, k;
} Key;

typedef struct {
    TsHostBounds bounds;
    TsArray centroids; /* as they were */
} Entry;

/* Shortcuts are given arrays and no job, and a process runs only one job. */
static struct {
    const char *first, *end; /* of the samples */
    double spare_bytes;
    GHashTable *entries;
} allowed;

void ts_host_bounds_allow(const TsArray *samples)
{
    allowed.first = samples->data;
    allowed.end = ts_array_at(samples, samples->rows, 0);
    allowed.spare_bytes = (double)(allowed.end - allowed.first);
    allowed.entries = g_hash_table_new(g_bytes_hash, g_bytes_equal);
}

static Entry *entry_new(gint64 rows, const TsArray *centroids)
{
    gint64 k = centroids->rows, d = centroids->columns;
    double bytes = (double)rows * (k + 1) * sizeof(float) + (double)k * d * ts_type_size(centroids->type);
    if (bytes > allowed.spare_bytes || !ts_host_can_hold(bytes, "bounds", NULL))
        return NULL;
    allowed.spare_bytes -= bytes;
    Entry *entry = g_new(Entry, 1);
    entry->bounds = (TsHostBounds){.k = k,
                                   .is_new = TRUE,
                                   .lower = g_new(float, rows *k),
                                   .winners = g_new(gint32, rows),
                                   .drifts = g_new(float, k)};
    entry->centroids = (TsArray){.data = g_malloc_n(k * d, ts_type_size(centroids->type)),
                                 .type = centroids->type,
                                 .rows = k,
                                 .columns = d,
                                 .stride = d};
    return entry;
}

static void measure_drifts(Entry *entry, const TsArray *centroids)
{
    entry->bounds.is_new = FALSE;
    for (gint64 j = 0; j < centroids->rows; j++) {
        double square = ts_host_rough_distance(centroids->type, ts_array_at(centroids, j, 0),
                                               ts_array_at(&entry->centroids, j, 0), centroids->columns);
        entry->bounds.drifts[j] = ts_reach_from(ts_rough_most(square));
    }
}

TsHostBounds *ts_host_bounds_for(const TsArray *samples, const TsArray *centroids)
{
    if ((guintptr)samples->data < (guintptr)allowed.first ||
        (guintptr)samples->data >= (guintptr)allowed.end || samples->rows < FEWEST_SAMPLES ||
        samples->columns < FEWEST_DIMENSIONS || centroids->rows < FEWEST_CENTROIDS)
        return NULL;
    Key key = {.samples = samples->data,
               .rows = samples->rows,
               .columns = samples->columns,
               .stride = samples->stride,
               .first_centroid = centroids->first_row,
               .k = centroids->rows};
    g_autoptr(GBytes) name = g_bytes_new(&key, sizeof key);
    Entry *entry = g_hash_table_lookup(allowed.entries, name);
    if (entry != NULL)
        measure_drifts(entry, centroids);
    else if ((entry = entry_new(samples->rows, centroids)) != NULL)
        g_hash_table_insert(allowed.entries, g_steal_pointer(&name), entry);
    else
        return NULL;
    ts_array_copy(&entry->centroids, centroids);
    return &entry->bounds;
}

gint64 ts_host_bounds_loosen(const TsHostBounds *bounds, gint64 row, float reach)
{
    float *lower = ts_host_bounds_of(bounds, row);
    int within = 0;
#pragma omp simd reduction(+ : within)
    for (gint64 j = 0; j < bounds->k; j++) {
        lower[j] = lower[j] * (1 - TS_BOUND_ROUNDING) - bounds->drifts[j];
        within += lower[j] <= reach;
    }
    return within;
}
