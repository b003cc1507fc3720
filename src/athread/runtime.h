/* The state of a running program, for the files of this folder. */
#pragma once

#include <stdlib.h>

#include "athread/execution.h"
#include "athread/imports.h"
#include "base/text.h"
#include "machine/mesh/mesh.h"

typedef struct TsProgramRank TsProgramRank;
typedef struct TsLdmSpace TsLdmSpace;
typedef struct TsProgramPlace TsProgramPlace;
typedef struct TsCache TsCache;
typedef struct TsDataCache TsDataCache;
typedef struct TsRepeats TsRepeats;
typedef struct TsProcess TsProcess;
typedef struct TsTimingOnly TsTimingOnly;
typedef struct TsMpi TsMpi;
typedef struct TsTeam TsTeam;

/* What a CPE can wait for, beside its own instructions. */
typedef enum {
    TS_DELAY_MEMORY, /* loads and stores of main memory; on the MPE, misses of the cache */
    TS_DELAY_DMA,
    TS_DELAY_REGISTER,
    TS_DELAY_JOIN,
    TS_DELAY_MPI,
    TS_DELAY_THREAD,
    TS_DELAYS,
} TsDelay;

/* A row of the image's sites, and what all ranks have done there. */
typedef struct {
    TsSite site; /* its name is FILE:LINE, interned */
    const TsImageSite *row;
    gboolean on_cpe;
    double compute_s, delay_s[TS_DELAYS];
    gint64 window_ticks; /* that the MPE takes over a window of this loop's instructions; 0 outside one */
    gint64 accesses;     /* of main memory, by a CPE */
    struct {
        gint64 requests, blocks, bytes, unaligned;
        double lost_s; /* of the controller, beyond what the bytes alone would take */
    } dma;
    struct {
        gsize begin, end;
        gint64 heap_changes;
    } in_bounds; /* under --check: the block, or the gap between two, that it has used last */
} TsProgramSite;

/* An MPE or a CPE. Compiled code hands it to every call. */
typedef struct {
    TsRegisters registers;
    TsProgramRank *rank;
    TsCore *core;            /* NULL on the MPE */
    TsLdmSpace *ldm;         /* likewise */
    TsDataCache *data_cache; /* NULL until a CPE that has one uses it */
    char *outer_stack;       /* the lowest address of a CPE's, if it is in main memory */
    gint64 charged_ticks;
    const char *host_stack_top; /* of the stack on which the host runs it */

    /* The loop that it spins in. */
    gint64 spin_rounds, futile_rounds, polls;
    gboolean polls_memory;
    const volatile guint32 *polled; /* the latest volatile that it has read in its LDM */
    double polled_s;                /* when a poll last let the others catch up */
} TsProcessor;

/* The spawn that a rank has not joined yet. */
typedef struct {
    void (*function)(gpointer argument); /* NULL if there is none */
    gpointer argument;
    const TsProgramSite *site;
    TsKernelRun run;
    gboolean shares_flags; /* the MPE has read or written a volatile meanwhile */
} TsSpawn;

/* An MPI rank on one CG: an MPE, its CPEs, and the rank's copy of the program. A rank of several CGs has one
 * of these for each. They point to the same copy, process and MPI, and the first counts for the whole rank.
 */
struct TsProgramRank {
    TsExecution *execution;
    TsMpe *mpe;
    TsProcessor host;

    /* cgs/ */
    TsProgramRank *first;
    int cg;       /* among the rank's */
    TsTeam *team; /* NULL unless the program can use several */

    /* loader.c */
    int (*main)(int argc, char **argv, char **environment);
    TsProcessor **current; /* in the copy: who runs its code */
    const gint64 *spent_ticks;
    char *const *variables;
    const TsFunction *kernels, *constructors, *destructors;

    /* spawn.c */
    gboolean initialised, halted;
    int spawned_cpes;
    TsMesh *mesh;
    TsProcessor *cpes;
    char *ldms;        /* all 64, at ldm_pitch_bytes */
    char *shared_ldms; /* of each group, at shared_pitch_bytes */
    gsize shared_ldms_bytes;
    TsSpawn spawn;
    gint64 spawns, logged_spans;

    /* Under --check. */
    TsHazards *hazards;
    GQueue holds;      /* of TsHold */
    GQueue quarantine; /* of TsMemoryBlock: freed while the CPEs run */
    gsize quarantined_bytes;

    TsCache *cache;
    TsRepeats *repeats; /* walks.c's */
    gint64 lone_misses; /* of the cache, outside the loops that report their walks */
    gint64 heap_bytes;

