/* The loads and stores that compiled code reports: a CPE's in main memory, the MPE's in new cache lines,
 * block copies, and under --check everything. Each call returns at the moment of the access, which the code
 * then makes, at the address that the register `reached` gives. */
#include "athread/access.h"

#include <math.h>
#include <string.h>

#include "athread/cache.h"
#include "athread/check.h"
#include "athread/clock.h"
#include "athread/data-cache.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/remote-ldm.h"
#include "athread/shared-ldm.h"
#include "athread/timing-only/watch.h"

#define WORD_BYTES 8 /* what the C library copies at a time */
#define MOVED_PIECE_BYTES 1024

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
    if (ts_is_remote_address(address))
        ts_fault(
            self, TS_ERROR_FAILED,
            "hands a call or a block copy an address in another CPE's LDM; use loads and stores, or RMA");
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

/* With no cache between. */
static void access_main_memory(TsProcessor *self, const char *address, gsize bytes, gboolean writes,
                               gboolean is_flag)
{
    self->polls_memory |= is_flag;
    if (ts_shared_ldm_holds(self->rank, address)) {
        ts_shared_ldm_access(self, address, bytes, writes);
        return;
    }
    refuse_other_ldm(self, address);
    gsize vector_bytes = ts_vector_bytes(ts_machine_of(self)); /* the most that one instruction moves */
    double began_s = ts_clock_begin_wait(self);
    for (gsize done = 0; done < bytes; done += vector_bytes) {
        ts_core_access_memory(self->core, NULL, (gint64)MIN(bytes - done, vector_bytes), writes);
        ts_site_of(self)->accesses++;
    }
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
    *self->rank->current = self; /* in case the access crashes */
}

static gboolean is_in_main_memory(const TsProcessor *self, const char *address)
{
    return !ts_ldm_holds(self, address, 1) && !is_on_host_stack(self, address);
}

static gboolean is_cached(TsProcessor *self, const char *address)
{
    if (address == NULL || !is_in_main_memory(self, address) || !ts_data_cache_serves(self, address))
        return FALSE;
    refuse_other_ldm(self, address);
    return TRUE;
}

/* The load or store of the present site, which is not in the LDM. */
static void load_or_store(TsProcessor *self, const char *address)
{
    const TsImageSite *site = ts_site_of(self)->row;
    gboolean is_flag = (site->flags & TS_SITE_VOLATILE) != 0;
    if (site->flags & TS_SITE_ATOMIC)
        ts_data_cache_step_aside(self, address);
    if ((site->flags & TS_SITE_ATOMIC) || !is_cached(self, address)) {
        access_main_memory(self, address, site->bytes, (site->flags & TS_SITE_WRITES) != 0, is_flag);
        return;
    }
    self->registers.reached = ts_data_cache_access(self, address);
    self->polls_memory |= is_flag;
}

static void access_from_cpe(TsProcessor *self, const char *address, const char *base, guint32 node)
{
    const TsImageSite *site = ts_site_of(self)->row;
    gboolean checks = self->registers.checks;
    if (ts_is_remote_address(address)) {
        self->registers.reached = ts_remote_ldm_access(self, address);
        return;
    }
    self->registers.reached = (char *)address;
    if (checks && (site->flags & TS_SITE_ALIGNED) && ((gsize)address & (site->bytes - 1)) != 0)
        ts_find(
            self, "unaligned vector",
            "uses a vector of %u B at an address that is no multiple of that; use simd_loadu and simd_storeu",
            site->bytes);
    if (ts_ldm_is_outer_stack(self, address)) {
        load_or_store(self, address);
        return;
    }
    if (checks && (site->flags & TS_SITE_VOLATILE) == 0 &&
        ts_ldm_is_plainly_right(self, address, site->bytes, base))
        return;
    if (!ts_ldm_holds(self, address, site->bytes) && (site->flags & TS_SITE_KNOWN_BASE) == 0) {
        if (is_on_host_stack(self, address))
            return;
        load_or_store(self, address);
    }
    if (checks)
        ts_check_access(self, address, base);
    else if (self->rank->execution->timing_only != NULL)
        ts_watch_access(self, address, node);
}

static gint64 add_atomically(TsProcessor *self, char *address, int bytes, gint64 amount, gboolean waits)
{
    if (ts_ldm_holds(self, address, 1) || (gsize)address % bytes != 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "adds atomically to a word that is not an aligned one in main memory");
    ts_data_cache_step_aside(self, address);
    access_main_memory(self, address, bytes, TRUE, TRUE);
    if (self->registers.checks)
        ts_check_addition(self, address, bytes, waits);
    if (self->rank->execution->timing_only != NULL)
        ts_watch_addition(self, address, bytes);
    if (bytes == sizeof(gint32))
        return __atomic_fetch_add((gint32 *)address, (gint32)amount, __ATOMIC_RELAXED);
    return __atomic_fetch_add((gint64 *)address, amount, __ATOMIC_RELAXED);
}

static gint64 fetch_and_add(TsProcessor *self, char *address, int bytes, gint64 amount)
{
    return add_atomically(self, address, bytes, amount, TRUE);
}

