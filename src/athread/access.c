/* The loads and stores that compiled code reports: a CPE's in main memory, the MPE's in new cache lines,
 * block copies, and under --check everything. Each call returns at the moment of the access, which the code
 * then makes. */
#include <math.h>

#include "athread/cache.h"
#include "athread/check.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"

#define WORD_BYTES 8 /* what the C library copies at a time */
#define UNMATCHABLE ((gsize)1 << 63)

/* ---- On a CPE ---- */

/* Arguments that the host passes in memory are on the fiber's stack. They stand for registers. */
static gboolean is_on_host_stack(const TsProcessor *self, const char *address)
{
    return address >= (const char *)__builtin_frame_address(0) && address < self->host_stack_top;
}

static void refuse_other_ldm(TsProcessor *self, const char *address)
{
    const TsExecution *execution = self->rank->execution;
    ts_ldm_blame_allocation(self, address);
    gsize offset = (gsize)address - (gsize)self->rank->ldms;
    if (offset >= TS_CPES * execution->ldm_pitch_bytes)
        return;
    if (offset % execution->ldm_pitch_bytes >= execution->ldm_bytes)
        ts_fault(self, TS_ERROR_FAILED,
                 "uses an address outside its LDM; an index has gone beyond its array");
    ts_fault(
        self, TS_ERROR_FAILED,
        "uses a pointer into the LDM of CPE %d; a variable that holds such a pointer must be __thread_local",
        (int)(offset / execution->ldm_pitch_bytes));
}

static void access_main_memory(TsProcessor *self, const char *address, gsize bytes, gboolean writes,
                               gboolean is_flag)
{
    refuse_other_ldm(self, address);
    gsize vector_bytes = ts_vector_bytes(ts_machine_of(self)); /* the most that one instruction moves */
    double began_s = ts_clock_begin_wait(self);
    for (gsize done = 0; done < bytes; done += vector_bytes) {
        ts_core_access_memory(self->core, is_flag ? NULL : address + done,
                              (gint64)MIN(bytes - done, vector_bytes), writes);
        ts_site_of(self)->accesses++;
    }
    if (is_flag && self->rank->hazards != NULL)
        ts_check_flag(self, address, TRUE, writes);
    self->polls_memory |= is_flag;
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
    *self->rank->current = self; /* in case the access crashes */
}

static void check_ldm(TsProcessor *self, const char *address, gsize bytes, const char *base,
                      TsSiteFlags flags)
{
    self->core->site = &ts_site_of(self)->site;
    if (ts_ldm_check_bounds(self, address, bytes, base, (flags & TS_SITE_KNOWN_BASE) != 0))
        ts_hazards_touch_ldm(self->rank->hazards, self->core, ts_region(address, (gint64)bytes),
                             (flags & TS_SITE_WRITES) != 0);
}

static void access_from_cpe(TsProcessor *self, const char *address, const char *base)
{
    const TsImageSite *site = ts_site_of(self)->row;
    gboolean checks = self->rank->hazards != NULL;
    if (checks && (site->flags & TS_SITE_ALIGNED) && ((gsize)address & (site->bytes - 1)) != 0)
        ts_find(
            self, ts_site_of(self), "unaligned vector",
            "uses a vector of %u B at an address that is no multiple of that; use simd_loadu and simd_storeu",
            site->bytes);
    if (checks && ts_ldm_is_plainly_right(self, address, site->bytes, base))
        return;
    if (ts_ldm_holds(self, address, site->bytes) || (site->flags & TS_SITE_KNOWN_BASE)) {
        if (checks)
            check_ldm(self, address, site->bytes, base, site->flags);
    } else if (!is_on_host_stack(self, address)) {
        access_main_memory(self, address, site->bytes, (site->flags & TS_SITE_WRITES) != 0,
                           (site->flags & TS_SITE_VOLATILE) != 0);
    }
}

static gint64 fetch_and_add(TsProcessor *self, char *address, int bytes, gint64 amount)
{
    if (ts_ldm_holds(self, address, 1) || (gsize)address % bytes != 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "adds atomically to a word that is not an aligned one in main memory");
    access_main_memory(self, address, bytes, TRUE, TRUE);
    if (bytes == sizeof(gint32))
        return __atomic_fetch_add((gint32 *)address, (gint32)amount, __ATOMIC_RELAXED);
    return __atomic_fetch_add((gint64 *)address, amount, __ATOMIC_RELAXED);
}

