/* DMA, by athread_get() and athread_put() or by a descriptor. A request that the hardware would refuse ends
 * the run. */
#include <sys/mman.h>
#include <unistd.h>

#include "athread/blocks.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/holds.h"
#include "athread/ldm.h"
#include "athread/timing-only/watch.h"

#define UNIT_BYTES 4 /* addresses and sizes are multiples of this */
#define NO_REPLY_OFFSET 0x7fffff

enum {
    PE_MODE,
    BCAST_MODE
};

enum {
    DMA_PUT,
    DMA_GET,
    DMA_BARRIER = 5
};

typedef struct {
    gboolean put;
    int mode, rows;
    char *memory, *ldm, *reply;
    gint64 bytes, block_bytes, gap_bytes;
} Request;

/* ---- Faults ---- */

static void check_aligned(TsProcessor *self, const char *what, gint64 value)
{
    if (value % UNIT_BYTES != 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a misaligned DMA: its %s is %d beyond a multiple of %d B; round it up or down", what,
                 (int)(value & (UNIT_BYTES - 1)), UNIT_BYTES);
}

static void check_fields(TsProcessor *self, const Request *request)
{
    if (request->mode != PE_MODE && (request->mode != BCAST_MODE || request->put))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA in mode %d, which is not supported; use PE_MODE, with a stride for each CPE's "
                 "share, or BCAST_MODE for a get",
                 request->mode);
    if (request->bytes < 0 || request->gap_bytes < 0 || request->block_bytes < 0 ||
        (request->gap_bytes > 0 && request->block_bytes == 0))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA that is out of range: %s B in blocks of %s B, with gaps of %s B",
                 ts_text_count(request->bytes).text, ts_text_count(request->block_bytes).text,
                 ts_text_count(request->gap_bytes).text);
    check_aligned(self, "address in main memory", (gint64)request->memory);
    check_aligned(self, "address in LDM", (gint64)request->ldm);
    check_aligned(self, "reply word", (gint64)request->reply);
    check_aligned(self, "length", request->bytes);
    check_aligned(self, "block size", request->block_bytes);
    check_aligned(self, "stride", request->gap_bytes);
}

static void check_ldm_side(TsProcessor *self, const Request *request)
{
    ts_ldm_blame_allocation(self, request->ldm);
    if (!ts_ldm_holds(self, request->ldm, 1))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA that is out of range: its LDM side is not in the LDM; %s",
                 ts_ldm_holds(self, request->memory, 1)
                     ? "the two addresses are swapped"
                     : "declare the buffer __thread_local, or take it from ldm_malloc");
    if (!ts_ldm_holds(self, request->ldm, request->bytes))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA that is out of range: %s B at offset %s pass the end of the %s B LDM",
                 ts_text_count(request->bytes).text, ts_text_count(request->ldm - self->registers.ldm).text,
                 ts_text_count((gint64)self->rank->execution->ldm_bytes).text);
    if (!ts_ldm_holds(self, request->reply, sizeof(guint32)))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA whose reply word is not in the LDM; declare that word __thread_local or "
                 "inside the function");
    if (self->rank->hazards != NULL && request->bytes > 0)
        ts_ldm_check_bounds(self, ts_region(request->ldm, request->bytes), request->ldm, TRUE);
}

static gboolean is_mapped(const char *begin, gint64 bytes)
{
    gsize head = (gsize)begin % sysconf(_SC_PAGESIZE);
    return msync((char *)begin - head, head + bytes, MS_ASYNC) == 0;
}

/* A get may read a little too far, as it may on the machine. A put that leaves its block would damage the
 * simulator. */
static void check_memory_side(TsProcessor *self, const Request *request, gint64 extent)
{
    const TsExecution *execution = self->rank->execution;
    if ((gsize)(request->memory - self->rank->ldms) < TS_CPES * execution->ldm_pitch_bytes)
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA that is out of range: both of its addresses are in LDM; copy with a loop or "
                 "memcpy");
    const TsMemoryBlock *block = ts_block_at(execution, request->memory);
    gint64 first = block != NULL ? request->memory - block->begin : 0,
           excess = block != NULL ? first + extent - (gint64)block->bytes : 0;
    if (block != NULL && excess <= 0)
        return;
    const char *stack_top = self->rank->host.host_stack_top;
    if (request->memory + extent <= stack_top &&
        (gsize)(stack_top - request->memory) < execution->settings.host_stack_bytes)
        return;
    if (block == NULL) {
        if (!is_mapped(request->memory, extent))
            ts_fault(self, TS_ERROR_FAILED, "starts a DMA that is out of range: %s",
                     (gsize)request->memory < execution->ldm_bytes
                         ? "its address in main memory is null, or nearly"
                         : "its address in main memory belongs to no variable and no block");
        return;
    }
    g_autofree char *name = ts_block_describe(execution, request->memory);
    g_autofree char *text = g_strdup_printf(
        "%s bytes %s to %s of %s, which has %s", request->put ? "writes" : "reads", ts_text_count(first).text,
        ts_text_count(first + extent - 1).text, name, ts_text_count((gint64)block->bytes).text);
    if (excess > (request->put ? TS_HEAP_SLACK_BYTES : (gint64)execution->ldm_bytes) ||
        !is_mapped(request->memory, extent))
        ts_fault(self, TS_ERROR_FAILED, "starts a DMA that is out of range: it %s", text);
    if (self->rank->hazards != NULL)
        ts_find(self, "out of bounds", "%s", text);
}

