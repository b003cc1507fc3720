/* A term comes after its operands, so one pass works all of them out. */
#include "athread/timing-only/conditions.h"

#include <string.h>

#include "athread/timing-only/inputs.h"

typedef struct {
    guint32 kind, bits;
    TsTerm a, b;
    gint64 number; /* a constant, or which input it is */
} Shape;

typedef struct {
    Shape shape;
    gint64 value, trial_value; /* in the sample, and for the inputs that are being tried */
    gboolean is_used;          /* by a condition */
} Term;

typedef struct {
    TsTerm term;
    const TsProgramSite *site;
    gboolean is_loose;
    gint64 least, most;
} Condition;

struct TsConditions {
    const gint64 *values;
    GArray *terms, *list;
    GHashTable *known, *required; /* until it is closed: from each Shape to its term plus 1; and a set */
    GArray *inputs, *steps;       /* from then on: the used terms that are inputs, and that are arithmetic */
};

/* ---- Arithmetic. It wraps round, and what the machine leaves undefined is 0. ---- */

static guint64 without_sign(gint64 value, guint bits)
{
    return bits < 64 ? (guint64)value & (((guint64)1 << bits) - 1) : (guint64)value;
}

static gint64 with_sign(guint64 value, guint bits)
{
    return bits > 1 ? (gint64)(value << (64 - bits)) >> (64 - bits) : (gint64)(value & 1);
}

static gint64 calculate(TsOperationKind kind, guint bits, gint64 a, gint64 b)
{
    guint64 plain_a = without_sign(a, bits), plain_b = without_sign(b, bits);
    switch (kind) {
    case TS_OPERATION_ADD:
        return with_sign(plain_a + plain_b, bits);
    case TS_OPERATION_SUBTRACT:
        return with_sign(plain_a - plain_b, bits);
    case TS_OPERATION_MULTIPLY:
        return with_sign(plain_a * plain_b, bits);
    case TS_OPERATION_DIVIDE:
        return b == 0 || (b == -1 && a == G_MININT64) ? 0 : a / b;
    case TS_OPERATION_DIVIDE_UNSIGNED:
        return plain_b == 0 ? 0 : with_sign(plain_a / plain_b, bits);
    case TS_OPERATION_REMAINDER:
        return b == 0 || b == -1 ? 0 : a % b;
    case TS_OPERATION_REMAINDER_UNSIGNED:
        return plain_b == 0 ? 0 : with_sign(plain_a % plain_b, bits);
    case TS_OPERATION_AND:
        return a & b;
    case TS_OPERATION_OR:
        return a | b;
    case TS_OPERATION_XOR:
        return a ^ b;
    case TS_OPERATION_SHIFT_LEFT:
        return with_sign(plain_a << plain_b % 64, bits);
    case TS_OPERATION_SHIFT_RIGHT:
        return a >> plain_b % 64;
    case TS_OPERATION_SHIFT_RIGHT_UNSIGNED:
        return with_sign(plain_a >> plain_b % 64, bits);
    case TS_OPERATION_TRUNCATE:
        return with_sign(plain_a, bits);
    case TS_OPERATION_ZERO_EXTEND:
        return (gint64)plain_a;
    case TS_OPERATION_EQUAL:
        return a == b;
    case TS_OPERATION_LESS:
        return a < b;
    case TS_OPERATION_LESS_UNSIGNED:
        return plain_a < plain_b;
    default:
        g_assert_not_reached();
    }
}

/* ---- Terms ---- */

static Term *term_at(const TsConditions *conditions, TsTerm term)
{
    return &g_array_index(conditions->terms, Term, term);
}

static guint hash_shape(gconstpointer data)
{
    const Shape *shape = data;
    return ((g_int64_hash(&shape->number) * 8191 + shape->a) * 8191 + shape->b) * 31 + shape->kind;
}

static gboolean shapes_are_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Shape)) == 0;
}

