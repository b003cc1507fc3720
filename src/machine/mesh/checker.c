/* Makes a checker, empties it between kernels, and frees it. */
#include <sys/mman.h>

#include "machine/mesh/hazard-parts.h"

static void clear_request(gpointer request)
{
    ts_stamp_set(&((TsWatchedDma *)request)->stamp, NULL);
    g_clear_pointer(&((TsWatchedDma *)request)->relay, g_rc_box_release);
}

/* Those of each LDM, and as many again that stay 0: see ts_hazards_ldm_states(). */
static gsize state_bytes(const TsHazards *hazards)
{
    return hazards->ldm_bytes * (hazards->uses != NULL ? 2 : 1) + 1;
}

TsHazards *ts_hazards_new(const TsHazardSettings *settings)
{
    TsHazards *hazards = g_new0(TsHazards, 1);
    hazards->settings = *settings;
    hazards->shadow = ts_shadow_new();
    for (int id = 0; id < TS_CPES; id++)
        hazards->ldm_bytes += settings->ldms[id].bytes;
    if (settings->watches_order)
        hazards->uses = ts_ldm_uses_new(hazards->ldm_bytes);
    guint8 *states = ts_hazards_map(state_bytes(hazards));
    for (int id = 0; id < TS_CPES; id++) {
        TsWatched *cpe = &hazards->processors[id];
        cpe->ldm = settings->ldms[id];
        cpe->states = states;
        states += cpe->ldm.bytes;
        cpe->requests = g_array_new(FALSE, FALSE, sizeof(TsWatchedDma));
        g_array_set_clear_func(cpe->requests, clear_request);
    }
    return hazards;
}

void ts_hazards_free(TsHazards *hazards)
{
    ts_hazards_end_kernel(hazards);
    for (int id = 0; id < TS_CPES; id++)
        g_array_unref(hazards->processors[id].requests);
    munmap(hazards->processors[0].states, state_bytes(hazards));
    g_clear_pointer(&hazards->uses, ts_ldm_uses_free);
    ts_shadow_free(hazards->shadow);
    g_free(hazards);
}

void ts_hazards_end_kernel(TsHazards *hazards)
{
    ts_shadow_clear(hazards->shadow);
    g_clear_pointer(&hazards->dirty_lines, g_hash_table_unref);
    hazards->has_signals = FALSE;
    if (hazards->uses != NULL)
        ts_ldm_uses_clear(hazards->uses);
    for (int id = 0; id <= TS_MPE_ID; id++) {
        ts_rma_forget(&hazards->processors[id]);
        g_clear_pointer(&hazards->processors[id].heard, g_rc_box_release);
        for (int i = 0; i < TS_RECENT_STAMPS; i++)
            ts_stamp_set(&hazards->processors[id].recent[i], NULL);
    }
}

void ts_hazards_begin_kernel(TsHazards *hazards)
{
    ts_hazards_end_kernel(hazards);
    for (int id = 0; id <= TS_MPE_ID; id++) {
        hazards->processors[id].clock = (TsVectorClock){0};
        hazards->processors[id].clock.epochs[id] = 1;
    }
}
