/* Loading a program. The dynamic linker loads a file once, so each rank gets a file of its own, in memory. */
#include "athread/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "athread/prices.h"
#include "athread/timing-only/start.h"

void ts_loader_prepare(TsExecution *execution)
{
    const TsImage *image = execution->settings.image;
    execution->sites = g_new0(TsProgramSite, image->tables[TS_TABLE_SITES]->len);
    for (guint i = 0; i < image->tables[TS_TABLE_SITES]->len; i++) {
        const TsImageSite *row = TS_IMAGE_ROW(image, TS_TABLE_SITES, TsImageSite, i);
        g_autofree char *file = g_utf8_make_valid(ts_image_string(image, row->file), -1);
        g_autofree char *name = g_strdup_printf("%s:%u", file, row->line);
        execution->sites[i] = (TsProgramSite){.site.name = g_intern_string(name), .row = row};
    }
    ts_prices_prepare(execution);
}

/* ---- Copies ---- */

static gpointer open_copy(TsProgramRank *rank)
{
    TsExecution *execution = rank->execution;
    const GArray *code = execution->settings.image->tables[TS_TABLE_CODE];
    int file = memfd_create("program", MFD_CLOEXEC);
    if (file < 0 || write(file, code->data, code->len) != (ssize_t)code->len)
        ts_fail(TS_ERROR_FAILED, "cannot copy the program for rank %d: %s; use fewer --ranks",
                (int)rank->mpe->id, g_strerror(errno));

    /* The linker also knows a file by its name, and descriptors are used again. So the rank's bits are spelt
     * out. */
    g_autoptr(GString) path = g_string_new(NULL);
    g_string_printf(path, "/proc/%d/fd/", getpid());
    for (gint64 bits = rank->mpe->id; bits != 0; bits /= 2)
        g_string_append(path, bits % 2 != 0 ? "./" : "//");
    g_string_append_printf(path, "%d", file);
    gpointer copy = dlopen(path->str, RTLD_NOW | RTLD_LOCAL);
    if (copy == NULL)
        ts_fail(TS_ERROR_FAILED, "cannot load the program for rank %d: %s", (int)rank->mpe->id, dlerror());
    if (execution->code_path == NULL)
        execution->code_path = g_strdup(path->str);
    else
        close(file);
    return copy;
}

static void bind_imports(TsExecution *execution, TsFunction *slots)
{
    const TsImage *image = execution->settings.image;
    for (guint i = 0; i < image->tables[TS_TABLE_IMPORTS]->len; i++) {
        const char *name = ts_image_string(image, *TS_IMAGE_ROW(image, TS_TABLE_IMPORTS, guint32, i));
        const TsImport *import = ts_import_find(name);
        if (import == NULL)
            ts_fail(TS_ERROR_INPUT, "the program needs %s, which this taihusim lacks; link it again", name);
        slots[i] =
            execution->timing_only != NULL ? ts_timing_only_import(execution, import) : import->function;
        execution->mpe_reaches_ldm |= g_str_equal(name, "__sw_ldm_address");
    }
}

static void share_copy(TsProgramRank *rank, const TsProgramRank *first)
{
    rank->main = first->main;
    rank->current = first->current;
    rank->spent_ticks = first->spent_ticks;
    rank->variables = first->variables;
    rank->kernels = first->kernels;
    rank->constructors = first->constructors;
    rank->destructors = first->destructors;
}

void ts_loader_copy(TsProgramRank *rank)
{
    TsExecution *execution = rank->execution;
    if (execution->timing_only != NULL && rank != execution->ranks) {
        share_copy(rank, execution->ranks);
        return;
    }
    gpointer copy = open_copy(rank);
    bind_imports(execution, dlsym(copy, TS_SYMBOL_IMPORTS));
    memcpy(dlsym(copy, TS_SYMBOL_COSTS), execution->costs,
           execution->settings.image->tables[TS_TABLE_PATHS]->len * sizeof(gint64));
    rank->main = dlsym(copy, "main");
    rank->current = dlsym(copy, TS_SYMBOL_CURRENT);
    rank->spent_ticks = dlsym(copy, TS_SYMBOL_SPENT);
    rank->variables = dlsym(copy, TS_SYMBOL_VARIABLES);
    rank->kernels = dlsym(copy, TS_SYMBOL_KERNELS);
    rank->constructors = dlsym(copy, TS_SYMBOL_CONSTRUCTORS);
    rank->destructors = dlsym(copy, TS_SYMBOL_DESTRUCTORS);
    *rank->current = &rank->host;
}
