/* Each copy ends where protected pages begin. Before it, and between its rows, lies a pattern that must
 * survive. */
#include "replay/check/fences.h"

#include <string.h>
#include <sys/mman.h>

#include "replay/check/traps.h"

#define TRAP_BYTES (1 << 20) /* also the unit in which room grows */
#define LEAD_BYTES 256
#define PATTERN 0xfe /* a huge negative number of any type, so that reading it shows too */

#define KEEP_INSIDE "keep to its rows and columns, which are `stride` apart"

typedef struct {
    char *start;
    gsize room_bytes; /* before the trap */
    TsTrap trap;
} Slot;

typedef struct TsFences {
    Slot slots[TS_MAX_OPERANDS];
} TsFences;

static void make_room(Slot *slot, gsize bytes)
{
    if (slot->start != NULL && bytes <= slot->room_bytes)
        return;
    if (slot->start != NULL) {
        ts_trap_lift(&slot->trap);
        munmap(slot->start, slot->room_bytes + TRAP_BYTES);
    }
    slot->room_bytes = (bytes / TRAP_BYTES + 1) * TRAP_BYTES;
    slot->start =
        mmap(NULL, slot->room_bytes + TRAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slot->start == MAP_FAILED)
        ts_fail(TS_ERROR_INPUT, "this computer has no memory left for --check; try less data");
    slot->trap = (TsTrap){.memory = ts_region(slot->start + slot->room_bytes, TRAP_BYTES), .reads_too = TRUE};
    ts_trap_set(&slot->trap);
}

static TsArray fence_in(Slot *slot, TsArray operand)
{
    TsRegion original = ts_array_region(&operand);
    gint64 extent = ts_region_extent(original);
    make_room(slot, LEAD_BYTES + extent);
    operand.data = slot->trap.memory.data - extent;
    memset((char *)operand.data - LEAD_BYTES, PATTERN, LEAD_BYTES + (extent > original.bytes ? extent : 0));
    ts_region_copy(ts_array_region(&operand), original);
    return operand;
}

static gboolean is_pattern(const char *bytes, gint64 count)
{
    return count == 0 || ((guchar)bytes[0] == PATTERN && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static TsOverrun inspect(Slot *slot, TsRegion copy, TsRegion original, gboolean only_read)
{
    if (slot->trap.sprung != NULL) {
        ts_trap_lift(&slot->trap);
        ts_trap_set(&slot->trap);
        return (TsOverrun){"goes past the end of", KEEP_INSIDE};
    }
    if (!is_pattern(copy.data - LEAD_BYTES, LEAD_BYTES))
        return (TsOverrun){"writes before", KEEP_INSIDE};
    for (gint64 i = 0, rows = ts_region_blocks(copy); i < rows; i++) {
        TsRegion row = ts_region_block(copy, i);
        if (i + 1 < rows && !is_pattern(row.data + row.bytes, copy.pitch_bytes - row.bytes))
            return (TsOverrun){"writes between the rows of", KEEP_INSIDE};
        if (only_read && memcmp(row.data, ts_region_block(original, i).data, row.bytes) != 0)
            return (TsOverrun){"writes to", "its `access` says r for that operand, and should say u"};
    }
    return (TsOverrun){0};
}

/* The first operand that is the same view as number `index`, and so shares its copy. */
static int first_alike(const TsOp *op, const TsArray *operands, int index)
{
    const TsArray *own = &operands[index];
    for (int i = 0; i < index; i++)
        if (op->access[i] != 'i' && operands[i].data == own->data && operands[i].type == own->type &&
            operands[i].rows == own->rows && operands[i].columns == own->columns &&
            operands[i].stride == own->stride)
            return i;
    return index;
}

TsOverrun ts_run_fenced(TsSession *session, const TsOp *op, const TsArray *operands, const double *scalars)
{
    if (session->shared->fences == NULL)
        session->shared->fences = g_new0(TsFences, 1);
    Slot *slots = session->shared->fences->slots;
    TsArray copies[TS_MAX_OPERANDS] = {0};
    guint fenced = 0, written = 0;
    for (int i = 0; i < TS_MAX_OPERANDS && op->access[i] != '\0'; i++) {
        copies[i] = operands[i];
        if (op->access[i] == 'i')
            continue;
        int first = first_alike(op, operands, i);
        copies[i].data = first == i ? fence_in(&slots[i], operands[i]).data : copies[first].data;
        fenced |= 1U << first;
        written |= (guint)(op->access[i] != 'r') << first;
    }
    op->run(copies, scalars);

    TsOverrun found = {0};
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        if (!(fenced & 1U << i))
            continue;
        TsOverrun overrun = inspect(&slots[i], ts_array_region(&copies[i]), ts_array_region(&operands[i]),
                                    !(written & 1U << i));
        overrun.operand = i;
        if (found.how == NULL)
            found = overrun;
    }
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        if (written & 1U << i)
            ts_region_copy(ts_array_region(&operands[i]), ts_array_region(&copies[i]));
    return found;
}
