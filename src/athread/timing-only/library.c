/* No other rank runs between a call of the MPE and the end of its report, so one list serves all. */
#include "athread/timing-only/library.h"

#include <errno.h>

#include "athread/timing-only/cpes.h"
#include "athread/timing-only/files.h"
#include "athread/timing-only/inputs.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/steering.h"

#define UNKNOWN_OBJECT_BYTES 64 /* on the stack of a caller, or in a block of the library's own */

void ts_library_touched(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    if (timing == NULL)
        return;
    if (self->core != NULL)
        ts_watch_foreign(self, address, bytes, writes);
    else
        g_array_append_vals(timing->touches, &(TsTouch){address, bytes, !writes, writes}, 1);
}

void ts_library_given(TsProcessor *self, const char *address, gsize bytes)
{
    if (bytes == 0) {
        TsObject object = ts_object_at(self->rank, address);
        gboolean is_known = object.kind == TS_OBJECT_GLOBAL || object.kind == TS_OBJECT_BLOCK;
        bytes = is_known ? (gsize)(object.begin + object.bytes - address) : UNKNOWN_OBJECT_BYTES;
    }
    g_array_append_vals(ts_timing_of(self->rank)->touches, &(TsTouch){address, bytes, TRUE, TRUE}, 1);
}

/* How far a function goes through a large block follows what it finds there. The bytes of files are free. */
static gboolean reads_uncomputed(const TsProcessor *self, TsFileUse use)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    gboolean reads = FALSE;
    for (guint i = 0; i < timing->touches->len; i++) {
        const TsTouch *touch = &g_array_index(timing->touches, TsTouch, i);
        if (!touch->reads || !ts_is_uncomputed(self->rank, touch->address, touch->bytes))
            continue;
        reads = TRUE;
        if (!touch->writes && use == TS_FILE_UNUSED && ts_shared_find(timing, touch->address) != NULL)
            ts_doubt_flow(timing, ts_site_of(self), TS_FLOW_ARGUMENT, ts_site_of(self));
    }
    return reads;
}

void ts_library_called(TsProcessor *self, guint32 node, TsFileUse use, FILE *file, int descriptor)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    int error_number = errno;
    descriptor = file != NULL ? fileno(file) : descriptor;
    if (descriptor < 0 && (use == TS_FILE_READ || use == TS_FILE_WRITTEN))
        use = TS_FILE_UNUSED;
    gboolean is_written = use == TS_FILE_WRITTEN || use == TS_FILE_STREAM_WRITTEN;
    gboolean is_uncomputed =
        reads_uncomputed(self, use) || timing->uncomputed_nodes[node] ||
        (use != TS_FILE_UNUSED && !is_written && ts_file_is_spoilt(self->rank, descriptor));
    if (is_uncomputed && is_written)
        ts_file_spoil(self->rank, descriptor);
    else if (is_uncomputed)
        ts_meet_uncomputed(timing, self, node);
    for (guint i = 0; !is_written && i < timing->touches->len; i++) {
        const TsTouch *touch = &g_array_index(timing->touches, TsTouch, i);
        if (touch->writes && (is_uncomputed || !touch->reads))
            ts_set_uncomputed(self->rank, touch->address, touch->bytes, is_uncomputed);
    }
    g_array_set_size(timing->touches, 0);
    errno = error_number;
}
