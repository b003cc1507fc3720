/* Messages that go on while their MPE does something else, as those of a non-blocking collective. */
#pragma once

#include "machine/network/mpe.h"

typedef struct {
    TsMpe mpe; /* the owner's second self, on a clock of its own */
    void (*body)(gpointer data);
    gpointer data;
    TsSignal done;
} TsBackground;

/* Runs `body` beside `owner`, from its present time on. The messages of background->mpe meet only those of
 * the same `context`, which is not 0. */
void ts_background_start(TsBackground *background, const TsMpe *owner, guint64 context,
                         void (*body)(gpointer data), gpointer data);
/* Waits for its end, and gives the owner the traffic. */
void ts_background_finish(TsBackground *background, TsMpe *owner);