    TsProcess *process;
    GArray *exit_handlers;

    /* mpi/ */
    TsMpi *mpi;
    gboolean mpi_started, mpi_ended;
};

/* The cycles of a round of the loops in the vendor's libraries. */
typedef struct {
    double copy_cycles, fill_cycles; /* of 8 bytes */
} TsLibraryPrices;

struct TsExecution {
    TsExecutionSettings settings;
    TsSystem system;
    TsProgramRank *ranks, *running;
    TsProcess *simulator; /* its own state, while a rank runs */
    gint64 finished_ranks, finalized_ranks;
    int status;

    TsProgramSite *sites;
    gint64 *costs; /* in ticks, of each path */
    TsLibraryPrices prices;
    double mpe_tick_s;
    char *code_path; /* where the shared object can be read */
    gboolean mpe_reaches_ldm;

    gsize ldm_bytes, ldm_pitch_bytes, static_bytes, private_bytes, shared_pitch_bytes;
    GArray *ldm_variables; /* of TsLdmObject */
    GArray *ldm_objects;   /* likewise, by address: with the header, and the overlays as one */
    struct {
        gsize heap_bytes, stack_bytes;
        GArray *blocks, *locals; /* likewise */
    } fullest;                   /* of the CPE that has come nearest to the capacity */

    struct {
        gint64 hits, misses, write_backs;
    } data_caches; /* of all CPEs */

    GTree *blocks;                   /* of main memory, by address */
    GHashTable *freed;               /* the addresses of blocks that were among them */
    gsize cache_hits[TS_CACHE_HITS]; /* some of the lines in the MPEs' first caches */
    gint64 memory_peak_bytes, heap_changes;
    GHashTable *places; /* a set of TsProgramPlace */
    GPtrArray *findings, *warnings;

    TsTimingOnly *timing_only; /* NULL without that option */
    double *charged_ticks;     /* with it: of each segment, in what was not executed */
};

static inline TsProgramSite *ts_site_of(const TsProcessor *self)
{
    return &self->rank->execution->sites[self->registers.site];
}

static inline const TsMachine *ts_machine_of(const TsProcessor *self)
{
    return &self->rank->execution->system.machine;
}

/* The rank's CG of this number. The first CGs of all ranks come first, then their second, and so on. */
static inline TsProgramRank *ts_cg_of(const TsProgramRank *rank, int cg)
{
    return rank->first + cg * rank->execution->system.count;
}

/* Its number on its node. */
static inline int ts_physical_cg(const TsProgramRank *rank)
{
    const TsExecutionSettings *settings = &rank->execution->settings;
    return (int)(rank->mpe->id % settings->ranks_per_node) * settings->used_cgs + rank->cg;
}

/* A rank's memory is striped over the CGs that it uses, so this share of it is another's. */
static inline double ts_cross_share(const TsExecution *execution)
{
    return 1 - 1.0 / execution->settings.used_cgs;
}

/* What the main memory of a rank's CGs holds. */
static inline double ts_rank_memory_bytes(const TsExecution *execution)
{
    return execution->system.machine.memory_bytes * execution->settings.cgs;
}

/* Of the spawn under way. The first half of its overhead comes before the CPEs start. */
static inline double ts_kernel_start_s(const TsProgramRank *rank)
{
    return rank->spawn.run.launched_s + rank->spawn.run.overhead_s / 2 * rank->mpe->slowdown;
}

/* What all ranks have spent in a segment so far. */
static inline double ts_segment_cycles(const TsExecution *execution, guint32 segment)
{
    gboolean is_one_copy = execution->timing_only != NULL;
    double ticks = is_one_copy ? execution->charged_ticks[segment] : 0;
    for (gint64 id = 0; id < (is_one_copy ? 1 : execution->system.count); id++)
        ticks += (double)execution->ranks[id].spent_ticks[segment];
    return ticks / TS_TICKS_PER_CYCLE;
}

/* Each list ends with a NULL name. */
extern const TsImport ts_clock_imports[], ts_spawn_imports[], ts_wait_imports[], ts_ldm_imports[],
    ts_access_imports[], ts_dma_imports[], ts_register_imports[], ts_heap_imports[], ts_libc_imports[],
    ts_library_imports[], ts_walk_imports[], ts_process_imports[], ts_watch_imports[], ts_loop_imports[],
    ts_rma_imports[], ts_meeting_imports[], ts_cxx_imports[], ts_data_cache_imports[], ts_node_imports[],
    ts_thread_imports[], ts_lock_imports[], ts_shared_ldm_imports[];
