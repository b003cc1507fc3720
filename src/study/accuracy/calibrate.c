/* Fits constants of the platform by simulation: MINPACK's Levenberg-Marquardt method on their logarithms,
 * with slopes by finite differences. The loss grows only linearly in a large log ratio, so that no single
 * point can steer the fit. */
#include <cminpack.h>
#include <math.h>
#include <string.h>

#include "base/paths.h"
#include "io/output.h"
#include "sim/job.h"
#include "study/accuracy/accuracy.h"
#include "study/accuracy/logged-programs.h"
#include "study/accuracy/probes.h"

#define MOST_CONSTANTS 10
#define DIGITS 3
#define KNEE 0.02        /* the loss is quadratic below this: how far one job differs between two figures */
#define NUDGE 0.08       /* for a slope; well above the noise of folding */
#define FIRST_STEP 0.7   /* its greatest length, in logarithms */
#define PRIOR 0.1        /* the weight that holds still a constant of which the measurements say little */
#define LEAST_GAIN 0.005 /* of the loss, for another step to be worth its runs */
#define STEPS_PER_ROUND 8

#define MOST_SETS 2

typedef struct {
    const char *name;
    const char *sets[MOST_SETS + 1];
    const char *keys[MOST_CONSTANTS + 1];
    const char *threshold; /* a constant that has no slope, and is tried at half and at twice its value */
    gboolean (*includes)(JsonObject *row); /* NULL for all */
    gboolean only_by_name;                 /* its measurements are of another machine */
} Stage;

/* In dma.csv, strided puts of whole lines by 8 to 32 CPEs contradict the three other series: two blocks of 16
 * KiB are a fifth slower, or a third faster, than one of 32 KiB. */
static gboolean agrees_with_other_rows(JsonObject *row)
{
    const double line_bytes = 128;
    double cpes = ts_json_number(row, "cpes");
    gboolean is_strided_put = g_strcmp0(ts_json_text(row, "pattern"), "strided") == 0 &&
                              g_strcmp0(ts_json_text(row, "op"), "put") == 0;
    return !ts_row_is_disputed(row) && !(is_strided_put && cpes > 1 && cpes < TS_CPES &&
                                         ts_json_number(row, "block_bytes") >= line_bytes);
}

static gboolean is_to_fit(JsonObject *row)
{
    return g_str_equal(ts_json_text(row, "use"), "fit");
}

/* The other rows of RMA, for single pairs and from another harness, then test the model. */
static gboolean is_of_whole_series(JsonObject *row)
{
    static const char *const series[] = {"pro-rma-bandwidth", "pro-rma-latency-all", NULL};
    return g_strv_contains(series, ts_json_text(row, "group"));
}

/* The hardware comes first, and the timings cannot move it. */
static const Stage stages[] = {
    {.name = "dma",
     .sets = {"dma", "strided"},
     .keys = {"dma-block-gap", "dma-short-put-gap", "dma-turn", "dma-bus-bandwidth", "dma-bus-pair"},
     .includes = agrees_with_other_rows},
    {.name = "spawn", .sets = {"spawn"}, .keys = {"spawn"}},
    {.name = "mpi",
     .sets = {"mpi"},
     .keys = {"network-bandwidth", "mpi-send-overhead", "mpi-receive-overhead", "mpi-eager-bandwidth",
              "mpi-handshake"},
     .threshold = "mpi-eager-limit"},
    {.name = "vendor", .sets = {"allreduce"}, .keys = {"mpi-add-bandwidth"}, .includes = ts_row_is_vendor},
    {.name = TS_TIMINGS,
     .sets = {TS_TIMINGS},
     .keys = {"loop-overhead", "scalar-overhead", "register-overhead", "mpi-local-bandwidth"}},
    {.name = TS_PROGRAMS,
     .sets = {TS_PROGRAMS},
     .keys = {"mpe-issue", "mpe-cache-latency", "mpe-cache-gap", "mpe-tlb-latency", "mpe-walk", "sort-step"},
     .includes = is_to_fit},
    {.name = "pro-dma",
     .sets = {"pro-dma"},
     .keys = {"dma-bandwidth", "dma-port-bandwidth", "dma-latency", "dma-short-put-gap", "dma-get-start",
              "dma-put-latency", "dma-put-crowd"},
     .only_by_name = TRUE},
    {.name = "pro-rma",
     .sets = {"pro-rma"},
     .keys = {"rma-bandwidth", "rma-issue", "rma-latency", "rma-hop", "rma-reply"},
     .includes = is_of_whole_series,
     .only_by_name = TRUE},
};

/* Values of a stage's constants, with its threshold last, and what they give. */
typedef struct {
    double values[MOST_CONSTANTS + 1];
    JsonArray *rows;
} Guess;

