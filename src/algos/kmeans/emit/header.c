/* Whether a plan can be emitted, where its buffers go, and the header that says so. */
#include "header.h"

#include <math.h>

#include <taihusim/estimate.h>
#include <taihusim/text.h>

#include "../schedule/strategy.h"
#include "../steps/bookkeeping.h"

#define MOST_CENTROIDS ((1 << 24) - 1) /* the program numbers them in floats */
#define MESSAGE_BYTES 32               /* to which a buffer is aligned, and may be overrun by a reduction */
#define FIXED_LDM_BYTES 768            /* the program's variables and stack */

/* ---- The LDM ---- */

typedef struct {
    gint64 offsets[TS_LDM_BUFFERS];
    gint64 halves[TS_LDM_BUFFERS]; /* from one half of a double buffer to the other, or 0 */
    gint64 bytes;
} Places;

static Places place_buffers(const TsPlan *plan, TsLayout layout)
{
    Places places = {0};
    for (int i = 0; i <= TS_LDM_DISTANCES; i++) {
        const TsBufferSpec *buffer = &layout.buffers[i];
        gint64 bytes = (gint64)ts_plan_buffer_bytes(plan, buffer), copies = ts_buffer_copies(buffer);
        gboolean is_reduced = i != TS_LDM_CENTROIDS && i != TS_LDM_SAMPLES;
        gint64 room = MESSAGE_BYTES * (ts_ceil_div(bytes / MAX(copies, 1), MESSAGE_BYTES) + is_reduced);
        places.offsets[i] = places.bytes;
        places.halves[i] = copies > 1 ? room : 0;
        places.bytes += copies * room;
    }
    return places;
}

/* The first or only pass of a CPE. */
typedef struct {
    TsTiles tiles;
    Places places;
} Pass;

/* Under `halve`, the CPEs with one centroid fewer have tiles of their own. */
static Pass first_pass(const TsPlan *plan, gboolean has_fewer)
{
    gboolean differs = plan->schedule.centroid_tile == TS_TILE_HALVE && plan->cg_share.k % TS_CPES != 0;
    gint64 k_l = plan->cpe_share.k - (has_fewer && differs);
    TsTiles tiles = ts_plan_tiles(plan, k_l);
    return (Pass){tiles, place_buffers(plan, ts_plan_layout(plan, tiles, k_l))};
}

static Places second_pass(const TsPlan *plan)
{
    if (plan->flow != TS_FLOW_PASSES)
        return (Places){0};
    return place_buffers(plan, ts_plan_gather_layout(plan, plan->gather_tiles));
}

/* Long arrays are streamed through half of the LDM, if a data cache leaves that. */
static gint64 stream_bytes(const TsProblem *problem)
{
    const gint64 unit = 4 * (gint64)MESSAGE_BYTES; /* it is cut into up to four buffers */
    gint64 bytes = MIN(problem->ldm_bytes / 2, ts_plan_usable_ldm_bytes(problem) - TS_PROGRAM_LDM_BYTES);
    return MAX(bytes / unit, 1) * unit;
}

static gint64 buffer_bytes(const TsProblem *problem, const TsPlan *plan)
{
    gint64 first = MAX(first_pass(plan, FALSE).places.bytes, first_pass(plan, TRUE).places.bytes);
    return MAX(MAX(first, second_pass(plan).bytes), stream_bytes(problem));
}

static gboolean leaves_room(const TsProblem *problem, const TsPlan *plan)
{
    return buffer_bytes(problem, plan) + FIXED_LDM_BYTES <= ts_plan_usable_ldm_bytes(problem);
}

/* ---- What can be emitted ---- */

static gboolean is_covered(const TsProblem *problem, const TsSchedule *schedule, GError **error)
{
    const char *lack = NULL;
    if (schedule->prune != TS_PRUNE_NONE)
        lack = "has no pruning: use --schedule prune=none";
    else if (schedule->centroids == TS_CENTROIDS_ROTATE)
        lack = "has no rotation: use --schedule centroids=stay";
    else if (problem->real != TS_F32)
        lack = "works in f32: leave out --precision f64";
    else if (problem->k > MOST_CENTROIDS)
        lack = "numbers its centroids in f32: use a k below 16,777,216";
    if (lack != NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "an emitted program %s", lack);
    return lack == NULL;
}

