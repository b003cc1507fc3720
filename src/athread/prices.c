/* What each path costs: the cycles from the last instruction of its context to the last of its own.
 *
 * A CPE issues in order, by the rules of pipeline.h. The MPE takes instructions in at a steady rate, runs
 * each when its sources are ready, and retires them in order; no more than its window are under way. */
#include "athread/prices.h"

#include <math.h>

#include "machine/mesh/loop-text.h"

/* Each sets the cycle in which every instruction is issued, or retired. */
typedef void Pipeline(const TsMachine *machine, const TsInstruction *block, int count, double *cycles);

static void issue_on_cpe(const TsMachine *machine, const TsInstruction *block, int count, double *cycles)
{
    g_autofree TsIssue *issues = g_new(TsIssue, count);
    ts_pipeline_block_cycles(machine, block, count, issues);
    for (int i = 0; i < count; i++)
        cycles[i] = issues[i].cycle + 1;
}

static void retire_on_mpe(const TsMachine *machine, const TsInstruction *block, int count, double *cycles)
{
    int highest = 0, window = (int)machine->mpe_window;
    for (int i = 0; i < count; i++)
        highest = MAX(highest, block[i].result);
    g_autofree double *ready = g_new0(double, highest + 1);
    double slot = 1 / machine->mpe_issue, entered = -slot, divider_free = 0;
    for (int i = 0; i < count; i++) {
        TsInstructionKind kind = block[i].kind;
        entered = fmax(entered + slot, i >= window ? cycles[i - window] : 0);
        double start = kind == TS_INSTRUCTION_DIVIDE ? fmax(entered, divider_free) : entered;
        for (int source = 0; source < TS_MAX_SOURCES; source++)
            start = fmax(start, block[i].sources[source] <= highest ? ready[block[i].sources[source]] : 0);
        double done = start + (kind == TS_INSTRUCTION_FLOAT ? machine->mpe_float_latency_cycles
                                                            : ts_instruction_latency(machine, kind));
        ready[block[i].result] = done;
        if (kind == TS_INSTRUCTION_DIVIDE)
            divider_free = done;
        cycles[i] = fmax(done, i > 0 ? cycles[i - 1] + slot : 0);
    }
}

static double price_path(const TsMachine *machine, const TsImage *image, const TsImagePath *path)
{
    int count = (int)(path->context + path->count);
    double refill_cycles = path->on_cpe ? machine->branch_miss_cycles : machine->mpe_branch_miss_cycles;
    double miss_cycles = path->mispredicted ? refill_cycles : 0;
    if (path->count == 0)
        return miss_cycles;
    Pipeline *pipeline = path->on_cpe ? issue_on_cpe : retire_on_mpe;
    const TsInstruction *first = TS_IMAGE_ROW(image, TS_TABLE_INSTRUCTIONS, TsInstruction, path->first);
    g_autofree double *cycles = g_new(double, count);
    pipeline(machine, first, count, cycles);
    double price = (cycles[count - 1] - (path->context > 0 ? cycles[path->context - 1] : 0)) / path->rounds;
    if (!path->mispredicted)
        return price;
    /* Earlier results go on through their latencies while the pipeline refills. */
    pipeline(machine, first + path->context, (int)path->count, cycles);
    return fmax(price, miss_cycles + cycles[path->count - 1]);
}

/* How long the MPE takes over a window of instructions, at each line in a loop of one block. Of several such
 * loops, as when one was unrolled, the quickest counts. */
static void measure_windows(TsExecution *execution)
{
    const TsImage *image = execution->settings.image;
    g_autoptr(GHashTable) windows = g_hash_table_new(NULL, NULL); /* by the site's interned name */
    for (guint i = 0; i < image->tables[TS_TABLE_PATHS]->len; i++) {
        const TsImagePath *path = TS_IMAGE_ROW(image, TS_TABLE_PATHS, TsImagePath, i);
        if (path->on_cpe || path->rounds == 1 || path->count == 0)
            continue;
        gsize ticks =
            (gsize)execution->system.machine.mpe_window * execution->costs[i] * path->rounds / path->count;
        for (guint32 j = path->context; j < path->context + path->count; j++) {
            guint32 site = TS_IMAGE_ROW(image, TS_TABLE_ORIGINS, TsImageOrigin, path->first + j)->site;
            gpointer name = (gpointer)execution->sites[site].site.name;
            gsize known = GPOINTER_TO_SIZE(g_hash_table_lookup(windows, name));
            g_hash_table_insert(windows, name, GSIZE_TO_POINTER(known > 0 ? MIN(known, ticks) : ticks));
        }
    }
    for (guint i = 0; i < image->tables[TS_TABLE_SITES]->len; i++)
        execution->sites[i].window_ticks =
            (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(windows, execution->sites[i].site.name));
}

/* The vendor's loops are taken to be unrolled by four, like those that it compiles. */
static double price_library_loop(const TsMachine *machine, const char *body)
{
    const int copies = 4;
    return ts_text_loop_cycles(machine, body, copies) / copies;
}

void ts_prices_prepare(TsExecution *execution)
{
    const TsImage *image = execution->settings.image;
    const TsMachine *machine = &execution->system.machine;
    execution->costs = g_new(gint64, image->tables[TS_TABLE_PATHS]->len + 1);
    for (guint i = 0; i < image->tables[TS_TABLE_PATHS]->len; i++)
        execution->costs[i] =
            llround(TS_TICKS_PER_CYCLE *
                    price_path(machine, image, TS_IMAGE_ROW(image, TS_TABLE_PATHS, TsImagePath, i)));
    measure_windows(execution);
    execution->mpe_tick_s = 1 / machine->mpe_clock_hz / TS_TICKS_PER_CYCLE;
    execution->prices = (TsLibraryPrices){.fill_cycles = price_library_loop(machine, "store ZERO"),
                                          .copy_cycles = price_library_loop(machine, "x = load; store x")};
}
