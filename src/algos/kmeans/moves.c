/* The arithmetic of moves.h. Negation is exact, so a subtraction is an addition between two negations. */
#include "moves.h"

#include <math.h>

#include "arguments.h"
#include "weights.h"

static TsCost find_cost(const TsArray *operands)
{
    return ts_op_copy.cost(operands);
}

static void find_moves(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsBest none = {INFINITY, -1};
    gint64 count = 0;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsBest *move = ts_array_at(&operands[0], i, 0);
        const TsBest *now = ts_array_at(&operands[1], i, 0), *before = ts_array_at(&operands[2], i, 0);
        gboolean moved = now->index != before->index;
        move[TS_MOVE_JOINED] = moved ? *now : none;
        move[TS_MOVE_LEFT] = moved ? *before : none;
        count += moved;
    }
    ts_wide_add(operands[3].data, (double)count);
}

const TsOp ts_op_find_moves = {.name = "find moves", .cost = find_cost, .run = find_moves, .access = "wrrt"};

static void negate(const TsArray *sums)
{
    for (gint64 i = 0; i < sums->rows; i++) {
        TsWide *row = ts_array_at(sums, i, 0);
        for (gint64 u = 0; u < sums->columns; u++)
            row[u] = (TsWide){-row[u].high, -row[u].low};
    }
}

/* Defines the operation `opposite`, which takes from its first operand what `op` adds to it. */
#define DEFINE_OPPOSITE(opposite, op, title, letters)                          \
    static TsCost opposite##_cost(const TsArray *operands)                     \
    {                                                                          \
        return (op).cost(operands);                                            \
    }                                                                          \
    static void opposite##_run(const TsArray *operands, const double *scalars) \
    {                                                                          \
        run_opposite(&(op), operands, scalars);                                \
    }                                                                          \
    const TsOp opposite = {                                                    \
        .name = (title), .cost = opposite##_cost, .run = opposite##_run, .access = (letters)}

static void run_opposite(const TsOp *op, const TsArray *operands, const double *scalars)
{
    negate(&operands[0]);
    op->run(operands, scalars);
    negate(&operands[0]);
}

DEFINE_OPPOSITE(ts_op_subtract, ts_op_add, "subtract", "ur");
DEFINE_OPPOSITE(ts_op_subtract_weighted, ts_op_add_weighted, "weighted subtract", "urr");
DEFINE_OPPOSITE(ts_op_untally, ts_op_tally, "tally", "uri");
DEFINE_OPPOSITE(ts_op_untally_weighted, ts_op_tally_weighted, "weighted tally", "urir");

static void accumulate_column(const TsArray *arrays, const double *scalars, gint64 column)
{
    TsArray own[TS_MAX_OPERANDS];
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        own[i] = arrays[i];
    own[TS_ARG_NEAREST] = ts_array_columns(arrays[TS_ARG_NEAREST], (TsRange){column, 1});
    gboolean weighted = arrays[TS_ARG_WEIGHTS].rows > 0;
    (weighted ? ts_shortcut_accumulate_weighted : ts_shortcut_accumulate).run(own, scalars);
}

/* The table has been cleared, so one negation does. */
static void apply_moves(const TsArray *arrays, const double *scalars)
{
    accumulate_column(arrays, scalars, TS_MOVE_LEFT);
    negate(&arrays[TS_ARG_SUMS]);
    negate(&arrays[TS_ARG_COUNTS]);
    accumulate_column(arrays, scalars, TS_MOVE_JOINED);
}

static TsCost moves_cost(const TsArray *arrays)
{
    return ts_shortcut_accumulate.cost(arrays);
}

const TsOp ts_shortcut_moves = {.name = "moves", .cost = moves_cost, .run = apply_moves, .access = ""};
