/* A processor's time, and the counters and clocks that show it to the program. */
#include "athread/clock.h"

#include <math.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "athread/cgs/turns.h"
#include "athread/faults.h"
#include "athread/places.h"
#include "machine/mesh/mesh-log.h"

#define EPOCH_S 1514764800 /* every run begins on 1 January 2018, so that a seed from time() repeats */

/* ---- Charging ---- */

double ts_clock_kernel_s(const TsProgramRank *rank)
{
    return (rank->mpe->now_s - ts_kernel_start_s(rank)) / rank->mpe->slowdown;
}

double ts_clock_now_s(const TsProcessor *self)
{
    const TsProgramRank *rank = self->rank;
    return self->core != NULL ? ts_kernel_start_s(rank) + self->core->now_s * rank->mpe->slowdown
                              : rank->mpe->now_s;
}

double ts_clock_cycle_s(const TsProcessor *self)
{
    return self->core != NULL ? self->core->cycle_s : 1 / self->rank->mpe->clock_hz;
}

/* Tells the code when to call again by itself: when a payload lands, or the time is up. */
static void set_due(TsProcessor *self)
{
    double left_s = self->rank->execution->settings.max_time_s;
    if (left_s != INFINITY) {
        left_s -= ts_clock_now_s(self);
        if (left_s < 0)
            ts_fault(self, TS_ERROR_FAILED, "is still running at --max-time, after %s of simulated time",
                     ts_text_seconds(self->rank->execution->settings.max_time_s).text);
    }
    if (self->core != NULL)
        left_s = MIN(left_s, self->core->next_landing_s - self->core->now_s);
    const double never_s = 1e6;
    self->registers.due_ticks =
        left_s > never_s
            ? G_MAXINT64
            : self->charged_ticks + (gint64)(left_s / ts_clock_cycle_s(self) * TS_TICKS_PER_CYCLE) + 1;
}

/* A trace shows a CPE's cycles at `site`, or if that is NULL at the call that the CPE is in. */
static void spend_cycles(TsProcessor *self, double cycles, const TsSite *site)
{
    TsMpe *mpe = self->rank->mpe;
    if (self->core == NULL) {
        ts_mpe_spend(mpe, TS_TIME_COMPUTE, cycles / mpe->clock_hz * mpe->slowdown);
        return;
    }
    self->core->site = site != NULL ? site : &ts_site_of(self)->site;
    ts_core_execute(self->core, cycles);
    self->core->site = &ts_site_of(self)->site;
}

static void charge_ticks(TsProcessor *self)
{
    const TsSite *site = NULL;
    if (G_UNLIKELY(self->core != NULL && self->core->log != NULL && ts_mesh_log_has_room(self->core->log)))
        site = ts_places_busiest(self->rank, TRUE);
    spend_cycles(self, (double)(self->registers.ticks - self->charged_ticks) / TS_TICKS_PER_CYCLE, site);
    self->charged_ticks = self->registers.ticks;
}

void ts_clock_charge(TsProcessor *self)
{
    charge_ticks(self);
    if (self->core != NULL)
        ts_core_observe(self->core);
    set_due(self);
}

void ts_clock_execute(TsProcessor *self, double cycles)
{
    spend_cycles(self, cycles, NULL);
    ts_site_of(self)->compute_s += cycles * ts_clock_cycle_s(self);
    ts_site_of(self)->on_cpe = self->core != NULL;
    ts_clock_charge(self);
}

void ts_clock_count(TsProcessor *self, double cycles)
{
    self->registers.ticks += llround(cycles * TS_TICKS_PER_CYCLE);
    ts_site_of(self)->compute_s += cycles * ts_clock_cycle_s(self);
    ts_site_of(self)->on_cpe = self->core != NULL;
}

double ts_clock_begin_wait(TsProcessor *self)
{
    charge_ticks(self);
    return self->core != NULL ? self->core->now_s : self->rank->mpe->now_s;
}

