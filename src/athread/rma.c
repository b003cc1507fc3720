/* The SW26010-Pro's RMA, as include/pro/sw-transfers.h calls it. A request that the hardware would refuse, or
 * would carry out on the wrong bytes, ends the run. */
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/timing-only/watch.h"
#include "athread/transfers.h"

#define KIND "an RMA"
#define CALL_CYCLES 7 /* of six arguments and a branch. The measurements of rma-issue include those */

typedef struct {
    gboolean get;
    TsGroup others;
    char *local, *local_reply, *remote, *remote_reply;
    int bytes;
} Request;

/* ---- Faults ---- */

static TsGroup one_cpe(TsProcessor *self, int cpe)
{
    if (cpe < 0 || cpe >= TS_CPES)
        ts_fault(self, TS_ERROR_FAILED, "names CPE %d in an RMA; give 0 to %d", cpe, TS_CPES - 1);
    return TS_CPE_BIT(cpe);
}

static void check_buffer(TsProcessor *self, const char *what, const char *buffer, int bytes)
{
    ts_transfer_check_aligned(self, KIND, what, (gint64)buffer);
    ts_ldm_blame_allocation(self, buffer);
    ts_ldm_blame_stack(self, buffer);
    if (!ts_ldm_holds(self, buffer, 1))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts an RMA that is out of range: its %s is not in the LDM; name a variable that is "
                 "__thread_local or inside the function, or a block of ldm_malloc",
                 what);
    ts_transfer_check_end(self, KIND, buffer, bytes);
}

static void check_request(TsProcessor *self, const Request *request)
{
    ts_transfer_check_not_empty(self, KIND, request->bytes);
    ts_transfer_check_aligned(self, KIND, "length", request->bytes);
    check_buffer(self, "local address", request->local, request->bytes);
    check_buffer(self, "remote address", request->remote, request->bytes);
    if (!ts_is_no_reply(request->local_reply))
        ts_transfer_check_reply(self, KIND, "local reply word", request->local_reply);
    if (!ts_is_no_reply(request->remote_reply))
        ts_transfer_check_reply(self, KIND, "remote reply word", request->remote_reply);
}

/* Under --check. The two CPEs may have laid their LDMs out differently. */
static void check_remote_bounds(TsProcessor *self, const Request *request)
{
    TS_FOR_MEMBERS (id, request->others) {
        const TsProcessor *other = &self->rank->cpes[id];
        gint64 offset = request->remote - self->registers.ldm;
        const TsLdmObject *object = ts_ldm_object_at(other, other->registers.ldm + offset);
        if (object == NULL) {
            ts_find(self, "out of bounds",
                    "reaches LDM of CPE %d that belongs to no variable and no block; both CPEs must have the "
                    "buffer at one offset, from a barrier before the RMA until its remote reply",
                    (int)id);
            return;
        }
        if (offset + request->bytes > object->end) {
            g_autofree char *name = ts_ldm_describe(other, other->registers.ldm + offset);
            ts_find(self, "out of bounds", "reaches bytes %s to %s of %s in CPE %d, which has %s",
                    ts_text_count(offset - object->begin).text,
                    ts_text_count(offset - object->begin + request->bytes - 1).text, name, (int)id,
                    ts_text_count(object->end - object->begin).text);
            return;
        }
    }
}

/* ---- Requests ---- */

static int start(TsProcessor *self, Request request)
{
    double began_s = ts_clock_begin_wait(self);
    check_request(self, &request);
    TsRma rma = {.get = request.get,
                 .others = request.others,
                 .bytes = request.bytes,
                 .call_cycles = CALL_CYCLES,
                 .local = ts_region(request.local, request.bytes),
                 .remote = ts_region(request.remote, request.bytes),
                 .local_reply = ts_reply_word(request.local_reply),
                 .remote_reply = ts_reply_word(request.remote_reply),
                 .ldm_pitch_bytes = (gint64)self->rank->execution->ldm_pitch_bytes};
    if (self->rank->execution->timing_only != NULL)
        ts_watch_rma(self, &rma);
    TsRmaTicket ticket = ts_core_rma(self->core, &rma);
    if (self->registers.checks) {
        ts_ldm_check_bounds(self, rma.local, request.local, TRUE);
        check_remote_bounds(self, &request);
    }
    if (rma.local_reply == NULL)
        ts_core_rma_wait(self->core, ticket);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
    return 0;
}

static int get(TsProcessor *self, char *local, char *local_reply, int bytes, int cpe, char *remote,
               char *remote_reply)
{
    return start(self, (Request){TRUE, one_cpe(self, cpe), local, local_reply, remote, remote_reply, bytes});
}

static int cast(TsProcessor *self, char *local, char *local_reply, int bytes, TsGroup cpes, char *remote,
                char *remote_reply)
{
    return start(self, (Request){FALSE, cpes, local, local_reply, remote, remote_reply, bytes});
}

static int put(TsProcessor *self, char *local, char *local_reply, int bytes, int cpe, char *remote,
               char *remote_reply)
{
    return cast(self, local, local_reply, bytes, one_cpe(self, cpe), remote, remote_reply);
}

/* ---- Waits ---- */

static int await_reply(TsProcessor *self, const guint32 *word, int count)
{
    return ts_transfer_await(self, TS_DELAY_REGISTER, word, count);
}

static int receive(TsProcessor *self, int from)
{
    double began_s = ts_clock_begin_wait(self);
    ts_core_rma_receive(self->core, ts_group_first(one_cpe(self, from)));
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
    return 0;
}

static int await_all(TsProcessor *self)
{
    double began_s = ts_clock_begin_wait(self);
    ts_core_rma_wait_all(self->core);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
    return 0;
}

/* ---- Reductions ---- */

/* The numbers are those of include/pro/sw-collectives.h, which carries the reduction out. */
static void check_reduction(TsProcessor *self, int count, int type, int op, int room)
{
    const int kinds = 6, operations = 7, most_lanes = 16;
    if (type / 8 < 1 || type / 8 > most_lanes || type % 8 >= kinds)
        ts_fault(self, TS_ERROR_FAILED, "reduces values of type %d; give one such as CRTS_double", type);
    if (op < 0 || op >= operations)
        ts_fault(self, TS_ERROR_FAILED, "reduces by operation %d; give one such as OP_add", op);
    if (count < 0 || room < 1)
        ts_fault(self, TS_ERROR_FAILED,
                 "reduces %d values with a scratch buffer of %d; that buffer must hold at least one", count,
                 room);
}

const TsImport ts_rma_imports[] = {
    TS_IMPORT("__sw_rma_get", get, TS_SIDE_CPE),
    TS_IMPORT("__sw_rma_put", put, TS_SIDE_CPE),
    TS_IMPORT("__sw_rma_cast", cast, TS_SIDE_CPE),
    TS_IMPORT("__sw_rma_wait", await_reply, TS_SIDE_CPE),
    TS_IMPORT("__sw_rma_receive", receive, TS_SIDE_CPE),
    TS_IMPORT("__sw_rma_wait_all", await_all, TS_SIDE_CPE),
    TS_IMPORT("__sw_check_reduction", check_reduction, TS_SIDE_CPE),
    {NULL},
};