static TsTerm find_term(TsConditions *conditions, Shape shape, gint64 value)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(conditions->known, &shape));
    if (number == 0) {
        number = g_array_append_vals(conditions->terms, &(Term){shape, value, value}, 1)->len;
        g_hash_table_insert(conditions->known, g_memdup2(&shape, sizeof shape), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

TsConditions *ts_conditions_new(const gint64 *values)
{
    TsConditions *conditions = g_new(TsConditions, 1);
    *conditions = (TsConditions){.values = values,
                                 .terms = g_array_new(FALSE, FALSE, sizeof(Term)),
                                 .list = g_array_new(FALSE, FALSE, sizeof(Condition)),
                                 .known = g_hash_table_new_full(hash_shape, shapes_are_equal, g_free, NULL),
                                 .required = g_hash_table_new(NULL, NULL),
                                 .inputs = g_array_new(FALSE, FALSE, sizeof(TsTerm)),
                                 .steps = g_array_new(FALSE, FALSE, sizeof(TsTerm))};
    ts_term_constant(conditions, 0);
    return conditions;
}

TsTerm ts_term_constant(TsConditions *conditions, gint64 number)
{
    return find_term(conditions, (Shape){.kind = TS_OPERATION_CONSTANT, .number = number}, number);
}

TsTerm ts_term_input(TsConditions *conditions, guint input)
{
    return find_term(conditions, (Shape){.kind = TS_OPERATION_INPUT, .number = input},
                     conditions->values[input]);
}

static gboolean is_constant(const TsConditions *conditions, TsTerm term)
{
    return term_at(conditions, term)->shape.kind == TS_OPERATION_CONSTANT;
}

TsTerm ts_term(TsConditions *conditions, TsOperationKind kind, guint bits, TsTerm a, TsTerm b)
{
    gint64 value = calculate(kind, bits, ts_term_value(conditions, a), ts_term_value(conditions, b));
    if ((is_constant(conditions, a) && is_constant(conditions, b)) ||
        (kind == TS_OPERATION_SUBTRACT && a == b))
        return ts_term_constant(conditions, value);
    if ((kind == TS_OPERATION_ADD || kind == TS_OPERATION_SUBTRACT) && b == TS_TERM_ZERO)
        return a;
    return find_term(conditions, (Shape){kind, bits, a, b}, value);
}

gint64 ts_term_value(const TsConditions *conditions, TsTerm term)
{
    return term_at(conditions, term)->value;
}

/* ---- Conditions ---- */

void ts_conditions_require(TsConditions *conditions, TsTerm term, gboolean is_loose,
                           const TsProgramSite *site)
{
    if (is_constant(conditions, term) ||
        !g_hash_table_add(conditions->required, GUINT_TO_POINTER(2 * term + is_loose)))
        return;
    gint64 value = ts_term_value(conditions, term);
    g_array_append_vals(conditions->list, &(Condition){term, site, is_loose, value, value}, 1);
    term_at(conditions, term)->is_used = TRUE;
}

void ts_conditions_require_input(TsConditions *conditions, guint input, const TsProgramSite *site)
{
    ts_conditions_require(conditions, ts_term_input(conditions, input), FALSE, site);
}

void ts_conditions_close(TsConditions *conditions)
{
    g_clear_pointer(&conditions->known, g_hash_table_unref);
    g_clear_pointer(&conditions->required, g_hash_table_unref);
    for (TsTerm number = conditions->terms->len; number-- > 0;) {
        const Term *term = term_at(conditions, number);
        if (term->is_used)
            term_at(conditions, term->shape.a)->is_used = term_at(conditions, term->shape.b)->is_used = TRUE;
    }
    for (TsTerm number = 0; number < conditions->terms->len; number++) {
        const Term *term = term_at(conditions, number);
        if (term->is_used && !is_constant(conditions, number))
            g_array_append_vals(
                term->shape.kind == TS_OPERATION_INPUT ? conditions->inputs : conditions->steps, &number, 1);
    }
}

/* Returns whether any input that matters differs from the sample's. */
static gboolean try_inputs(TsConditions *conditions, const gint64 *values)
{
    gboolean differs = FALSE;
    for (guint i = 0; i < conditions->inputs->len; i++) {
        Term *term = term_at(conditions, g_array_index(conditions->inputs, TsTerm, i));
        term->trial_value = values[term->shape.number];
        differs |= term->trial_value != term->value;
    }
    for (guint i = 0; differs && i < conditions->steps->len; i++) {
        Term *term = term_at(conditions, g_array_index(conditions->steps, TsTerm, i));
        term->trial_value =
            calculate(term->shape.kind, term->shape.bits, term_at(conditions, term->shape.a)->trial_value,
                      term_at(conditions, term->shape.b)->trial_value);
    }
    return differs;
}

static const Condition *first_broken(const TsConditions *conditions, gboolean is_loose)
{
    for (guint i = 0; i < conditions->list->len; i++) {
        const Condition *condition = &g_array_index(conditions->list, Condition, i);
        gint64 value = term_at(conditions, condition->term)->trial_value;
        if (condition->is_loose == is_loose && (value < condition->least || value > condition->most))
            return condition;
    }
    return NULL;
}

void ts_conditions_widen(TsConditions *conditions, const GArray *values)
{
    for (guint i = 0; i < conditions->inputs->len; i++) {
        gint64 input = term_at(conditions, g_array_index(conditions->inputs, TsTerm, i))->shape.number;
        if (input >= values->len || !ts_input_is_number(g_array_index(values, gint64, input)))
            return;
    }
    if (!try_inputs(conditions, (const gint64 *)values->data) || first_broken(conditions, FALSE) != NULL)
        return;
    for (guint i = 0; i < conditions->list->len; i++) {
        Condition *condition = &g_array_index(conditions->list, Condition, i);
        condition->least = MIN(condition->least, term_at(conditions, condition->term)->trial_value);
        condition->most = MAX(condition->most, term_at(conditions, condition->term)->trial_value);
    }
}

/* A strict one is the likelier cause. */
const TsProgramSite *ts_conditions_broken(TsConditions *conditions, const gint64 *values)
{
    if (!try_inputs(conditions, values))
        return NULL;
    const Condition *broken = first_broken(conditions, FALSE);
    if (broken == NULL)
        broken = first_broken(conditions, TRUE);
    return broken != NULL ? broken->site : NULL;
}
