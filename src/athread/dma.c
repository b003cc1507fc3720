/* DMA, by athread_get() and athread_put(), by a descriptor, or by the SW26010-Pro's calls. A request that the
 * hardware would refuse ends the run. */
#include <sys/mman.h>
#include <unistd.h>

#include "athread/blocks.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/holds.h"
#include "athread/ldm.h"
#include "athread/timing-only/watch.h"
#include "athread/transfers.h"

#define KIND "a DMA"
#define NO_REPLY_OFFSET 0x7fffff

enum {
    PE_MODE,
    BCAST_MODE,
    COLUMN_MODE /* the SW26010-Pro's broadcast */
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

static void check_mode(TsProcessor *self, const Request *request)
{
    gboolean is_pro = ts_has_pro_interface(ts_machine_of(self));
    if (request->mode != PE_MODE && (request->put || request->mode != (is_pro ? COLUMN_MODE : BCAST_MODE)))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA in mode %d, which is not supported; use PE_MODE, with a stride for each CPE's "
                 "share, or %s for a get",
                 request->mode, is_pro ? "CRTS_dma_ibcast" : "BCAST_MODE");
}

static void check_fields(TsProcessor *self, const Request *request)
{
    if (request->bytes < 0 || request->gap_bytes < 0 || request->block_bytes < 0 ||
        (request->gap_bytes > 0 && request->block_bytes == 0))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA that is out of range: %s B in blocks of %s B, with gaps of %s B",
                 ts_text_count(request->bytes).text, ts_text_count(request->block_bytes).text,
                 ts_text_count(request->gap_bytes).text);
    ts_transfer_check_aligned(self, KIND, "address in main memory", (gint64)request->memory);
    ts_transfer_check_aligned(self, KIND, "address in LDM", (gint64)request->ldm);
    ts_transfer_check_aligned(self, KIND, "length", request->bytes);
    ts_transfer_check_aligned(self, KIND, "block size", request->block_bytes);
    ts_transfer_check_aligned(self, KIND, "stride", request->gap_bytes);
}

static void check_ldm_side(TsProcessor *self, const Request *request)
{
    ts_ldm_blame_allocation(self, request->ldm);
    ts_ldm_blame_stack(self, request->ldm);
    if (!ts_ldm_holds(self, request->ldm, 1))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a DMA that is out of range: its LDM side is not in the LDM; %s",
                 ts_ldm_holds(self, request->memory, 1)
                     ? "the two addresses are swapped"
                     : "declare the buffer __thread_local, or take it from ldm_malloc");
    ts_transfer_check_end(self, KIND, request->ldm, request->bytes);
    if (!ts_is_no_reply(request->reply) || request->mode == COLUMN_MODE)
        ts_transfer_check_reply(self, KIND, "reply word", request->reply);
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
    if (excess > (request->put ? (gint64)(block->name != NULL ? TS_HEAP_SLACK_BYTES : block->slack_bytes)
                               : (gint64)execution->ldm_bytes) ||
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

static TsGroup receivers_of(const TsProcessor *self, const Request *request)
{
    if (request->mode == COLUMN_MODE)
        return ts_line_members(self->core->id, TS_AXIS_COLUMN, TS_WHOLE_LINE);
    TsGroup group = 0;
    for (int row = 0; request->mode == BCAST_MODE && row < TS_MESH_SIDE; row++)
        if (request->rows >> row & 1)
            group |= (TsGroup)0xff << row * TS_MESH_SIDE;
    return group;
}

static int start(TsProcessor *self, Request request)
{
    double began_s = ts_clock_begin_wait(self);
    if (request.gap_bytes == 0)
        request.block_bytes = MAX(request.bytes, TS_TRANSFER_UNIT_BYTES);
    if (request.bytes == 0) {
        /* It only raises its reply, wherever its addresses point. */
        request.memory = request.ldm = self->registers.ldm;
        request.block_bytes = TS_TRANSFER_UNIT_BYTES;
    }
    check_mode(self, &request);
    check_fields(self, &request);
    check_ldm_side(self, &request);
    TsDma dma = {
        .put = request.put,
        .address = (guint64)request.memory,
        .bytes = request.bytes,
        .block_bytes = request.block_bytes,
        .pitch_bytes = request.block_bytes + request.gap_bytes,
        .ldm = ts_region(request.ldm, request.bytes),
        .reply = ts_reply_word(request.reply),
        .receivers = receivers_of(self, &request),
        .ldm_pitch_bytes = (gint64)self->rank->execution->ldm_pitch_bytes,
        .tells_receivers = request.mode == COLUMN_MODE,
    };
    dma.memory = (TsRegion){.data = request.memory,
                            .bytes = dma.bytes,
                            .block_bytes = dma.block_bytes,
                            .pitch_bytes = dma.pitch_bytes};
    if (request.bytes > 0)
        check_memory_side(self, &request, ts_region_extent(dma.memory));
    if (self->rank->execution->timing_only != NULL)
        ts_watch_dma(self, &dma);
    TsDmaTicket ticket = ts_core_dma(self->core, &dma);
    profile(self, &dma, ticket);
    ts_holds_check(self, dma.memory, dma.put);
    if (dma.reply == NULL)
        ts_core_dma_wait(self->core, ticket);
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

/* ---- The SW26010-Pro's calls, as include/pro/sw-transfers.h makes them ---- */

static int get_to(TsProcessor *self, char *ldm, char *memory, int bytes, int block, int gap, char *reply)
{
    ts_transfer_check_not_empty(self, KIND, bytes);
    return get(self, PE_MODE, memory, ldm, bytes, reply, 0, gap, block);
}

static int get_to_column(TsProcessor *self, char *ldm, char *memory, int bytes, int block, int gap,
                         char *reply)
{
    ts_transfer_check_not_empty(self, KIND, bytes);
    return get(self, COLUMN_MODE, memory, ldm, bytes, reply, 0, gap, block);
}

static int put_to(TsProcessor *self, char *memory, char *ldm, int bytes, int block, int gap, char *reply)
{
    ts_transfer_check_not_empty(self, KIND, bytes);
    return put(self, PE_MODE, ldm, memory, bytes, reply, gap, block);
}

static int await_reply(TsProcessor *self, const guint32 *word, int count)
{
    return ts_transfer_await(self, TS_DELAY_DMA, word, count);
}

/* ---- Descriptors ---- */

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
    TS_IMPORT("__sw_dma_get", get_to, TS_SIDE_CPE),
    TS_IMPORT("__sw_dma_column", get_to_column, TS_SIDE_CPE),
    TS_IMPORT("__sw_dma_put", put_to, TS_SIDE_CPE),
    TS_IMPORT("__sw_dma_wait_value", await_reply, TS_SIDE_CPE),
    {NULL},
};
