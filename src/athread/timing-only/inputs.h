/* The words of main memory that a kernel or a loop is known to read, named so that they can be found on any
 * rank: a global by its address, and all else by the pointers that lead to it. */
#pragma once

#include "athread/timing-only/state.h"

#define TS_ANCHOR_GLOBAL (-1)   /* the offset is an address */
#define TS_ANCHOR_ARGUMENT (-2) /* it is the number of an argument */

typedef struct {
    int anchor; /* an earlier input, which is a pointer; or one of the above */
    gint64 offset;
} TsLocation;

typedef struct {
    TsLocation location;
    gboolean is_pointer; /* it has 8 bytes, and not 4. Arguments always have */
} TsInput;

typedef struct {
    GArray *list;        /* of TsInput. It only grows */
    GHashTable *numbers; /* from each, to its place in the list plus 1 */
} TsInputs;

/* In place of an input's value. */
#define TS_INPUT_UNREAD G_MININT64
#define TS_INPUT_UNCOMPUTED (G_MININT64 + 1)
#define TS_INPUT_MISSING (G_MININT64 + 2) /* its pointer leads nowhere on this rank */

static inline gboolean ts_input_is_number(gint64 value)
{
    return value > TS_INPUT_MISSING;
}

TsInputs ts_inputs_new(void);
/* Its place in the list. */
int ts_inputs_add(TsInputs *inputs, TsInput input);

/* The inputs as they stand on a rank whose globals are in place. Both arrays have one entry for each. */
typedef struct {
    guint count;
    gint64 *values; /* as they are compared */
    char **targets; /* of those that are pointers */
} TsReading;

/* Frees what the reading held before. All zeros is an empty one. */
void ts_inputs_read(const TsInputs *inputs, const TsProgramRank *rank, const gint64 *arguments,
                    TsReading *reading);
void ts_reading_clear(TsReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsReading, ts_reading_clear)
char *ts_reading_address(const TsReading *reading, TsLocation location);

/* ---- The objects of a rank's memory ---- */

typedef enum {
    TS_OBJECT_GLOBAL,
    TS_OBJECT_BLOCK,
    TS_OBJECT_STACK,
    TS_OBJECT_FOREIGN,  /* a small block or the stack of another rank */
    TS_OBJECT_UNLISTED, /* a constant, what a library has allocated, or no memory at all */
} TsObjectKind;

typedef struct {
    TsObjectKind kind;
    const char *begin; /* NULL if it is unlisted */
    gsize bytes;
} TsObject;

TsObject ts_object_at(const TsProgramRank *rank, gconstpointer address);
/* Whether a word looks like an address, and the host has memory there. */
gboolean ts_is_mapped(gconstpointer address);
/* A pointer as it is compared: its distance from the start of its block, or from the top of the stack. */
gint64 ts_pointer_value(const TsProgramRank *rank, const char *pointer);
