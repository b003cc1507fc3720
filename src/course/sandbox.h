/* Runs commands on code that nobody has vouched for, under bubblewrap where that works. */
#pragma once

#include <gio/gio.h>

typedef struct {
    char *scratch;      /* a folder for private copies. It goes when the sandbox or this process does */
    char *why_open;     /* NULL if commands are confined, and otherwise why they only have their limits */
    GPtrArray *command; /* bwrap, with the arguments that all commands share */
    GStrv environment;
    GSubprocess *janitor; /* removes `scratch` */
} TsSandbox;

/* `compiler` is the path of taihusim-cc. */
TsSandbox *ts_sandbox_new(const char *compiler, GError **error);
void ts_sandbox_free(TsSandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSandbox, ts_sandbox_free)

/* A command's only ways out are these files in memory. It has each as /dev/fd/N. */
typedef enum {
    TS_FD_OUTPUT = 1,
    TS_FD_MESSAGES,
    TS_FD_DATA,
    TS_FD_ANSWER,
    TS_FD_RESULT,
    TS_FD_REPORT,
    TS_FDS,
} TsFd;

#define TS_MOST_FILE_BYTES (64 << 20)

typedef struct {
    const char *folder;    /* in the scratch folder; the only one that it sees */
    gboolean builds;       /* it works in that folder, and may write there and start processes */
    double most_s;         /* of the host's clock */
    gint64 most_bytes;     /* of memory */
    GBytes *files[TS_FDS]; /* NULL is empty. A run replaces each by what it then holds, with a 0 after it */

    /* Of the latest run. */
    gboolean succeeded, timed_out;
} TsConfined;

/* An error is the host's, and never the command's. Threads may call it side by side. */
gboolean ts_sandbox_run(const TsSandbox *sandbox, TsConfined *confined, const GPtrArray *command,
                        GError **error);
void ts_confined_clear(TsConfined *confined);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsConfined, ts_confined_clear)

/* The beginning of one of its files, as UTF-8 that cannot steer a terminal. */
char *ts_confined_text(const TsConfined *confined, TsFd fd);
