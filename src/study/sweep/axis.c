/* Splits a value into its items, and turns each range among them into its values. */
#include "study/sweep/axis.h"

#include <math.h>
#include <string.h>

#define NUMBER "([-+]?[0-9]+(?:\\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)"
#define UNIT "([A-Za-z]*)"
#define RANGE "^" NUMBER UNIT " *\\.\\. *" NUMBER UNIT "(?: +(step|times) +" NUMBER UNIT ")?$"

gboolean ts_strings_have(const GPtrArray *strings, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, NULL);
}

guint ts_strings_place(GPtrArray *strings, const char *text)
{
    guint index = strings->len;
    if (!g_ptr_array_find_with_equal_func(strings, text, g_str_equal, &index))
        g_ptr_array_add(strings, g_strdup(text));
    return index;
}

GPtrArray *ts_list_split(const char *text)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) item = g_string_new(NULL);
    gboolean quoted = FALSE;
    for (const char *c = text;; c++) {
        if (*c == '"') {
            quoted = !quoted;
        } else if (*c != '\0' && (*c != ',' || quoted)) {
            g_string_append_c(item, *c);
        } else {
            g_ptr_array_add(items, g_strdup(g_strstrip(item->str)));
            g_string_truncate(item, 0);
            if (*c == '\0')
                return items;
        }
    }
}

static gboolean refuse(const char *text, const char *fault, GError **error)
{
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "'%s' %s", text, fault);
    return FALSE;
}

static gboolean add_range(GPtrArray *values, const char *text, GError **error)
{
    enum {
        FIRST = 1,
        FIRST_UNIT,
        LAST,
        LAST_UNIT,
        WORD,
        STEP,
        STEP_UNIT
    };
    g_auto(GStrv) parts = g_regex_split_simple(RANGE, text, 0, 0);
    guint count = g_strv_length(parts);
    if (count <= LAST_UNIT)
        return refuse(text, "is not a range such as 1..8, 512..8192 step 512 or 2..256 times 2", error);
    gboolean has_step = count > STEP_UNIT, geometric = has_step && g_str_equal(parts[WORD], "times");
    double first = g_ascii_strtod(parts[FIRST], NULL), last = g_ascii_strtod(parts[LAST], NULL);
    double step = has_step ? g_ascii_strtod(parts[STEP], NULL) : 1;
    if (!g_str_equal(parts[FIRST_UNIT], parts[LAST_UNIT]) ||
        (has_step && *parts[STEP_UNIT] != '\0' && !g_str_equal(parts[STEP_UNIT], parts[FIRST_UNIT])))
        return refuse(text, "mixes units; give all its numbers the same one", error);
    if (last < first || (geometric ? first <= 0 || step <= 1 : step <= 0))
        return refuse(text, "never reaches its end; a range must rise", error);

    /* The slack keeps an end such as 0.3, which three steps of 0.1 pass by a rounding error. */
    double steps = floor((geometric ? log(last / first) / log(step) : (last - first) / step) + 1e-9);
    if (!(values->len + steps < TS_MAX_POINTS))
        return refuse(text, "has over 100,000 values, the most points of a sweep; take larger steps", error);
    for (int i = 0; i <= steps; i++) {
        double value = geometric ? first * pow(step, i) : first + step * i;
        g_ptr_array_add(values, g_strconcat(ts_text_number(value, 14).text, parts[FIRST_UNIT], NULL));
    }
    return TRUE;
}

static gboolean add_item(GPtrArray *values, const char *text, const char *item, GError **error)
{
    if (*item == '\0')
        return refuse(text, "lacks a value", error);
    if (g_regex_match_simple("^[-+]?[0-9][^/]*\\.\\.[^/]*$", item, 0, 0))
        return add_range(values, item, error);
    g_ptr_array_add(values, g_strdup(item));
    return TRUE;
}

GPtrArray *ts_axis_values(const char *text, GError **error)
{
    if (g_regex_match_simple("(^|, |\\.\\.) *[0-9]{1,3}(,[0-9]{3})+($|, |[ .x])", text, 0, 0)) {
        refuse(text, "may be one number or several; write 1000 without its comma, and a list as 100, 200",
               error);
        return NULL;
    }
    g_autoptr(GPtrArray) items = ts_list_split(text);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < items->len; i++)
        if (!add_item(values, text, items->pdata[i], error))
            return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < values->len; i++) {
        if (!g_hash_table_add(seen, values->pdata[i])) {
            refuse(values->pdata[i], "is given twice", error);
            return NULL;
        }
    }
    return g_steal_pointer(&values);
}