typedef struct {
    const TsBench *bench;
    const Stage *stage;
    GPtrArray *settled; /* of char *: the earlier stages' KEY=VALUE */
    GPtrArray *tables;  /* owns every guess's rows */
    guint count;        /* of keys, without the threshold */
    Guess best;
} Fit;

static const TsConstant *constant_at(const Fit *fit, guint index)
{
    const char *key = index < fit->count    ? fit->stage->keys[index]
                      : index == fit->count ? fit->stage->threshold
                                            : NULL;
    return key ? ts_constant_find(key, NULL) : NULL;
}

/* Rounded, so that what is written is what was simulated. */
static Guess scaled(const Fit *fit, Guess guess, guint index, double factor)
{
    const TsConstant *constant = constant_at(fit, index);
    double value = CLAMP(guess.values[index] * factor, constant->least, constant->most);
    guess.values[index] =
        index < fit->count ? g_ascii_strtod(ts_text_number(value, DIGITS).text, NULL) : value;
    return guess;
}

static void add_changes(const Fit *fit, const Guess *guess, GPtrArray *changes)
{
    for (guint j = 0; constant_at(fit, j) != NULL; j++)
        ts_command_add(changes, "%s=%s", constant_at(fit, j)->key,
                       ts_unit_format(guess->values[j], constant_at(fit, j)->unit).text);
}

/* The rows of a stage's sets that it includes, each with the name of its "set" added. */
static JsonArray *join_sets(const Stage *stage, JsonArray *const *tables)
{
    JsonArray *rows = json_array_new();
    for (int set = 0; stage->sets[set] != NULL; set++) {
        for (guint i = 0; i < json_array_get_length(tables[set]); i++) {
            JsonObject *row = json_array_get_object_element(tables[set], i);
            json_object_set_string_member(row, "set", stage->sets[set]);
            if (stage->includes == NULL || stage->includes(row))
                json_array_add_object_element(rows, json_object_ref(row));
        }
    }
    return rows;
}

static gboolean simulate(Fit *fit, Guess *guesses, guint count, GError **error)
{
    g_autoptr(GPtrArray) lists = ts_commands_new();
    TsTrial trials[MOST_CONSTANTS * MOST_SETS] = {0};
    gsize sets = g_strv_length((GStrv)fit->stage->sets);
    for (guint i = 0; i < count; i++) {
        GPtrArray *changes = g_ptr_array_copy(fit->settled, (GCopyFunc)(GCallback)g_strdup, NULL);
        add_changes(fit, &guesses[i], changes);
        g_ptr_array_add(lists, changes);
        for (gsize set = 0; set < sets; set++)
            trials[i * sets + set] = (TsTrial){.set = fit->stage->sets[set], .changes = changes};
    }
    g_autofree char *what = g_strconcat("fitting to ", fit->stage->name, ": run", NULL);
    g_autoptr(GPtrArray) tables = ts_compare(fit->bench, what, trials, count * sets, error);
    for (guint i = 0; tables != NULL && i < count; i++) {
        guesses[i].rows = join_sets(fit->stage, (JsonArray *const *)tables->pdata + i * sets);
        g_ptr_array_add(fit->tables, guesses[i].rows);
    }
    return tables != NULL;
}

/* ---- The search ---- */

/* The log of simulated over published; 0 where nothing is published. */
static double residual(const Guess *guess, guint row)
{
    double error = ts_json_number(json_array_get_object_element(guess->rows, row), "error");
    return isnan(error) ? 0 : log1p(error);
}

/* A residual whose square is its loss: in proportion to it below the knee, and like its square root beyond.
 */
static double softened(double residual)
{
    return copysign(sqrt(2 * (hypot(residual, KNEE) - KNEE)), residual);
}

static double softened_slope(double residual)
{
    double length = hypot(residual, KNEE);
    return sqrt((length + KNEE) / 2) / length;
}

static double loss_of(const Guess *guess)
{
    double loss = 0;
    for (guint i = 0; i < json_array_get_length(guess->rows); i++)
        loss += pow(softened(residual(guess, i)), 2);
    return loss;
}

static void keep_if_better(Fit *fit, const Guess *guess)
{
    if (loss_of(guess) < loss_of(&fit->best))
        fit->best = *guess;
}

/* A row of slopes for each constant. */
static double *find_slopes(Fit *fit, GError **error)
{
    Guess nudged[MOST_CONSTANTS];
    for (guint j = 0; j < fit->count; j++)
        nudged[j] = scaled(fit, fit->best, j, exp(NUDGE));
    if (!simulate(fit, nudged, fit->count, error))
        return NULL;
    guint rows = json_array_get_length(fit->best.rows);
    double *slopes = g_new0(double, (gsize)fit->count *rows);
    for (guint j = 0; j < fit->count; j++) {
        double run = log(nudged[j].values[j] / fit->best.values[j]);
        for (guint i = 0; run > 0 && i < rows; i++)
            slopes[j * rows + i] = (residual(&nudged[j], i) - residual(&fit->best, i)) / run;
    }
    return slopes;
}