/* ---- Requests ---- */

static void profile(TsProcessor *self, const TsDma *dma, TsDmaTicket ticket)
{
    const TsMachine *machine = ts_machine_of(self);
    gint64 line = (gint64)machine->dma_transaction_bytes;
    TsProgramSite *site = ts_site_of(self);
    site->dma.requests++;
    site->dma.bytes += dma->bytes;
    site->dma.blocks += ts_region_blocks(dma->memory);
    site->dma.unaligned +=
        dma->address % line != 0 || (dma->block_bytes < dma->bytes && dma->pitch_bytes % line != 0);
    site->dma.lost_s += ticket.controller_s - dma->bytes / machine->dma_bandwidth;
}

static TsGroup cpes_of_rows(int rows)
{
    TsGroup group = 0;
    for (int row = 0; row < TS_MESH_SIDE; row++)
        if (rows >> row & 1)
            group |= (TsGroup)0xff << row * TS_MESH_SIDE;
    return group;
}

static int start(TsProcessor *self, Request request)
{
    double began_s = ts_clock_begin_wait(self);
    if (request.gap_bytes == 0)
        request.block_bytes = MAX(request.bytes, UNIT_BYTES);
    if (request.bytes == 0) {
        /* It only raises its reply, wherever its addresses point. */
        request.memory = request.ldm = self->registers.ldm;
        request.block_bytes = UNIT_BYTES;
    }
    check_fields(self, &request);
    check_ldm_side(self, &request);
    TsDma dma = {
        .put = request.put,
        .address = (guint64)request.memory,
        .bytes = request.bytes,
        .block_bytes = request.block_bytes,
        .pitch_bytes = request.block_bytes + request.gap_bytes,
        .ldm = ts_region(request.ldm, request.bytes),
        .reply = (guint32 *)request.reply,
        .receivers = request.mode == BCAST_MODE ? cpes_of_rows(request.rows) : 0,
        .ldm_pitch_bytes = (gint64)self->rank->execution->ldm_pitch_bytes,
    };
    dma.memory = (TsRegion){.data = request.memory,
                            .bytes = dma.bytes,
                            .block_bytes = dma.block_bytes,
                            .pitch_bytes = dma.pitch_bytes};
    if (request.bytes > 0)
        check_memory_side(self, &request, ts_region_extent(dma.memory));
    if (self->rank->execution->timing_only != NULL)
        ts_watch_dma(self, &dma);
    profile(self, &dma, ts_core_dma(self->core, &dma));
    ts_holds_check(self, dma.memory, dma.put);
    ts_clock_end_wait(self, TS_DELAY_DMA, began_s);
    return 0;
}

static int get(TsProcessor *self, int mode, char *memory, char *ldm, int bytes, char *reply, int rows,
               int gap, int block)
{
    return start(self, (Request){.mode = mode,
                                 .rows = rows,
                                 .memory = memory,
                                 .ldm = ldm,
                                 .reply = reply,
                                 .bytes = bytes,
                                 .block_bytes = block,
                                 .gap_bytes = gap});
}

static int put(TsProcessor *self, int mode, char *ldm, char *memory, int bytes, char *reply, int gap,
               int block)
{
    return start(self, (Request){.put = TRUE,
                                 .mode = mode,
                                 .memory = memory,
                                 .ldm = ldm,
                                 .reply = reply,
                                 .bytes = bytes,
                                 .block_bytes = block,
                                 .gap_bytes = gap});
}

static void barrier(TsProcessor *self)
{
    double began_s = ts_clock_begin_wait(self);
    ts_core_dma_wait_all(self->core);
    ts_clock_end_wait(self, TS_DELAY_DMA, began_s);
}

/* The descriptor is in the message register. include/dma.h sets these fields. */
static gint64 field(const TsProcessor *self, int first_bit, int bits)
{
    return (gint64)(self->registers.message[first_bit / 64] >> first_bit % 64 & (((guint64)1 << bits) - 1));
}

static void start_by_descriptor(TsProcessor *self, char *memory, char *ldm)
{
    gint64 operation = field(self, 56, 4), reply = field(self, 64, 23);
    if (operation == DMA_BARRIER) {
        barrier(self);
        return;
    }
    if (operation != DMA_GET && operation != DMA_PUT)
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA with operation %d; set DMA_GET or DMA_PUT with dma_set_op", (int)operation);
    if (field(self, 87, 1) == 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA whose descriptor has no reply word; set one with dma_set_reply");
    start(self, (Request){.put = operation == DMA_PUT,
                          .mode = (int)field(self, 60, 4),
                          .rows = (int)field(self, 88, 8),
                          .memory = memory,
                          .ldm = ldm,
                          .reply = reply != NO_REPLY_OFFSET ? self->registers.ldm + reply : NULL,
                          .bytes = field(self, 0, 24),
                          .block_bytes = field(self, 32, 20),
                          .gap_bytes = field(self, 96, 32)});
}

const TsImport ts_dma_imports[] = {
    TS_IMPORT("athread_get", get, TS_SIDE_CPE),
    TS_IMPORT("athread_put", put, TS_SIDE_CPE),
    TS_IMPORT("athread_dma_barrier", barrier, TS_SIDE_CPE),
    TS_IMPORT("ts.dma", start_by_descriptor, TS_SIDE_CPE),
    {NULL},
};
