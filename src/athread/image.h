/* A linked program: what taihusim cc writes, and taihusim exec reads.
 *
 * The file begins as a shell script that runs it in the simulator. Then come tables that describe the program
 * as SW26010 code, and a shared object of host code that carries it out. The tables hold instructions and no
 * times, so the platform's latencies are applied when the program is loaded. */
#pragma once

#include "machine/mesh/pipeline.h"

#define TS_IMAGE_FORMAT 5

/* Time is counted in whole ticks, so that the host's compiler can add up a loop by one multiplication. */
#define TS_TICKS_PER_CYCLE 16

#define TS_MOST_CALLERS 12 /* of a chain of calls, the outermost that are kept */

/* The part of a CPE or an MPE that compiled code reads and writes. */
typedef struct {
    guint64 message[4];                   /* the register that a put sends, or a get has received */
    gint64 ticks;                         /* of all instructions so far */
    gint64 due_ticks;                     /* at this count, a loop must call the runtime */
    char *ldm;                            /* of an MPE: that of its CPE 0 */
    guint64 plain_bytes;                  /* an access this near `ldm` needs no call; 0 under --check */
    char *stack;                          /* in the LDM; it grows down */
    char *stack_limit;                    /* a frame below this needs a call */
    char *private_data;                   /* the __thread variables */
    char *shared_data;                    /* the __thread_local_share variables */
    const gsize *cache_hits;              /* of an MPE: lines that need no call, each in its slot */
    gint64 skipped_rounds;                /* that the MPE's next loop leaves out; 0 without --timing-only */
    guint32 watches;                      /* of an MPE: under --timing-only */
    guint32 site;                         /* of the latest call */
    guint32 checks;                       /* under --check */
    guint32 depth;                        /* how many of the program's functions it is in */
    guint32 callers[TS_MOST_CALLERS + 1]; /* where each was called. Deeper ones share the last */
    char *reached; /* on the Pro: where the access that has just called is to be made */
} TsRegisters;

/* The start of every LDM. The program's variables follow it. */
typedef struct {
    gint32 id;
    char row, column, physical_id, cg;
    char unused[24];
} TsLdmHeader;

/* Of stack frames, blocks of the LDM's heap and arrays: a vector register, or the SW26010's if that is wider.
 */
static inline gsize ts_ldm_alignment(const TsMachine *machine)
{
    return MAX(ts_vector_bytes(machine), sizeof(TsLdmHeader));
}

#define TS_SPARE_BYTES (1 << 20) /* after the last global, for programs that run a little beyond it */
#define TS_CACHE_LINE_SHIFT 7    /* the MPE has lines of 128 bytes */

/* The slot of a line of the host's memory, by Fibonacci's hash: so arrays that lie a power of two apart
 * seldom meet in one. */
#define TS_CACHE_HIT_BITS 11
#define TS_CACHE_HITS (1 << TS_CACHE_HIT_BITS)
#define TS_CACHE_HIT_FACTOR G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)

static inline gsize ts_cache_hit_slot(gsize line)
{
    return line * TS_CACHE_HIT_FACTOR >> (64 - TS_CACHE_HIT_BITS);
}

/* An access of the MPE in a counted loop. */
typedef struct {
    gsize first; /* its address in the first round */
    gint64 stride, site;
} TsWalk;

#define TS_MOST_WALKS 16 /* of one loop */

/* What the shared object exports, beside main(). */
#define TS_SYMBOL_CURRENT "ts_program_current"           /* TsRegisters *: who runs the code */
#define TS_SYMBOL_IMPORTS "ts_program_imports"           /* the runtime's function for each import */
#define TS_SYMBOL_COSTS "ts_program_costs"               /* ticks of each path */
#define TS_SYMBOL_SPENT "ts_program_spent"               /* ticks spent so far in each segment */
#define TS_SYMBOL_VARIABLES "ts_program_variables"       /* the address of each variable's first value */
#define TS_SYMBOL_KERNELS "ts_program_kernels"           /* the address of each kernel */
#define TS_SYMBOL_CONSTRUCTORS "ts_program_constructors" /* functions to call before main(), and NULL */
#define TS_SYMBOL_DESTRUCTORS "ts_program_destructors"   /* likewise, to call from the last at exit() */