void ts_clock_end_wait(TsProcessor *self, TsDelay delay, double began_s)
{
    TsProgramSite *site = ts_site_of(self);
    site->on_cpe = self->core != NULL;
    site->delay_s[delay] += (site->on_cpe ? self->core->now_s : self->rank->mpe->now_s) - began_s;
    if (site->on_cpe)
        ts_core_observe(self->core);
    set_due(self);
}

void ts_clock_catch_up_cpes(TsProgramRank *rank)
{
    if (rank->team != NULL)
        ts_turns_take(rank->team);
    else if (rank->spawn.function != NULL && rank->mesh != NULL && ts_clock_kernel_s(rank) >= 0)
        ts_mesh_run(rank->mesh, ts_clock_kernel_s(rank));
    *rank->current = &rank->host;
}

void ts_clock_take_turn(TsProcessor *self)
{
    ts_clock_charge(self);
    ts_turns_take(self->rank->team);
    ts_turns_announce(self->rank->team);
}

/* ---- What the program reads ---- */

double ts_clock_seconds_at(const struct timespec *time)
{
    return (double)(time->tv_sec - (time->tv_sec >= EPOCH_S ? EPOCH_S : 0)) + (double)time->tv_nsec * 1e-9;
}

static double read_clock_s(TsProcessor *self)
{
    ts_clock_charge(self);
    return ts_clock_now_s(self);
}

static gint64 read_cycles(TsProcessor *self)
{
    return llround(read_clock_s(self) / ts_clock_cycle_s(self));
}

static struct timespec split_seconds(double seconds)
{
    gint64 nanoseconds = llround(seconds * 1e9);
    return (struct timespec){.tv_sec = nanoseconds / 1000000000, .tv_nsec = nanoseconds % 1000000000};
}

static int get_clock(TsProcessor *self, clockid_t clock, struct timespec *now)
{
    *now = split_seconds(read_clock_s(self));
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
        now->tv_sec += EPOCH_S;
    return 0;
}

static int get_timespec(TsProcessor *self, struct timespec *now, int base)
{
    get_clock(self, CLOCK_REALTIME, now);
    return base;
}

static int get_time_of_day(TsProcessor *self, struct timeval *now)
{
    struct timespec exact;
    get_clock(self, CLOCK_REALTIME, &exact);
    if (now != NULL)
        TIMESPEC_TO_TIMEVAL(now, &exact);
    return 0;
}

static time_t get_time(TsProcessor *self, time_t *copy)
{
    time_t now = EPOCH_S + (time_t)read_clock_s(self);
    if (copy != NULL)
        *copy = now;
    return now;
}

static int get_milliseconds(TsProcessor *self, struct timeb *now)
{
    struct timespec exact;
    get_clock(self, CLOCK_REALTIME, &exact);
    *now = (struct timeb){.time = exact.tv_sec, .millitm = exact.tv_nsec / 1000000};
    return 0;
}

/* The clocks of std::chrono count nanoseconds. */
static gint64 get_steady_clock(TsProcessor *self)
{
    return llround(read_clock_s(self) * 1e9);
}

static gint64 get_system_clock(TsProcessor *self)
{
    return EPOCH_S * (gint64)1e9 + get_steady_clock(self);
}

static clock_t get_processor_time(TsProcessor *self)
{
    return (clock_t)(read_clock_s(self) * CLOCKS_PER_SEC);
}

static clock_t get_times(TsProcessor *self, struct tms *times)
{
    clock_t now = (clock_t)(read_clock_s(self) * sysconf(_SC_CLK_TCK));
    if (times != NULL)
        *times = (struct tms){.tms_utime = now};
    return now;
}

static int get_usage(TsProcessor *self, int who G_GNUC_UNUSED, struct rusage *usage)
{
    struct timespec used = split_seconds(read_clock_s(self));
    *usage = (struct rusage){.ru_maxrss = self->rank->first->heap_bytes / 1024};
    TIMESPEC_TO_TIMEVAL(&usage->ru_utime, &used);
    return 0;
}

