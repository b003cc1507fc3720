/* What a finished program did, as keys of a result: its LDM, its cycles by source line, and hints. */
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/sites.h"
#include "athread/timing-only/report.h"

#define LEAST_HINTED_SHARE 0.05 /* of the CPEs' time */
#define MOST_HINTS 3            /* of each kind */
#define SHORT_BLOCK_LINES 2     /* a shorter block wastes much of its lines */
#define SHORT_REQUEST_BYTES 1024

static const char *const delay_keys[TS_DELAYS] = {
    [TS_DELAY_MEMORY] = "memory_cycles",     [TS_DELAY_DMA] = "dma_cycles",
    [TS_DELAY_REGISTER] = "register_cycles", [TS_DELAY_JOIN] = "join_cycles",
    [TS_DELAY_MPI] = "mpi_cycles",           [TS_DELAY_THREAD] = "thread_cycles"};

/* ---- Lines. Each is a TsProgramSite that sums those of one line and one kind of processor. ---- */

static TsProgramSite *line_of(GPtrArray *lines, GHashTable *by_name[2], const TsProgramSite *site,
                              gboolean on_cpe)
{
    TsProgramSite *line = g_hash_table_lookup(by_name[on_cpe], site->site.name);
    if (line == NULL) {
        line = g_new(TsProgramSite, 1);
        *line = (TsProgramSite){.site = site->site, .row = site->row, .on_cpe = on_cpe};
        g_hash_table_insert(by_name[on_cpe], (gpointer)site->site.name, line);
        g_ptr_array_add(lines, line);
    }
    return line;
}

static double clock_hz(const TsExecution *execution, gboolean on_cpe)
{
    return on_cpe ? execution->system.machine.cpe_clock_hz : execution->system.machine.mpe_clock_hz;
}

static GPtrArray *gather_lines(const TsExecution *execution)
{
    const TsImage *image = execution->settings.image;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) on_mpe = g_hash_table_new(NULL, NULL), on_cpe = g_hash_table_new(NULL, NULL);
    GHashTable *by_name[] = {on_mpe, on_cpe};
    for (guint i = 0; i < image->tables[TS_TABLE_SITES]->len; i++)
        ts_site_add(line_of(lines, by_name, &execution->sites[i], execution->sites[i].on_cpe),
                    &execution->sites[i], 1);
    for (guint i = 0; i < image->tables[TS_TABLE_SHARES]->len; i++) {
        const TsImageShare *share = TS_IMAGE_ROW(image, TS_TABLE_SHARES, TsImageShare, i);
        line_of(lines, by_name, &execution->sites[share->site], share->on_cpe != 0)->compute_s +=
            share->share * ts_segment_cycles(execution, share->segment) /
            clock_hz(execution, share->on_cpe != 0);
    }
    return lines;
}

static int compare_lines(gconstpointer a, gconstpointer b, gpointer data)
{
    double (*const *measure)(const TsProgramSite *) = data;
    double first = (*measure)(*(TsProgramSite *const *)a), second = (*measure)(*(TsProgramSite *const *)b);
    return (first < second) - (first > second);
}

static void sort_lines(GPtrArray *lines, double (*measure)(const TsProgramSite *))
{
    g_ptr_array_sort_with_data(lines, compare_lines, (gpointer)&measure);
}

static void report_lines(const TsExecution *execution, GPtrArray *lines, JsonArray *array)
{
    sort_lines(lines, ts_site_total_s);
    for (guint i = 0; i < lines->len && ts_site_total_s(lines->pdata[i]) > 0; i++) {
        const TsProgramSite *line = lines->pdata[i];
        double hz = clock_hz(execution, line->on_cpe);
        JsonObject *object = ts_site_add_to_list(array, line);
        ts_json_set_text(object, "processor", line->on_cpe ? "cpe" : "mpe");
        ts_json_set_count(object, "cycles", ts_site_total_s(line) * hz);
        ts_json_set_count(object, "compute_cycles", line->compute_s * hz);
        for (TsDelay delay = 0; delay < TS_DELAYS; delay++)
            ts_json_set_count(object, delay_keys[delay], line->delay_s[delay] * hz);
        ts_json_set_count(object, "dma_requests", (double)line->dma.requests);
        ts_json_set_count(object, "dma_bytes", (double)line->dma.bytes);
        ts_json_set_count(object, "memory_accesses", (double)line->accesses);
    }
}

