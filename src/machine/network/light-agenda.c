/* A radix heap: Ahuja, Mehlhorn, Orlin and Tarjan, "Faster algorithms for the shortest path problem", 1990.
 *
 * Times that are not negative have the order of their bits. An event lies on the shelf of the highest bit in
 * which its time differs from the last one taken, so the first shelf holds the present, as a plain queue. */
#include "machine/network/light-agenda.h"

#include <math.h>

#define LOOK_AHEAD 8 /* events, whose data is brought into the cache */

static int shelf_for(double time_s, double last_s)
{
    union {
        double time_s;
        guint64 bits;
    } own = {time_s}, last = {last_s};
    return time_s == last_s ? 0 : 64 - __builtin_clzll(own.bits ^ last.bits);
}

void ts_light_agenda_add(TsLightAgenda *agenda, TsLightEvent event)
{
    event.time_s = MAX(event.time_s, agenda->last_s);
    int place = shelf_for(event.time_s, agenda->last_s);
    TsLightShelf *shelf = &agenda->shelves[place];
    if (shelf->count == shelf->room) {
        shelf->room = 2 * shelf->room + 16;
        shelf->events = g_renew(TsLightEvent, shelf->events, shelf->room);
    }
    shelf->least_s = shelf->count == 0 ? event.time_s : MIN(shelf->least_s, event.time_s);
    shelf->events[shelf->count++] = event;
    agenda->filled |= (guint64)1 << place;
}

double ts_light_agenda_next_s(const TsLightAgenda *agenda)
{
    return agenda->filled == 0 ? INFINITY : agenda->shelves[__builtin_ctzll(agenda->filled)].least_s;
}

/* Once its earliest time is the present, all the events of the lowest shelf belong on lower ones. */
static void move_on(TsLightAgenda *agenda)
{
    TsLightShelf *shelf = &agenda->shelves[__builtin_ctzll(agenda->filled)];
    agenda->filled &= agenda->filled - 1;
    agenda->last_s = shelf->least_s;
    for (guint i = 0; i < shelf->count; i++)
        ts_light_agenda_add(agenda, shelf->events[i]);
    shelf->count = 0;
}

TsLightEvent ts_light_agenda_take(TsLightAgenda *agenda)
{
    TsLightShelf *present = agenda->shelves;
    if (present->count == 0)
        move_on(agenda);
    TsLightEvent event = present->events[agenda->taken++];
    if (agenda->taken + LOOK_AHEAD < present->count)
        __builtin_prefetch(present->events[agenda->taken + LOOK_AHEAD].data);
    if (agenda->taken == present->count) {
        agenda->taken = present->count = 0;
        agenda->filled &= ~(guint64)1;
    }
    return event;
}
