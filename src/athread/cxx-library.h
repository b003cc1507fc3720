/* The state of the host's C++ library, which all ranks use. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The exceptions that are being thrown and handled, as the Itanium ABI lays them out. */
typedef struct {
    gpointer caught;
    unsigned uncaught;
} TsExceptions;

/* What a process has for itself. All zeros is how it starts. */
typedef struct {
    gpointer streams; /* the bytes of cin, cout, cerr and clog; NULL while they are as at the start */
    TsExceptions exceptions;
    const TsExceptions *live_exceptions; /* where it last ran: a thread of its own, if actors are threads */
} TsCxxState;

void ts_cxx_swap_state(TsCxxState *from, TsCxxState *to);

/* What a thread has for itself. All zeros is how it starts. */
typedef struct {
    TsExceptions exceptions;
    gpointer once_callable; /* what std::call_once is about to call */
    void (*once_call)(void);
} TsCxxThread;

void ts_cxx_swap_thread(TsCxxThread *from, const TsCxxThread *to);

/* Whether it is cout, cerr or clog. */
gboolean ts_cxx_is_standard_output(gconstpointer stream);

/* The type of the latest exception, and what it says; or NULL if there is none. The caller frees it. */
char *ts_cxx_describe_exception(void);
void ts_cxx_on_terminate(void (*handler)(void));
G_GNUC_NORETURN void ts_cxx_throw_bad_alloc(void);

G_END_DECLS
