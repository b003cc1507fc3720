/* A CPE's LDM. Variables, heap and stack share its capacity, and the run ends if they do not fit.
 *
 * Compiled code moves the stack by itself, and calls only when it passes a limit. That is kept where the LDM
 * would be fuller than any has been, so the calls are few. Under --check every frame calls, so that all
 * objects are known. */
#include "athread/ldm.h"

#include <string.h>
#include <sys/mman.h>

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/host-limits.h"
#include "athread/shared-ldm.h"

#define RECENT_OBJECTS 8
#define LOW_ADDRESSES (1 << 20) /* what a null pointer and an index can reach */
#define MOST_IMPLICIT_ZEROS \
    32 /* a larger variable with no initialiser is a buffer, and counts as unwritten */

typedef struct {
    gsize begin, bytes;
} Extent;

struct TsLdmSpace {
    GArray *blocks; /* of TsLdmObject: the heap, by address */
    GArray *locals; /* of TsLdmObject: the variables of the frames that have called, from the top down */
    gsize heap_end;
    const TsProgramPlace *failed_place; /* of the latest ldm_malloc(), if it failed */
    gsize failed_bytes;

    /* Under --check. */
    const guint8 *states;          /* of each byte */
    Extent recent[RECENT_OBJECTS]; /* the objects that it has used last */
    guint objects_used;
};

static gsize round_up(const TsExecution *execution, gsize bytes)
{
    gsize alignment = ts_ldm_alignment(&execution->system.machine);
    return (bytes + alignment - 1) / alignment * alignment;
}

static const TsImageVariable *variable_at(const TsExecution *execution, TsTable table, guint row)
{
    return TS_IMAGE_ROW(execution->settings.image, table, TsImageVariable, row);
}

static guint variable_count(const TsExecution *execution)
{
    return execution->settings.image->tables[TS_TABLE_VARIABLES]->len;
}

static const char *name_of(const TsExecution *execution, const TsImageVariable *variable)
{
    return ts_image_string(execution->settings.image, variable->name);
}

/* Where the part of the LDM begins that the stack has taken. */
static char *stack_in_ldm(const TsProcessor *self)
{
    return self->outer_stack != NULL ? self->registers.ldm + self->rank->execution->ldm_bytes
                                     : self->registers.stack;
}

/* ---- Objects ---- */

static GArray *new_objects(void)
{
    return g_array_new(FALSE, FALSE, sizeof(TsLdmObject));
}

static TsLdmObject object_of(const TsExecution *execution, const TsImageVariable *variable)
{
    return (TsLdmObject){.begin = variable->offset,
                         .end = variable->offset + variable->bytes,
                         .name = name_of(execution, variable),
                         .site = &execution->sites[variable->site],
                         .has_members = variable->has_members};
}

static void set_written(TsProcessor *self, const TsLdmObject *object, gboolean written)
{
    if (self->registers.checks)
        ts_hazards_set_written(self->rank->hazards, self->core->id,
                               ts_region(self->registers.ldm + object->begin, object->end - object->begin),
                               written);
}

/* After some have ended. */
static void forget_recent_objects(TsProcessor *self)
{
    memset(self->ldm->recent, 0, sizeof self->ldm->recent);
    self->ldm->objects_used = 0;
}

