/* An experiment as its file has it: sections of keys, and errors that name their line.
 * docs/experiments.md has the format. */
#pragma once

#include "base/ini.h"
#include "study/sweep/axis.h"
#include "study/sweep/point.h"

typedef struct {
    char *kind, *name; /* [kind name]; the name may be "" */
    int line;
    GPtrArray *entries; /* of TsIniEntry */
} TsSection;

typedef struct {
    char *path, *name;
    char *folder; /* absolute, and through no link */
    TsIni *ini;
    GPtrArray *sections;
    const TsSection *about; /* [experiment] */
    GStringChunk *texts;    /* the settings' values */
    GPtrArray *points;
    const char *published_source; /* of the points' published timings, in words; interned */
    GPtrArray *keys;              /* of char *: every key that some point has, in the file's order */
} TsExperiment;

/* Reads the sections, and leaves the points to be made. */
TsExperiment *ts_experiment_open(const char *path, GError **error);
void ts_experiment_free(TsExperiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsExperiment, ts_experiment_free)

/* Of TsSection. */
GPtrArray *ts_experiment_sections(const TsExperiment *experiment, const char *kind);
const char *ts_experiment_title(const TsExperiment *experiment);
gboolean ts_experiment_has_key(const TsExperiment *experiment, const char *key);
/* The absolute path of a name that counts from the experiment's folder. */
char *ts_experiment_file(const TsExperiment *experiment, const char *name);
/* The result key that a plot or a finding takes unless it names one: the time of an iteration, or that of the
 * whole run if the results are of programs that print none. */
const char *ts_experiment_time_key(const TsExperiment *experiment);
const TsIniEntry *ts_section_find(const TsSection *section, const char *key);
const char *ts_section_get(const TsSection *section, const char *key, const char *otherwise);
/* The same for words such as a title, in which # and ; begin no comment. */
const char *ts_section_words(const TsSection *section, const char *key, const char *otherwise);

/* Puts the file, line and key before an error that is already set. Returns FALSE. */
gboolean ts_experiment_blame(const TsExperiment *experiment, int line, const char *key, GError **error);
/* Sets such an error. */
gboolean ts_experiment_refuse(const TsExperiment *experiment, int line, const char *key, GError **error,
                              const char *format, ...) G_GNUC_PRINTF(5, 6);
/* `known` is written "a|b|c". */
gboolean ts_section_check_keys(const TsExperiment *experiment, const TsSection *section, const char *known,
                               GError **error);
