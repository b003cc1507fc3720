/* The keys of a point with `command = exec`. Its program comes from `sources`, is a `program` that is built
 * already, or else is emitted from the job that its other keys describe. */
#pragma once

#include "study/sweep/sections.h"

/* The option of `taihusim exec` that a key names, or NULL. */
const TsOption *ts_exec_option(const char *key);
/* Whether only such a point can have the key, or its part before a dot. */
gboolean ts_is_program_key(const char *key);

/* Checks what job-keys.c does not: the keys above, and that the point has none that its program would ignore.
 * Marks it as skipped if it needs the compiler and there is none. */
gboolean ts_program_point_check(const TsExperiment *experiment, TsPoint *point, GError **error);

/* Of char *: the words of a key of a checked point, split as by a shell and with each {NAME} filled in. Empty
 * if it lacks the key. */
GPtrArray *ts_point_words(const TsPoint *point, const char *key);
/* Of char *: -DNAME=VALUE for each of its defines. */
GPtrArray *ts_point_defines(const TsPoint *point);
/* Of char *: its arguments, in which each name of a file beside the experiment is absolute. */
GPtrArray *ts_point_arguments(const TsExperiment *experiment, const TsPoint *point);
/* Appends the paths of the files that its keys give to the compiler and the program. Headers are not among
 * them, for only a build finds those. */
void ts_program_files_add(GPtrArray *files, const TsExperiment *experiment, const TsPoint *point);
