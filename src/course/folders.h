/* The folders that are made from a course: a student's, a private copy of that, and a students' edition. */
#pragma once

#include "course/labs.h"

#define TS_ANSWERS_FILE "answers.ini"
#define TS_PLATFORM_FILE "platform.xml"

/* These three refuse a folder that holds anything, but for what the same call left when it was cut short. */

gboolean ts_lab_copy(const TsAssignment *assignment, gboolean solved, const char *folder, GError **error);
/* All of the course but its folders called "solution". */
gboolean ts_course_publish(const TsCourse *course, const char *folder, GError **error);
/* A course with one whole lab. */
gboolean ts_course_start(const char *folder, GError **error);

/* What a student's folder says of itself: its "name", which is the lab's, and perhaps a "student". */
JsonObject *ts_lab_marker(const char *folder, GError **error);

/* Fills `copy` with the sources and answers in `folder`, and then with the lab's given files and Makefile.
 * Links are not followed. A NULL `folder` has nothing. What is wrong with `folder` is set in `fault`, which
 * is the student's, and the call still succeeds. */
gboolean ts_lab_copy_privately(const TsAssignment *assignment, const char *folder, const char *copy,
                               GError **fault, GError **error);
