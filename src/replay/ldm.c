/* Laying out the CPEs' buffers on the host. */
#include "replay/ldm.h"

#include <string.h>

#include "base/array.h"

#define ALIGNMENT 64

static gsize bytes_of(const TsBuffer *buffer)
{
    gsize bytes = buffer->rows * buffer->columns * ts_type_size(buffer->type);
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

TsLdm *ts_ldm_new(const TsRecording *recording)
{
    gsize bytes = ALIGNMENT;
    for (int id = 0; id < TS_CPES; id++)
        for (int i = 0; i < TS_MAX_BUFFERS; i++)
            bytes += bytes_of(&recording->buffers[id][i]);

    TsLdm *ldm = g_new0(TsLdm, 1);
    /* All ones is NaN, so reading what was never written spoils the result. */
    char *next = ldm->memory = memset(g_malloc(bytes), 0xff, bytes);
    for (int id = 0; id < TS_CPES; id++) {
        char *first = next;
        for (int i = 0; i < TS_MAX_BUFFERS; i++) {
            const TsBuffer *buffer = &recording->buffers[id][i];
            ldm->buffers[id][i] =
                (TsArray){next, buffer->type, buffer->rows, buffer->columns, buffer->columns};
            next += bytes_of(buffer);
        }
        ldm->whole[id] = ts_region(first, next - first);
    }
    return ldm;
}

void ts_ldm_free(TsLdm *ldm)
{
    g_clear_pointer(&ldm->hazards, ts_hazards_free);
    g_free(ldm->memory);
    g_free(ldm);
}
