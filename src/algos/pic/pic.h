/* What the two halves of power iteration clustering share. */
#pragma once

#include "algos/kmeans/plan.h"
#include "algos/pairs/team.h"
#include "host/pic.h"

#define TS_PIC_ASSUMED_ITERATIONS 10 /* of each start of k-means, by shape */

typedef struct {
    TsAffinity affinity;
    gboolean stored;
    gint64 teams;  /* each has whole nodes, and works on one input at a time */
    TsPlan kmeans; /* for one CG */
} TsPicPlan;

gboolean ts_pic_plan_kmeans(const TsProblem *problem, TsPlan *plan, GError **error);
/* k-means on v, which every rank has whole. Returns a TsBest for each own sample. */
TsArray ts_pic_kmeans(const TsTeam *team, TsArray v);
