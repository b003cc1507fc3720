/* Messages that go on while their MPE does something else, as those of a non-blocking collective. */
#pragma once

#include "machine/network/mpe.h"

typedef struct {
    TsMpe mpe; /* the owner's second self, on a clock of its own */
    TsMpe *owner;
    TsCallback *body;
    gpointer data;
    double done_s; /* infinite until the engine has come far enough to tell */
} TsBackground;

/* Runs `body` in an actor beside `owner`, from its present time on. It is to use background->mpe. */
void ts_background_start(TsBackground *background, TsMpe *owner, TsCallback *body, gpointer data);
/* Waits for its end, and gives the owner the traffic. */
void ts_background_finish(TsBackground *background);
