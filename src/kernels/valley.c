/* Whether two clusters are more than a cut through one cloud: the samples must thin out between them.
 *
 * The test counts samples in a tube round the line through the two centres. The clusters' own members would
 * not do, since a cell round a centre narrows towards its border, and even noise would seem to thin out
 * there. */
#include <math.h>

#include <taihusim/host.h>

#define LEAST_EXAMINED 5000
#define EXAMINED_PER_CENTRE 40
#define TUBE_SHARE 0.75 /* of the two clusters' sizes; a wider tube takes in their neighbours */
#define LEAST_IN_TUBE 20
#define FEW_VALUES 5
#define WIDEST_PEAK (1.0 / 3) /* to each side of a centre, where the centres are 1 apart */
#define PEAK_WIDTHS 6         /* each half the last, for clusters that are tight */
#define ON_THE_LINE 1e-12     /* a squared distance that is only rounding, as all are in one dimension */

/* Where a sample lies, if the centres are at 0 and 1 along the line. */
typedef struct {
    double along, squared_off;
} Place;

gint64 ts_host_valley_samples(gint64 samples, gint64 centres)
{
    return MIN(samples, MAX(LEAST_EXAMINED, EXAMINED_PER_CENTRE * centres));
}

/* Whole numbers have gaps between them that are no valleys, so each is spread over its unit. In a column of
 * few values they may be the clusters. */
static gboolean is_rounded(const TsArray *samples, gint64 column, gint64 count)
{
    double least = INFINITY, most = -INFINITY;
    for (gint64 i = 0; i < count; i++) {
        double value = ts_array_get(samples, ts_spread_index(samples->rows, count, i, 0), column);
        if (value != floor(value))
            return FALSE;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most - least + 1 >= FEW_VALUES;
}

static Place place_of(const TsArray *samples, gint64 row, const double *origin, const double *line,
                      const gboolean *rounded)
{
    double product = 0, square = 0, length = 0;
    for (gint64 u = 0; u < samples->columns; u++) {
        double offset = ts_array_get(samples, row, u) - origin[u];
        if (rounded[u])
            offset += ts_random(0, 1 + u, row) - 0.5;
        product += offset * line[u];
        square += offset * offset;
        length += line[u] * line[u];
    }
    double along = product / length;
    return (Place){along, fmax(square / length - along * along, ON_THE_LINE)};
}

static int by_distance_from_line(gconstpointer first, gconstpointer second)
{
    double a = ((const Place *)first)->squared_off, b = ((const Place *)second)->squared_off;
    return (a > b) - (a < b);
}

static void keep_tube(GArray *places, guint count)
{
    g_array_sort(places, by_distance_from_line);
    while (count < places->len && by_distance_from_line(&g_array_index(places, Place, count),
                                                        &g_array_index(places, Place, count - 1)) == 0)
        count++;
    g_array_set_size(places, MIN(count, places->len));
}

/* The log of the likelihood ratio: the lower peak is denser than the valley, against one density for both. */
static double evidence(const GArray *tube, double half_width)
{
    double first = 0, second = 0, valley = 0;
    for (guint i = 0; i < tube->len; i++) {
        double along = g_array_index(tube, Place, i).along;
        first += fabs(along) < half_width;
        second += fabs(along - 1) < half_width;
        valley += along >= half_width && along <= 1 - half_width;
    }
    double peak = fmin(first, second), expected = (peak + valley) * 2 * half_width;
    if (peak <= expected)
        return 0;
    return peak * log(peak / expected) + (valley > 0 ? valley * log(valley / (peak + valley - expected)) : 0);
}

double ts_host_valley(const TsArray *samples, const TsArray *centres, gint64 a, gint64 b, double share)
{
    g_autofree double *origin = g_malloc0_n(samples->columns, sizeof *origin);
    g_autofree double *line = g_malloc0_n(samples->columns, sizeof *line);
    g_autofree gboolean *rounded = g_malloc0_n(samples->columns, sizeof *rounded);
    gint64 count = ts_host_valley_samples(samples->rows, centres->rows);
    for (gint64 u = 0; u < samples->columns; u++) {
        rounded[u] = is_rounded(samples, u, count);
        origin[u] = ts_array_get(centres, a, u);
        line[u] = ts_array_get(centres, b, u) - origin[u];
    }
    g_autoptr(GArray) tube = g_array_new(FALSE, FALSE, sizeof(Place));
    for (gint64 i = 0; i < count; i++) {
        Place place = place_of(samples, ts_spread_index(samples->rows, count, i, 0), origin, line, rounded);
        if (place.along > -WIDEST_PEAK && place.along < 1 + WIDEST_PEAK)
            g_array_append_val(tube, place);
    }
    keep_tube(tube, (guint)fmax(TUBE_SHARE * share * (double)count, LEAST_IN_TUBE));
    double most = 0;
    for (int halvings = 0; halvings < PEAK_WIDTHS; halvings++)
        most = fmax(most, evidence(tube, ldexp(WIDEST_PEAK, -halvings)));
    return most - log((double)centres->rows - 1);
}
