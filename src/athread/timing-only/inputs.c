/* Finding a list of inputs in one rank's memory. */
#include "athread/timing-only/inputs.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "athread/blocks.h"
#include "athread/timing-only/memory.h"

#define RELATIVE \
    ((gint64)1 << 60) /* added to a distance, which then differs from NULL and from any address */

/* ---- Objects ---- */

TsObject ts_object_at(const TsProgramRank *rank, gconstpointer address)
{
    gsize stack_bytes = rank->execution->settings.host_stack_bytes;
    const char *stack = rank->host.host_stack_top - stack_bytes;
    if ((gsize)address - (gsize)stack < stack_bytes)
        return (TsObject){TS_OBJECT_STACK, stack, stack_bytes};
    const TsMemoryBlock *block = ts_block_at(rank->execution, address);
    if (block == NULL)
        return (TsObject){.kind = TS_OBJECT_UNLISTED};
    TsObject object = {TS_OBJECT_BLOCK, block->begin, block->bytes};
    if (block->name != NULL)
        object.kind = TS_OBJECT_GLOBAL;
    else if (block->owner != NULL && block->owner != rank)
        object.kind = TS_OBJECT_FOREIGN;
    return object;
}

gboolean ts_is_mapped(gconstpointer address)
{
#ifdef __SANITIZE_ADDRESS__ /* whose shadow would make a pointer of most pairs of small integers */
    size_t scale, shadow;
    __asan_get_shadow_mapping(&scale, &shadow);
    if ((gsize)address - shadow < (gsize)1 << (47 - scale))
        return FALSE;
#endif
    gsize head = (gsize)address % sysconf(_SC_PAGESIZE);
    return (gsize)address > G_MAXUINT32 && (gsize)address < (gsize)1 << 48 &&
           msync((char *)address - head, head + 1, MS_ASYNC) == 0;
}

gint64 ts_pointer_value(const TsProgramRank *rank, const char *pointer)
{
    TsObject object = ts_object_at(rank, pointer);
    if (object.kind == TS_OBJECT_BLOCK || object.kind == TS_OBJECT_STACK)
        return RELATIVE + (pointer - object.begin);
    return MAX((gint64)pointer, TS_INPUT_MISSING + 1);
}

/* ---- The list ---- */

static guint hash_input(gconstpointer data)
{
    const TsInput *input = data;
    return g_int64_hash(&input->location.offset) * 31 + input->location.anchor;
}

static gboolean inputs_are_equal(gconstpointer first, gconstpointer second)
{
    const TsInput *a = first, *b = second;
    return a->location.anchor == b->location.anchor && a->location.offset == b->location.offset &&
           a->is_pointer == b->is_pointer;
}

TsInputs ts_inputs_new(void)
{
    return (TsInputs){.list = g_array_new(FALSE, FALSE, sizeof(TsInput)),
                      .numbers = g_hash_table_new_full(hash_input, inputs_are_equal, g_free, NULL)};
}

int ts_inputs_add(TsInputs *inputs, TsInput input)
{
    if (!g_hash_table_contains(inputs->numbers, &input))
        g_hash_table_insert(inputs->numbers, g_memdup2(&input, sizeof input),
                            GUINT_TO_POINTER(g_array_append_val(inputs->list, input)->len));
    return GPOINTER_TO_INT(g_hash_table_lookup(inputs->numbers, &input)) - 1;
}

/* ---- Reading it ---- */

char *ts_reading_address(const TsReading *reading, TsLocation location)
{
    if (location.anchor == TS_ANCHOR_GLOBAL)
        return GSIZE_TO_POINTER(location.offset);
    return GSIZE_TO_POINTER((gsize)reading->targets[location.anchor] + location.offset);
}

/* `known` is the object of the input before, in which most lie too. */
static gboolean can_read(const TsProgramRank *rank, const char *address, TsObject *known)
{
    if ((gsize)address - (gsize)known->begin >= known->bytes)
        *known = ts_object_at(rank, address);
    return known->kind != TS_OBJECT_UNLISTED || ts_is_mapped(address);
}

/* A word that is compared may lie between two objects, where a sanitizer would object to the look. */
__attribute__((no_sanitize("address", "alignment"))) static gint64 peek(const char *address, gboolean is_long)
{
    return is_long ? *(const gint64 *)address : *(const gint32 *)address;
}

void ts_inputs_read(const TsInputs *inputs, const TsProgramRank *rank, const gint64 *arguments,
                    TsReading *reading)
{
    ts_reading_clear(reading);
    guint count = inputs->list->len;
    *reading = (TsReading){.count = count, .values = g_new(gint64, count), .targets = g_new0(char *, count)};
    TsObject known = {0};
    for (guint i = 0; i < count; i++) {
        const TsInput *input = &g_array_index(inputs->list, TsInput, i);
        gboolean is_argument = input->location.anchor == TS_ANCHOR_ARGUMENT;
        const char *address = is_argument ? (const char *)&arguments[input->location.offset]
                                          : ts_reading_address(reading, input->location);
        if (!is_argument && input->location.anchor != TS_ANCHOR_GLOBAL && !can_read(rank, address, &known)) {
            reading->values[i] = TS_INPUT_MISSING;
            continue;
        }
        reading->values[i] = peek(address, input->is_pointer);
        if (input->is_pointer) {
            reading->targets[i] = GSIZE_TO_POINTER(reading->values[i]);
            reading->values[i] = ts_pointer_value(rank, reading->targets[i]);
        }
        if (!is_argument && ts_is_uncomputed(rank, address, sizeof(gint32)))
            reading->values[i] = TS_INPUT_UNCOMPUTED;
    }
}

void ts_reading_clear(TsReading *reading)
{
    g_free(reading->values);
    g_free(reading->targets);
    *reading = (TsReading){0};
}
