/* Things that will happen, in the order of their times. Of two at one time, the earlier added comes first. */
#pragma once

#include <math.h>

#include <glib.h>

typedef struct {
    double time_s;
    guint64 serial;
    void (*happen)(gpointer data);
    gpointer data;
} TsEvent;

/* All zeros is an empty one. */
typedef struct {
    TsEvent *heap;
    guint count, room;
    guint64 serial;
} TsAgenda;

void ts_agenda_add(TsAgenda *agenda, double time_s, void (*happen)(gpointer data), gpointer data);
/* The first, of which there must be one. */
TsEvent ts_agenda_take(TsAgenda *agenda);

/* Infinite if there is none. */
static inline double ts_agenda_next_s(const TsAgenda *agenda)
{
    return agenda->count > 0 ? agenda->heap[0].time_s : INFINITY;
}
