/* The words of the figures page, and its groups of experiments, from experiments/contents.cfg. */
#pragma once

#include "study/sweep/sweep.h"

typedef struct {
    const char *title;
    const TsIniHeader *words; /* NULL for the sweeps that no group takes */
    GPtrArray *sweeps;        /* of TsSweep */
} TsPageGroup;

typedef struct {
    TsIni *ini;
    const TsIniHeader *introduction, *accuracy; /* either may be NULL */
    GArray *groups;                             /* of TsPageGroup, in the order of the page; none is empty */
    GHashTable *sections;                       /* from each finished TsSweep to its markup */
} TsContents;

/* Sorts `sweeps`, an array of TsSweep, into their groups. Without the file, they are one group with no words.
 */
TsContents *ts_contents_read(const GPtrArray *sweeps, GError **error);
void ts_contents_free(TsContents *contents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsContents, ts_contents_free)

/* Appends a section's paragraphs, sources and terms, in their order. */
void ts_contents_add_words(GString *page, const TsIniHeader *words);
