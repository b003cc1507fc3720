/* Marking a class. docs/teaching.md lists the keys of a mark. */
#pragma once

#include "course/labs.h"
#include "course/sandbox.h"

typedef struct {
    const TsSandbox *sandbox;
    char **folders;
    GPtrArray *assignments; /* one for each folder */
    gint64 seed;            /* of the data */
    gboolean seed_is_known; /* then a mark must also be earned on data that nobody can have seen */
    const char *report;     /* NULL, or the path of a page to write */
    guint threads;
    void (*on_mark)(JsonObject *mark); /* NULL, or called with each in order, as soon as can be */
} TsMarking;

/* The marks, in the order of the folders. An error is the host's or the course's, and never a student's. */
JsonArray *ts_mark_all(const TsMarking *marking, GError **error);

/* As CSV, with a row for each mark. */
GString *ts_gradebook(JsonArray *marks);