/* ---- Hints ---- */

static double memory_s(const TsProgramSite *line)
{
    return line->on_cpe && line->accesses > 0 ? line->delay_s[TS_DELAY_MEMORY] : 0;
}

static double lost_dma_s(const TsProgramSite *line)
{
    return line->dma.lost_s;
}

/* Takes the text. */
static void add_hint(JsonArray *hints, const TsProgramSite *line, const char *kind, char *text)
{
    JsonObject *hint = ts_site_add_to_list(hints, line);
    ts_json_set_text(hint, "kind", kind);
    ts_json_set_text(hint, "message", text);
    g_free(text);
}

/* NULL for requests that are as good as they can be. */
static char *judge_dma(const TsMachine *machine, const TsProgramSite *line)
{
    gint64 request_bytes = line->dma.bytes / line->dma.requests,
           block_bytes = line->dma.bytes / MAX(line->dma.blocks, 1);
    if (line->dma.blocks > line->dma.requests &&
        block_bytes < SHORT_BLOCK_LINES * machine->dma_transaction_bytes)
        return g_strdup_printf("in short blocks of %s B; lay the data out so that blocks have %d B or more",
                               ts_text_count(block_bytes).text,
                               (int)(SHORT_BLOCK_LINES * machine->dma_transaction_bytes));
    /* A request of whole lines loses more by its place than by its length. */
    if (request_bytes < SHORT_REQUEST_BYTES &&
        (line->dma.unaligned == 0 || request_bytes < machine->dma_transaction_bytes))
        return g_strdup_printf("that are short, %s B each; move %s B or more at a time",
                               ts_text_count(request_bytes).text, ts_text_count(SHORT_REQUEST_BYTES).text);
    if (line->dma.unaligned > 0)
        return g_strdup_printf("that are unaligned; start each block at a multiple of %d B",
                               (int)machine->dma_transaction_bytes);
    return NULL;
}

static void report_hints(const TsExecution *execution, GPtrArray *lines, JsonArray *hints)
{
    double cpes_s = 0, dma_s = 0;
    for (guint i = 0; i < lines->len; i++) {
        const TsProgramSite *line = lines->pdata[i];
        cpes_s += line->on_cpe ? ts_site_total_s(line) : 0;
        dma_s += line->delay_s[TS_DELAY_DMA];
    }
    sort_lines(lines, memory_s);
    for (guint i = 0;
         i < MIN(lines->len, MOST_HINTS) && memory_s(lines->pdata[i]) > LEAST_HINTED_SHARE * cpes_s; i++) {
        const TsProgramSite *line = lines->pdata[i];
        add_hint(hints, line, "main memory",
                 g_strdup_printf("%s: %s loads and stores of main memory take %.0f%% of the CPEs' time; "
                                 "bring the data into LDM by DMA",
                                 line->site.name, ts_text_count(line->accesses).text,
                                 100 * memory_s(line) / cpes_s));
    }
    /* While the controller wastes time, any of the CPEs may be waiting for it. */
    sort_lines(lines, lost_dma_s);
    for (guint i = 0; i < MIN(lines->len, MOST_HINTS); i++) {
        const TsProgramSite *line = lines->pdata[i];
        if (MIN(lost_dma_s(line) * TS_CPES, dma_s) <= LEAST_HINTED_SHARE * cpes_s)
            break;
        g_autofree char *verdict = judge_dma(&execution->system.machine, line);
        if (verdict != NULL)
            add_hint(
                hints, line, "dma",
                g_strdup_printf("%s: the memory controller loses %s to %s DMA requests %s", line->site.name,
                                ts_text_seconds(lost_dma_s(line) / ts_system_cgs(&execution->system)).text,
                                ts_text_count(line->dma.requests).text, verdict));
    }
}

/* ---- The whole ---- */

static void add_calls(JsonArray *array, const TsProgramPlace *place)
{
    if (place->caller != NULL)
        add_calls(array, place->caller);
    ts_site_add_to_list(array, place->line);
}