/* A function of the C library is given this pointer, and may write through it. */
static void escape(TsProcessor *self, const char *address)
{
    if (self->rank->hazards != NULL)
        ts_hazards_assume_written(self->rank->hazards, self->core->id, ts_ldm_rest_of_object(self, address));
}

static void touch_block(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    if (ts_ldm_holds(self, address, 1) && !ts_ldm_holds(self, address, bytes))
        ts_fault(self, TS_ERROR_FAILED, "copies or fills %s B, which go beyond the end of its LDM",
                 ts_text_count((gint64)bytes).text);
    if (!ts_ldm_holds(self, address, 1) && !is_on_host_stack(self, address))
        access_main_memory(self, address, bytes, writes, FALSE);
    else if (self->rank->hazards != NULL && ts_ldm_holds(self, address, 1))
        check_ldm(self, address, bytes, address, writes ? TS_SITE_WRITES : 0);
}

/* ---- On the MPE ---- */

static void wait_for_memory(TsProcessor *self, double seconds)
{
    double began_s = ts_clock_begin_wait(self);
    ts_mpe_spend(self->rank->mpe, TS_TIME_COMPUTE, seconds * self->rank->mpe->slowdown);
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
}

static gboolean may_race(const TsProgramRank *rank)
{
    return rank->hazards != NULL && rank->spawn.function != NULL;
}

/* The code calls again once it leaves the line that is stored in `last_line`. Under --check that matches
 * none. */
static void access_from_mpe(TsProcessor *self, const char *address, gsize *last_line)
{
    TsProgramRank *rank = self->rank;
    const TsImageSite *site = ts_site_of(self)->row;
    gsize line = (gsize)address >> TS_CACHE_LINE_SHIFT;
    double wait_s = *last_line != (line | UNMATCHABLE) ? ts_cache_touch(rank->cache, address) : 0;
    *last_line = rank->execution->settings.check ? line | UNMATCHABLE : line;
    if (wait_s > 0)
        wait_for_memory(self, wait_s);
    if (may_race(rank))
        ts_check_note_mpe_access(rank, address, site->bytes, (site->flags & TS_SITE_WRITES) != 0);
}

static double stream_block(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    double wait_s = 0;
    for (gsize done = 0; done < bytes; done += 1 << TS_CACHE_LINE_SHIFT)
        wait_s += ts_cache_touch(self->rank->cache, address + done);
    if (may_race(self->rank))
        ts_check_note_mpe_access(self->rank, address, bytes, writes);
    return wait_s;
}

/* ---- On both ---- */

/* A copy, or a fill if there is no source. The MPE's library moves vectors, and overlaps that with its
 * misses. */
static void move_block(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    const TsLibraryPrices *prices = &self->rank->execution->prices;
    double round_cycles = from != NULL ? prices->copy_cycles : prices->fill_cycles;
    if (bytes == 0)
        return;
    if (bytes > ts_machine_of(self)->memory_bytes * TS_CPES)
        ts_fault(self, TS_ERROR_FAILED, "copies or fills %s B; the size is wrong",
                 ts_text_count((gint64)bytes).text);
    if (self->core != NULL) {
        if (from != NULL)
            touch_block(self, from, bytes, FALSE);
        touch_block(self, to, bytes, TRUE);
        ts_clock_execute(self, ceil((double)bytes / WORD_BYTES) * round_cycles);
        return;
    }
    double cycles = ceil((double)bytes / (double)ts_vector_bytes(ts_machine_of(self))) * round_cycles;
    double wait_s =
        (from != NULL ? stream_block(self, from, bytes, FALSE) : 0) + stream_block(self, to, bytes, TRUE);
    ts_clock_execute(self, cycles);
    wait_for_memory(self, fmax(wait_s - cycles / self->rank->mpe->clock_hz, 0));
}

const TsImport ts_access_imports[] = {
    TS_IMPORT("ts.access", access_from_cpe, TS_SIDE_CPE),
    TS_IMPORT("ts.cache", access_from_mpe, TS_SIDE_MPE),
    TS_IMPORT("ts.block", move_block, TS_SIDE_BOTH),
    TS_IMPORT("ts.escape", escape, TS_SIDE_CPE),
    TS_IMPORT("ts.fetch_add", fetch_and_add, TS_SIDE_CPE),
    TS_IMPORT("__sw_fetch_add", fetch_and_add, TS_SIDE_CPE),
    {NULL},
};
