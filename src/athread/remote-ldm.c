/* They travel as RMA does, with no software and no reply. */
#include "athread/remote-ldm.h"

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"

char *ts_remote_ldm_access(TsProcessor *self, const char *address)
{
    const TsImageSite *site = ts_site_of(self)->row;
    gsize mark = (gsize)address >> TS_REMOTE_CPE_SHIFT;
    const char *own = address - (mark << TS_REMOTE_CPE_SHIFT);
    int owner = (int)(mark % TS_CPES);
    if (!ts_ldm_holds(self, own, site->bytes))
        ts_fault(self, TS_ERROR_FAILED,
                 "uses an address outside the LDM of CPE %d; make it from that of a variable in the LDM",
                 owner);
    if (self->rank->execution->timing_only != NULL)
        ts_fault(
            self, TS_ERROR_INPUT,
            "loads or stores in the LDM of CPE %d, which --timing-only cannot follow; leave that option out",
            owner);
    char *there = self->rank->cpes[owner].registers.ldm + (own - self->registers.ldm);
    double began_s = ts_clock_begin_wait(self);
    ts_core_access_ldm(self->core, owner, ts_region(there, site->bytes), (site->flags & TS_SITE_WRITES) != 0,
                       (site->flags & TS_SITE_VOLATILE) != 0);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
    return there;
}
