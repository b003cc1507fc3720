/* Reading the k-means timings, and looking a job up among them. */
#include "sim/published.h"

#include <math.h>

#include "base/paths.h"
#include "io/tables/sheet.h"
#include "sim/job.h"

#define TIMING_COLUMNS "figure,level,dataset,n,d,k,nodes,seconds"

GArray *ts_timings_read(const char *path, GError **error)
{
    g_autofree char *shipped = ts_data_path("published/sc18.csv");
    g_autoptr(TsSheet) sheet = ts_sheet_read(path ? path : shipped, TIMING_COLUMNS, error);
    if (sheet == NULL)
        return NULL;
    g_autoptr(GArray) timings = g_array_new(FALSE, FALSE, sizeof(TsTiming));
    for (guint row = 0; row < sheet->rows->len; row++) {
        TsTiming timing = {g_intern_string(ts_sheet_text(sheet, row, "figure")),
                           g_intern_string(ts_sheet_text(sheet, row, "dataset"))};
        if (!ts_sheet_integer(sheet, row, "level", 3, &timing.level, error) ||
            !ts_sheet_integer(sheet, row, "n", TS_MAX_SHAPE_SAMPLES, &timing.n, error) ||
            !ts_sheet_integer(sheet, row, "d", TS_MAX_COLUMNS, &timing.d, error) ||
            !ts_sheet_integer(sheet, row, "k", TS_MAX_CLUSTERS, &timing.k, error) ||
            !ts_sheet_integer(sheet, row, "nodes", TS_MAX_NODES, &timing.nodes, error) ||
            !ts_sheet_measure(sheet, row, "seconds", &timing.seconds, error))
            return NULL;
        g_autofree char *place = ts_sheet_place(sheet, row, "use");
        const char *use = ts_sheet_text(sheet, row, "use");
        if (*use != '\0' && !ts_parse_choice(place, use, "fit|check", &timing.is_held_out, error))
            return NULL;
        g_array_append_val(timings, timing);
    }
    return g_steal_pointer(&timings);
}

const char *ts_timing_strategy(const TsTiming *timing)
{
    g_autofree char *name = g_strdup_printf("level%d-released", (int)timing->level);
    return g_intern_string(name);
}

gboolean ts_has_published_time(const char *strategy, const TsProblem *problem, gint64 nodes)
{
    g_autoptr(GArray) timings = ts_timings_read(NULL, NULL);
    for (guint i = 0; timings != NULL && i < timings->len; i++) {
        const TsTiming *timing = &g_array_index(timings, TsTiming, i);
        if (timing->n == problem->n && timing->d == problem->d && timing->k == problem->k &&
            timing->nodes == nodes && !isnan(timing->seconds) &&
            g_strcmp0(ts_timing_strategy(timing), strategy) == 0)
            return TRUE;
    }
    return FALSE;
}
