/* Reading and writing quantities with their units. */
#include "machine/platform/units.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double factor;
} Prefix;

static const Prefix decimal[] = {{"T", 1e12}, {"G", 1e9}, {"M", 1e6}, {"k", 1e3}, {"", 1}, {NULL}};
static const Prefix binary[] = {{"Ti", 0x1p40}, {"Gi", 0x1p30}, {"Mi", 0x1p20},
                                {"Ki", 0x1p10}, {"", 1},        {NULL}};
static const Prefix small[] = {{"", 1}, {"m", 1e-3}, {"u", 1e-6}, {"n", 1e-9}, {"p", 1e-12}, {NULL}};
static const Prefix none[] = {{"", 1}, {NULL}};

/* The first symbol and prefixes are written; the others are also read. */
static const struct {
    const char *symbol, *other_symbol;
    double other_factor;
    const Prefix *prefixes, *other_prefixes;
    const char *example;
} units[] = {
    [TS_UNIT_COUNT] = {"", "", 1, none, none, "a whole number"},
    [TS_UNIT_RATIO] = {"", "", 1, none, none, "a number such as 0.5"},
    [TS_UNIT_BYTES] = {"B", "B", 1, binary, decimal, "a size such as 64KiB"},
    [TS_UNIT_BANDWIDTH] = {"Bps", "bps", 0.125, decimal, binary, "a bandwidth such as 26.5GBps"},
    [TS_UNIT_SECONDS] = {"s", "s", 1, small, none, "a time such as 0.36us"},
    [TS_UNIT_CYCLES] = {"cycles", "", 1, none, none, "a number of cycles such as 11cycles"},
    [TS_UNIT_CLOCK] = {"f", "Hz", 1, decimal, none, "a clock such as 1.45GHz"},
};

/* What `suffix` multiplies by if it is one of `prefixes` and then `symbol`, or else 0. */
static double factor_of(const char *suffix, const Prefix *prefixes, const char *symbol)
{
    for (const Prefix *prefix = prefixes; prefix->name != NULL; prefix++)
        if (g_str_has_prefix(suffix, prefix->name) && g_str_equal(suffix + strlen(prefix->name), symbol))
            return prefix->factor;
    return 0;
}

static double unit_factor(const char *suffix, TsUnit unit)
{
    double plain = fmax(factor_of(suffix, units[unit].prefixes, units[unit].symbol),
                        factor_of(suffix, units[unit].other_prefixes, units[unit].symbol));
    double other = fmax(factor_of(suffix, units[unit].prefixes, units[unit].other_symbol),
                        factor_of(suffix, units[unit].other_prefixes, units[unit].other_symbol));
    return plain > 0 ? plain : other * units[unit].other_factor;
}

gboolean ts_unit_parse(const char *what, const char *text, TsUnit unit, double *value, GError **error)
{
    char *suffix = NULL;
    double number = g_ascii_strtod(text, &suffix);
    gboolean has_number = suffix != text && isfinite(number);
    while (*suffix == ' ')
        suffix++;
    gboolean may_be_bare = number == 0 || unit == TS_UNIT_BYTES;
    double factor = may_be_bare && *suffix == '\0' ? 1 : unit_factor(suffix, unit);
    *value = number * factor;
    if (has_number && factor > 0 && (unit != TS_UNIT_COUNT || number == floor(number)))
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is not %s", what, text, units[unit].example);
    return FALSE;
}

TsText ts_unit_format(double value, TsUnit unit)
{
    const Prefix *prefix = units[unit].prefixes;
    while (prefix[1].name != NULL && (value == 0 ? prefix->factor != 1 : value < prefix->factor))
        prefix++;
    TsText out;
    g_snprintf(out.text, sizeof out.text, "%s%s%s", ts_text_number(value / prefix->factor, 12).text,
               prefix->name, units[unit].symbol);
    return out;
}
