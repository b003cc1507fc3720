/* One point's file in a sweep's folder: its status, message and result, as JSON. */
#pragma once

#include "study/sweep/sections.h"

#define TS_STORE_FORMAT 2

/* The first 16 hexadecimal digits of the SHA-256 of `text`, by which stored files are named. */
char *ts_stored_id(const char *text);
/* A build in words, as "0.1.0+26f3742f"; interned. */
const char *ts_stored_version(const char *release, const char *program_md5);

/* The JSON object in a file, or NULL if it is missing or damaged. */
JsonObject *ts_stored_read(const char *path);
gboolean ts_stored_write(const char *path, JsonObject *object, GError **error);

/* Gives the point what `folder`/`id`.json holds, which was read as `stored`. Returns FALSE, and leaves the
 * point alone, if that is not whole or one of its outputs is gone. */
gboolean ts_stored_restore(JsonObject *stored, const char *folder, const char *id, TsPoint *point);
