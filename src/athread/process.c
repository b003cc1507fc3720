/* The C library's own functions work on the running rank's state, so none is written again here. Those that
 * change the kernel's state only pass through, to say that it is now worth swapping. */
#include "athread/process.h"
#include "athread/cache.h"
#include "athread/cxx-library.h"
#include "athread/host-limits.h"
#include "athread/timing-only/globals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define STANDARD_STREAMS 3
#define LEAST_KEPT_DESCRIPTOR 100 /* so that a program's own files get the numbers that it expects */
#define SHARED (-2)               /* in place of a descriptor: the stream is the simulator's */

struct TsProcess {
    int error_number, next_option;
    const int *live_errno; /* where it last ran, which is a thread of its own if actors are threads */
    char **environment;
    char *random;            /* the state of rand() and random(), which may be the program's own array */
    gint32 first_random[32]; /* as large as glibc's, so that the numbers are the same */
    unsigned short rand48[3];
    char *next_token;
    struct tm date;
    char date_text[32];
    GRand *entropy; /* NULL until it is read */
    TsCxxState cxx;

    char *folder;                      /* NULL for the simulator's */
    int mask;                          /* of new files; -1 for the simulator's */
    int descriptors[STANDARD_STREAMS]; /* copies, -1 if closed, or SHARED */
};

static TsProcess *new_process(void)
{
    TsProcess *process = g_new(TsProcess, 1);
    *process = (TsProcess){.next_option = 1, .mask = -1, .descriptors = {SHARED, SHARED, SHARED}};
    process->random = (char *)process->first_random;
    setstate(initstate(1, process->random, sizeof process->first_random));
    return process;
}

