/* A mesh kernel as data: the steps that each CPE's program recorded. */
#pragma once

#include "replay/rank.h"

typedef enum {
    TS_STEP_COMPUTE,
    TS_STEP_DMA,
    TS_STEP_DMA_WAIT,
    TS_STEP_ACCESS,   /* a load or a store of main memory */
    TS_STEP_EXCHANGE, /* a group's reduction or broadcast */
    TS_STEP_BARRIER,
    TS_STEP_MESSAGES, /* through the register queues */
    TS_STEP_LOOP,
    TS_STEP_END,
} TsStepKind;

typedef enum {
    TS_STEP_PUT = 1 << 0, /* away from the CPE: also a store, or messages that it sends */
    TS_STEP_ASYNC = 1 << 1,
    TS_STEP_AHEAD = 1 << 2, /* a get into a double buffer; of a loop, that it holds one */
    TS_STEP_REDUCE = 1 << 3,
    TS_STEP_RELAY = 1 << 4,       /* the broadcast's payload has come by DMA */
    TS_STEP_CHARGE_ONLY = 1 << 5, /* arithmetic whose operation has run already */
    /* Of a loop. */
    TS_STEP_COUNT = 1 << 6,      /* its blocks are the count in LDM, and in main memory */
    TS_STEP_MATCHES = 1 << 7,    /* its blocks are the labels in LDM and in main memory, and the targets */
    TS_STEP_ARITHMETIC = 1 << 8, /* it holds nothing else */
    TS_STEP_SEVERAL_GROUPS = 1 << 9, /* its exchanges are not all of one group */
    TS_STEP_USES_QUEUES = 1 << 10,
} TsStepFlags;

#define TS_STEP_FOLLOWS_DATA (TS_STEP_COUNT | TS_STEP_MATCHES)

/* The blocks of a step, by their positions. Those of arithmetic are its operands. */
enum {
    TS_BLOCK_LDM,
    TS_BLOCK_MEMORY,
    TS_BLOCK_TARGETS
};

/* Sizes are as charged. */
typedef struct {
    TsSite site; /* first, so that each can be cast to the other */
    TsStepKind kind;
    TsStepFlags flags;
    const TsOp *op;
    double cycles;                          /* in a reduction, for each part that arrives */
    double terms;                           /* of distances */
    gint64 bytes, block_bytes, pitch_bytes; /* in a reduction, a block is a vector */

    /* Of a loop. If it follows the data, `rounds` are those of a run by shape. */
    gint64 rounds, most_rounds;
    gint64 exchanges; /* and barriers, in a round */
    int body;         /* the steps between it and its end */
    int depth;        /* of its variable; matches have the next one too */

    /* CPEs that are alike in the rest may differ from here on. */
    TsGroup group;   /* of a loop: all with whom it exchanges */
    int root;        /* of a broadcast; the peer of messages */
    int line_rounds; /* of a loop: after so many, its DMA falls on the lines of memory as before */
    /* Where a DMA begins within its line, and how far that moves with each variable. */
    guint16 line_offset, line_steps[TS_MAX_DEPTH];
    guint8 block_count;
    guint first_block; /* among the recording's */
} TsStep;

/* TsBlock.place; 0 is a block that was not given. */
enum {
    TS_IN_MEMORY = 1,
    TS_IN_LDM
};

typedef struct {
    TsType type;
    TsBuffering buffering;
    gint64 rows, columns;
    const char *name;
} TsBuffer;

/* What one launch does, apart from its time. */
typedef struct {
    double bytes[TS_TRAFFIC_KINDS];
    double terms;
    double cycles[TS_CPES];
} TsWork;

struct TsRecording {
    const TsKernel *kernel;
    GArray *steps; /* those of CPE i are from first[i] up to first[i + 1] */
    guint first[TS_CPES + 1];
    GArray *blocks; /* of TsBlock: of loops that follow the data, and of all steps if it carries the data */
    TsBuffer buffers[TS_CPES][TS_MAX_BUFFERS];
    guint64 layout;          /* the same for recordings with the same buffers, whatever their names */
    TsLdmMap ldm;            /* of the fullest CPE */
    guint written_arguments; /* as bits */

    gboolean uses_queues;    /* it has puts and gets of its own */
    gboolean carries_data;   /* the CPEs do the real work, and no shortcut does */
    gboolean follows_data;   /* some loop's rounds come from the data */
    gboolean hides_counts;   /* and only the CPEs could tell them */
    TsWork assumed;          /* with the rounds of a run by shape */
    double uneven_s;         /* the most that the data can change its time */
    gboolean uneven_traffic; /* the data can change its bytes or flops */

    struct TsCounter *counter; /* see counts.h */
    GArray *timings;           /* see timings.h */
};

static inline const TsStep *ts_recording_steps(const TsRecording *recording, int cpe)
{
    return &g_array_index(recording->steps, TsStep, recording->first[cpe]);
}

static inline int ts_recording_length(const TsRecording *recording, int cpe)
{
    return (int)(recording->first[cpe + 1] - recording->first[cpe]);
}

static inline const TsBlock *ts_step_block(const TsRecording *recording, const TsStep *step, int index)
{
    return &g_array_index(recording->blocks, TsBlock, step->first_block + index);
}

/* The step after this one and, if it is a loop, after all that it holds. */
static inline const TsStep *ts_step_after(const TsStep *step)
{
    return step + 1 + (step->kind == TS_STEP_LOOP ? step->body + 1 : 0);
}

/* Where a span stands when the loops' variables have these values. */
static inline TsRange ts_span_at(const TsSpan *span, const gint64 *variables)
{
    TsRange range = {span->first, span->size};
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        range.first += span->step[depth] * variables[depth];
    return range;
}

/* `arrays` are the launch's if the block is in main memory, and the CPE's buffers if it is in LDM. */
static inline TsArray ts_block_at(const TsBlock *block, const TsArray *arrays, const gint64 *variables)
{
    TsArray rows = ts_array_rows(arrays[block->number], ts_span_at(&block->rows, variables));
    return ts_array_columns(rows, ts_span_at(&block->columns, variables));
}

/* What the machine is asked for, without any payload. */
static inline TsDma ts_step_dma(const TsStep *step, const gint64 *variables)
{
    TsDma dma = {.put = (step->flags & TS_STEP_PUT) != 0,
                 .address = step->line_offset,
                 .bytes = step->bytes,
                 .block_bytes = step->block_bytes,
                 .pitch_bytes = step->pitch_bytes};
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        dma.address += step->line_steps[depth] * variables[depth];
    return dma;
}

static inline TsExchange ts_step_exchange(const TsStep *step)
{
    return (TsExchange){.group = step->group,
                        .root = step->root,
                        .bytes = step->bytes,
                        .vector_bytes = step->block_bytes,
                        .reduces = (step->flags & TS_STEP_REDUCE) != 0,
                        .relays = (step->flags & TS_STEP_RELAY) != 0,
                        .combine_cycles = step->cycles};
}
