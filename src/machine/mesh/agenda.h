/* Things that will happen, in the order of their times, then of their turns, then of their adding. */
#pragma once

#include <math.h>

#include <glib.h>

typedef struct {
    double time_s;
    guint64 order; /* the turn in the top byte, and a serial number below it */
    void (*happen)(gpointer data);
    gpointer data;
} TsEvent;

/* All zeros is an empty one. */
typedef struct {
    TsEvent *heap;
    guint count, room;
    guint64 serial;
} TsAgenda;

void ts_agenda_add(TsAgenda *agenda, double time_s, guint8 turn, void (*happen)(gpointer data),
                   gpointer data);
/* The first, of which there must be one. */
TsEvent ts_agenda_take(TsAgenda *agenda);

/* Infinite if there is none. */
static inline double ts_agenda_next_s(const TsAgenda *agenda)
{
    return agenda->count > 0 ? agenda->heap[0].time_s : INFINITY;
}
