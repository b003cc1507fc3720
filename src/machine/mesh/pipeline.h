/* The time of instructions on a CPE: two pipes, issued in order, with no renaming.
 *
 * The rules are those of Fang's thesis, section 3.1.4, and of swDNN. Two instructions issue in one cycle if
 * they can take different pipes and the second does not need the first. A result cannot be read, nor its
 * register written again, until its latency has passed. An instruction that waits holds up all behind it. */
#pragma once

#include "machine/platform/constants.h"

typedef enum {
    TS_INSTRUCTION_INTEGER,      /* either pipe: add, compare, shift, logic, select */
    TS_INSTRUCTION_MULTIPLY,     /* P0: of integers */
    TS_INSTRUCTION_FLOAT,        /* P0: add, multiply or multiply-add, scalar or vector */
    TS_INSTRUCTION_DIVIDE,       /* P0: or a square root; one at a time */
    TS_INSTRUCTION_SHUFFLE,      /* P0: also insert, extract, and vector integer arithmetic */
    TS_INSTRUCTION_LOAD,         /* P1: a float or a vector, from LDM */
    TS_INSTRUCTION_LOAD_INTEGER, /* P1 */
    TS_INSTRUCTION_STORE,        /* P1: also a fence, or the start of a DMA */
    TS_INSTRUCTION_MESSAGE,      /* P1: a put or a get on a register bus */
    TS_INSTRUCTION_BRANCH,       /* P1: what follows it issues in a later cycle */
} TsInstructionKind;

#define TS_INSTRUCTION_KINDS (TS_INSTRUCTION_BRANCH + 1)
#define TS_MAX_SOURCES 3

extern const char *const ts_instruction_names[TS_INSTRUCTION_KINDS];

/* Registers count from 1, and 0 is none. Their number is not limited here: spills are instructions. */
typedef struct {
    TsInstructionKind kind;
    int result;
    int sources[TS_MAX_SOURCES];
} TsInstruction;

typedef enum {
    TS_STALL_NONE,
    TS_STALL_SOURCE,  /* a source was not ready */
    TS_STALL_RESULT,  /* an earlier write to its result was under way */
    TS_STALL_DIVIDER, /* the division before it had not ended */
} TsStall;

/* What became of one instruction. */
typedef struct {
    double cycle;
    int pipe;
    TsStall stall;
} TsIssue;

/* Cycles from the first issue until the last result is ready, on an idle pipeline. `issues` is NULL, or has
 * room for `count`. The cost is linear in `count`. */
double ts_pipeline_block_cycles(const TsMachine *machine, const TsInstruction *block, int count,
                                TsIssue *issues);

/* The mean cycles of a round, once a loop over `body` is steady. A register carries its value from one round
 * to the next. `issues` gets one steady round, whose cycles count from its first issue. */
double ts_pipeline_loop_cycles(const TsMachine *machine, const TsInstruction *body, int count,
                               TsIssue *issues);

typedef enum {
    TS_PIPE_0 = 1,
    TS_PIPE_1 = 2,
    TS_PIPE_EITHER = TS_PIPE_0 | TS_PIPE_1
} TsPipes;

TsPipes ts_instruction_pipes(TsInstructionKind kind);
/* The cycles from its issue until its result can be read. */
double ts_instruction_latency(const TsMachine *machine, TsInstructionKind kind);
