/* Ending a run that cannot go on. */
#include "machine/failure.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

static TsOnFailure *on_failure;
static gpointer failure_data;

void ts_on_failure(TsOnFailure *handler, gpointer data)
{
    on_failure = handler;
    failure_data = data;
}

void ts_fail(TsError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (on_failure != NULL)
        on_failure(code, message, failure_data);
    g_error("%s", message);
}

/* ---- The end of the host's memory ---- */

#define RESERVE_BYTES (4 << 20) /* given back, so that the failure can be told */
#define LOW_BYTES (64 << 20)

static gpointer reserve;

static gpointer take_addresses(gsize bytes)
{
    return mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void fail_if_exhausted(void)
{
    if (errno != ENOMEM && take_addresses(LOW_BYTES) != MAP_FAILED)
        return;
    munmap(reserve, RESERVE_BYTES);
    ts_fail(TS_ERROR_INPUT, "%s", TS_NO_MEMORY);
}

static void on_signal(int number)
{
    fail_if_exhausted();
    raise(number);
}

void ts_fail_without_memory(void)
{
    reserve = take_addresses(RESERVE_BYTES);
    atexit(fail_if_exhausted);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
}