/* ---- The tables. A name is an offset into the strings. ---- */

typedef enum {
    TS_SITE_WRITES = 1 << 0,
    TS_SITE_VOLATILE = 1 << 1,
    TS_SITE_ALIGNED = 1 << 2,    /* a vector access that the hardware needs aligned */
    TS_SITE_KNOWN_BASE = 1 << 3, /* its base pointer is a variable of the LDM */

    /* The rest matter only to --check. */
    TS_SITE_EXACT_BASE = 1 << 4, /* its base pointer is the start of the object that it is meant for */
    TS_SITE_EARLY = 1 << 5,      /* a load that the optimiser has moved. It counts where its value is used */
    TS_SITE_SIGNALS = 1 << 6,    /* it is of a flag */
    TS_SITE_WAITS = 1 << 7,      /* the program acts on what it reads there */
    TS_SITE_UPDATES = 1 << 8,    /* it stores a value that was made from the flag's old one */
    TS_SITE_ATOMIC = 1 << 9,
    TS_SITE_KEEPS_REST = 1 << 10, /* a load that only keeps the other lanes or bits, when one is assigned */
    TS_SITE_SOME_LANES = 1 << 11, /* a load of a vector, of which the source names some lanes */
    TS_SITE_COPIES = 1 << 12,     /* a load that is part of the copy of a block, such as a structure */
    TS_SITE_MEMBER = 1 << 13,     /* a store to a member of a structure */
    TS_SITE_COUNTS = 1 << 14,     /* a volatile load, after which "ts.await" tells what it is compared with */
} TsSiteFlags;

/* A place in the source, and the access that is made there, if any. Site 0 is nowhere. */
typedef struct {
    guint32 file, line;
    guint32 bytes, flags;
    guint32 caller; /* the earlier site from which its function was inlined, or 0 */
} TsImageSite;

/* One way to enter a segment, which is a run of instructions with no branch or call before its end. The
 * path's instructions begin with a `context` of those that came before, whose results may still be under way.
 */
typedef struct {
    guint32 first, context, count;
    guint32 rounds;       /* how often the segment stands among the `count` */
    guint32 mispredicted; /* whether the branch into it goes against the static prediction */
    guint32 on_cpe;
} TsImagePath;

/* The part of a segment's time that belongs to a line. */
typedef struct {
    guint32 segment, site;
    float share;
    guint32 on_cpe;
} TsImageShare;

/* Where an instruction comes from, and what it does if that is more than its kind says. */
typedef struct {
    guint32 site, operation;
} TsImageOrigin;

/* A segment within a loop of the CPEs, and the way by which it is usually entered. */
typedef struct {
    guint32 segment, path;
    guint32 loop, loop_site; /* of the innermost. It is numbered by the row of its first stretch */
} TsImageStretch;

typedef enum {
    TS_FLOW_FEEDS, /* `to` is another node. For the rest it is a site */
    TS_FLOW_BRANCH,
    TS_FLOW_CHOICE,    /* a branch whose ways meet again after a few instructions */
    TS_FLOW_ENDS_LOOP, /* that branch can leave a loop of the MPE that makes calls */
    TS_FLOW_ARGUMENT,  /* of a call whose time follows it */
    TS_FLOW_ADDRESS,   /* of the MPE's load or store */
    TS_FLOW_POINTER,   /* the node is the MPE's load of a pointer */
    TS_FLOW_STATUS,    /* of the program */
} TsFlowKind;

/* An edge of the graph of values. Its nodes are the program's instructions and parameters, from 1 on. */
typedef struct {
    guint32 from, to;
    guint32 kind; /* a TsFlowKind */
} TsImageFlow;

