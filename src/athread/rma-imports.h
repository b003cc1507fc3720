/* Which of the runtime's functions belong to RMA, or act as RMA does. */
#pragma once

#include <glib.h>

static inline gboolean ts_import_reaches_other_ldms(const char *name)
{
    return g_str_has_prefix(name, "__sw_rma_") || g_str_equal(name, "__sw_dma_column");
}
