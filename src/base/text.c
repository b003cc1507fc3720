/* Numbers to and from text, through GLib's functions that ignore the locale. */
#include "base/text.h"

#include <math.h>
#include <string.h>

TsText ts_text_count(gint64 count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, count);
    TsText out = {0};
    char *next = out.text;
    for (int i = 0; i < length; i++) {
        *next++ = digits[i];
        if (digits[i] != '-' && i < length - 1 && (length - 1 - i) % 3 == 0)
            *next++ = ',';
    }
    return out;
}

TsText ts_text_number(double value, int digits)
{
    char format[8];
    TsText out;
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    g_ascii_formatd(out.text, sizeof out.text, format, value);
    return out;
}

/* Three digits and the unit that suits them; each unit is a thousand times the one before. */
static TsText with_unit(double value, const char *const *units)
{
    for (; value >= 999.5 && units[1] != NULL; units++)
        value /= 1000;
    const char *format = value >= 1e9 ? "%.3g" : value >= 99.95 ? "%.0f" : value >= 9.995 ? "%.1f" : "%.2f";
    TsText number, out;
    g_ascii_formatd(number.text, sizeof number.text, format, value);
    g_snprintf(out.text, sizeof out.text, "%s %s", value == 0 ? "0" : number.text, *units);
    return out;
}

TsText ts_text_bytes(double bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB", NULL};
    if (bytes >= 999.5)
        return with_unit(bytes / 1000, units);
    TsText out;
    g_snprintf(out.text, sizeof out.text, "%d B", (int)lround(bytes));
    return out;
}

TsText ts_text_seconds(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return seconds == 0 ? (TsText){"0 s"} : with_unit(seconds * 1e9, units);
}

static gboolean read_decimal(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value) && strpbrk(text, "xX") == NULL;
}

static gboolean read_integer(const char *text, gint64 *value)
{
    g_autoptr(GString) plain = g_string_new(text);
    if (g_regex_match_simple("^[0-9]{1,3}([,_][0-9]{3})+$", text, 0, 0)) {
        g_string_replace(plain, ",", "", 0);
        g_string_replace(plain, "_", "", 0);
    }
    if (g_ascii_string_to_signed(plain->str, 10, G_MININT64, G_MAXINT64, value, NULL))
        return TRUE;
    double number = 0;
    if (!read_decimal(plain->str, &number) || number != floor(number) || fabs(number) > 0x1p53)
        return FALSE;
    *value = (gint64)number;
    return TRUE;
}

gboolean ts_parse_integer(const char *what, const char *text, gint64 least, gint64 most, gint64 *value,
                          GError **error)
{
    if (read_integer(text, value) && *value >= least && *value <= most)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is not a whole number from %s to %s", what, text,
                ts_text_count(least).text, ts_text_count(most).text);
    return FALSE;
}

gboolean ts_parse_number(const char *what, const char *text, double least, double most, double *value,
                         GError **error)
{
    if (read_decimal(text, value) && *value >= least && *value <= most)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is not a number from %s to %s", what, text,
                ts_text_number(least, 6).text, ts_text_number(most, 6).text);
    return FALSE;
}

gboolean ts_parse_choice(const char *what, const char *text, const char *choices, int *choice, GError **error)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    for (int i = 0; names[i] != NULL; i++) {
        if (g_str_equal(names[i], text)) {
            *choice = i;
            return TRUE;
        }
    }
    g_autofree char *list = g_strjoinv(", ", names);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is not one of %s", what, text, list);
    return FALSE;
}
