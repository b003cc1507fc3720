/* The handler of segmentation faults under --check. */
#include "replay/check/traps.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signal handler has no handle. */
static GSList *traps;
static gsize page_bytes;

static TsRegion pages_of(TsRegion memory)
{
    gsize first = (gsize)memory.data / page_bytes,
          end = ((gsize)memory.data + ts_region_extent(memory) - 1) / page_bytes + 1;
    return ts_region((gconstpointer)(first * page_bytes), (gint64)((end - first) * page_bytes));
}

static void protect(TsRegion memory, int protection)
{
    TsRegion pages = pages_of(memory);
    mprotect(pages.data, pages.bytes, protection);
}

static void on_fault(int number, siginfo_t *information, G_GNUC_UNUSED void *context)
{
    TsRegion byte = ts_region(information->si_addr, 1);
    gboolean is_ours = FALSE, may_be_a_read = FALSE;
    for (const GSList *link = traps; link != NULL; link = link->next) {
        const TsTrap *trap = link->data;
        if (ts_regions_overlap(byte, pages_of(trap->memory))) {
            is_ours = TRUE;
            may_be_a_read |= trap->reads_too;
        }
    }
    if (!is_ours) {
        signal(number, SIG_DFL);
        return;
    }
    for (const GSList *link = traps; link != NULL; link = link->next) {
        TsTrap *trap = link->data;
        if (trap->sprung == NULL && (trap->reads_too || !may_be_a_read) &&
            ts_regions_overlap(byte, trap->memory))
            trap->sprung = byte.data;
    }
    protect(byte, PROT_READ | PROT_WRITE);
}

/* Where traps share a page, the stricter one holds. */
static void protect_around(TsRegion memory)
{
    for (int reads_too = FALSE; reads_too <= TRUE; reads_too++) {
        for (const GSList *link = traps; link != NULL; link = link->next) {
            const TsTrap *trap = link->data;
            if (trap->reads_too == reads_too && ts_regions_overlap(pages_of(memory), pages_of(trap->memory)))
                protect(trap->memory, reads_too ? PROT_NONE : PROT_READ);
        }
    }
}

void ts_trap_set(TsTrap *trap)
{
    if (page_bytes == 0) {
        page_bytes = sysconf(_SC_PAGESIZE);
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    }
    trap->sprung = NULL;
    traps = g_slist_prepend(traps, trap);
    protect_around(trap->memory);
}

void ts_trap_lift(TsTrap *trap)
{
    traps = g_slist_remove(traps, trap);
    protect(trap->memory, PROT_READ | PROT_WRITE);
    protect_around(trap->memory);
}
