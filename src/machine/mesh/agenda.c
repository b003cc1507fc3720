/* A binary heap of events. */
#include "machine/mesh/agenda.h"

static gboolean is_before(const TsEvent *a, const TsEvent *b)
{
    return a->time_s < b->time_s || (a->time_s == b->time_s && a->order < b->order);
}

void ts_agenda_add(TsAgenda *agenda, double time_s, guint8 turn, void (*happen)(gpointer data), gpointer data)
{
    if (agenda->count == agenda->room) {
        agenda->room = 2 * agenda->room + 128;
        agenda->heap = g_renew(TsEvent, agenda->heap, agenda->room);
    }
    TsEvent *heap = agenda->heap, event = {time_s, (guint64)turn << 56 | agenda->serial++, happen, data};
    guint place = agenda->count++;
    for (; place > 0 && is_before(&event, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = event;
}

TsEvent ts_agenda_take(TsAgenda *agenda)
{
    TsEvent *heap = agenda->heap, first = heap[0], last = heap[--agenda->count];
    guint place = 0;
    for (guint child = 1; child < agenda->count; place = child, child = 2 * child + 1) {
        child += child + 1 < agenda->count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}
