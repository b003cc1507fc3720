/* Plain loads and stores of another CPE's LDM, on the SW26010-Pro. Compiled code names such bytes by its own
 * address of them, with a mark and the other's number in bits that no address of the host has. */
#pragma once

#include "athread/runtime.h"

#define TS_REMOTE_CPE_SHIFT 48
#define TS_REMOTE_MARK ((gint64)TS_CPES << TS_REMOTE_CPE_SHIFT)

static inline gboolean ts_is_remote_address(gconstpointer address)
{
    return (gsize)address / TS_REMOTE_MARK == 1;
}

/* The load or store of the present site. It returns, at the moment of the access, where the bytes are. */
char *ts_remote_ldm_access(TsProcessor *self, const char *address);
