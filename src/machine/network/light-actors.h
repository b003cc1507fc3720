/* Actors for runs of very many ranks. They take turns on one stack, and one that waits
 * keeps only a copy of the part that it was using: a few kilobytes, where a SimGrid actor takes twenty. So
 * nothing may point into the stack of an actor that waits. There is one such engine in a process. */
#pragma once

#include <glib.h>

typedef struct TsLightActor TsLightActor;

/* A wait whose end may move: `left_s` is asked again after each answer, until that is 0. */
typedef struct {
    double (*left_s)(gpointer data);
    gpointer data;
} TsOpenWait;

/* Times that are closer than this are the same, as in SimGrid's setting surf/precision. */
#define TS_ENGINE_PRECISION_S 1e-12

void ts_light_spawn(void (*body)(gpointer data), gpointer data);
/* Until nothing more can happen. `settle` is called whenever all that happens at one time has happened. */
void ts_light_run(void (*settle)(void));

gboolean ts_light_stack_holds(gconstpointer address);

double ts_light_now_s(void);
void ts_light_schedule(double time_s, void (*happen)(gpointer data), gpointer data);

/* For the actor that runs. */
void ts_light_sleep_for(double seconds);
/* Puts itself in `*sleeper`, and waits for ts_light_wake() and then for `delay`, which may be all zeros. */
void ts_light_block(TsLightActor **sleeper, TsOpenWait delay);
/* Empties `*sleeper`, and lets the actor that was there, if any, go on. */
void ts_light_wake(TsLightActor **sleeper);
