/* One space of k-means schedules. The named strategies are points in it; docs/schedules.md explains the keys.
 */
#pragma once

#include <taihusim.h>

/* A part of a split is a number, or one of these. */
enum {
    TS_SPLIT_REST = -1, /* "*": whatever the other two leave */
    TS_SPLIT_FIT = -2,  /* the smallest divisor with which the job fits */
};

/* Into how many parts n, k and d are cut. */
typedef struct {
    gint64 n, k, d;
} TsSplit;

/* A tile is a number, or one of these. */
enum {
    TS_TILE_ALL = -1,
    TS_TILE_FILL = -2, /* as large as fits */
    TS_TILE_HALVE =
        -3, /* released Level 2: each CPE halves its own centroids until a sample fits beside them */
    TS_TILE_EQUAL = -4, /* released Level 3: as many centroids as samples */
};

typedef enum {
    TS_SUMS_LDM,
    TS_SUMS_MEMORY,
    TS_SUMS_FIT
} TsSums;
typedef enum {
    TS_LOAD_OWN,
    TS_LOAD_SHARED
} TsLoad;
typedef enum {
    TS_EXCHANGE_PAIR,
    TS_EXCHANGE_SAMPLE,
    TS_EXCHANGE_TILE
} TsExchange;
typedef enum {
    TS_PLACEMENT_PACKED,
    TS_PLACEMENT_SPREAD
} TsPlacement;
typedef enum {
    TS_CONTROL_MPE,
    TS_CONTROL_RESIDENT
} TsControl;
typedef enum {
    TS_CENTROIDS_STAY,
    TS_CENTROIDS_ROTATE
} TsCentroids;
typedef enum {
    TS_PRUNE_NONE,
    TS_PRUNE_HAMERLY,
    TS_PRUNE_YINYANG
} TsPrune;

/* Shares are kept in millionths. */
#define TS_MILLION 1000000

/* Every field is a gint64, so that there is no padding and one parser serves all. */
typedef struct {
    TsSplit cpe, cg;
    gint64 sample_tile, centroid_tile, dimension_tile;
    gint64 sums, sample_load, centroid_load, double_buffer;
    gint64 kernel; /* a TsArithmetic */
    gint64 exchange;
    gint64 collective; /* a TsAllreduce */
    gint64 placement, control;
    gint64 ldm_reserve_bytes, table_copies, released_overheads, max_d;
    gint64 idle_cgs, centroids;
    gint64 prune, group_size;       /* 0 is the usual size */
    gint64 survival_ppm, moved_ppm; /* assumed without data; a survival of 0 is not known */
} TsSchedule;

typedef struct {
    const char *name;
    gboolean measured; /* on the real machine */
    TsSchedule schedule;
} TsStrategy;

/* Ends with a NULL name. */
extern const TsStrategy ts_strategies[];
const TsStrategy *ts_strategy_find(const char *name);

/* What a schedule file leaves unsaid. */
extern const TsSchedule ts_plain_schedule;

/* `what` begins an error's message. */
gboolean ts_schedule_set(TsSchedule *schedule, const char *what, const char *key, const char *value,
                         GError **error);
/* `changes` are lines of KEY=VALUE, or NULL. */
gboolean ts_schedule_change(TsSchedule *schedule, const char *changes, GError **error);
gboolean ts_schedule_read(TsSchedule *schedule, const char *path, GError **error);

/* The keys in the order of a file; NULL after the last. */
const char *ts_schedule_key(int index);
char *ts_schedule_get(const TsSchedule *schedule, int index);
/* The text of a schedule file. */
char *ts_schedule_text(const TsSchedule *schedule);
