/* Swapping the globals. A copy of the program for each rank would take several of the 65,530 mappings that
 * Linux allows a process. */
#include "athread/timing-only/globals.h"

#include <string.h>

struct TsGlobals {
    GArray *variables; /* of TsRegion: the small ones */
    gsize bytes;
    char *first_values;
    TsProgramRank *owner; /* whose values the program has */
};

static void save(const TsGlobals *globals, char *copy)
{
    for (guint i = 0; i < globals->variables->len; i++) {
        const TsRegion *variable = &g_array_index(globals->variables, TsRegion, i);
        copy = mempcpy(copy, variable->data, variable->bytes);
    }
}

static void restore(const TsGlobals *globals, const char *copy)
{
    for (guint i = 0; i < globals->variables->len; i++) {
        const TsRegion *variable = &g_array_index(globals->variables, TsRegion, i);
        memcpy(variable->data, copy, variable->bytes);
        copy += variable->bytes;
    }
}

void ts_globals_open(const TsProgramRank *rank)
{
    TsTimingOnly *timing = ts_timing_of(rank);
    const TsImage *image = rank->execution->settings.image;
    TsGlobals *globals = timing->globals = g_new0(TsGlobals, 1);
    globals->variables = g_array_new(FALSE, FALSE, sizeof(TsRegion));
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++) {
        const TsImageVariable *variable = TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row);
        if (variable->storage != TS_STORAGE_MAIN || variable->bytes >= timing->shared_bytes)
            continue;
        TsRegion region = ts_region(rank->variables[row], (gint64)variable->bytes);
        g_array_append_val(globals->variables, region);
        globals->bytes += variable->bytes;
    }
    globals->first_values = g_malloc(globals->bytes);
    save(globals, globals->first_values);
}

void ts_globals_switch(TsProgramRank *rank)
{
    TsGlobals *globals = ts_timing_of(rank)->globals;
    *rank->current = &rank->host;
    if (globals->owner == rank)
        return;
    if (globals->owner != NULL && !globals->owner->mpe->finished) {
        TsTimingRank *leaving = ts_timing_rank(globals->owner);
        if (leaving->globals == NULL)
            leaving->globals = g_malloc(globals->bytes);
        save(globals, leaving->globals);
    }
    const char *own = ts_timing_rank(rank)->globals;
    restore(globals, own != NULL ? own : globals->first_values);
    globals->owner = rank;
}
