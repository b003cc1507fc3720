/* One line of progress on a terminal, once the work has lasted long enough to want it. */
#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"

#define PATIENCE_US 500000
#define REFRESH_US 100000

static gint64 began_us, shown_us;

void ts_cli_progress(const char *what, gint64 done, gint64 most)
{
    gint64 now_us = g_get_monotonic_time();
    if (began_us == 0)
        began_us = now_us;
    if (now_us - began_us < PATIENCE_US || now_us - shown_us < REFRESH_US || !isatty(STDERR_FILENO))
        return;
    shown_us = now_us;
    fprintf(stderr, "\r%s %s of %s, %d s\033[K", what, ts_text_count(MIN(done + 1, most)).text,
            ts_text_count(most).text, (int)((now_us - began_us) / G_USEC_PER_SEC));
}

void ts_cli_progress_end(void)
{
    if (shown_us > 0)
        fputs("\r\033[K", stderr);
    began_us = shown_us = 0;
}
