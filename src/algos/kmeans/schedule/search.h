/* The search behind `auto` and the tuner. */
#pragma once

#include "plan.h"

typedef struct {
    TsSchedule schedule;
    double estimate_s;
} TsCandidate;

typedef struct {
    GArray *candidates; /* of TsCandidate, the most promising first; no two have the same plan */
    gint64 over_ldm, over_memory, pruned; /* schedules that were turned down, and splits of the CGs */
    gboolean overflows;                   /* no schedule keeps within main memory, so the candidates do not */
} TsSearch;

/* How many of the best go on from one stage of a search to the next. */
typedef struct {
    guint cg_splits; /* whose cuts of the mesh are tried */
    guint meshes;    /* of all those, whose tiles are */
} TsBreadth;

#define TS_AUTO_BREADTH ((TsBreadth){.cg_splits = 3, .meshes = 10})

TsSearch ts_strategy_search(const TsProblem *problem, TsBreadth breadth);
/* Tries the schedules that differ from `schedule` in one key. */
TsSearch ts_strategy_neighbours(const TsProblem *problem, const TsSchedule *schedule);

/* Equal for schedules whose rules come to the same sizes. */
GBytes *ts_plan_identity(TsPlan plan);

/* A set that owns its GBytes. */
static inline GHashTable *ts_bytes_set_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}
