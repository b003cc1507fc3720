/* The files of a build. Nothing is written until all is read, so that no output can replace an input. */
#pragma once

#include <glib.h>

typedef struct TsBuildFiles TsBuildFiles;

TsBuildFiles *ts_build_files_new(void);
void ts_build_files_free(TsBuildFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsBuildFiles, ts_build_files_free)

/* The path of a file in memory that holds `text`, for this process and its children. However the build ends,
 * it leaves nothing behind. A second call with the same name replaces the text. */
const char *ts_build_scratch(TsBuildFiles *files, const char *name, const char *text);

void ts_build_note_input(TsBuildFiles *files, const char *path);

typedef enum {
    TS_BUILD_TEXT, /* several for one path follow each other */
    TS_BUILD_OBJECT,
    TS_BUILD_PROGRAM,
} TsBuildOutput;

/* Takes the contents. "-" is standard output. */
void ts_build_add_output(TsBuildFiles *files, TsBuildOutput kind, const char *path, GString *contents);
/* Writes every output; or none, if one of them is an input or another output, under any name. */
gboolean ts_build_commit(const TsBuildFiles *files, GError **error);
