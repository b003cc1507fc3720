/* Uncomputed values that pass through a library, or through a file. If a call has been given one, so are its
 * result and all that it writes; and so is all that is read from a file that has been given one. */
#pragma once

#include <stdio.h>

#include "athread/runtime.h"

typedef enum {
    TS_FILE_UNUSED,
    TS_FILE_READ,
    TS_FILE_WRITTEN,
    TS_FILE_STREAM_READ, /* one of C++, which may be any file */
    TS_FILE_STREAM_WRITTEN,
} TsFileUse;

/* The call under way has read or written these bytes. Without --timing-only it does nothing. */
void ts_library_touched(TsProcessor *self, const char *address, gsize bytes, gboolean writes);
/* The MPE's call may read and write this object. 0 bytes: the compiler does not know its size. */
void ts_library_given(TsProcessor *self, const char *address, gsize bytes);
/* After those. The call is this node of the image's graph, and its file is `file` unless that is NULL. */
void ts_library_called(TsProcessor *self, guint32 node, TsFileUse use, FILE *file, int descriptor);
