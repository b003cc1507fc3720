/* The contents of the files that results depend on, and whether they change while a sweep runs. */
#pragma once

#include <glib.h>

typedef struct TsDigests TsDigests;

TsDigests *ts_digests_new(void);
void ts_digests_free(TsDigests *digests);

/* The MD5 of the file as it was when first asked for, which reads it whole. A missing file is an empty one.
 */
const char *ts_digest(TsDigests *digests, const char *path);
/* Whether the file has had just those contents ever since a time of g_get_monotonic_time(). It is read again
 * only if it has been touched. */
gboolean ts_digest_held_since(TsDigests *digests, const char *path, gint64 since_us);
