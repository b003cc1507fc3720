/* On the SW26010-Pro, `offset | cpe << 20 | 1UL << 45` is an address in another CPE's LDM. */
#pragma once

#include "compiler/ir.h"

/* Makes each such expression give the address that athread/remote-ldm.h describes. Returns whether there was
 * one.
 */
gboolean ts_remote_addresses_tag(LLVMModuleRef module);
