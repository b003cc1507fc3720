/* The instructions of the loops that several algorithms have, and cycles that belong to no operation. */
#include <math.h>
#include <taihusim/loops.h>

#include "replay/cost.h"
#include "replay/recorder.h"

void ts_cpe_spend(TsCpe *cpe, const char *name, double cycles)
{
    static const TsOp nothing = {.name = "nothing", .access = ""};
    gboolean is_incidental = name == NULL;
    name = is_incidental ? "bookkeeping" : g_intern_string(name);
    if (!(cycles >= 0 && isfinite(cycles)))
        TS_MISUSE(cpe, "'%s' has a cost that is negative or not a number", name);
    if (cycles == 0)
        return;
    ts_cost_note_origin(cpe->session, __builtin_return_address(0), name, cycles);
    TsStep step = {.site = {name, is_incidental},
                   .kind = TS_STEP_COMPUTE,
                   .flags = TS_STEP_CHARGE_ONLY,
                   .op = &nothing,
                   .cycles = cycles};
    ts_record_step(cpe, step, NULL, 0);
}

/* A counter is mixed by shifts and two multiplications, and its upper bits become a float. */
const TsLoop ts_loop_random = {
    .body = "z = integer COUNTER;"
            "h = integer z; z = integer z h; z = multiply z;"
            "h = integer z; z = integer z h; z = multiply z;"
            "h = integer z; z = integer z h;"
            "z = integer z; u = float z; u = float u; store u",
    .ways = 2,
};

/* x = 2^e m, and log m is an odd series in s = (m - 1) / (m + 1). */
const TsLoop ts_loop_logarithm = {
    .body = "x = load; e = integer x; m = integer x;"
            "s = float m; m = float m; e = float e; s = divide s m; x = float s s;"
            "p = float x; p = float p x; p = float p x; p = float p x; p = float p x; p = float p x;"
            "p = float p s; p = float e p; store p",
    .ways = 4,
};

/* x = n log 2 + r. A polynomial of degree 10 gives exp r, and n goes into the exponent. */
const TsLoop ts_loop_exponential = {
    .body = "x = load; n = float x; r = float n; x = float r x; r = float r x; n = shuffle n;"
            "p = float r; p = float p r; p = float p r; p = float p r; p = float p r;"
            "p = float p r; p = float p r; p = float p r; p = float p r; p = float p r;"
            "p = float p n; store p",
    .ways = 4,
    .by_vector = TRUE,
};
