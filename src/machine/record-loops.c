/* The loops of a CPE program: a body is recorded once, with a count. */
#include <string.h>

#include "machine/recorder.h"

/* A loop takes `variables` levels of depth, and is kept at the last of them. */
static void open_loop(TsCpe *cpe, gconstpointer variable, int variables, TsAction action,
                      const TsBlock *blocks)
{
    if (cpe->depth + variables > TS_MAX_DEPTH)
        TS_MISUSE(cpe, "loops nest deeper than %d", TS_MAX_DEPTH);
    action.depth = cpe->depth;
    cpe->depth += variables;
    TsOpenLoop *loop = &cpe->loops[cpe->depth - 1];
    *loop = (TsOpenLoop){cpe->steps->len, cpe->actions ? cpe->actions->len : 0, action.rounds, cpe->weight,
                         .variable = variable};
    memcpy(loop->bytes_before, cpe->recording->bytes, sizeof loop->bytes_before);
    ts_record_action(cpe, action, blocks, blocks ? 2 : 0);
    cpe->weight *= action.rounds;
}

/* The step that opens a loop over `body`, or a compute step if the body is arithmetic alone. */
static TsStep summarise(const TsStep *body, int length, gint64 rounds)
{
    TsStep loop = {TS_STEP_COMPUTE, .rounds = rounds, .body = length};
    for (int i = 0; i < length; i++) {
        const TsStep *step = &body[i];
        if (step->kind != TS_STEP_COMPUTE)
            loop.kind = TS_STEP_LOOP;
        if (step->group != 0 &&
            ((loop.group != 0 && loop.group != step->group) || step->flags & TS_STEP_SEVERAL))
            loop.flags |= TS_STEP_SEVERAL;
        loop.group |= step->group;
        loop.meetings += step->kind == TS_STEP_MEET ? 1 : step->rounds * step->meetings;
        if (step->kind == TS_STEP_LOOP)
            i += step->body + 1;
    }
    return loop;
}

static void close_steps(TsCpe *cpe, const TsOpenLoop *loop)
{
    int length = (int)(cpe->steps->len - loop->step);
    if (loop->rounds == 0)
        g_array_set_size(cpe->steps, loop->step);
    if (loop->rounds <= 1 || length == 0)
        return;
    TsStep *body = &g_array_index(cpe->steps, TsStep, loop->step);
    TsStep head = summarise(body, length, loop->rounds);
    if (head.kind == TS_STEP_COMPUTE) {
        for (int i = 0; i < length; i++)
            body[i].cycles *= loop->rounds;
        return;
    }
    g_array_insert_val(cpe->steps, loop->step, head);
    ts_record_step(cpe, (TsStep){TS_STEP_END});
}

static void close_loop(TsCpe *cpe, gconstpointer variable, int variables)
{
    const TsOpenLoop *loop = &cpe->loops[MAX(cpe->depth, 1) - 1];
    if (loop->variable != variable)
        TS_MISUSE(cpe, "%s", "a loop was left by break or return");
    close_steps(cpe, loop);
    cpe->weight = loop->weight;
    cpe->depth -= variables;
    if (cpe->actions == NULL)
        return;
    TsAction *head = &g_array_index(cpe->actions, TsAction, loop->action);
    head->partner = (int)cpe->actions->len;
    for (int kind = 0; head->kind == TS_ACTION_MATCH && cpe->weight > 0 && kind < TS_TRAFFIC_KINDS; kind++)
        head->bytes[kind] = (cpe->recording->bytes[kind] - loop->bytes_before[kind]) / cpe->weight;
    ts_record_action(cpe, (TsAction){TS_ACTION_END, .partner = (int)loop->action}, NULL, 0);
}

/* The body is recorded once for the whole tiles, and once more for a short one. */
gboolean ts_next_tile(TsCpe *cpe, TsSpan *span, gint64 total, gint64 tile)
{
    if (span->size > 0)
        close_loop(cpe, span, 1);
    gint64 first = span->limit;
    if (first >= total)
        return FALSE;
    if (tile < 1)
        TS_MISUSE(cpe, "a loop has tiles of %s", ts_text_count(tile).text);
    gint64 size = MIN(tile, total - first), rounds = (total - first) / size;
    open_loop(cpe, span, 1, (TsAction){TS_ACTION_LOOP, .rounds = rounds}, NULL);
    *span = (TsSpan){.size = size, .first = first, .limit = first + rounds * size};
    span->step[cpe->depth - 1] = size;
    return TRUE;
}

gboolean ts_next_match(TsCpe *cpe, TsMatch *match, TsBlock best, TsBlock targets, gint64 expected)
{
    if (match->row.size > 0) {
        close_loop(cpe, match, 2);
        return FALSE;
    }
    if (best.place != TS_IN_LDM || best.type != TS_BEST || targets.place != TS_IN_MEMORY || expected < 0)
        TS_MISUSE(cpe, "%s", "matches need TS_BEST in LDM, and targets in main memory");
    if (best.rows.size == 0 || targets.rows.size == 0)
        return FALSE;
    open_loop(cpe, match, 2, (TsAction){TS_ACTION_MATCH, .rounds = expected}, (TsBlock[]){best, targets});
    *match = (TsMatch){{.size = 1, .limit = best.rows.size}, {.size = 1, .limit = targets.rows.size}};
    match->row.step[cpe->depth - 2] = 1;
    match->target.step[cpe->depth - 1] = 1;
    return TRUE;
}