/* One run of MINPACK. Its unknowns are the logarithms of the constants over those of `start`. It has a
 * residual for each measurement, and then one for each constant. */
typedef struct {
    Fit *fit;
    Guess start, latest;
    const double *slopes;
    GError **error;
} Descent;

static gboolean move_to(Descent *descent, const double *logs)
{
    Fit *fit = descent->fit;
    Guess guess = descent->start;
    gboolean has_moved = FALSE;
    for (guint j = 0; j < fit->count; j++) {
        guess = scaled(fit, guess, j, exp(logs[j]));
        has_moved |= guess.values[j] != descent->latest.values[j];
    }
    if (!has_moved)
        return TRUE;
    if (!simulate(fit, &guess, 1, descent->error))
        return FALSE;
    keep_if_better(fit, &guess);
    descent->latest = guess;
    return TRUE;
}

/* A negative return stops MINPACK. */
static int evaluate(void *data, int residual_count, int count, const double *logs, double *residuals,
                    double *jacobian, int stride, int request)
{
    enum {
        RESIDUALS = 1,
        JACOBIAN
    };
    Descent *descent = data;
    int rows = residual_count - count;
    if (!move_to(descent, logs))
        return -1;
    for (int i = 0; request == RESIDUALS && i < rows; i++)
        residuals[i] = softened(residual(&descent->latest, i));
    for (int j = 0; request == RESIDUALS && j < count; j++)
        residuals[rows + j] = PRIOR * logs[j];
    for (int j = 0; request == JACOBIAN && j < count; j++) {
        for (int i = 0; i < rows; i++)
            jacobian[j * stride + i] =
                softened_slope(residual(&descent->latest, i)) * descent->slopes[j * rows + i];
        for (int i = 0; i < count; i++)
            jacobian[j * stride + rows + i] = PRIOR * (i == j);
    }
    return 0;
}

/* Slopes cost a pass for each constant, and a step only one, so each set of slopes serves several steps. */
static gboolean descend(Fit *fit, GError **error)
{
    g_autofree double *slopes = find_slopes(fit, error);
    if (slopes == NULL)
        return FALSE;
    Descent descent = {.fit = fit, .start = fit->best, .latest = fit->best, .slopes = slopes, .error = error};
    int count = (int)fit->count, residual_count = (int)json_array_get_length(fit->best.rows) + count;
    double logs[MOST_CONSTANTS] = {0}, scales[MOST_CONSTANTS], work[4][MOST_CONSTANTS];
    for (int j = 0; j < count; j++)
        scales[j] = 1;
    g_autofree double *residuals = g_new(double, residual_count), *row_work = g_new(double, residual_count);
    g_autofree double *jacobian = g_new(double, (gsize)count *residual_count);
    int pivots[MOST_CONSTANTS], evaluations = 0, jacobians = 0;
    const int given_scales = 2, quiet = 0;
    return lmder(evaluate, &descent, residual_count, count, logs, residuals, jacobian, residual_count,
                 LEAST_GAIN, pow(10, -DIGITS), 0, STEPS_PER_ROUND + 1, scales, given_scales, FIRST_STEP,
                 quiet, &evaluations, &jacobians, pivots, work[0], work[1], work[2], work[3], row_work) >= 0;
}

static gboolean search(Fit *fit, int rounds, GError **error)
{
    if (!simulate(fit, &fit->best, 1, error))
        return FALSE;
    if (fit->stage->threshold != NULL) {
        Guess sides[] = {scaled(fit, fit->best, fit->count, 0.5), scaled(fit, fit->best, fit->count, 2)};
        if (!simulate(fit, sides, G_N_ELEMENTS(sides), error))
            return FALSE;
        keep_if_better(fit, &sides[0]);
        keep_if_better(fit, &sides[1]);
    }
    for (int round = 0; round < rounds; round++) {
        double before = loss_of(&fit->best);
        if (!descend(fit, error))
            return FALSE;
        if (loss_of(&fit->best) >= before * (1 - 4 * LEAST_GAIN))
            break;
    }
    return TRUE;
}

/* ---- The stages ---- */

typedef struct {
    TsPlatform *platform;
    GPtrArray *settled, *used; /* of char *: KEY=VALUE, and the lines of the record */
    JsonArray *report;
} Outcome;

