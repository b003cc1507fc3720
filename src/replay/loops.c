/* A CPE's way through its loops, and where their rounds come from: the recording, its LDM or main memory. */
#include "replay/counts.h"
#include "replay/player.h"

static gboolean reads_count(const TsPlay *play, const TsStep *loop)
{
    if (!(loop->flags & TS_STEP_FOLLOWS_DATA))
        return FALSE;
    return play->ldm != NULL ||
           (play->even_rounds != NULL && play->even_rounds[ts_step_number(play, loop)] < 0);
}

void ts_play_mark_uneven(TsPlay *play)
{
    const TsStep *steps = ts_recording_steps(play->recording, 0);
    gint64 next_uneven = G_MAXINT64;
    for (gint64 i = (gint64)play->recording->steps->len - 1; i >= 0; i--) {
        if (reads_count(play, &steps[i]))
            next_uneven = i;
        play->uneven[i] = next_uneven <= i + steps[i].body;
    }
}

static gint64 find_matches(TsPlayer *player, const TsStep *loop, const TsArray *labels)
{
    if (player->matches[loop->depth] == NULL)
        player->matches[loop->depth] = g_array_new(FALSE, FALSE, 2 * sizeof(gint64));
    GArray *matches = g_array_set_size(player->matches[loop->depth], 0);
    const TsPlay *play = player->play;
    TsArray targets = ts_block_at(ts_step_block(play->recording, loop, TS_BLOCK_TARGETS),
                                  play->launch->arrays, player->variables);
    for (gint64 row = 0; row < labels->rows; row++) {
        gint64 match[] = {row,
                          ((const TsBest *)labels->data)[row * labels->stride].index - targets.first_row};
        if (match[1] >= 0 && match[1] < targets.rows)
            g_array_append_vals(matches, match, 1);
    }
    return matches->len;
}

static gint64 rounds_of(TsPlayer *player, const TsStep *loop)
{
    const TsPlay *play = player->play;
    if (!reads_count(play, loop)) {
        gboolean is_even = play->even_rounds != NULL && loop->flags & TS_STEP_FOLLOWS_DATA;
        return is_even ? play->even_rounds[ts_step_number(play, loop)] : loop->rounds;
    }
    TsArray source;
    if (play->ldm != NULL) {
        source = ts_player_view(player, loop, TS_BLOCK_LDM, player->variables);
        ts_player_touch(player, &source, FALSE);
    } else {
        const TsBlock *stored = ts_step_block(play->recording, loop, TS_BLOCK_MEMORY);
        source = ts_block_at(stored, play->launch->arrays, player->variables);
    }
    if (loop->flags & TS_STEP_MATCHES)
        return find_matches(player, loop, &source);
    return ts_count_read(play->recording, player->core->id, loop, &source);
}

void ts_player_place(const TsPlayer *player, int level, gint64 round, gint64 *variables)
{
    const TsStep *loop = player->at.frames[level].head;
    variables[loop->depth] = round;
    if (!(loop->flags & TS_STEP_MATCHES))
        return;
    variables[loop->depth + 1] = round;
    if (reads_count(player->play, loop)) {
        const gint64 *match = (const gint64 *)player->matches[loop->depth]->data + 2 * round;
        variables[loop->depth] = match[0];
        variables[loop->depth + 1] = match[1];
    }
}

/* Rounds of arithmetic that only take time can all be taken as one. */
static gboolean can_merge_rounds(const TsPlay *play, const TsStep *loop)
{
    if (!(loop->flags & TS_STEP_ARITHMETIC))
        return FALSE;
    if (play->ldm != NULL)
        return loop->body == 1 && loop[1].flags & TS_STEP_CHARGE_ONLY;
    /* A loop that reads its count from main memory holds no other that does. */
    return reads_count(play, loop) || !play->uneven[ts_step_number(play, loop)];
}

static gboolean enter(TsPlayer *player)
{
    TsPosition *at = &player->at;
    const TsStep *loop = at->next;
    TsFrame frame = {.head = loop,
                     .instance = ++player->play->instances,
                     .round = -1,
                     .rounds = rounds_of(player, loop),
                     .times = 1};
    if (frame.rounds == 0)
        return FALSE;
    if (at->depth > 0)
        frame.times = at->frames[at->depth - 1].times;
    if (can_merge_rounds(player->play, loop)) {
        frame.times *= frame.rounds;
        frame.rounds = 1;
    }
    at->frames[at->depth++] = frame;
    return TRUE;
}

gboolean ts_player_turn(TsPlayer *player)
{
    TsPosition *at = &player->at;
    if (at->next->kind == TS_STEP_LOOP && !enter(player)) {
        at->next = ts_step_after(at->next);
        return FALSE;
    }
    TsFrame *frame = &at->frames[at->depth - 1];
    if (++frame->round == frame->rounds) {
        at->depth--;
        at->next++;
        return FALSE;
    }
    frame->began_s = player->core->now_s + player->play->skipped_s;
    ts_player_place(player, at->depth - 1, frame->round, player->variables);
    at->next = frame->head + 1;
    return frame->round > 0;
}
