/* Address space is free unless ulimit counts it, so a rank reserves far more than it touches. Under a limit,
 * the MPEs' stacks give way. */
#include "athread/host-limits.h"

#include <math.h>

#include "base/host-memory.h"
#include "base/text.h"

#define REMEDY "use fewer --ranks, or raise the limit that 'ulimit -v' shows"
#define LEAST_STACK_BYTES (1 << 20)
#define STACKS_SHARE 0.25          /* of what is left. The rest is for the program's heap */
#define SIMULATOR_BYTES 64e6       /* the engine, the result and its views */
#define CHECK_BYTES_PER_LDM_BYTE 5 /* under --check: its state, and a share of its granule's object */

#define ADDRESS_BYTES 0x1p46 /* half of what Linux gives a process */

/* Under --timing-only. A block is shared if a copy for each rank would take so much, within the two bounds.
 */
#define ALL_COPIES_BYTES ((gsize)256 << 20)
#define LEAST_SHARED_BYTES ((gsize)4 << 10)
#define MOST_UNSHARED_BYTES ((gsize)1 << 20)
#define TIMED_RANK_BYTES 30e3
#define LEAST_FREE_BYTES 200e6
#define WATCH_US 20000

gsize ts_host_limits_shared_bytes(const TsExecutionSettings *settings)
{
    return CLAMP(ALL_COPIES_BYTES / settings->ranks, LEAST_SHARED_BYTES, MOST_UNSHARED_BYTES);
}

/* What a rank maps before its program has allocated anything, but for the stack of its MPE. */
static double rank_bytes(const TsExecutionSettings *settings)
{
    if (settings->timing_only)
        return TIMED_RANK_BYTES;
    const TsImage *image = settings->image;
    double ldm_bytes = ts_platform_machine(settings->platform)->ldm_bytes;
    double bytes = image->tables[TS_TABLE_CODE]->len + TS_SPARE_BYTES + (TS_CPES + 2) * 2 * ldm_bytes;
    if (image->tables[TS_TABLE_KERNELS]->len > 0)
        bytes += TS_CPES *
                 (TS_CPE_HOST_STACK_BYTES + (settings->check ? CHECK_BYTES_PER_LDM_BYTE * ldm_bytes : 0));
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++)
        bytes += (double)TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row)->bytes;
    return bytes;
}

gboolean ts_host_limits_fit(TsExecutionSettings *settings, GError **error)
{
    double ranks = (double)settings->ranks * settings->used_cgs,
           free_bytes = fmin(ts_host_free_address_bytes("/"), ADDRESS_BYTES);
    double fixed_bytes = SIMULATOR_BYTES + ranks * rank_bytes(settings);
    double stack_bytes = (free_bytes - fixed_bytes) * STACKS_SHARE / ranks;
    if (stack_bytes < LEAST_STACK_BYTES) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "this run needs %s of this computer's memory, and %s is free; " REMEDY,
                    ts_text_bytes(fixed_bytes + ranks * LEAST_STACK_BYTES / STACKS_SHARE).text,
                    ts_text_bytes(free_bytes).text);
        return FALSE;
    }
    settings->stack_is_cut = stack_bytes < (double)settings->host_stack_bytes;
    if (settings->stack_is_cut)
        settings->host_stack_bytes = (gsize)stack_bytes / LEAST_STACK_BYTES * LEAST_STACK_BYTES;
    return TRUE;
}

void ts_host_limits_watch(void)
{
    static gint64 looked_us;
    gint64 now_us = g_get_monotonic_time();
    if (now_us - looked_us < WATCH_US)
        return;
    looked_us = now_us;
    if (ts_host_free_bytes("/") < LEAST_FREE_BYTES)
        ts_fail(
            TS_ERROR_INPUT,
            "this computer has no memory left for the ranks' stacks and small blocks; use fewer --ranks, or "
            "put arrays in large blocks, which --timing-only shares");
}

void ts_host_limits_fail(const char *what)
{
    ts_fail(TS_ERROR_INPUT, "this computer has no memory left for %s; " REMEDY, what);
}
