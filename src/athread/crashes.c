/* A crash of the program, as a message with its line. If the host stopped in the program's own code, its line
 * table gives the line. Otherwise it stopped in a library, and the program's latest call does. */
#include "athread/crashes.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "athread/faults.h"
#include "athread/host-limits.h"
#include "athread/ldm.h"
#include "athread/system-headers.h"

#define HANDLER_STACK_BYTES (1 << 20)
#define RESERVE_BYTES (8 << 20)
#define NULL_PAGE_BYTES 65536

/* A signal carries no handle. */
static TsExecution *running;
/* Address space that is given back at a crash, so that the message can be made even if there is none left. */
static gpointer reserve;

static char *program_counter(const ucontext_t *context)
{
#ifdef __x86_64__
    return (char *)context->uc_mcontext.gregs[REG_RIP];
#else
    return (char *)context->uc_mcontext.pc;
#endif
}

/* FILE:LINE, after the calls that have led there; or NULL. */
static char *place_at(const TsProcessor *self, char *instruction)
{
    Dl_info found, program;
    if (!dladdr(instruction, &found) || !dladdr(self->rank->current, &program) ||
        found.dli_fbase != program.dli_fbase)
        return NULL;
    g_autofree char *offset = g_strdup_printf("%#tx", instruction - (char *)found.dli_fbase);
    const char *command[] = {"addr2line", "--inlines", "-e", running->code_path, offset, NULL};
    g_autofree char *text = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                      NULL, &text, NULL, NULL, NULL))
        return NULL;
    g_autoptr(GRegex) form = g_regex_new("^(?:\\./)*(.+:[1-9]\\d*)( \\(discriminator.*)?$", 0, 0, NULL);
    /* The innermost comes first. */
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *place = g_string_new(NULL);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(form, *line, 0, &match)) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            if (!ts_is_system_header(name))
                g_string_prepend(g_string_prepend(place, place->len > 0 ? ": in " : ""), name);
        }
    }
    if (place->len > 0 && ts_caller_of(self) != NULL)
        g_string_prepend(g_string_prepend(place, ": in "), ts_caller_of(self)->site.name);
    return g_string_free(place, place->len == 0);
}

static gboolean overflows_stack(const TsProcessor *self, const siginfo_t *signal_info)
{
    gsize depth = self->host_stack_top - (const char *)signal_info->si_addr,
          stack_bytes = running->settings.host_stack_bytes;
    return signal_info->si_signo == SIGSEGV && self->core == NULL && depth > stack_bytes / 2 &&
           depth < 2 * stack_bytes;
}

/* GLib and C++ give up by a signal when malloc() fails. */
static gboolean is_out_of_memory(const siginfo_t *signal_info)
{
    return (signal_info->si_signo == SIGTRAP || signal_info->si_signo == SIGABRT) && errno == ENOMEM;
}

static const char *explain(const TsProcessor *self, const siginfo_t *signal_info)
{
    const char *address = signal_info->si_addr;
    switch (signal_info->si_signo) {
    case SIGFPE:
        return "it divides an integer by zero";
    case SIGABRT:
        return "a library has given up; look for a write beyond an array, or a block that is freed twice";
    case SIGILL:
    case SIGTRAP:
        return "it has reached code whose behaviour is undefined";
    default:
        if ((gsize)address < NULL_PAGE_BYTES && signal_info->si_code != SI_KERNEL)
            return "it follows a null pointer";
        if (overflows_stack(self, signal_info))
            return "it uses an address that is not its own, perhaps as its stack is full; --host-stack sets "
                   "that";
        return "it uses an address that is not its own";
    }
}

static void on_crash(int number G_GNUC_UNUSED, siginfo_t *signal_info, void *context)
{
    /* The message takes memory from the heap, which a wild write may have ruined. */
    static volatile sig_atomic_t is_explaining;
    static const char ruined[] = "taihusim: the program has crashed, and has damaged the simulator's memory; "
                                 "--check may find its write beyond an array\n";
    if (is_explaining) {
        (void)!write(STDERR_FILENO, ruined, sizeof ruined - 1);
        _exit(TS_ERROR_FAILED);
    }
    is_explaining = TRUE;

    const TsProgramRank *rank = running->running;
    const TsProcessor *self = *rank->current;
    gboolean has_no_memory = is_out_of_memory(signal_info);
    munmap(reserve, RESERVE_BYTES);
    if (has_no_memory)
        ts_host_limits_fail("the simulator");
    if (running->settings.stack_is_cut && overflows_stack(self, signal_info))
        ts_host_limits_fail("the MPEs' stacks");
    if (signal_info->si_signo == SIGSEGV)
        ts_ldm_blame_allocation(self, signal_info->si_addr);
    const char *place = place_at(self, program_counter(context));
    ts_fail(TS_ERROR_FAILED, "%s: %s crashes: %s", place != NULL ? place : ts_where(self),
            ts_processor_name(self).text, explain(self, signal_info));
}

void ts_crashes_catch(TsExecution *execution)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    static char handler_stack[HANDLER_STACK_BYTES];
    running = execution;
    if (reserve == NULL)
        reserve = mmap(NULL, RESERVE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (gsize i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, NULL);
}
