/* An agenda for very many events, of which thousands share each time. They come out in the order of their
 * times, and then of their adding. Unlike agenda.h, it cannot go back in time. */
#pragma once

#include <glib.h>

#define TS_LIGHT_SHELVES 64

typedef struct {
    double time_s;
    void (*happen)(gpointer data);
    gpointer data;
} TsLightEvent;

typedef struct {
    TsLightEvent *events;
    guint count, room;
    double least_s;
} TsLightShelf;

/* All zeros is an empty one. */
typedef struct {
    TsLightShelf shelves[TS_LIGHT_SHELVES];
    guint64 filled; /* a bit for each shelf that has events left */
    guint taken;    /* from the first shelf */
    double last_s;  /* of the event that was taken last */
} TsLightAgenda;

/* A time before that of the last event taken counts as that time. */
void ts_light_agenda_add(TsLightAgenda *agenda, TsLightEvent event);
/* The first, of which there must be one. */
TsLightEvent ts_light_agenda_take(TsLightAgenda *agenda);
/* Infinite if there is none. */
double ts_light_agenda_next_s(const TsLightAgenda *agenda);
