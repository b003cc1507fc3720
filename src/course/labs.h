/* The labs of labs/course.ini, and the folders that students work in. */
#pragma once

#include "taihusim.h"

typedef struct {
    int number; /* from 1 */
    char *name, *title;
    gint64 minutes;

    /* Of a lab in which students write code. Otherwise `start` is empty. */
    GStrv start, solution; /* files, under labs/ */
    gint64 n, k, d, ranks;
    GStrv changes; /* of the machine */
    gboolean wants_table;
    double target_s, limit_s;
    GKeyFile *course;
} TsLab;

/* Of TsLab, in order. */
GPtrArray *ts_labs_read(GError **error);
/* By its name or its number. */
const TsLab *ts_lab_find(const GPtrArray *labs, const char *name, GError **error);
/* The one that a folder was copied from. */
const TsLab *ts_lab_of_folder(const GPtrArray *labs, const char *folder, GError **error);

static inline gboolean ts_lab_has_code(const TsLab *lab)
{
    return lab->start[0] != NULL;
}

/* What to try when most of the time goes to `cost`, such as "dma". */
char *ts_lab_advice(const TsLab *lab, const char *cost);
/* A shipped file, by its path under labs/. */
char *ts_lab_path(const char *relative);

/* Makes the folder, and refuses one that holds anything. */
gboolean ts_lab_copy(const TsLab *lab, gboolean solved, const char *folder, GError **error);
