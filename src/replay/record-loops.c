/* The loops of a CPE program: a body is recorded once, with a count or with where the count will be found. */
#include "replay/recorder.h"

static gint64 common_divisor(gint64 a, gint64 b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* A loop is kept at the last level of depth that its variables take. */
static int variables_of(TsStepFlags flags)
{
    return flags & TS_STEP_MATCHES ? 2 : 1;
}

static void open_loop(TsCpe *cpe, gconstpointer variable, TsStep head, const TsBlock *blocks, int block_count)
{
    if (cpe->depth + variables_of(head.flags) > TS_MAX_DEPTH)
        TS_MISUSE(cpe, "loops nest deeper than %d", TS_MAX_DEPTH);
    TsOpenLoop loop = {.head = cpe->recording->steps->len,
                       .follows_data = (head.flags & TS_STEP_FOLLOWS_DATA) != 0,
                       .variable = variable};
    loop.has_head = loop.follows_data || head.rounds > 1;
    if (loop.follows_data) {
        cpe->recording->follows_data = TRUE;
        cpe->recording->hides_counts |= blocks[TS_BLOCK_MEMORY].place == 0;
        for (int depth = 0; depth < cpe->depth; depth++)
            cpe->recording->hides_counts |= cpe->loops[depth].follows_data;
    }

    head.kind = TS_STEP_LOOP;
    head.depth = cpe->depth;
    cpe->depth += variables_of(head.flags);
    cpe->loops[head.depth] = cpe->loops[cpe->depth - 1] = loop;
    if (loop.has_head)
        ts_record_step(cpe, head, blocks, block_count);
}

/* What folding needs to know of a loop's body. */
static void summarise(TsStep *head, gint64 line_bytes)
{
    const TsStep *end = head + 1 + head->body;
    gint64 line_step = line_bytes;
    head->flags |= TS_STEP_ARITHMETIC;
    for (const TsStep *step = head + 1; step < end; step++) {
        if (step->kind != TS_STEP_COMPUTE && step->kind != TS_STEP_LOOP && step->kind != TS_STEP_END)
            head->flags &= ~TS_STEP_ARITHMETIC;
        if (step->kind == TS_STEP_MESSAGES)
            head->flags |= TS_STEP_USES_QUEUES;
        if (step->kind == TS_STEP_EXCHANGE || step->kind == TS_STEP_BARRIER) {
            if (head->group != 0 && head->group != step->group)
                head->flags |= TS_STEP_SEVERAL_GROUPS;
            head->group |= step->group;
        }
        head->flags |= step->flags & TS_STEP_AHEAD;
        for (int i = 0; i < variables_of(head->flags); i++)
            line_step = common_divisor(line_step, step->line_steps[head->depth + i]);
    }
    head->line_rounds = (int)(line_bytes / line_step);
    for (const TsStep *step = head + 1; step < end; step = ts_step_after(step))
        head->exchanges += step->kind == TS_STEP_EXCHANGE || step->kind == TS_STEP_BARRIER
                               ? 1
                               : step->rounds * step->exchanges;
}

static void close_loop(TsCpe *cpe, gconstpointer variable, int variables)
{
    const TsOpenLoop *loop = &cpe->loops[MAX(cpe->depth, 1) - 1];
    if (loop->variable != variable)
        TS_MISUSE(cpe, "%s", "a loop was left by break or return");
    cpe->depth -= variables;
    if (!loop->has_head)
        return;
    GArray *steps = cpe->recording->steps;
    TsStep *head = &g_array_index(steps, TsStep, loop->head);
    head->body = (int)(steps->len - loop->head - 1);
    if (head->body == 0) {
        g_array_set_size(steps, loop->head);
        return;
    }
    summarise(head, (gint64)cpe->session->system.machine.dma_transaction_bytes);
    ts_record_step(cpe, (TsStep){.kind = TS_STEP_END}, NULL, 0);
}

/* ---- Loops of known length ---- */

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
    open_loop(cpe, span, (TsStep){.rounds = rounds}, NULL, 0);
    *span = (TsSpan){.size = size, .first = first, .limit = first + rounds * size};
    if (rounds > 1)
        span->step[cpe->depth - 1] = size;
    return TRUE;
}