/* MPI counts in int. */
static gboolean has_short_messages(const TsPlan *plan, GError **error)
{
    TsSplit share = plan->cg_share;
    double table = (double)share.k * (double)(share.d + 1) + 1;
    double distances = plan->schedule.cg.d > 1 ? (double)plan->batch * (double)share.k : 0;
    if (fmax(fmax(table, distances), 2.0 * (double)share.n) <= G_MAXINT32)
        return TRUE;
    g_set_error(
        error, TS_ERROR, TS_ERROR_FIT,
        "a CG's share of %s samples and %s centroids needs messages beyond MPI's 2^31 values; use more "
        "nodes, or another cg-split",
        ts_text_count(share.n).text, ts_text_count(share.k).text);
    return FALSE;
}

gboolean ts_emit_plan(const TsProblem *problem, const char *name, const TsSchedule *schedule, TsPlan *plan,
                      GError **error)
{
    if (!is_covered(problem, schedule, error))
        return FALSE;
    gint64 taken_bytes = problem->ldm_bytes - ts_plan_usable_ldm_bytes(problem);
    gint64 least_bytes = taken_bytes + 2 * (gint64)TS_PROGRAM_LDM_BYTES;
    if (problem->ldm_bytes < least_bytes) {
        g_set_error(error, TS_ERROR, TS_ERROR_FIT, "an emitted program needs an LDM of %s B, and this has %s",
                    ts_text_count(least_bytes).text, ts_text_count(problem->ldm_bytes).text);
        return FALSE;
    }
    if (!ts_strategy_plan_schedule(problem, name, schedule, plan, error))
        return FALSE;
    g_autofree char *with_stack = g_strdup_printf("%s, with room for a compiled program's stack,", name);
    TsSchedule roomier = *schedule;
    while (!leaves_room(problem, plan)) {
        roomier.ldm_reserve_bytes =
            MAX(problem->ldm_bytes - plan->budget_bytes + MESSAGE_BYTES, taken_bytes + TS_PROGRAM_LDM_BYTES);
        if (!ts_strategy_plan_schedule(problem, with_stack, &roomier, plan, error))
            return FALSE;
    }
    return has_short_messages(plan, error);
}

/* ---- The header ---- */

static void section(GString *text, const char *comment)
{
    g_string_append_printf(text, "\n/* %s */\n", comment);
}

static void define(GString *text, const char *name, gint64 value)
{
    g_string_append_printf(text, "#define %s %" G_GINT64_FORMAT "\n", name, value);
}

static void define_long(GString *text, const char *name, gint64 value)
{
    g_string_append_printf(text, "#define %s %" G_GINT64_FORMAT "L\n", name, value);
}

static void define_word(GString *text, const char *name, const char *words, gint64 choice)
{
    g_auto(GStrv) choices = g_strsplit(words, "|", -1);
    g_autofree char *word = g_strdelimit(g_ascii_strup(choices[choice], -1), "-", '_');
    g_string_append_printf(text, "#define %s %s\n", name, word);
}

static void define_split(GString *text, const char *prefix, TsSplit split, const char *suffix)
{
    const gint64 parts[] = {split.n, split.k, split.d};
    for (int i = 0; i < 3; i++)
        g_string_append_printf(text, "#define %s_%c%s %" G_GINT64_FORMAT "\n", prefix, "NKD"[i], suffix,
                               parts[i]);
}

static void define_by_share(GString *text, const TsPlan *plan, const char *name, gint64 most, gint64 fewer)
{
    if (most == fewer)
        define(text, name, most);
    else
        g_string_append_printf(text,
                               "#define %s (part.k.size == %" G_GINT64_FORMAT " ? %" G_GINT64_FORMAT
                               " : %" G_GINT64_FORMAT ")\n",
                               name, plan->cpe_share.k, most, fewer);
}

static void write_job(GString *text, const TsProblem *problem)
{
    section(text, "Samples, centroids and dimensions; and the CGs that the program is started on.");
    define_long(text, "N", problem->n);
    define_long(text, "K", problem->k);
    define_long(text, "D", problem->d);
    define(text, "RANKS", problem->ranks);
    define(text, "CGS_PER_NODE", (gint64)ts_machine_constant(problem, "cgs-per-node"));
}

