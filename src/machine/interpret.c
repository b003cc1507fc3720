/* Carries a recorded kernel out on the data: DMA copies into each CPE's own buffers, arithmetic reads nothing
 * else, and bus messages carry their payload. Time plays no part here. */
#include <string.h>

#include "base/array.h"
#include "machine/recording.h"

struct TsLdm {
    TsArray buffers[TS_CPES][TS_MAX_BUFFERS];
};

typedef struct {
    const TsAction *actions;
    int length, next;
    gint64 variables[TS_MAX_DEPTH];
    int matching; /* match loops that are open; their traffic is counted as it is charged */
    const TsArray *buffers;
} Cpe;

typedef struct {
    const TsLaunch *launch;
    Cpe cpes[TS_CPES];
    double *bytes;
} Interpreter;

TsLdm *ts_ldm_new(const TsRecording *recording)
{
    TsLdm *ldm = g_new0(TsLdm, 1);
    for (int id = 0; id < TS_CPES; id++) {
        for (int i = 0; i < TS_MAX_BUFFERS; i++) {
            const TsBuffer *buffer = &recording->buffers[id][i];
            gsize size = buffer->rows * buffer->columns * ts_type_size(buffer->type);
            /* All ones is NaN, so reading what was never written spoils the result. */
            gpointer data = size > 0 ? memset(g_malloc(size), 0xff, size) : NULL;
            ldm->buffers[id][i] =
                (TsArray){data, buffer->type, buffer->rows, buffer->columns, buffer->columns};
        }
    }
    return ldm;
}

void ts_ldm_free(TsLdm *ldm)
{
    for (int id = 0; id < TS_CPES; id++)
        for (int i = 0; i < TS_MAX_BUFFERS; i++)
            g_free(ldm->buffers[id][i].data);
    g_free(ldm);
}

static TsRange locate(const Cpe *cpe, const TsSpan *span)
{
    TsRange range = {span->first, span->size};
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        range.first += span->step[depth] * cpe->variables[depth];
    return range;
}

/* Block number `index` of the action that the CPE is at. */
static TsArray view(const Interpreter *interpreter, const Cpe *cpe, int index)
{
    const TsBlock *block = &cpe->actions[cpe->next].blocks[index];
    const TsArray *whole = block->place == TS_IN_LDM ? cpe->buffers : interpreter->launch->arrays;
    return ts_array_columns(ts_array_rows(whole[block->number], locate(cpe, &block->rows)),
                            locate(cpe, &block->columns));
}

static void transfer(TsTrafficKind traffic, TsArray to, TsArray from)
{
    ts_array_copy(&to, &from);
    ts_session_transferred(traffic, &to);
}

static void advance(Interpreter *interpreter, Cpe *cpe)
{
    for (int kind = 0; cpe->matching == 0 && kind < TS_TRAFFIC_KINDS; kind++)
        interpreter->bytes[kind] += cpe->actions[cpe->next].bytes[kind];
    cpe->next++;
}

static void compute(const Interpreter *interpreter, const Cpe *cpe)
{
    const TsAction *action = &cpe->actions[cpe->next];
    TsArray operands[TS_MAX_OPERANDS];
    for (int i = 0; i < action->block_count; i++) {
        operands[i] = view(interpreter, cpe, i);
        if (action->op->access[i] == 'i')
            operands[i].data = NULL;
    }
    action->op->run(operands, interpreter->launch->scalars);
}

/* With the CPE at the head of a loop, finds its first round from `round` on. */
static gboolean find_round(const Interpreter *interpreter, Cpe *cpe, gint64 round)
{
    const TsAction *head = &cpe->actions[cpe->next];
    cpe->variables[head->depth] = round;
    if (head->kind == TS_ACTION_LOOP)
        return round < head->rounds;

    TsArray best = view(interpreter, cpe, 0), targets = view(interpreter, cpe, 1);
    for (; round < best.rows; round++) {
        gint64 target = ((const TsBest *)ts_array_at(&best, round, 0))->index - targets.first_row;
        if (target >= 0 && target < targets.rows) {
            cpe->variables[head->depth] = round;
            cpe->variables[head->depth + 1] = target;
            return TRUE;
        }
    }
    return FALSE;
}

