/* A mesh kernel as data. It is recorded twice over: as steps, which hold what its time depends on and nothing
 * else, and as actions, which say what happens to the data. */
#pragma once

#include "machine/session.h"

typedef enum {
    TS_STEP_COMPUTE,
    TS_STEP_DMA,
    TS_STEP_DMA_WAIT,
    TS_STEP_MEET, /* a group's reduction, broadcast or shared DMA */
    TS_STEP_LOOP,
    TS_STEP_END,
} TsStepKind;

typedef enum {
    TS_STEP_PUT = 1 << 0,
    TS_STEP_ASYNC = 1 << 1,
    TS_STEP_AHEAD = 1 << 2,   /* a get into a double buffer */
    TS_STEP_REDUCE = 1 << 3,  /* a meeting is otherwise a broadcast */
    TS_STEP_FETCH = 1 << 4,   /* the broadcast's payload comes by DMA */
    TS_STEP_SEVERAL = 1 << 5, /* the loop's meetings are not all of one group */
} TsStepFlags;

/* It has no padding, so that steps can be hashed and compared as bytes. */
typedef struct {
    TsStepKind kind;
    TsStepFlags flags;
    const char *name;
    double cycles; /* in a reduction, for each part that arrives */
    gint64 blocks, block_bytes;
    gint64 rounds, meetings; /* of a loop; meetings are those of one round */
    int body, root;          /* the steps between a loop and its end; the CPE that broadcasts */
    TsGroup group;           /* of a loop: all whom it meets */
} TsStep;

/* The steps of CPE i are steps[first[i]] up to steps[first[i + 1]]. */
typedef struct {
    gint64 first[TS_CPES + 1];
    TsStep steps[];
} TsCode;

typedef enum {
    TS_ACTION_COPY, /* to, from */
    TS_ACTION_COMPUTE,
    TS_ACTION_REDUCE,
    TS_ACTION_BROADCAST,
    TS_ACTION_FETCH, /* to, from */
    TS_ACTION_LOOP,
    TS_ACTION_MATCH, /* best, targets */
    TS_ACTION_END,
} TsActionKind;

typedef struct {
    TsActionKind kind;
    const TsOp *op;
    TsBlock *blocks;
    int block_count;
    gint64 rounds;
    int partner; /* a loop's end, or an end's loop */
    int depth;   /* of a loop's variable; a match has the next one too */
    TsGroup group;
    int root;
    double bytes[TS_TRAFFIC_KINDS]; /* of one execution; of a match, all that its rounds are charged */
} TsAction;

/* TsBlock.place; 0 is an operand that was not given. */
enum {
    TS_IN_MEMORY = 1,
    TS_IN_LDM
};

typedef struct {
    TsType type;
    TsBuffering buffering;
    gint64 rows, columns;
} TsBuffer;

typedef struct {
    double total_s;
    double spent_s[TS_TIME_KINDS]; /* along the critical path */
} TsMeshTime;

typedef struct {
    const TsKernel *kernel;
    GBytes *code;             /* a TsCode */
    GArray *actions[TS_CPES]; /* NULL unless the kernel will be interpreted */
    TsBuffer buffers[TS_CPES][TS_MAX_BUFFERS];
    TsLdmMap ldm; /* of the fullest CPE */
    double bytes[TS_TRAFFIC_KINDS], terms;
    const TsMeshTime *time; /* once known */
} TsRecording;

/* The launch's recording, made at its first use by any rank. */
TsRecording *ts_recording_for(const TsLaunch *launch);

/* The contents of one CG's 64 LDMs, while a kernel is interpreted or they are kept. */
typedef struct TsLdm TsLdm;
TsLdm *ts_ldm_new(const TsRecording *recording);
void ts_ldm_free(TsLdm *ldm);

/* Carries out the actions on the launch's arrays, and counts the bytes that they move. */
void ts_interpret(const TsRecording *recording, const TsLaunch *launch, TsLdm *ldm,
                  double bytes[TS_TRAFFIC_KINDS]);

/* ---- Groups ---- */

#define TS_CPE_BIT(id) ((TsGroup)1 << (id))

static inline int ts_group_first(TsGroup group)
{
    return __builtin_ctzll(group);
}

static inline int ts_group_size(TsGroup group)
{
    return __builtin_popcountll(group);
}

/* A bit for each row, or each column, that holds a member. */
TsGroup ts_group_rows(TsGroup group);
TsGroup ts_group_columns(TsGroup group);