static void write_cuts(GString *text, const TsPlan *plan)
{
    section(text, "The parts into which the CGs cut each, and how many ranks lie between those parts.");
    define_split(text, "CG", plan->schedule.cg, "");
    define_split(text, "CG", ts_plan_cg_strides(plan), "_STRIDE");
    section(text, "The parts into which the CPEs cut a CG's share.");
    define_split(text, "CPE", plan->schedule.cpe, "");
}

static void write_choices(GString *text, const TsPlan *plan)
{
    const TsSchedule *schedule = &plan->schedule;
    section(text, "The choices. A batch is the samples between two rounds of MPI.");
    define_word(text, "FLOW", "fused|lockstep|passes", plan->flow);
    define_long(text, "BATCH", plan->batch);
    define_word(text, "KERNEL", "scalar|vector|register-blocked", schedule->kernel);
    define_word(text, "EXCHANGE", "pair|sample|tile", schedule->exchange);
    define_word(text, "COLLECTIVE", TS_ALLREDUCE_NAMES, schedule->collective);
    define(text, "SHARED_SAMPLES", schedule->sample_load == TS_LOAD_SHARED);
    define(text, "SHARED_CENTROIDS", schedule->centroid_load == TS_LOAD_SHARED);
    define(text, "RESIDENT", schedule->control == TS_CONTROL_RESIDENT);
    define(text, "TABLE_COPIES", schedule->table_copies);
    define(text, "RELEASED_OVERHEADS", schedule->released_overheads);
}

/* --timing-only executes a launch whole, and only a few of those that are alike. The released levels are by
 * far the slowest to execute. Where they keep nothing in LDM, they lose only a launch by stopping between
 * tiles. */
static gint64 samples_a_launch(const TsPlan *plan, TsTiles most, TsTiles fewer)
{
    const gint64 least_terms = 1 << 26; /* several milliseconds, against a launch's 23 us */
    gboolean stays = most.centroids_stay || most.sums_stay || fewer.centroids_stay || fewer.sums_stay;
    if (stays || !plan->schedule.released_overheads || plan->flow != TS_FLOW_FUSED ||
        plan->schedule.cpe.n > 1)
        return 0;
    gint64 samples = most.samples * (least_terms / (most.samples * plan->cg_share.k * plan->cg_share.d) + 1);
    return samples < plan->cg_share.n ? samples : 0;
}

static void write_tiles(GString *text, const TsPlan *plan)
{
    TsTiles most = first_pass(plan, FALSE).tiles, fewer = first_pass(plan, TRUE).tiles;
    section(text,
            "What a CPE holds at a time, and what stays in its LDM from one tile of samples to the next.");
    define_by_share(text, plan, "SAMPLE_TILE", most.samples, fewer.samples);
    define_by_share(text, plan, "CENTROID_TILE", most.centroids, MAX(fewer.centroids, 1));
    define(text, "DIMENSION_TILE", most.dimensions);
    define(text, "HOLDS_ROWS", most.dimensions >= plan->cpe_share.d);
    define_by_share(text, plan, "CENTROIDS_STAY", most.centroids_stay, fewer.centroids_stay);
    if (plan->flow == TS_FLOW_PASSES)
        define(text, "SUMS_STAY", plan->gather_tiles.sums_stay);
    else
        define_by_share(text, plan, "SUMS_STAY", most.sums_stay, fewer.sums_stay);

    section(text, "The samples that one launch of a fused schedule assigns, or 0 for all of a CG's.");
    define_long(text, "SAMPLES_A_LAUNCH", samples_a_launch(plan, most, fewer));

    section(text, "The second pass, if there is one, cuts d into so many parts and k over the rest.");
    define(text, "SECOND_PASS_D", MAX(plan->gather_split.d, 1));
    define(text, "SECOND_PASS_LABEL_TILE", plan->gather_tiles.samples);
    define(text, "SECOND_PASS_DIMENSION_TILE", plan->gather_tiles.dimensions);
}