static void report_constant(Outcome *outcome, const Fit *fit, guint index)
{
    const TsConstant *constant = constant_at(fit, index);
    double before = ts_constant_value(constant, ts_platform_machine(outcome->platform));
    JsonObject *row = json_object_new();
    json_object_set_string_member(row, "constant", constant->key);
    json_object_set_string_member(row, "fitted_to", fit->stage->name);
    json_object_set_string_member(row, "before", ts_unit_format(before, constant->unit).text);
    json_object_set_string_member(row, "after", ts_unit_format(fit->best.values[index], constant->unit).text);
    json_array_add_object_element(outcome->report, row);
}

static gboolean fit_stage(const TsBench *bench, const Stage *stage, int rounds, Outcome *outcome,
                          GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)json_array_unref);
    Fit fit = {bench, stage, outcome->settled, tables, g_strv_length((GStrv)stage->keys)};
    for (guint j = 0; constant_at(&fit, j) != NULL; j++)
        fit.best.values[j] = ts_constant_value(constant_at(&fit, j), ts_platform_machine(outcome->platform));
    if (!search(&fit, rounds, error))
        return FALSE;
    for (guint j = 0; constant_at(&fit, j) != NULL; j++)
        report_constant(outcome, &fit, j);
    add_changes(&fit, &fit.best, outcome->settled);
    for (guint i = 0; i < json_array_get_length(fit.best.rows); i++) {
        JsonObject *row = json_array_get_object_element(fit.best.rows, i);
        if (ts_json_find(row, "published") != NULL)
            g_ptr_array_add(outcome->used, ts_fit_line(ts_json_text(row, "set"), row));
    }
    return TRUE;
}

/* A stage that is left out keeps its constants, and so its part of the record. */
static gboolean keep_stage(const Stage *stage, Outcome *outcome, GError **error)
{
    g_auto(GStrv) lines = ts_fit_read(ts_platform_path(outcome->platform), error);
    for (char **line = lines; line != NULL && *line != NULL; line++) {
        g_autofree char *set = g_strndup(*line, strcspn(*line, " "));
        if (g_strv_contains(stage->sets, set))
            g_ptr_array_add(outcome->used, g_strdup(*line));
    }
    return lines != NULL;
}

static gboolean write_platform(const Outcome *outcome, const char *out, GError **error)
{
    for (guint i = 0; i < outcome->settled->len; i++)
        if (!ts_platform_set(outcome->platform, outcome->settled->pdata[i], error))
            return FALSE;
    g_autofree char *xml = ts_platform_xml(outcome->platform);
    return ts_file_replace(out, xml, strlen(xml), error) && ts_fit_write(out, outcome->used, error);
}

static GArray *timings_to_fit(const GArray *timings)
{
    GArray *known = g_array_new(FALSE, FALSE, sizeof(TsTiming));
    for (guint i = 0; i < timings->len; i++) {
        const TsTiming *timing = &g_array_index(timings, TsTiming, i);
        if (!isnan(timing->seconds) && !timing->is_held_out)
            g_array_append_vals(known, timing, 1);
    }
    return known;
}

static gboolean is_chosen(const Stage *stage, const char *only)
{
    if (only != NULL)
        return g_str_equal(only, stage->name);
    return !stage->only_by_name && (!g_str_equal(stage->name, TS_PROGRAMS) || ts_compiler_check(NULL));
}

JsonArray *ts_calibrate(const TsBench *bench, const char *only, int rounds, const char *out, GError **error)
{
    const TsProbe *probe = only ? ts_probe_find(only) : NULL;
    TsBench fitted = *bench;
    if (fitted.platform == NULL && probe != NULL)
        fitted.platform = probe->platform;
    g_autoptr(TsPlatform) platform = ts_bench_platform(&fitted, error);
    g_autofree char *record = ts_fit_path(out);
    if (platform == NULL || !ts_output_check(out, error) || !ts_output_check(record, error))
        return NULL;
    g_autoptr(GArray) known = timings_to_fit(bench->timings);
    if (known->len == 0) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT,
                            "no timing has a value to fit to; fill in some seconds whose use is not 'check'");
        return NULL;
    }
    g_autoptr(GPtrArray) settled = g_ptr_array_new_with_free_func(g_free),
                         used = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(JsonArray) report = json_array_new();
    Outcome outcome = {platform, settled, used, report};
    fitted.timings = known;
    for (const Stage *stage = stages; stage < stages + G_N_ELEMENTS(stages); stage++)
        if (is_chosen(stage, only) ? !fit_stage(&fitted, stage, rounds, &outcome, error)
                                   : !keep_stage(stage, &outcome, error))
            return NULL;
    return write_platform(&outcome, out, error) ? g_steal_pointer(&report) : NULL;
}
