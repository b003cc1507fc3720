/* A text of SW26010 assembly once it has been read: a file, or one inline statement. */
#pragma once

#include "machine/mesh/pipeline.h"

/* The machine's registers, and after them the operands of an inline statement, from %0 on. */
enum {
    TS_ASM_NO_REGISTER = -1,
    TS_ASM_RESULT = 0,
    TS_ASM_FIRST_ARGUMENT = 16,
    TS_ASM_CALLEE = 27,
    TS_ASM_GP = 29,
    TS_ASM_SP = 30,
    TS_ASM_ZERO = 31,
    TS_ASM_FIRST_OPERAND = 32,
    TS_ASM_REGISTERS = TS_ASM_FIRST_OPERAND + 60, /* gcc allows 30, and each output may be an input too */
};

#define TS_ASM_MOST_FIELDS 4

/* ---- Instructions ---- */

typedef struct TsAsmEmitter TsAsmEmitter;

/* Where control goes after an instruction. */
typedef enum {
    TS_ASM_GOES_ON,
    TS_ASM_BRANCHES,
    TS_ASM_JUMPS,
    TS_ASM_CALLS,
    TS_ASM_RETURNS,
} TsAsmFlow;

/* How an instruction sees a register. Floats lie there in the double format, as on Alpha. */
typedef enum {
    TS_ASM_LONG,
    TS_ASM_BYTE,
    TS_ASM_HALF,
    TS_ASM_WORD,
    TS_ASM_FLOAT,
    TS_ASM_DOUBLE,
    TS_ASM_WORDS,
    TS_ASM_LONGS,
    TS_ASM_FLOATS,
    TS_ASM_DOUBLES,
} TsAsmView;

typedef enum {
    TS_ASM_CPE_ONLY = 1 << 0,
    /* By itself in an inline statement, it is one instruction of the compiled code around it. */
    TS_ASM_STANDS_ALONE = 1 << 1,
} TsAsmTraits;

typedef struct {
    const char *name;
    /* A letter for each operand: s, a register or a number that is read; d, a register that is written; a, an
     * address; l, a label. */
    const char *shape;
    TsInstructionKind kind;
    void (*emit)(TsAsmEmitter *emitter); /* NULL if what it does is not published */
    TsAsmView view;
    int variant; /* for `emit` */
    TsAsmTraits traits;
    TsAsmFlow flow;
} TsAsmMnemonic;

/* A number, beyond the address of a symbol if there is one. */
typedef struct {
    const char *symbol;
    gint64 number;
} TsAsmValue;

/* An operand is the sum of its parts: `reg` or `value` alone, or in an address either of them before (base).
 */
typedef struct {
    int reg, base;
    TsAsmValue value;
} TsAsmField;

typedef struct {
    const char *file;
    guint line;
} TsAsmPlace;

typedef struct {
    const TsAsmMnemonic *mnemonic; /* NULL in the one that ends the list */
    TsAsmField fields[TS_ASM_MOST_FIELDS];
    const char *text;
    TsAsmPlace place;
    gboolean is_target; /* of a branch or a call */
} TsAsmInstruction;

/* ---- Data ---- */

typedef enum {
    TS_ASM_CODE,
    TS_ASM_MAIN_MEMORY,
    TS_ASM_COMMON, /* one variable in main memory, which other files may define too */
    TS_ASM_LDM,
    TS_ASM_PRIVATE,
    TS_ASM_SKIPPED, /* notes for debuggers */
} TsAsmStorage;

/* Some bytes, or else the eight of an address. What lies between pieces is zero. */
typedef struct {
    guint64 offset;
    GByteArray *bytes;
    TsAsmValue address;
    TsAsmPlace place;
} TsAsmPiece;

typedef struct {
    const char *name;
    TsAsmStorage storage;
    GArray *pieces; /* of TsAsmPiece, by offset */
    guint64 bytes, alignment;
    TsAsmPlace place;
} TsAsmSection;

/* ---- The whole ---- */

typedef enum {
    TS_ASM_LOCAL,
    TS_ASM_GLOBAL,
    TS_ASM_WEAK,
} TsAsmBinding;

typedef struct {
    const char *name;
    const TsAsmSection *section; /* NULL if this text does not define it */
    guint64 offset;              /* in code, the number of its instruction */
    TsAsmPlace place;
    TsAsmBinding binding;
    gboolean is_used, is_called; /* by the code or the data, and by a call or a jump */
    guint index;                 /* among the symbols */
} TsAsmSymbol;

typedef struct {
    GArray *instructions; /* of TsAsmInstruction */
    GPtrArray *sections, *symbols;
    GHashTable *symbols_by_name;
    GStringChunk *strings;
} TsAsmUnit;

TsAsmUnit *ts_asm_unit_new(void);
void ts_asm_unit_free(TsAsmUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsAsmUnit, ts_asm_unit_free)

/* Adds it, undefined, if it is new. */
TsAsmSymbol *ts_asm_symbol(TsAsmUnit *unit, const char *name);
gboolean ts_asm_is_code(const TsAsmSymbol *symbol);
/* The one at a label of the code. */
TsAsmInstruction *ts_asm_instruction_at(const TsAsmUnit *unit, const TsAsmSymbol *label);
/* The name that a branch, a jump or a call goes to; NULL for another instruction. */
const char *ts_asm_destination(const TsAsmInstruction *instruction);

/* Sets an error that begins with FILE:LINE, and returns FALSE. */
gboolean ts_asm_refuse(TsAsmPlace place, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
