/* What the passes share that turn a linked module into host code which runs on the simulated machine. */
#pragma once

#include "athread/image.h"
#include "compiler/flow.h"

/* A whole program. */
typedef struct {
    LLVMModuleRef module;
    TsImage *image;
    const TsMachine *machine;              /* the one that the code is scheduled for */
    GHashTable *strings, *sites, *imports; /* each to its number in the image, plus 1 */
    GHashTable *placed; /* from a global that every CPE has a copy of, to its row of variables, plus 1 */
    GHashTable *intents, *origins; /* as in intents.h and origins.h */
    GHashTable *nodes;             /* from a value to its node, as in values.h */
    const TsSourceLine *own_line;  /* for the function in hand, as in own-lines.h; or NULL */
    gboolean has_threads;
    guint32 segments, node_count;
} TsLowering;

/* One of its functions. */
typedef struct {
    TsLowering *program;
    LLVMValueRef ir;
    gboolean slave, calls_others;
    TsFlow *flow;
    GPtrArray *instructions; /* as they were before any pass */
    LLVMValueRef body;       /* a mark: what is put before it runs first, and may be used anywhere */
    LLVMValueRef processor;  /* the TsRegisters of who runs it */
    LLVMValueRef ticks;      /* where it keeps its count */
    LLVMValueRef ldm;
    LLVMValueRef checks;  /* whether it runs under --check */
    LLVMValueRef watches; /* whether it runs under --timing-only */
} TsLoweredFunction;

/* The name of a local variable that a pass adds, which takes no room in the LDM. */
#define TS_HOST_SLOT_NAME "ts.slot"

guint32 ts_lowering_string(TsLowering *program, const char *text);
guint32 ts_lowering_site(TsLowering *program, TsSourceLine place, guint32 bytes, TsSiteFlags flags);

/* ---- Tables that the shared object exports. They can be used before their size is known. ---- */

/* Their section comes before the program's arrays, and so out of reach of an index that goes too far. */
#define TS_TABLE_SECTION ".data"

/* The address of a row of 8 bytes, as a constant pointer to `type`. */
LLVMValueRef ts_lowering_row(TsLowering *program, const char *symbol, guint32 row, LLVMTypeRef type);
void ts_lowering_define(TsLowering *program, const char *symbol, LLVMValueRef contents);
/* A table of these values' addresses, and NULL. */
void ts_lowering_define_addresses(TsLowering *program, const char *symbol, const GPtrArray *values);
/* A load of something that does not change while the program runs. */
LLVMValueRef ts_lowering_load_constant(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address);

/* ---- The processor ---- */

#define TS_REGISTER(builder, processor, field, type) \
    ts_ir_offset(builder, processor, offsetof(TsRegisters, field), type)
#define TS_LOAD_REGISTER(builder, processor, field, type) \
    LLVMBuildLoad2(builder, type, TS_REGISTER(builder, processor, field, type), #field)

LLVMValueRef ts_lowering_load_ticks(LLVMBuilderRef builder, const TsLoweredFunction *function);

/* Calls a function of the runtime, with the processor before the arguments. */
LLVMValueRef ts_lowering_call(TsLowering *program, LLVMBuilderRef builder, LLVMValueRef processor,
                              const char *name, LLVMTypeRef result, const LLVMValueRef *arguments,
                              unsigned count);
/* The same, with the time and the site, and only if `condition` holds, which should be seldom. It adds no
 * block. */
void ts_lowering_call_if(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef condition,
                         const char *name, guint32 site, const LLVMValueRef *arguments, unsigned count);