static int sleep_for(TsProcessor *self, double seconds)
{
    if (self->core != NULL || self->rank->team == NULL) {
        ts_clock_execute(self, seconds / ts_clock_cycle_s(self));
        return 0;
    }
    /* Another thread may have the MPE meanwhile. */
    ts_clock_take_turn(self);
    double began_s = ts_clock_now_s(self);
    ts_turns_block(self->rank->team, NULL, "sleeps", began_s + seconds);
    ts_clock_end_wait(self, TS_DELAY_THREAD, began_s);
    return 0;
}

static int sleep_seconds(TsProcessor *self, unsigned seconds)
{
    return sleep_for(self, seconds);
}

static int sleep_microseconds(TsProcessor *self, unsigned microseconds)
{
    return sleep_for(self, microseconds * 1e-6);
}

static int sleep_nanoseconds(TsProcessor *self, const struct timespec *length)
{
    return sleep_for(self, length->tv_sec + length->tv_nsec * 1e-9);
}

static int sleep_on_clock(TsProcessor *self, clockid_t clock, int flags, const struct timespec *time)
{
    struct timespec from = {0};
    if (flags & TIMER_ABSTIME)
        get_clock(self, clock, &from);
    return sleep_for(
        self, fmax((double)(time->tv_sec - from.tv_sec) + (double)(time->tv_nsec - from.tv_nsec) * 1e-9, 0));
}

/* Without descriptors, these two are ways to sleep. */
static int select_or_sleep(TsProcessor *self, int count, fd_set *reads, fd_set *writes, fd_set *errors,
                           struct timeval *length)
{
    if (count > 0 || length == NULL)
        return select(count, reads, writes, errors, length);
    return sleep_for(self, (double)length->tv_sec + (double)length->tv_usec * 1e-6);
}

static int poll_or_sleep(TsProcessor *self, struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    if (count > 0 || milliseconds < 0)
        return poll(descriptors, count, milliseconds);
    return sleep_for(self, milliseconds * 1e-3);
}

/* These stand in for the calls of debuggers and profilers. */
static int do_nothing(TsProcessor *self G_GNUC_UNUSED)
{
    return 0;
}

static int count_nothing(TsProcessor *self G_GNUC_UNUSED, gint64 *count)
{
    *count = 0;
    return 0;
}

const TsImport ts_clock_imports[] = {
    TS_IMPORT("ts.due", ts_clock_charge, TS_SIDE_BOTH),
    TS_IMPORT("ts.cycles", read_cycles, TS_SIDE_BOTH),
    TS_IMPORT("clock_gettime", get_clock, TS_SIDE_BOTH),
    TS_IMPORT("timespec_get", get_timespec, TS_SIDE_BOTH),
    TS_IMPORT("gettimeofday", get_time_of_day, TS_SIDE_BOTH),
    TS_IMPORT("time", get_time, TS_SIDE_BOTH),
    TS_IMPORT("ftime", get_milliseconds, TS_SIDE_BOTH),
    TS_IMPORT("_ZNSt6chrono3_V212steady_clock3nowEv", get_steady_clock, TS_SIDE_MPE),
    TS_IMPORT("_ZNSt6chrono3_V212system_clock3nowEv", get_system_clock, TS_SIDE_MPE),
    TS_IMPORT("clock", get_processor_time, TS_SIDE_BOTH),
    TS_IMPORT("times", get_times, TS_SIDE_BOTH),
    TS_IMPORT("getrusage", get_usage, TS_SIDE_BOTH),
    TS_IMPORT("MPI_Wtime", read_clock_s, TS_SIDE_MPE),
    TS_IMPORT("sleep", sleep_seconds, TS_SIDE_BOTH),
    TS_IMPORT("usleep", sleep_microseconds, TS_SIDE_BOTH),
    TS_IMPORT("clock_nanosleep", sleep_on_clock, TS_SIDE_BOTH),
    TS_IMPORT("nanosleep", sleep_nanoseconds, TS_SIDE_BOTH),
    TS_IMPORT("select", select_or_sleep, TS_SIDE_MPE),
    TS_IMPORT("poll", poll_or_sleep, TS_SIDE_MPE),
    TS_IMPORT("__sw_do_nothing", do_nothing, TS_SIDE_BOTH),
    TS_IMPORT("__sw_count_nothing", count_nothing, TS_SIDE_BOTH),
    {NULL},
};