static void report_findings(const TsExecution *execution, JsonArray *array)
{
    for (guint i = 0; i < execution->findings->len; i++) {
        const TsFinding *finding = execution->findings->pdata[i];
        g_autofree char *message = g_utf8_make_valid(finding->message, -1);
        JsonObject *object = ts_site_add_to_list(array, finding->place->own);
        add_calls(ts_json_add_list(object, "calls"), finding->place);
        ts_json_set_text(object, "kind", finding->kind);
        ts_json_set_text(object, "message", message);
        ts_json_set_count(object, "count", (double)finding->count);
    }
}

static void report_objects(const GArray *objects, const char *storage, JsonArray *array)
{
    for (guint i = 0; i < objects->len; i++) {
        const TsLdmObject *held = &g_array_index(objects, TsLdmObject, i);
        JsonObject *object = ts_site_add_to_list(array, held->site);
        ts_json_set_text(object, "name", held->name != NULL ? held->name : "ldm_malloc");
        ts_json_set_text(object, "storage", storage);
        ts_json_set_count(object, "offset", held->begin);
        ts_json_set_count(object, "bytes", held->end - held->begin);
    }
}

static void report_ldm(const TsExecution *execution, JsonObject *result)
{
    ts_json_set_count(result, "ldm.capacity_bytes", (double)execution->ldm_bytes);
    ts_json_set_count(
        result, "ldm.peak_bytes",
        (double)(execution->static_bytes + execution->fullest.heap_bytes + execution->fullest.stack_bytes));
    ts_json_set_count(result, "ldm.buffers.variables", (double)execution->static_bytes);
    ts_json_set_count(result, "ldm.buffers.heap", (double)execution->fullest.heap_bytes);
    ts_json_set_count(result, "ldm.buffers.stack", (double)execution->fullest.stack_bytes);
    JsonArray *objects = ts_json_add_list(json_object_get_object_member(result, "ldm"), "objects");
    report_objects(execution->ldm_variables, "variables", objects);
    report_objects(execution->fullest.blocks, "heap", objects);
    report_objects(execution->fullest.locals, "stack", objects);
}

/* Under --timing-only, most spawns are not executed, and so not counted. */
static void report_data_caches(const TsExecution *execution, JsonObject *result)
{
    if (ts_cpe_cache_bytes(&execution->system.machine) == 0 || execution->timing_only != NULL)
        return;
    ts_json_set_count(result, "cpe_cache.hits", (double)execution->data_caches.hits);
    ts_json_set_count(result, "cpe_cache.misses", (double)execution->data_caches.misses);
    ts_json_set_count(result, "cpe_cache.write_backs", (double)execution->data_caches.write_backs);
}

void ts_execution_report(TsExecution *execution, JsonObject *result)
{
    gint64 spawns = 0;
    for (const TsProgramRank *rank = execution->ranks;
         rank < execution->ranks + ts_system_cgs(&execution->system); rank++)
        spawns += rank->spawns;
    ts_json_set_count(result, "spawns", (double)spawns);
    report_ldm(execution, result);
    report_data_caches(execution, result);
    ts_json_set_count(result, "memory.capacity_bytes", ts_rank_memory_bytes(execution));
    ts_json_set_count(result, "memory.peak_bytes", (double)execution->memory_peak_bytes);
    if (execution->memory_peak_bytes > ts_rank_memory_bytes(execution))
        ts_add_warning(execution, "a rank holds %s, and %s %s of main memory",
                       ts_text_bytes((double)execution->memory_peak_bytes).text,
                       execution->settings.cgs > 1 ? "its CGs have" : "a CG has",
                       ts_text_bytes(ts_rank_memory_bytes(execution)).text);

    if (execution->timing_only != NULL)
        ts_timing_only_report(execution, result);
    g_autoptr(GPtrArray) lines = gather_lines(execution);
    report_lines(execution, lines, ts_json_add_list(result, "lines"));
    report_hints(execution, lines, ts_json_add_list(result, "hints"));
    if (execution->settings.check)
        report_findings(execution, ts_json_add_list(result, "findings"));
    ts_json_set_texts(result, "warnings", execution->warnings);
}