/* ---- Loops that follow the data ---- */

/* A column of `rows` values of `type`, in `place`. */
static gboolean is_column(const TsBlock *block, int place, TsType type, gint64 rows)
{
    return block->place == place && block->type == type && block->rows.size == rows &&
           block->columns.size == 1;
}

static void open_counted_loop(TsCpe *cpe, gconstpointer variable, gint64 most, const TsCount *count)
{
    if (!is_column(&count->held, TS_IN_LDM, TS_I32, 1) ||
        (count->stored.place != 0 && !is_column(&count->stored, TS_IN_MEMORY, TS_I32, 1)))
        TS_MISUSE(cpe, "%s", "a count is one TS_I32, held in LDM and perhaps stored in main memory");
    if (count->assumed < 0 || count->assumed > most)
        TS_MISUSE(cpe, "a count of 0 to %s is assumed to be %s", ts_text_count(most).text,
                  ts_text_count(count->assumed).text);
    TsStep head = {.site = {"count"}, .flags = TS_STEP_COUNT, .rounds = count->assumed, .most_rounds = most};
    open_loop(cpe, variable, head,
              (TsBlock[]){[TS_BLOCK_LDM] = count->held, [TS_BLOCK_MEMORY] = count->stored}, 2);
}

gboolean ts_next_count(TsCpe *cpe, TsSpan *span, gint64 most, TsCount count)
{
    if (span->size > 0) {
        close_loop(cpe, span, 1);
        return FALSE;
    }
    if (most == 0)
        return FALSE;
    open_counted_loop(cpe, span, most, &count);
    *span = (TsSpan){.size = 1, .limit = most};
    span->step[cpe->depth - 1] = 1;
    return TRUE;
}

/* The operation runs for nothing, and a loop after it charges its cost. */
void ts_compute_counted_blocks(TsCpe *cpe, const TsOp *op, TsCount count, const TsBlock *operands)
{
    TsStep charge = ts_describe_compute(cpe, op, operands), work = charge;
    work.cycles = work.terms = 0;
    ts_record_step(cpe, work, operands, work.block_count);
    charge.flags = TS_STEP_CHARGE_ONLY;
    open_counted_loop(cpe, &charge, MAX(count.assumed, G_MAXINT32), &count);
    ts_record_step(cpe, charge, NULL, 0);
    close_loop(cpe, &charge, 1);
}

gboolean ts_next_stored_match(TsCpe *cpe, TsMatch *match, TsBlock best, TsBlock stored, TsBlock targets,
                              gint64 expected)
{
    if (match->row.size > 0) {
        close_loop(cpe, match, 2);
        return FALSE;
    }
    if (best.place != TS_IN_LDM || best.type != TS_BEST || targets.place != TS_IN_MEMORY || expected < 0)
        TS_MISUSE(cpe, "%s", "matches need TS_BEST in LDM, and targets in main memory");
    if (stored.place != 0 && !is_column(&stored, TS_IN_MEMORY, TS_BEST, best.rows.size))
        TS_MISUSE(cpe, "%s", "stored matches are a column of TS_BEST in main memory, as long as that in LDM");
    if (best.rows.size == 0 || best.columns.size == 0 || targets.rows.size == 0)
        return FALSE;
    TsStep head = {
        .site = {"matches"}, .flags = TS_STEP_MATCHES, .rounds = expected, .most_rounds = best.rows.size};
    TsBlock blocks[] = {[TS_BLOCK_LDM] = ts_corner(best, best.rows.size, 1),
                        [TS_BLOCK_MEMORY] = stored,
                        [TS_BLOCK_TARGETS] = targets};
    open_loop(cpe, match, head, blocks, G_N_ELEMENTS(blocks));
    *match = (TsMatch){.row = {.size = 1, .limit = best.rows.size},
                       .target = {.size = 1, .limit = targets.rows.size}};
    match->row.step[cpe->depth - 2] = 1;
    match->target.step[cpe->depth - 1] = 1;
    return TRUE;
}

gboolean ts_next_match(TsCpe *cpe, TsMatch *match, TsBlock best, TsBlock targets, gint64 expected)
{
    return ts_next_stored_match(cpe, match, best, (TsBlock){0}, targets, expected);
}
