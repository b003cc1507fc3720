/* Gathers the runtime's functions from the files that define them. */
#include "athread/mpi/calls.h"

const TsImport *ts_import_find(const char *name)
{
    static const TsImport *const lists[] = {
        ts_clock_imports,   ts_spawn_imports,     ts_wait_imports,       ts_ldm_imports,  ts_access_imports,
        ts_dma_imports,     ts_register_imports,  ts_heap_imports,       ts_libc_imports, ts_library_imports,
        ts_walk_imports,    ts_process_imports,   ts_watch_imports,      ts_loop_imports, ts_rma_imports,
        ts_meeting_imports, ts_cxx_imports,       ts_data_cache_imports, ts_node_imports, ts_thread_imports,
        ts_lock_imports,    ts_shared_ldm_imports};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const TsImport *import = lists[i]; import->name != NULL; import++)
            if (g_str_equal(import->name, name))
                return import;
    const TsImport *import = ts_mpi_import_find(name);
    return import == NULL && ts_import_mpi_name(name) != NULL ? &ts_mpi_unsupported : import;
}

const char *ts_import_mpi_name(const char *name)
{
    name += g_str_has_prefix(name, "PMPI_");
    return g_str_has_prefix(name, "MPI_") || g_str_has_prefix(name, "MPIX_") ? name : NULL;
}