static void enter_round(const Interpreter *interpreter, Cpe *cpe, int head, gint64 round)
{
    cpe->next = head;
    if (!find_round(interpreter, cpe, round)) {
        cpe->matching -= cpe->actions[head].kind == TS_ACTION_MATCH;
        cpe->next = cpe->actions[head].partner;
    }
    cpe->next++;
}

static gboolean all_have_come(const Interpreter *interpreter, TsGroup group)
{
    for (TsGroup rest = group; rest != 0; rest &= rest - 1) {
        const Cpe *member = &interpreter->cpes[ts_group_first(rest)];
        if (member->next == member->length || member->actions[member->next].group != group)
            return FALSE;
    }
    return TRUE;
}

static void meet(Interpreter *interpreter, const TsAction *action)
{
    Cpe *root = &interpreter->cpes[action->root];
    TsGroup others = action->group & ~TS_CPE_BIT(action->root);
    TsArray result = view(interpreter, root, 0);
    if (action->kind == TS_ACTION_FETCH)
        transfer(TS_TRAFFIC_DMA, result, view(interpreter, root, 1));

    for (TsGroup rest = others; rest != 0; rest &= rest - 1) {
        TsArray own = view(interpreter, &interpreter->cpes[ts_group_first(rest)], 0);
        if (own.rows != result.rows || own.columns != result.columns || own.type != result.type)
            ts_fail(TS_ERROR_FAILED, "kernel '%s': CPEs %d and %d meet with blocks of different shapes",
                    interpreter->launch->kernel->name, action->root, ts_group_first(rest));
        if (action->kind == TS_ACTION_REDUCE) {
            ts_session_transferred(TS_TRAFFIC_REGISTER, &own);
            action->op->run((TsArray[]){result, own}, interpreter->launch->scalars);
        }
    }
    for (TsGroup rest = others; rest != 0; rest &= rest - 1) {
        Cpe *member = &interpreter->cpes[ts_group_first(rest)];
        transfer(TS_TRAFFIC_REGISTER, view(interpreter, member, 0), result);
        advance(interpreter, member);
    }
    advance(interpreter, root);
}

/* FALSE if the CPE has finished, or must wait for others. */
static gboolean act(Interpreter *interpreter, Cpe *cpe)
{
    if (cpe->next == cpe->length)
        return FALSE;
    const TsAction *action = &cpe->actions[cpe->next];
    switch (action->kind) {
    case TS_ACTION_COPY:
        transfer(TS_TRAFFIC_DMA, view(interpreter, cpe, 0), view(interpreter, cpe, 1));
        advance(interpreter, cpe);
        break;
    case TS_ACTION_COMPUTE:
        compute(interpreter, cpe);
        cpe->next++;
        break;
    case TS_ACTION_REDUCE:
    case TS_ACTION_BROADCAST:
    case TS_ACTION_FETCH:
        if (!all_have_come(interpreter, action->group))
            return FALSE;
        meet(interpreter, action);
        break;
    case TS_ACTION_LOOP:
    case TS_ACTION_MATCH:
        advance(interpreter, cpe);
        cpe->matching += action->kind == TS_ACTION_MATCH;
        enter_round(interpreter, cpe, cpe->next - 1, 0);
        break;
    case TS_ACTION_END:
        enter_round(interpreter, cpe, action->partner,
                    cpe->variables[cpe->actions[action->partner].depth] + 1);
        break;
    }
    return TRUE;
}

void ts_interpret(const TsRecording *recording, const TsLaunch *launch, TsLdm *ldm,
                  double bytes[TS_TRAFFIC_KINDS])
{
    g_autofree Interpreter *interpreter = g_new0(Interpreter, 1);
    interpreter->launch = launch;
    interpreter->bytes = bytes;
    for (int id = 0; id < TS_CPES; id++)
        interpreter->cpes[id] = (Cpe){(const TsAction *)recording->actions[id]->data,
                                      (int)recording->actions[id]->len, .buffers = ldm->buffers[id]};

    for (gboolean moved = TRUE; moved;) {
        moved = FALSE;
        for (int id = 0; id < TS_CPES; id++)
            while (act(interpreter, &interpreter->cpes[id]))
                moved = TRUE;
    }
    for (int id = 0; id < TS_CPES; id++)
        if (interpreter->cpes[id].next != interpreter->cpes[id].length)
            ts_fail(TS_ERROR_FAILED, "deadlock in kernel '%s': CPE %d waits on the buses for its group",
                    launch->kernel->name, id);
}