static void write_buffers(GString *text, const TsProblem *problem, const TsPlan *plan)
{
    static const char *const names[] = {
        [TS_LDM_CENTROIDS] = "LDM_CENTROIDS", [TS_LDM_SUMS] = "LDM_SUMS",
        [TS_LDM_COUNTS] = "LDM_COUNTS",       [TS_LDM_SAMPLES] = "LDM_SAMPLES",
        [TS_LDM_NEAREST] = "LDM_NEAREST",     [TS_LDM_DISTANCES] = "LDM_DISTANCES"};
    Places most = first_pass(plan, FALSE).places, fewer = first_pass(plan, TRUE).places;
    Places second = second_pass(plan);
    section(text, "Where the buffers begin, in bytes. A double buffer's other half is so much further on.");
    for (int i = 0; i <= TS_LDM_DISTANCES; i++) {
        if (plan->flow == TS_FLOW_PASSES && (i == TS_LDM_SUMS || i == TS_LDM_COUNTS))
            define(text, names[i], second.offsets[i]);
        else
            define_by_share(text, plan, names[i], most.offsets[i], fewer.offsets[i]);
    }
    define_by_share(text, plan, "LDM_CENTROIDS_HALF", most.halves[TS_LDM_CENTROIDS],
                    fewer.halves[TS_LDM_CENTROIDS]);
    define_by_share(text, plan, "LDM_SAMPLES_HALF", most.halves[TS_LDM_SAMPLES],
                    fewer.halves[TS_LDM_SAMPLES]);
    define(text, "SECOND_PASS_LDM_SAMPLE", second.offsets[TS_LDM_SAMPLES]);
    define(text, "SECOND_PASS_LDM_LABELS", second.offsets[TS_LDM_NEAREST]);
    define(text, "LDM_STREAM_BYTES", stream_bytes(problem));
    define(text, "LDM_BUFFER_BYTES", buffer_bytes(problem, plan));
    if (plan->by_rma)
        define(text, "LDM_INBOX_BYTES", TS_INBOX_BYTES);
}

/* The fewest rows of so many columns for which a recorded operation goes to the CPEs. */
static gint64 least_on_cpes(const TsProblem *problem, const TsPlan *plan, const TsOp *op, TsType type,
                            gint64 columns)
{
    double launch_s = ts_estimate_launch_s(problem, plan->schedule.control == TS_CONTROL_RESIDENT);
    gint64 too_few = 0, enough = G_MAXINT32;
    while (enough - too_few > 1) {
        gint64 middle = too_few + (enough - too_few) / 2;
        TsArray array = {.type = type, .rows = middle, .columns = columns, .stride = columns};
        const TsArray operands[] = {array, array, {.type = TS_WIDE, .rows = 1, .columns = 1, .stride = 1}};
        if (ts_apply_repays_launch(problem, op, operands, launch_s))
            enough = middle;
        else
            too_few = middle;
    }
    return enough;
}

static void write_thresholds(GString *text, const TsProblem *problem, const TsPlan *plan)
{
    section(text, "The elements of an array, or the centroids, from which a loop over it repays a launch.");
    define(text, "CLEAR_ON_CPES_FROM", least_on_cpes(problem, plan, &ts_op_clear, TS_WIDE, 1));
    define(text, "ADD_ON_CPES_FROM", least_on_cpes(problem, plan, &ts_op_add, TS_WIDE, 1));
    define(text, "KEEP_NEAREST_ON_CPES_FROM", least_on_cpes(problem, plan, &ts_op_least, TS_BEST, 1));
    define(text, "COUNT_CHANGES_ON_CPES_FROM", least_on_cpes(problem, plan, &ts_op_changes, TS_BEST, 1));
    define(text, "MOVE_TO_MEANS_ON_CPES_FROM",
           least_on_cpes(problem, plan, &ts_op_move_to_means, TS_WIDE, plan->cg_share.d));
}

char *ts_emit_header(const TsProblem *problem, const TsPlan *plan)
{
    GString *text = g_string_new("/* The job and its schedule, as taihusim emit worked them out from "
                                 "schedule.ini. They depend on each other:\n"
                                 " * to change one, emit the program again. */\n"
                                 "#pragma once\n");
    write_job(text, problem);
    write_cuts(text, plan);
    write_choices(text, plan);
    write_tiles(text, plan);
    write_buffers(text, problem, plan);
    write_thresholds(text, problem, plan);
    return g_string_free(text, FALSE);
}
