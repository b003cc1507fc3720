/* Stacks that one thread switches between, by Boost.Context, as SimGrid's own actors do. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* All zeros stands for the caller's own stack. */
typedef struct {
    gpointer context;
    const char *stack;
    gsize stack_bytes;
    void (*body)(gpointer data);
    gpointer data;
} TsFiber;

/* Makes the next switch to the fiber call `body`, which must not return. Whatever it was doing is dropped. */
void ts_fiber_reset(TsFiber *fiber, char *stack, gsize stack_bytes, void (*body)(gpointer data),
                    gpointer data);
/* Before its stack is unmapped, so that the sanitizer does not take its frames for those of what comes next.
 */
void ts_fiber_forget(const TsFiber *fiber);
/* `from` is the one that runs. It returns when another switches back. */
void ts_fiber_switch(TsFiber *from, TsFiber *to);

G_END_DECLS
