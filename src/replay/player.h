/* A recording being played by the CPEs of a mesh. loops.c moves a CPE through its loops, play.c takes its
 * other steps, and fold.c skips the rounds that would only repeat. */
#pragma once

#include "replay/ldm.h"

/* A loop that a CPE is in. */
typedef struct {
    const TsStep *head;
    guint64 instance; /* differs each time that it is entered */
    gint64 round, rounds;
    double began_s; /* this round, skipped time included */
    double times;   /* that each of its steps stands for */
} TsFrame;

typedef struct {
    const TsStep *next;
    gint64 passed_bytes;      /* of that step, if it is one of messages */
    gint64 exchanges_to_skip; /* what a fold has charged and whole rounds could not cover */
    int depth;
    guint64 moves; /* steps taken */
    TsFrame frames[TS_MAX_DEPTH];
} TsPosition;

/* A get into a double buffer. Its payload waits in the hidden half until the round that it is for. */
typedef struct {
    TsDmaTicket ticket;
    char *halves;
} TsPrefetch;

typedef struct {
    TsPlay *play;
    TsCore *core;
    const TsStep *steps, *end;
    TsPosition at;
    gint64 variables[TS_MAX_DEPTH];
    GArray *matches[TS_MAX_DEPTH]; /* of each loop over matches that it is in: rows and targets, in turn */

    gboolean is_detector;                   /* the first CPE with its program looks for folds */
    struct TsWindow *windows[TS_MAX_DEPTH]; /* made on demand */
} TsPlayer;

struct TsPlay {
    TsRank *rank;
    const TsRecording *recording;
    const TsLaunch *launch;
    TsMesh *mesh;
    TsLdm *ldm;                /* NULL unless the CPEs carry the data */
    const gint64 *even_rounds; /* NULL unless counts come from main memory; see counts.h */

    TsPlayer players[TS_CPES];
    TsPrefetch *prefetches; /* one for each step */
    guint8 *uneven; /* for each loop's step: it, or one that it holds, takes its rounds from the data */
    guint64 instances, moves;
    double skipped_s, terms;
};

static inline gsize ts_step_number(const TsPlay *play, const TsStep *step)
{
    return step - ts_recording_steps(play->recording, 0);
}

/* Block number `index` of a step, where the CPE has it with these variables. */
static inline TsArray ts_player_view(const TsPlayer *player, const TsStep *step, int index,
                                     const gint64 *variables)
{
    const TsPlay *play = player->play;
    const TsBlock *block = ts_step_block(play->recording, step, index);
    const TsArray *arrays =
        block->place == TS_IN_LDM ? play->ldm->buffers[player->core->id] : play->launch->arrays;
    return ts_block_at(block, arrays, variables);
}

/* Before the CPE itself reads or writes its LDM. */
static inline void ts_player_touch(const TsPlayer *player, const TsArray *ldm, gboolean writes)
{
    ts_core_observe(player->core);
    if (player->play->ldm->hazards != NULL)
        ts_hazards_touch_ldm(player->play->ldm->hazards, player->core, ts_array_region(ldm), writes);
}

/* ---- loops.c ---- */

void ts_play_mark_uneven(TsPlay *play);
/* Takes a TS_STEP_LOOP or a TS_STEP_END. Returns whether that began a round other than the first. */
gboolean ts_player_turn(TsPlayer *player);
/* Sets the variables of the CPE's loop at `level` to those of a round. */
void ts_player_place(const TsPlayer *player, int level, gint64 round, gint64 *variables);

/* ---- fold.c ---- */

/* Called as a detector begins a round of its innermost loop. */
void ts_fold_consider(TsPlayer *detector);
/* Moves a CPE that has come to an exchange past its exchanges_to_skip. */
void ts_fold_skip_exchanges(TsPlayer *player);
/* Before a play; without detectors nothing is folded. */
void ts_fold_choose_detectors(TsPlay *play);
/* After it: frees the windows. */
void ts_fold_forget(TsPlayer *player);
