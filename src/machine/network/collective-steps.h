/* A call of a collective, and the steps that its algorithms are made of. */
#pragma once

#include "machine/network/protocol.h"

/* The ranks first, first + stride and so on or, unless it is NULL, those in `listed`. */
typedef struct {
    gint64 first, stride, size;
    const int *listed;
} TsMembers;

static inline gint64 ts_member_rank(const TsMembers *members, gint64 member)
{
    gint64 place = members->first + member * members->stride;
    return members->listed != NULL ? members->listed[place] : place;
}

#define TS_NOBODY (-1)

/* One part of the array is sent while another arrives. Either member may be TS_NOBODY. */
typedef struct {
    gint64 to, from;
    TsRange sent, received;
    gboolean is_combined;  /* with the rank's own part, which it otherwise replaces */
    gboolean theirs_first; /* for an operation that does not commute: theirs is the left operand */
    gboolean is_copied;    /* it passes through the library's buffer, out of which the MPE copies it */
    gint64 padded_size;    /* if it is not 0, both parts are charged as this long */
    double not_before_s;   /* for a step that waits for its connection */
} TsCollectiveStep;

typedef struct TsCollective TsCollective;

/* What a kind of program brings to its collectives. All but the first are optional. */
typedef struct {
    /* Combines the step's received part with `theirs`, which is NULL without data, and charges for that. */
    void (*combine)(const TsCollective *call, const TsCollectiveStep *step, gpointer theirs);
    /* After each step's messages, with what has arrived or NULL. */
    void (*stepped)(const TsCollective *call, gpointer arrived);
    /* For the ring: takes rounds that all last equally long, and so may fold them. */
    void (*repeat)(const TsCollective *call, gint64 rounds,
                   void (*take_round)(const TsCollective *call, gint64 round));
    /* In place of the step's messages, for an estimate. */
    void (*replace_step)(const TsCollective *call, const TsCollectiveStep *step);
} TsCollectiveHooks;

/* Follows who has waited for whom. Each of a rank's messages carries its `mark`. */
typedef struct TsCollectiveObserver TsCollectiveObserver;
struct TsCollectiveObserver {
    guint64 mark;
    void (*heard)(TsCollectiveObserver *observer, gint64 rank, guint64 mark);
};

struct TsCollective {
    const TsMachine *machine;
    TsMpe *mpe;
    TsMembers members;
    gint64 me;
    guint64 context, form; /* as in TsMessageEnd */
    int tag;

    char *data; /* NULL in a run by shape */
    gint64 count;
    gint64 host_bytes, charged_bytes; /* of an element */
    /* Where each member's part begins, and the last one ends. If it is NULL, each has its ts_share() of the
     * rows, which are `row_size` elements long; or without rows, `part_size` elements. */
    const gint64 *offsets;
    gint64 row_size, part_size;

    gboolean by_vendor;     /* its library combines, at no more than mpi-add-bandwidth */
    gboolean *is_truncated; /* without a form: set if a message does not fit its part */
    /* Optional, of TsCollectiveStep: those that have been put off. The engine's callbacks take them one after
     * another, so the rank's actor is woken once and not for each. The hooks must then wait for nothing. */
    GArray *deferred;
    const TsCollectiveHooks *hooks;
    TsCollectiveObserver *observer; /* optional */
    gpointer owner;
};

void ts_collective_step(const TsCollective *call, TsCollectiveStep step);
/* Posts them all, and then completes them in their order. None is deferred or replaced. */
void ts_collective_steps_at_once(const TsCollective *call, const TsCollectiveStep *steps, guint count);
/* Returns once the deferred steps have been taken. */
void ts_collective_flush(const TsCollective *call);
/* The least time that combining so many elements takes. */
double ts_collective_least_combining_s(const TsCollective *call, gint64 count);