/* `order` is 1 if they are sorted by rising address, and -1 if by falling. */
static TsLdmObject *search(const GArray *objects, int order, gsize offset)
{
    for (guint low = 0, high = objects->len; low < high;) {
        guint middle = (low + high) / 2;
        TsLdmObject *object = &g_array_index(objects, TsLdmObject, middle);
        int side = (offset >= object->end) - (offset < object->begin);
        if (side == 0)
            return object;
        if (side == order)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

TsLdmObject *ts_ldm_object_at(const TsProcessor *self, const char *address)
{
    if (!ts_ldm_holds(self, address, 1))
        return NULL;
    gsize offset = address - self->registers.ldm;
    if (address >= stack_in_ldm(self))
        return search(self->ldm->locals, -1, offset);
    const TsExecution *execution = self->rank->execution;
    return search(offset < execution->static_bytes ? execution->ldm_objects : self->ldm->blocks, 1, offset);
}

static char *describe(const TsLdmObject *object)
{
    if (object->name == NULL)
        return g_strdup_printf("the block from %s", object->site->site.name);
    return g_strdup_printf("'%s'", object->name);
}

char *ts_ldm_describe(const TsProcessor *self, gconstpointer address)
{
    const TsExecution *execution = self->rank->execution;
    if (self->registers.checks && ts_ldm_object_at(self, address) != NULL)
        return describe(ts_ldm_object_at(self, address));
    for (guint row = 0; row < variable_count(execution); row++) {
        const TsImageVariable *variable = variable_at(execution, TS_TABLE_VARIABLES, row);
        if (ts_variable_is_in_ldm(variable) &&
            (gsize)((const char *)address - self->registers.ldm) - variable->offset < variable->bytes)
            return g_strdup_printf("'%s'", name_of(execution, variable));
    }
    return g_strdup("LDM");
}

/* NULL if the address is in no object. */
static inline const Extent *extent_at(const TsProcessor *self, const char *address)
{
    TsLdmSpace *ldm = self->ldm;
    gsize offset = (gsize)address - (gsize)self->registers.ldm;
    if (offset >= ldm->heap_end && address < stack_in_ldm(self))
        return NULL;
    for (const Extent *extent = ldm->recent; extent < ldm->recent + RECENT_OBJECTS; extent++)
        if (offset - extent->begin < extent->bytes)
            return extent;
    const TsLdmObject *object = ts_ldm_object_at(self, address);
    if (object == NULL)
        return NULL;
    Extent *extent = &ldm->recent[ldm->objects_used++ % RECENT_OBJECTS];
    *extent = (Extent){.begin = object->begin, .bytes = object->end - object->begin};
    return extent;
}

gboolean ts_ldm_is_plainly_right(const TsProcessor *self, const char *address, gsize bytes, const char *base)
{
    const Extent *extent = extent_at(self, base);
    gsize offset = (gsize)address - (gsize)self->registers.ldm;
    return extent != NULL && offset - extent->begin < extent->bytes &&
           offset + bytes <= extent->begin + extent->bytes &&
           ts_ldm_bytes_are_settled(self->ldm->states + offset, bytes);
}

/* A pointer that the compiler cannot trace may lie anywhere, as in p = buffer - first. So it binds an access
 * only if it is an object's start; and downwards only if it is not also the end of the object before. */
static gboolean binds(const TsProcessor *self, const TsLdmObject *object, const char *base,
                      const char *address)
{
    return base == self->registers.ldm + object->begin &&
           (address >= base || ts_ldm_object_at(self, base - 1) == NULL);
}

TsLdmObject *ts_ldm_check_bounds(TsProcessor *self, TsRegion bytes, const char *base, gboolean is_exact)
{
    const char *ldm = self->registers.ldm, *address = bytes.data;
    TsLdmObject *object = ts_ldm_object_at(self, base);
    if (object == NULL || !(is_exact || binds(self, object, base, address)))
        object = ts_ldm_object_at(self, address);
    if (object != NULL && address >= ldm + object->begin && address + bytes.bytes <= ldm + object->end)
        return object;

    if (object == NULL)
        object = ts_ldm_object_at(self, base);
    if (object == NULL) {
        ts_find(self, "out of bounds",
                "uses LDM that belongs to no variable and no block: it has been freed, "
                "or its function has returned, or an index is wrong");
        return NULL;
    }
    g_autofree char *name = describe(object);
    gint64 first = address - (ldm + object->begin);
    ts_find(self, "out of bounds", "uses bytes %s to %s of %s, which has %s", ts_text_count(first).text,
            ts_text_count(first + bytes.bytes - 1).text, name,
            ts_text_count(object->end - object->begin).text);
    return NULL;
}

/* ---- Capacity ---- */

static gsize stack_bytes_of(const TsProcessor *self)
{
    return self->registers.ldm + self->rank->execution->ldm_bytes - stack_in_ldm(self);
}

G_GNUC_NORETURN static void overflow(const TsProcessor *self, const TsProgramPlace *place, const char *what,
                                     gsize heap_bytes)
{
    const TsExecution *execution = self->rank->execution;
    gsize stack_bytes = stack_bytes_of(self), all = execution->static_bytes + heap_bytes + stack_bytes;
    ts_fail(TS_ERROR_FIT,
            "%s: %s does not fit the %s B LDM of %s\n  variables %9s B\n  heap      %9s B\n  stack     %9s "
            "B\n  %s",
            place->site.name, what, ts_text_count((gint64)execution->ldm_bytes).text,
            ts_processor_name(self).text, ts_text_count((gint64)execution->static_bytes).text,
            ts_text_count((gint64)heap_bytes).text, ts_text_count((gint64)stack_bytes).text,
            g_strdup_printf("That is %s B too much: use smaller tiles, or free a block first.",
                            ts_text_count((gint64)(all - execution->ldm_bytes)).text));
}

/* Those below `top` belong to functions that have returned. */
static void drop_locals(TsLdmSpace *ldm, gsize top)
{
    while (ldm->locals->len > 0 && g_array_index(ldm->locals, TsLdmObject, ldm->locals->len - 1).begin < top)
        g_array_set_size(ldm->locals, ldm->locals->len - 1);
}

static void copy_objects(GArray *to, const GArray *from)
{
    g_array_append_vals(g_array_set_size(to, 0), from->data, from->len);
}

static void note_use(TsProcessor *self)
{
    TsExecution *execution = self->rank->execution;
    gsize heap_bytes = self->ldm->heap_end - execution->static_bytes;
    if (heap_bytes + stack_bytes_of(self) > execution->fullest.heap_bytes + execution->fullest.stack_bytes) {
        execution->fullest.heap_bytes = heap_bytes;
        execution->fullest.stack_bytes = stack_bytes_of(self);
        drop_locals(self->ldm, stack_in_ldm(self) - self->registers.ldm);
        copy_objects(execution->fullest.blocks, self->ldm->blocks);
        copy_objects(execution->fullest.locals, self->ldm->locals);
    }
    if (self->outer_stack != NULL)
        return;
    gsize plain_stack_bytes = execution->fullest.heap_bytes + execution->fullest.stack_bytes - heap_bytes;
    self->registers.stack_limit =
        self->registers.ldm + execution->ldm_bytes - (execution->settings.check ? 0 : plain_stack_bytes);
}

/* ---- The stack ---- */

static void open_outer_stack(TsProcessor *self)
{
    self->outer_stack = mmap(NULL, TS_OUTER_STACK_BYTES, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (self->outer_stack == MAP_FAILED)
        ts_host_limits_fail("the CPEs' stacks");
    madvise(self->outer_stack, TS_OUTER_STACK_BYTES, MADV_NOHUGEPAGE);
    self->registers.stack_limit = self->outer_stack;
    self->registers.stack = self->outer_stack + TS_OUTER_STACK_BYTES;
    self->registers.plain_bytes = 0; /* the code takes its variables for LDM, and would not call for them */
}

void ts_ldm_blame_stack(const TsProcessor *self, gconstpointer address)
{
    if (ts_ldm_is_outer_stack(self, address))
        ts_fault(
            self, TS_ERROR_FAILED,
            "gives a transfer a variable of its stack, which is in main memory; give bsub -b, or declare "
            "the variable __thread_local");
}

static void enter_frame(TsProcessor *self, gsize row, gsize bytes)
{
    if (self->outer_stack != NULL) {
        if (!ts_ldm_is_outer_stack(self, self->registers.stack))
            ts_fault(self, TS_ERROR_FIT, "overflows its stack of %s in main memory; use smaller arrays",
                     ts_text_bytes(TS_OUTER_STACK_BYTES).text);
        return;
    }
    TsExecution *execution = self->rank->execution;
    const TsImageFrame *frame = TS_IMAGE_ROW(execution->settings.image, TS_TABLE_FRAMES, TsImageFrame, row);
    if (bytes > execution->ldm_bytes || stack_bytes_of(self) + self->ldm->heap_end > execution->ldm_bytes)
        overflow(self, ts_place_of(self),
                 g_strdup_printf("the stack frame of %s(), of %s B,",
                                 ts_image_string(execution->settings.image, frame->name),
                                 ts_text_count((gint64)bytes).text),
                 self->ldm->heap_end - execution->static_bytes);
    gsize top = self->registers.stack - self->registers.ldm;
    drop_locals(self->ldm, top + bytes);
    forget_recent_objects(self);
    for (guint i = frame->variables; i-- > 0;) {
        const TsImageVariable *local = variable_at(execution, TS_TABLE_LOCALS, frame->first_variable + i);
        gboolean has_variable_length = local->bytes == 0 && frame->variables == 1;
        TsLdmObject object = {.begin = top + local->offset,
                              .end = top + local->offset + (has_variable_length ? bytes : local->bytes),
                              .name = name_of(execution, local),
                              .site = &execution->sites[local->site],
                              .has_members = local->has_members};
        g_array_append_val(self->ldm->locals, object);
        set_written(self, &object, FALSE);
    }
    note_use(self);
}

/* Assembly moves the stack by itself. It saves registers that it never set, so its frames count as written.
 */
static void move_stack(TsProcessor *self, const char *pointer)
{
    const TsExecution *execution = self->rank->execution;
    gint64 old_top = self->registers.stack - self->registers.ldm,
           top = (gint64)(((gsize)pointer - (gsize)self->registers.ldm) & -round_up(execution, 1));
    if (top > (gint64)execution->ldm_bytes || top < G_MININT32)
        return; /* the register is put to another use */
    self->registers.stack = self->registers.ldm + top;
    if (top >= old_top)
        return;
    if (top < (gint64)self->ldm->heap_end)
        overflow(self, ts_place_of(self),
                 g_strdup_printf("a stack frame of %s B", ts_text_count(old_top - top).text),
                 self->ldm->heap_end - execution->static_bytes);
    drop_locals(self->ldm, old_top);
    forget_recent_objects(self);
    TsLdmObject frame = {.begin = top, .end = old_top, .name = "stack frame", .site = ts_place_of(self)->own};
    g_array_append_val(self->ldm->locals, frame);
    set_written(self, &frame, TRUE);
    note_use(self);
}

/* ---- The heap ---- */

static TsLdmObject *block_at(const TsProcessor *self, guint index)
{
    return &g_array_index(self->ldm->blocks, TsLdmObject, index);
}

/* The free room before block `index`, or before the stack. */
static TsRange gap_before(const TsProcessor *self, guint index)
{
    const TsExecution *execution = self->rank->execution;
    gint64 begin =
        (gint64)(index > 0 ? round_up(execution, block_at(self, index - 1)->end) : execution->static_bytes);
    gint64 end = index < self->ldm->blocks->len ? block_at(self, index)->begin
                                                : stack_in_ldm(self) - self->registers.ldm;
    return (TsRange){.first = begin, .size = end - begin};
}

static void heap_changed(TsProcessor *self)
{
    self->ldm->heap_end = gap_before(self, self->ldm->blocks->len).first;
    note_use(self);
}

const GArray *ts_ldm_heap(const TsProcessor *self)
{
    return self->ldm->blocks;
}

void ts_ldm_set_heap(TsProcessor *self, const TsLdmObject *blocks, guint count)
{
    g_array_append_vals(g_array_set_size(self->ldm->blocks, 0), blocks, count);
    heap_changed(self);
}

static gpointer allocate(TsProcessor *self, gsize bytes)
{
    TsLdmSpace *ldm = self->ldm;
    ts_clock_charge(self);
    for (guint index = 0; index <= ldm->blocks->len; index++) {
        TsRange gap = gap_before(self, index);
        if ((gsize)gap.size < MAX(bytes, 1))
            continue;
        TsLdmObject block = {
            .begin = gap.first, .end = gap.first + MAX(bytes, 1), .site = ts_place_of(self)->own};
        g_array_insert_val(ldm->blocks, index, block);
        heap_changed(self);
        set_written(self, &block, FALSE);
        return self->registers.ldm + block.begin;
    }
    ldm->failed_place = ts_place_of(self);
    ldm->failed_bytes = bytes;
    return NULL;
}

void ts_ldm_blame_allocation(const TsProcessor *self, gconstpointer address)
{
    const TsLdmSpace *ldm = self->ldm;
    if (ldm == NULL || ldm->failed_place == NULL || (gsize)address >= LOW_ADDRESSES)
        return;
    g_autofree char *what = g_strdup_printf("ldm_malloc(%s)", ts_text_count((gint64)ldm->failed_bytes).text);
    overflow(self, ldm->failed_place, what,
             ldm->heap_end - self->rank->execution->static_bytes + ldm->failed_bytes);
}

/* For a call whose result the program never looks at: it could only crash later. */
static gpointer allocate_or_fail(TsProcessor *self, gsize bytes)
{
    gpointer block = allocate(self, bytes);
    if (block == NULL)
        ts_ldm_blame_allocation(self, NULL);
    return block;
}

static void release(TsProcessor *self, const char *address, gsize bytes)
{
    const TsExecution *execution = self->rank->execution;
    gboolean checks = self->registers.checks;
    for (guint index = 0; index < self->ldm->blocks->len; index++) {
        TsLdmObject block = *block_at(self, index);
        if (address != self->registers.ldm + block.begin)
            continue;
        if (checks && round_up(execution, MAX(bytes, 1)) != round_up(execution, block.end - block.begin))
            ts_find(self, "bad ldm_free",
                    "frees %s B of the block from %s, which has %s; repeat the size of its ldm_malloc",
                    ts_text_count((gint64)bytes).text, block.site->site.name,
                    ts_text_count(block.end - block.begin).text);
        forget_recent_objects(self);
        g_array_remove_index(self->ldm->blocks, index);
        heap_changed(self);
        return;
    }
    if (checks && address != NULL)
        ts_find(self, "bad ldm_free", "frees what ldm_malloc did not return, or what is free already");
}

static gsize largest_free_block(TsProcessor *self)
{
    gint64 largest = 0;
    for (guint index = 0; index <= self->ldm->blocks->len; index++)
        largest = MAX(largest, gap_before(self, index).size);
    return largest;
}

/* ---- Variables ---- */

/* The image lists the variables of the LDM by address, and then the overlays. */
static GArray *list_fixed_objects(const TsExecution *execution)
{
    GArray *objects = new_objects();
    g_array_append_vals(objects, &(TsLdmObject){.end = offsetof(TsLdmHeader, unused), .name = "_MYID"}, 1);
    TsLdmObject overlays = {
        .begin = G_MAXUINT32, .end = execution->static_bytes, .name = "__thread_kernel", .has_members = TRUE};
    for (guint row = 0; row < variable_count(execution); row++) {
        const TsImageVariable *variable = variable_at(execution, TS_TABLE_VARIABLES, row);
        TsLdmObject object = object_of(execution, variable);
        if (variable->storage == TS_STORAGE_OVERLAY)
            overlays.begin = MIN(overlays.begin, object.begin);
        else if (ts_variable_is_in_ldm(variable) && object.begin >= sizeof(TsLdmHeader))
            g_array_append_val(objects, object);
    }
    if (overlays.begin < overlays.end)
        g_array_append_val(objects, overlays);
    return objects;
}

/* What is left to a CPE, when the data cache and the shared LDM have had their parts. */
static gsize own_part(const TsExecution *execution)
{
    const TsMachine *machine = &execution->system.machine;
    gint64 all = (gint64)machine->ldm_bytes, cache = (gint64)ts_cpe_cache_bytes(machine),
           shared = (gint64)execution->settings.shared_ldm.bytes;
    if (cache + shared + (gint64)ts_ldm_alignment(machine) > all)
        ts_fail(
            TS_ERROR_FIT,
            "the job's division of the %s B LDM leaves a CPE nothing for its variables and its stack\n  data "
            "cache %8s B\n  shared LDM %8s B\n  Lower bsub's -cache_size or -ldm_share_size.",
            ts_text_count(all).text, ts_text_count(cache).text, ts_text_count(shared).text);
    return all - cache - shared;
}

void ts_ldm_measure(TsExecution *execution)
{
    const TsImageVariable *largest = NULL;
    gsize alignment = ts_ldm_alignment(&execution->system.machine);
    execution->ldm_bytes = own_part(execution) / alignment * alignment;
    /* The gaps catch stray accesses, and keep the LDMs out of each other's sets in the host's cache. */
    execution->ldm_pitch_bytes = 2 * execution->ldm_bytes + 37 * alignment * 2;
    execution->static_bytes = round_up(execution, sizeof(TsLdmHeader));
    execution->ldm_variables = new_objects();
    execution->fullest.blocks = new_objects();
    execution->fullest.locals = new_objects();
    for (guint row = 0; row < variable_count(execution); row++) {
        const TsImageVariable *variable = variable_at(execution, TS_TABLE_VARIABLES, row);
        gsize end = round_up(execution, variable->offset + variable->bytes);
        if (variable->storage == TS_STORAGE_PRIVATE)
            execution->private_bytes = MAX(execution->private_bytes, end);
        if (!ts_variable_is_in_ldm(variable))
            continue;
        execution->static_bytes = MAX(execution->static_bytes, end);
        TsLdmObject object = object_of(execution, variable);
        if (object.begin >= sizeof(TsLdmHeader))
            g_array_append_val(execution->ldm_variables, object);
        if (largest == NULL || variable->bytes >= largest->bytes)
            largest = variable;
    }
    execution->ldm_objects = list_fixed_objects(execution);
    if (largest == NULL || execution->static_bytes <= execution->ldm_bytes)
        return;

    GString *list = g_string_new(NULL);
    for (guint row = 0; row < variable_count(execution); row++) {
        const TsImageVariable *variable = variable_at(execution, TS_TABLE_VARIABLES, row);
        if (ts_variable_is_in_ldm(variable) && variable->bytes * 20 >= largest->bytes)
            g_string_append_printf(list, "\n  %-16s %9s B  %s", name_of(execution, variable),
                                   ts_text_count((gint64)variable->bytes).text,
                                   execution->sites[variable->site].site.name);
    }
    ts_fail(TS_ERROR_FIT,
            "%s: the __thread_local variables take %s B, and do not fit the %s B LDM of a CPE%s\n  Use "
            "smaller tiles.",
            execution->sites[largest->site].site.name, ts_text_count((gint64)execution->static_bytes).text,
            ts_text_count((gint64)execution->ldm_bytes).text, list->str);
}

static char *copy_of(const TsProcessor *self, const TsImageVariable *variable)
{
    if (variable->storage == TS_STORAGE_SHARED)
        return self->registers.shared_data + variable->offset;
    return (ts_variable_is_in_ldm(variable) ? self->registers.ldm : self->registers.private_data) +
           variable->offset;
}

/* A first value may hold the address of another such variable, which must become that of this CPE's copy. */
static void relocate(const TsProcessor *self, char *copy, gsize bytes)
{
    const TsExecution *execution = self->rank->execution;
    for (char **word = (char **)copy; (char *)(word + 1) <= copy + bytes; word++) {
        char *target = NULL;
        for (guint row = 0; *word != NULL && row < variable_count(execution); row++) {
            const TsImageVariable *variable = variable_at(execution, TS_TABLE_VARIABLES, row);
            gsize offset = (gsize)*word - (gsize)self->rank->variables[row];
            /* The end of one may be the start of the next, which is then taken. */
            if (variable->storage != TS_STORAGE_MAIN &&
                (offset < variable->bytes || (offset == variable->bytes && target == NULL)))
                target = copy_of(self, variable) + offset;
        }
        if (target != NULL)
            *word = target;
    }
}

static void initialise(const TsProcessor *self, guint row)
{
    const TsImageVariable *variable = variable_at(self->rank->execution, TS_TABLE_VARIABLES, row);
    if (variable->initialised)
        relocate(self, memcpy(copy_of(self, variable), self->rank->variables[row], variable->bytes),
                 variable->bytes);
}

void ts_ldm_set_private(TsProcessor *self)
{
    const TsExecution *execution = self->rank->execution;
    gsize line = MAX(1 << TS_CACHE_LINE_SHIFT, ts_ldm_alignment(ts_machine_of(self))),
          bytes = (execution->private_bytes + line - 1) / line * line;
    if (bytes == 0)
        return;
    if (self->registers.private_data == NULL)
        self->registers.private_data = aligned_alloc(line, bytes);
    memset(self->registers.private_data, 0, bytes);
    for (guint row = 0; row < variable_count(execution); row++)
        if (variable_at(execution, TS_TABLE_VARIABLES, row)->storage == TS_STORAGE_PRIVATE)
            initialise(self, row);
}

void ts_ldm_open(TsProcessor *self, int id)
{
    TsProgramRank *rank = self->rank;
    TsExecution *execution = rank->execution;
    TsRegisters *registers = &self->registers;
    registers->ldm = rank->ldms + id * execution->ldm_pitch_bytes;
    registers->stack = registers->ldm + execution->ldm_bytes;
    registers->checks = execution->settings.check;
    registers->plain_bytes = execution->settings.check ? 0 : execution->ldm_bytes;
    ts_shared_ldm_open(self, id);
    ts_ldm_set_private(self);
    if (execution->settings.stacks_in_memory && ts_has_pro_interface(ts_machine_of(self)))
        open_outer_stack(self);
    else if (execution->settings.stacks_in_memory && id == 0)
        ts_add_warning(execution, "the CPEs' stacks are in LDM, as if bsub had been given -b");
    self->ldm = g_new0(TsLdmSpace, 1);
    self->ldm->blocks = new_objects();
    self->ldm->locals = new_objects();
    heap_changed(self);
    if (registers->checks)
        self->ldm->states = ts_hazards_ldm_states(rank->hazards, id);

    for (guint row = 0; row < variable_count(execution); row++) {
        const TsImageVariable *variable = variable_at(execution, TS_TABLE_VARIABLES, row);
        if (ts_variable_is_in_ldm(variable) || variable->storage == TS_STORAGE_SHARED)
            initialise(self, row);
        TsLdmObject object = object_of(execution, variable);
        if (ts_variable_is_in_ldm(variable) &&
            (variable->initialised || variable->bytes <= MOST_IMPLICIT_ZEROS ||
             variable->storage == TS_STORAGE_OVERLAY))
            set_written(self, &object, TRUE);
    }
    set_written(self, &(TsLdmObject){.end = sizeof(TsLdmHeader)}, TRUE);
    *(TsLdmHeader *)registers->ldm = (TsLdmHeader){.id = id,
                                                   .row = id / TS_MESH_SIDE,
                                                   .column = id % TS_MESH_SIDE,
                                                   .physical_id = id,
                                                   .cg = ts_physical_cg(rank)};
}

static gsize offset_of(TsProcessor *self, const char *address)
{
    return (gsize)address - (gsize)self->registers.ldm;
}

const TsImport ts_ldm_imports[] = {
    TS_IMPORT("ts.frame", enter_frame, TS_SIDE_CPE),
    TS_IMPORT("ts.stack", move_stack, TS_SIDE_CPE),
    TS_IMPORT("ldm_malloc", allocate, TS_SIDE_CPE),
    TS_IMPORT("ts.ldm_malloc_untested", allocate_or_fail, TS_SIDE_CPE),
    TS_IMPORT("ldm_free", release, TS_SIDE_CPE),
    TS_IMPORT("get_allocatable_size", largest_free_block, TS_SIDE_CPE),
    TS_IMPORT("__sw_ldm_offset", offset_of, TS_SIDE_CPE),
    {NULL},
};
