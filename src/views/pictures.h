/* The outputs that are drawn, by the names of their options. Any algorithm may have such an option. */
#pragma once

#include "io/dataset.h"

typedef struct {
    const TsArray *array;
    const TsDataset *dataset;
    const char *title;
    gint64 k;
} TsSubject;

typedef struct {
    const char *name;
    const char *array; /* the result that it shows */
    /* Before the run: whether a file of that name can be written. */
    gboolean (*check)(const char *path, GError **error);
    gboolean (*write)(const char *path, const TsSubject *subject, GError **error);
} TsPicture;

/* NULL if the output of that name is no picture. */
const TsPicture *ts_picture_find(const char *name);
