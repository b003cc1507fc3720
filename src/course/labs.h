/* A course, as its course.ini and each lab's task.ini describe it. docs/own-labs.md gives their keys. */
#pragma once

#include "base/json.h"
#include "taihusim.h"

/* Each section of those files is a JsonObject: every key of its kind, checked and with its default, and the
 * section's own "name". */
typedef struct {
    int number; /* from 1 */
    char *name, *folder;
    JsonObject *keys, *advice;
    GPtrArray *needs, *questions;
} TsLab;

typedef struct {
    char *folder;
    GPtrArray *labs; /* of TsLab, in order */
    GPtrArray *students;
    JsonObject *advice;
} TsCourse;

/* A NULL folder is the shipped course. */
TsCourse *ts_course_read(const char *folder, GError **error);
void ts_course_free(TsCourse *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsCourse, ts_course_free)

/* By its name or its number. */
const TsLab *ts_course_lab(const TsCourse *course, const char *name, GError **error);
/* NULL if the course has no section for that student. */
JsonObject *ts_course_student(const TsCourse *course, const char *name);

static inline gboolean ts_lab_has_code(const TsLab *lab)
{
    return lab->questions->len == 0;
}

/* The words of a key that lists several. */
GStrv ts_course_words(JsonObject *section, const char *key);

/* A lab as one student has it. */
typedef struct {
    const TsCourse *course;
    const TsLab *lab;
    const char *student; /* or NULL */
    char *platform;      /* the path of its file; NULL is the usual machine */
    GPtrArray *changes;  /* of --set; ends with NULL */
    double target_s, limit_s;
} TsAssignment;

/* The machine is the lab's, changed by the student's section, and then by `platform` and `changes`. Each of
 * the three may be NULL. */
TsAssignment *ts_assignment_new(const TsCourse *course, const TsLab *lab, const char *student,
                                const char *platform, char **changes, GError **error);
void ts_assignment_free(TsAssignment *assignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsAssignment, ts_assignment_free)
