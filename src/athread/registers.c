/* Register messages, barriers, and the control registers that a CPE can read. */
#include "athread/clock.h"
#include "athread/faults.h"

#define DESTINATION_MASK 0xf

enum {
    ROW_SCOPE,
    COLUMN_SCOPE,
    ARRAY_SCOPE,
    PAIR_SCOPE
};

enum {
    STATUS_ID = 0,
    STATUS_ROW = 1,
    STATUS_COLUMN = 2,
    STATUS_CYCLES = 4,
    STATUS_LAST_COUNTER = 8,
    STATUS_ROW_QUEUE_EMPTY = 0x34,
    STATUS_COLUMN_QUEUE_EMPTY = 0x35,
    STATUS_SEND_QUEUE_FULL = 0x36,
};

/* Begins a call that needs the register buses. */
static double begin_on_bus(TsProcessor *self)
{
    if (ts_has_pro_interface(ts_machine_of(self)))
        ts_fault(
            self, TS_ERROR_FAILED,
            "uses the register buses, which the SW26010-Pro does not have; use RMA, such as CRTS_rma_iput");
    return ts_clock_begin_wait(self);
}

static void put(TsProcessor *self, TsAxis axis, int to)
{
    double began_s = begin_on_bus(self);
    ts_core_put(self->core, axis, to & DESTINATION_MASK, self->registers.message,
                sizeof self->registers.message);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}

static void get(TsProcessor *self, TsAxis axis)
{
    double began_s = begin_on_bus(self);
    ts_core_get(self->core, axis, self->registers.message, sizeof self->registers.message);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}

/* The mask marks columns of the caller's row, or rows of its column. */
static void meet(TsProcessor *self, TsAxis axis, int mask)
{
    TsGroup group = ts_line_members(self->core->id, axis, mask & TS_WHOLE_LINE);
    if ((group & TS_CPE_BIT(self->core->id)) == 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "comes to a %s barrier whose mask, 0x%02x, leaves it out; only the marked CPEs may call it",
                 axis == TS_AXIS_ROW ? "row" : "column", mask & 0xff);
    ts_core_barrier(self->core, group);
}

static void meet_partner(TsProcessor *self, int partner)
{
    if (partner < 0 || partner >= TS_CPES)
        ts_fault(self, TS_ERROR_FAILED, "comes to a barrier with CPE %d; give 0 to %d", partner, TS_CPES - 1);
    ts_core_barrier(self->core, TS_CPE_BIT(self->core->id) | TS_CPE_BIT(partner));
}

static int barrier(TsProcessor *self, int scope, int mask)
{
    if (scope < ROW_SCOPE || scope > (ts_has_pro_interface(ts_machine_of(self)) ? PAIR_SCOPE : ARRAY_SCOPE))
        ts_fault(self, TS_ERROR_FAILED,
                 "gives athread_syn the scope %d; use ROW_SCOPE, COL_SCOPE or ARRAY_SCOPE", scope);
    double began_s = ts_clock_begin_wait(self);
    if (scope == PAIR_SCOPE)
        meet_partner(self, mask);
    if (scope == COLUMN_SCOPE || scope == ARRAY_SCOPE)
        meet(self, TS_AXIS_COLUMN, mask);
    if (scope == ROW_SCOPE || scope == ARRAY_SCOPE)
        meet(self, TS_AXIS_ROW, scope == ARRAY_SCOPE ? mask >> TS_MESH_SIDE : mask);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
    return 0;
}

static gboolean queue_status(TsProcessor *self, gint64 number)
{
    TsCore *core = self->core;
    double began_s = begin_on_bus(self);
    gboolean status;
    if (number == STATUS_SEND_QUEUE_FULL)
        status = !ts_core_can_put(core, TS_AXIS_ROW) || !ts_core_can_put(core, TS_AXIS_COLUMN);
    else
        status = !ts_core_can_get(core, number == STATUS_ROW_QUEUE_EMPTY ? TS_AXIS_ROW : TS_AXIS_COLUMN);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
    return status;
}

static gint64 read_status(TsProcessor *self, gint64 number)
{
    switch (number) {
    case STATUS_ID:
        return self->core->id;
    case STATUS_ROW:
        return self->core->id / TS_MESH_SIDE;
    case STATUS_COLUMN:
        return self->core->id % TS_MESH_SIDE;
    case STATUS_ROW_QUEUE_EMPTY:
    case STATUS_COLUMN_QUEUE_EMPTY:
    case STATUS_SEND_QUEUE_FULL:
        return queue_status(self, number);
    default:
        if (number <= STATUS_CYCLES || number > STATUS_LAST_COUNTER)
            ts_fault(self, TS_ERROR_FAILED,
                     "reads control register 0x%x, which is not simulated; rcsr takes 0 to 2, 4 to 8, and "
                     "0x34 to 0x36",
                     (unsigned)number);
        return 0; /* an event counter */
    }
}

const TsImport ts_register_imports[] = {
    TS_IMPORT("ts.put", put, TS_SIDE_CPE),
    TS_IMPORT("ts.get", get, TS_SIDE_CPE),
    TS_IMPORT("ts.barrier", barrier, TS_SIDE_CPE),
    TS_IMPORT("athread_syn", barrier, TS_SIDE_CPE),
    TS_IMPORT("ts.status", read_status, TS_SIDE_CPE),
    {NULL},
};