/* The machine that the program was built for. */
typedef struct {
    guint32 chip;          /* as ts_chip_text() */
    guint32 name, xml;     /* both empty for the default platform */
    guint32 openmp_source; /* a file that asks for OpenMP's threads, and gets one; or empty */
} TsImageTarget;

/* A file as it was when it was compiled. */
typedef struct {
    guint32 file, text;
} TsImageSource;

typedef enum {
    TS_STORAGE_LDM,
    TS_STORAGE_OVERLAY, /* in the LDM, where other kernels' variables lie too */
    TS_STORAGE_PRIVATE,
    TS_STORAGE_SHARED, /* in the LDM that a group of CPEs shares */
    TS_STORAGE_STACK,
    TS_STORAGE_MAIN,
} TsStorage;

typedef struct {
    guint32 name, site;
    guint32 storage;     /* a TsStorage */
    guint16 initialised; /* the source gives it a value */
    guint8 has_members;  /* it is a structure, or an array of them */
    guint8 is_uncached;
    guint64 offset, bytes;
} TsImageVariable;

/* In a CPE's own part of it. */
static inline gboolean ts_variable_is_in_ldm(const TsImageVariable *variable)
{
    return variable->storage == TS_STORAGE_LDM || variable->storage == TS_STORAGE_OVERLAY;
}

/* A function's stack frame, or an array of variable length. */
typedef struct {
    guint32 name, site;
    guint32 first_variable, variables;
} TsImageFrame;

typedef enum {
    TS_TABLE_STRINGS,      /* char */
    TS_TABLE_SITES,        /* TsImageSite */
    TS_TABLE_INSTRUCTIONS, /* TsInstruction */
    TS_TABLE_PATHS,        /* TsImagePath */
    TS_TABLE_SHARES,       /* TsImageShare */
    TS_TABLE_VARIABLES,    /* TsImageVariable: those with one address each */
    TS_TABLE_LOCALS,       /* TsImageVariable: those in frames */
    TS_TABLE_FRAMES,       /* TsImageFrame */
    TS_TABLE_IMPORTS,      /* guint32: a name */
    TS_TABLE_KERNELS,      /* guint32: the name of each slave function whose address is taken */
    TS_TABLE_ORIGINS,      /* TsImageOrigin: one for each instruction */
    TS_TABLE_STRETCHES,    /* TsImageStretch */
    TS_TABLE_SOURCES,      /* TsImageSource */
    TS_TABLE_TARGET,       /* TsImageTarget: one */
    TS_TABLE_INPUTS,       /* guint32: the absolute path of each source and header that it was built from */
    TS_TABLE_FLOWS,        /* TsImageFlow, by `from`. The last has the highest node */
    TS_TABLE_OPERATIONS,   /* TsImageOperation, of operations.h: one for each node */
    TS_TABLE_CODE,         /* guint8: the shared object */
    TS_TABLES,
} TsTable;

typedef struct {
    GArray *tables[TS_TABLES];
} TsImage;

#define TS_IMAGE_ROW(image, table, type, index) (&g_array_index((image)->tables[table], type, index))

TsImage *ts_image_new(void);
void ts_image_free(TsImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsImage, ts_image_free)

/* Appends a row, and returns its number. */
guint32 ts_image_add(TsImage *image, TsTable table, gconstpointer row);
guint32 ts_image_add_string(TsImage *image, const char *text);
const char *ts_image_string(const TsImage *image, guint32 offset);

/* Whether the program can start a thread, or spawn on several CGs at once. */
gboolean ts_image_uses_several_cgs(const TsImage *image);

/* Of an executable file, which starts `simulator` when it is run by itself. */
GString *ts_image_contents(const TsImage *image, const char *simulator);
/* Refuses a file of another kind or format, and a damaged one. */
TsImage *ts_image_read(const char *path, GError **error);