/* The ranks share the limit on open files too. */
static void allow_most_files(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

/* -1 if it is closed. The limit on open files may be too low for a high number. */
static int keep_stream(int stream)
{
    int kept = fcntl(stream, F_DUPFD_CLOEXEC, LEAST_KEPT_DESCRIPTOR);
    return kept >= 0 ? kept : fcntl(stream, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
}

static char **copy_environment(void)
{
    return environ != NULL ? g_memdup2(environ, (g_strv_length(environ) + 1) * sizeof *environ) : NULL;
}

void ts_process_open(TsProgramRank *rank)
{
    if (rank->execution->simulator == NULL) {
        TsProcess *simulator = rank->execution->simulator = new_process();
        allow_most_files();
        simulator->folder = g_get_current_dir();
        simulator->mask = (int)umask(0);
        umask(simulator->mask);
        for (int stream = 0; stream < STANDARD_STREAMS; stream++)
            simulator->descriptors[stream] = keep_stream(stream);
    }
    rank->process = new_process();
    rank->process->environment = copy_environment();
}

guint32 ts_process_entropy(TsProgramRank *rank)
{
    if (rank->process->entropy == NULL)
        rank->process->entropy = g_rand_new_with_seed((guint32)rank->mpe->id);
    return g_rand_int(rank->process->entropy);
}

/* ---- Switching ---- */

static void swap_library_state(TsProcess *from, const TsProcess *to)
{
    from->next_option = optind;
    optind = to->next_option;
    /* setenv() keeps one array for itself, which it would move under the other ranks. */
    if (environ != from->environment) {
        char **grown = copy_environment();
        g_free(from->environment);
        from->environment = grown;
    }
    environ = to->environment;
    from->random = setstate(to->random);
    memcpy(from->rand48, seed48((unsigned short *)to->rand48), sizeof from->rand48);
}

static void swap_stream(int stream, TsProcess *from, const TsProcess *to, const TsProcess *simulator)
{
    if (from->descriptors[stream] == SHARED && to->descriptors[stream] == SHARED)
        return;
    FILE *file = (FILE *[]){stdin, stdout, stderr}[stream];
    fflush(file);
    clearerr(file);
    if (from != simulator && from->descriptors[stream] != SHARED) {
        close(from->descriptors[stream]);
        from->descriptors[stream] = keep_stream(stream);
    }
    if (dup2((to->descriptors[stream] != SHARED ? to : simulator)->descriptors[stream], stream) < 0)
        close(stream);
}

static void swap_kernel_state(TsProcess *from, const TsProcess *to, const TsProcess *simulator)
{
    for (int stream = 0; stream < STANDARD_STREAMS; stream++)
        swap_stream(stream, from, to, simulator);
    if (from->mask != to->mask)
        umask(to->mask >= 0 ? to->mask : simulator->mask);
    /* A folder that has been removed cannot be entered again, and nothing in it could be used. */
    if (g_strcmp0(from->folder, to->folder) != 0 &&
        g_chdir(to->folder != NULL ? to->folder : simulator->folder) != 0)
        g_chdir(simulator->folder);
}

void ts_process_switch(TsExecution *execution, TsProgramRank *rank)
{
    if (execution->running == rank)
        return;
    TsProcess *from = execution->running != NULL ? execution->running->process : execution->simulator,
              *to = rank != NULL ? rank->process : execution->simulator;
    if (from->live_errno != NULL)
        from->error_number = *from->live_errno;
    swap_library_state(from, to);
    ts_cxx_swap_state(&from->cxx, &to->cxx);
    swap_kernel_state(from, to, execution->simulator);
    if (execution->timing_only != NULL && rank != NULL) {
        ts_globals_switch(rank);
        ts_cache_forget_hits(execution); /* the ranks have addresses in common */
        ts_host_limits_watch();
    }
    errno = to->error_number;
    to->live_errno = &errno;
    execution->running = rank;
}

/* ---- What changes the kernel's state ---- */

/* Called before the change, while what is buffered can still go where it was meant to. */
static void own_stream(TsProcessor *self, int descriptor)
{
    int *descriptors = self->rank->process->descriptors;
    if (descriptor < 0 || descriptor >= STANDARD_STREAMS || descriptors[descriptor] != SHARED)
        return;
    fflush((FILE *[]){stdin, stdout, stderr}[descriptor]);
    descriptors[descriptor] = -1;
}

/* The other ranks still need the FILE of a standard stream, so its descriptor alone changes. */
static FILE *reopen(TsProcessor *self, const char *path, const char *mode, FILE *file)
{
    if (path == NULL || fileno(file) >= STANDARD_STREAMS)
        return freopen(path, mode, file);
    FILE *opened = fopen(path, mode);
    if (opened == NULL)
        return NULL;
    own_stream(self, fileno(file));
    fflush(file);
    clearerr(file);
    if (fileno(opened) != fileno(file)) {
        dup2(fileno(opened), fileno(file));
        fclose(opened);
    }
    return file;
}

static int close_descriptor(TsProcessor *self, int descriptor)
{
    own_stream(self, descriptor);
    return close(descriptor);
}

static int close_file(TsProcessor *self, FILE *file)
{
    if (file != stdin && file != stdout && file != stderr)
        return fclose(file);
    int status = file != stdin ? fflush(file) : 0;
    return close_descriptor(self, fileno(file)) | status;
}

static int duplicate(TsProcessor *self, int from, int to)
{
    own_stream(self, to);
    return dup2(from, to);
}

static int note_folder(TsProcessor *self, int status)
{
    if (status == 0) {
        g_free(self->rank->process->folder);
        self->rank->process->folder = g_get_current_dir();
    }
    return status;
}

static int enter_folder(TsProcessor *self, const char *path)
{
    return note_folder(self, chdir(path));
}

static int enter_open_folder(TsProcessor *self, int descriptor)
{
    return note_folder(self, fchdir(descriptor));
}

static int set_mask(TsProcessor *self, int mask)
{
    self->rank->process->mask = mask;
    return (int)umask(mask);
}

/* The C library gives no way to swap these. */
static char *next_token(TsProcessor *self, char *text, const char *separators)
{
    return strtok_r(text, separators, &self->rank->process->next_token);
}

static struct tm *utc_date(TsProcessor *self, const time_t *seconds)
{
    return gmtime_r(seconds, &self->rank->process->date);
}

static struct tm *local_date(TsProcessor *self, const time_t *seconds)
{
    tzset();
    return localtime_r(seconds, &self->rank->process->date);
}

static char *date_text(TsProcessor *self, const struct tm *date)
{
    return date != NULL ? asctime_r(date, self->rank->process->date_text) : NULL;
}

static char *local_date_text(TsProcessor *self, const time_t *seconds)
{
    return date_text(self, local_date(self, seconds));
}

const TsImport ts_process_imports[] = {
    TS_IMPORT("freopen", reopen, TS_SIDE_BOTH),           TS_IMPORT("freopen64", reopen, TS_SIDE_BOTH),
    TS_IMPORT("fclose", close_file, TS_SIDE_BOTH),        TS_IMPORT("close", close_descriptor, TS_SIDE_BOTH),
    TS_IMPORT("dup2", duplicate, TS_SIDE_BOTH),           TS_IMPORT("chdir", enter_folder, TS_SIDE_BOTH),
    TS_IMPORT("fchdir", enter_open_folder, TS_SIDE_BOTH), TS_IMPORT("umask", set_mask, TS_SIDE_BOTH),
    TS_IMPORT("strtok", next_token, TS_SIDE_BOTH),        TS_IMPORT("gmtime", utc_date, TS_SIDE_BOTH),
    TS_IMPORT("localtime", local_date, TS_SIDE_BOTH),     TS_IMPORT("asctime", date_text, TS_SIDE_BOTH),
    TS_IMPORT("ctime", local_date_text, TS_SIDE_BOTH),    {NULL},
};
