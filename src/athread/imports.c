/* Gathers the runtime's functions from the files that define them. */
#include "athread/runtime.h"

const TsImport *ts_import_find(const char *name)
{
    static const TsImport *const lists[] = {
        ts_clock_imports,        ts_spawn_imports,       ts_wait_imports,        ts_ldm_imports,
        ts_access_imports,       ts_dma_imports,         ts_register_imports,    ts_heap_imports,
        ts_libc_imports,         ts_process_imports,     ts_mpi_imports,         ts_mpi_type_imports,
        ts_mpi_comm_imports,     ts_mpi_request_imports, ts_mpi_message_imports, ts_mpi_collective_imports,
        ts_mpi_reduction_imports};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const TsImport *import = lists[i]; import->name != NULL; import++)
            if (g_str_equal(import->name, name))
                return import;
    return NULL;
}