/* For a call whose result the program does not act on. */
static gint64 add(TsProcessor *self, char *address, int bytes, gint64 amount)
{
    return add_atomically(self, address, bytes, amount, FALSE);
}

/* A function of the C library is given this pointer, and may write through it. */
static void escape(TsProcessor *self, const char *address)
{
    const TsLdmObject *object = self->registers.checks ? ts_ldm_object_at(self, address) : NULL;
    if (object != NULL)
        ts_hazards_set_written(self->rank->hazards, self->core->id,
                               ts_region(address, self->registers.ldm + object->end - address), TRUE);
}

/* What the cache serves is left to the caller. */
static void touch_block(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    if (ts_ldm_holds(self, address, 1) && !ts_ldm_holds(self, address, bytes))
        ts_fault(self, TS_ERROR_FAILED, "copies or fills %s B, which go beyond the end of its LDM",
                 ts_text_count((gint64)bytes).text);
    if (is_in_main_memory(self, address) && !is_cached(self, address))
        access_main_memory(self, address, bytes, writes, FALSE);
}

/* After move_block(). If an end is in the cache, this makes the copy or the fill. It returns the bytes that
 * are left for the code to move. A copy goes a piece at a time, as a loop would, unless its ends overlap. */
static gsize move_cached(TsProcessor *self, char *to, const char *from, gsize bytes, int fill)
{
    if (bytes == 0 || !(is_cached(self, to) || is_cached(self, from)))
        return bytes;
    gboolean overlaps = from != NULL && (gsize)to - (gsize)from < bytes;
    gsize piece_bytes = overlaps ? bytes : MIN(bytes, MOVED_PIECE_BYTES);
    g_autofree char *buffer = memset(g_malloc(piece_bytes), fill, piece_bytes);
    for (gsize done = 0; done < bytes; done += piece_bytes) {
        gint64 count = (gint64)MIN(piece_bytes, bytes - done);
        if (is_cached(self, from))
            ts_data_cache_read(self, buffer, ts_region(from + done, count));
        else if (from != NULL)
            memcpy(buffer, from + done, count);
        if (is_cached(self, to))
            ts_data_cache_write(self, ts_region(to + done, count), buffer);
        else
            memcpy(to + done, buffer, count);
    }
    return 0;
}

/* ---- On the MPE ---- */

/* The code calls for a line that may not be in the first cache, and under --check for all. */
static void access_from_mpe(TsProcessor *self, const char *address, const char *base)
{
    ts_cache_access(self, address);
    if (self->registers.checks)
        ts_check_access(self, address, base);
}

/* ---- On both ---- */

void ts_access_block(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    if (self->core != NULL && is_cached(self, address))
        ts_data_cache_touch(self, ts_region(address, (gint64)bytes), writes);
    else if (self->core != NULL)
        touch_block(self, address, bytes, writes);
    else
        ts_cache_wait(self, ts_cache_sweep(self->rank->cache, address, bytes));
    ts_check_range(self, address, bytes, writes);
}

static void check_block(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    if (self->rank->execution->timing_only != NULL)
        ts_watch_block(self, to, from, bytes);
    else if (from == NULL)
        ts_check_range(self, to, bytes, TRUE);
    else if (self->registers.checks)
        ts_check_copy(self, to, from, bytes);
}

/* A copy, or a fill if there is no source. The MPE reaches its copy bandwidth within its first cache.
 */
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
        check_block(self, to, from, bytes);
        ts_clock_execute(self, ceil((double)bytes / WORD_BYTES) * round_cycles);
        return;
    }
    const TsMpe *mpe = self->rank->mpe;
    gint64 read_ticks = from != NULL ? ts_cache_sweep(self->rank->cache, from, bytes) : 0;
    gint64 write_ticks = ts_cache_sweep(self->rank->cache, to, bytes);
    ts_cache_wait(self, MAX(read_ticks, write_ticks));
    check_block(self, to, from, bytes);
    ts_clock_execute(self, (double)bytes / mpe->copy_bandwidth * mpe->clock_hz / (from != NULL ? 1 : 2));
}

const TsImport ts_access_imports[] = {
    TS_IMPORT("ts.access", access_from_cpe, TS_SIDE_CPE),
    TS_IMPORT("ts.cache", access_from_mpe, TS_SIDE_MPE),
    TS_IMPORT("ts.check", ts_check_access, TS_SIDE_BOTH),
    TS_IMPORT("ts.await", ts_check_await, TS_SIDE_CPE),
    TS_IMPORT("ts.block", move_block, TS_SIDE_BOTH),
    TS_IMPORT("ts.move_cached", move_cached, TS_SIDE_CPE),
    TS_IMPORT("ts.escape", escape, TS_SIDE_CPE),
    TS_IMPORT("ts.add", add, TS_SIDE_CPE),
    TS_IMPORT("ts.fetch_add", fetch_and_add, TS_SIDE_CPE),
    TS_IMPORT("__sw_fetch_add", fetch_and_add, TS_SIDE_CPE),
    {NULL},
};
