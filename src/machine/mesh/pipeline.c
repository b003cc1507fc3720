/* A scoreboard for the rules in pipeline.h. */
#include "machine/mesh/pipeline.h"

#include <math.h>

#define WARM_ROUNDS 12
#define MEASURED_ROUNDS 12 /* a multiple of any short period */

const char *const ts_instruction_names[TS_INSTRUCTION_KINDS] = {
    [TS_INSTRUCTION_INTEGER] = "integer",
    [TS_INSTRUCTION_MULTIPLY] = "multiply",
    [TS_INSTRUCTION_FLOAT] = "float",
    [TS_INSTRUCTION_DIVIDE] = "divide",
    [TS_INSTRUCTION_SHUFFLE] = "shuffle",
    [TS_INSTRUCTION_LOAD] = "load",
    [TS_INSTRUCTION_LOAD_INTEGER] = "load-integer",
    [TS_INSTRUCTION_STORE] = "store",
    [TS_INSTRUCTION_MESSAGE] = "message",
    [TS_INSTRUCTION_BRANCH] = "branch",
};

typedef struct {
    const TsMachine *machine;
    double *ready; /* for each register, the cycle in which it can be read */
    double cycle;  /* of the latest issue */
    int partner;   /* the pipes that the latest instruction could take, while there is room beside it */
    double divider_free, all_ready;
} Scoreboard;

TsPipes ts_instruction_pipes(TsInstructionKind kind)
{
    switch (kind) {
    case TS_INSTRUCTION_INTEGER:
        return TS_PIPE_EITHER;
    case TS_INSTRUCTION_MULTIPLY:
    case TS_INSTRUCTION_FLOAT:
    case TS_INSTRUCTION_DIVIDE:
    case TS_INSTRUCTION_SHUFFLE:
        return TS_PIPE_0;
    default:
        return TS_PIPE_1;
    }
}

double ts_instruction_latency(const TsMachine *machine, TsInstructionKind kind)
{
    switch (kind) {
    case TS_INSTRUCTION_MULTIPLY:
        return machine->multiply_latency_cycles;
    case TS_INSTRUCTION_FLOAT:
        return machine->float_latency_cycles;
    case TS_INSTRUCTION_DIVIDE:
        return fmax(machine->divide_cycles, 1);
    case TS_INSTRUCTION_LOAD:
        return machine->load_latency_cycles;
    case TS_INSTRUCTION_LOAD_INTEGER:
        return machine->integer_load_latency_cycles;
    default:
        return 1;
    }
}

static Scoreboard scoreboard_for(const TsMachine *machine, const TsInstruction *block, int count)
{
    int highest = 0;
    for (const TsInstruction *instruction = block; instruction < block + count; instruction++) {
        highest = MAX(highest, instruction->result);
        for (int i = 0; i < TS_MAX_SOURCES; i++)
            highest = MAX(highest, instruction->sources[i]);
    }
    return (Scoreboard){.machine = machine, .ready = g_new0(double, highest + 1), .cycle = -1};
}

static void hold_until(TsIssue *issue, double cycle, TsStall reason)
{
    if (cycle > issue->cycle) {
        issue->cycle = cycle;
        issue->stall = reason;
    }
}

static TsIssue issue_next(Scoreboard *board, const TsInstruction *instruction)
{
    int pipes = ts_instruction_pipes(instruction->kind);
    gboolean fits_beside = board->partner != 0 && (board->partner | pipes) == TS_PIPE_EITHER;
    TsIssue issue = {.cycle = board->cycle + !fits_beside, .pipe = pipes != TS_PIPE_0};
    for (int i = 0; i < TS_MAX_SOURCES; i++)
        hold_until(&issue, board->ready[instruction->sources[i]], TS_STALL_SOURCE);
    hold_until(&issue, board->ready[instruction->result], TS_STALL_RESULT);
    if (instruction->kind == TS_INSTRUCTION_DIVIDE)
        hold_until(&issue, board->divider_free, TS_STALL_DIVIDER);

    double ready = issue.cycle + ts_instruction_latency(board->machine, instruction->kind);
    if (instruction->result != 0)
        board->ready[instruction->result] = ready;
    if (instruction->kind == TS_INSTRUCTION_DIVIDE)
        board->divider_free = ready;
    board->all_ready = fmax(board->all_ready, ready);

    gboolean is_second = issue.cycle == board->cycle;
    if (is_second && pipes == TS_PIPE_EITHER)
        issue.pipe = board->partner == TS_PIPE_0;
    board->partner = is_second || instruction->kind == TS_INSTRUCTION_BRANCH ? 0 : pipes;
    board->cycle = issue.cycle;
    return issue;
}

static void issue_all(Scoreboard *board, const TsInstruction *block, int count, TsIssue *issues)
{
    for (int i = 0; i < count; i++) {
        TsIssue issue = issue_next(board, &block[i]);
        if (issues == NULL)
            continue;
        issues[i] = issue;
        /* One that fits both pipes gives way to the need of the next. */
        if (i > 0 && issues[i - 1].cycle == issue.cycle)
            issues[i - 1].pipe = !issue.pipe;
    }
}

double ts_pipeline_block_cycles(const TsMachine *machine, const TsInstruction *block, int count,
                                TsIssue *issues)
{
    Scoreboard board = scoreboard_for(machine, block, count);
    issue_all(&board, block, count, issues);
    g_free(board.ready);
    return board.all_ready;
}

double ts_pipeline_loop_cycles(const TsMachine *machine, const TsInstruction *body, int count,
                               TsIssue *issues)
{
    Scoreboard board = scoreboard_for(machine, body, count);
    for (int round = 0; round < WARM_ROUNDS; round++)
        issue_all(&board, body, count, NULL);
    double began = board.cycle;
    for (int round = 0; round < MEASURED_ROUNDS; round++)
        issue_all(&board, body, count, issues);
    for (int i = count - 1; issues != NULL && i >= 0; i--)
        issues[i].cycle -= issues[0].cycle;
    g_free(board.ready);
    return (board.cycle - began) / MEASURED_ROUNDS;
}
