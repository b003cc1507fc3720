/* Templates are the program's own code. The rest of the library is the host's, but for these functions. */
#include "athread/cxx.h"

#include "athread/cxx-library.h"
#include "athread/faults.h"
#include "athread/heap.h"
#include "athread/process.h"

#define LINE_BYTES (1 << TS_CACHE_LINE_SHIFT) /* on which each of the program's blocks begins */

/* The library's calls carry no handle. */
static TsExecution *running;

static TsProcessor *current_processor(void)
{
    return *running->running->current;
}

/* ---- Exceptions ---- */

static void on_terminate(void)
{
    if (running->running == NULL)
        abort();
    const TsProcessor *self = current_processor();
    char *exception = ts_cxx_describe_exception();
    if (exception == NULL)
        ts_fault(self, TS_ERROR_FAILED, "calls std::terminate");
    ts_fault(self, TS_ERROR_FAILED, "throws %s, %s", exception,
             self->core != NULL ? "and a CPE has no exceptions" : "which nothing catches");
}

void ts_cxx_open(TsExecution *execution)
{
    running = execution;
    ts_cxx_on_terminate(on_terminate);
}

static void call_pure_virtual(TsProcessor *self)
{
    ts_fault(self, TS_ERROR_FAILED, "calls a pure virtual function, of an object that is not whole");
}

static void call_other_side(TsProcessor *self, guint32 name)
{
    ts_fault(self, TS_ERROR_FAILED,
             "calls %s, which is %s code; a virtual function, or a pointer to a function, works only on the "
             "side that has made it",
             ts_image_string(self->rank->execution->settings.image, name),
             self->core != NULL ? "host" : "slave");
}

/* ---- new and delete ---- */

static gpointer try_new(TsProcessor *self, gsize bytes)
{
    return ts_heap_allocate_object(self, LINE_BYTES, bytes);
}

static gpointer new_aligned(TsProcessor *self, gsize bytes, gsize alignment)
{
    gpointer block = ts_heap_allocate_object(self, alignment, bytes);
    if (block == NULL)
        ts_cxx_throw_bad_alloc();
    return block;
}

static gpointer new_block(TsProcessor *self, gsize bytes)
{
    return new_aligned(self, bytes, LINE_BYTES);
}

static void delete_block(TsProcessor *self, gpointer block)
{
    if (ts_heap_knows(self->rank->execution, block))
        ts_heap_release(self, block);
    else
        free(block); /* the library has allocated it */
}

static gboolean may_be_of_program(gconstpointer block)
{
    return (gsize)block % LINE_BYTES == 0 && running != NULL && running->running != NULL;
}

void ts_cxx_note_new(gpointer block)
{
    if (may_be_of_program(block))
        g_hash_table_remove(running->freed, block);
}

gboolean ts_cxx_take_delete(gpointer block)
{
    if (!may_be_of_program(block) || g_tree_lookup(running->blocks, block) == NULL)
        return FALSE;
    TsProcessor *self = current_processor();
    ts_heap_release(self, block);
    *self->rank->current = self;
    return TRUE;
}

/* ---- The rest ---- */

/* The ranks share the streams' buffers, which stay those of C. */
static gboolean keep_in_step_with_stdio(TsProcessor *self G_GNUC_UNUSED)
{
    return TRUE;
}

static guint32 read_random_device(TsProcessor *self)
{
    return ts_process_entropy(self->rank);
}

#define IMPORT_BOTH_FORMS(single, array, function) \
    TS_IMPORT(single, function, TS_SIDE_BOTH), TS_IMPORT(array, function, TS_SIDE_BOTH)

const TsImport ts_cxx_imports[] = {
    IMPORT_BOTH_FORMS("_Znwm", "_Znam", new_block),
    IMPORT_BOTH_FORMS("_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t", try_new),
    IMPORT_BOTH_FORMS("_ZnwmSt11align_val_t", "_ZnamSt11align_val_t", new_aligned),
    IMPORT_BOTH_FORMS("_ZdlPv", "_ZdaPv", delete_block),
    IMPORT_BOTH_FORMS("_ZdlPvm", "_ZdaPvm", delete_block),
    IMPORT_BOTH_FORMS("_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t", delete_block),
    IMPORT_BOTH_FORMS("_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t", delete_block),
    TS_IMPORT("__cxa_pure_virtual", call_pure_virtual, TS_SIDE_BOTH),
    TS_IMPORT("ts.other_side", call_other_side, TS_SIDE_BOTH),
    TS_IMPORT("_ZNSt8ios_base15sync_with_stdioEb", keep_in_step_with_stdio, TS_SIDE_BOTH),
    TS_IMPORT("_ZNSt13random_device9_M_getvalEv", read_random_device, TS_SIDE_BOTH),
    {NULL},
};
