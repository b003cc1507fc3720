/* The table of constants, by which they are found, parsed and checked. */
#include "machine/platform/constants.h"

#include <stddef.h>

#define NETWORK "/platform/zone/cluster"
#define MESH "//cluster[contains(@id,'-mesh')]"
#define BANDWIDTH TS_UNIT_BANDWIDTH, 1e3, 1e18
#define DELAY TS_UNIT_SECONDS, 0, 1
#define CYCLES TS_UNIT_CYCLES, 0, 1e9
#define LATENCY TS_UNIT_CYCLES, 1, 1e4
#define SHARE TS_UNIT_RATIO, 1e-3, 1
#define RECORDED_ONLY .felt_by = TS_JOBS_RECORDED
#define COMPILED_ONLY .felt_by = TS_JOBS_COMPILED
#define PRO_ONLY .is_pro_only = TRUE
#define PRICE(name) RECORDED_ONLY, .is_price = TRUE, .price_offset = offsetof(TsPrices, name)
#define DERIVED_TEXT "derived"
#define CLOCK TS_UNIT_CLOCK, 1e6, 1e12

const TsConstant ts_constants[] = {
#define TS_CONSTANT(field, key, ...) {key, offsetof(TsMachine, field), __VA_ARGS__},
#include "machine/platform/constant-list.h"
    {NULL},
};

const TsConstant *ts_constant_find(const char *key, GError **error)
{
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        if (g_str_equal(constant->key, key))
            return constant;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "the machine has no constant '%s'; 'taihusim platform --keys' lists them", key);
    return NULL;
}

gboolean ts_constant_is_felt(const TsConstant *constant, TsJobKinds kinds)
{
    return kinds == TS_JOBS_ALL || constant->felt_by == TS_JOBS_ALL || constant->felt_by == kinds;
}

const char *ts_chip_text(const TsMachine *machine)
{
    g_autofree char *text = g_strdup_printf("the %s (lanes-f32=%d lanes-f64=%d)",
                                            ts_has_pro_interface(machine) ? "SW26010-Pro" : "SW26010",
                                            (int)machine->lanes_f32, (int)machine->lanes_f64);
    return g_intern_string(text);
}

double ts_constant_value(const TsConstant *constant, const TsMachine *machine)
{
    if (constant->is_price)
        return G_STRUCT_MEMBER(double, &machine->prices_f32, constant->price_offset);
    return G_STRUCT_MEMBER(double, machine, constant->offset);
}

TsText ts_constant_text(const TsConstant *constant, double value)
{
    if (value == TS_DERIVED)
        return (TsText){DERIVED_TEXT};
    return ts_unit_format(value, constant->unit);
}

gboolean ts_constant_parse(const TsConstant *constant, const char *what, const char *text, double *value,
                           GError **error)
{
    if (constant->is_price && g_str_equal(text, DERIVED_TEXT)) {
        *value = TS_DERIVED;
        return TRUE;
    }
    if (!ts_unit_parse(what, text, constant->unit, value, error))
        return FALSE;
    if (*value >= constant->least && *value <= constant->most)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is out of range; give %s to %s", what, text,
                ts_unit_format(constant->least, constant->unit).text,
                ts_unit_format(constant->most, constant->unit).text);
    return FALSE;
}
