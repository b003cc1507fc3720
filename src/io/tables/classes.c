/* Gives each distinct class a number, whether it is written as a word or as a number. */
#include "io/tables/classes.h"

#include <math.h>

#include "base/text.h"

struct TsClasses {
    GHashTable *numbers; /* from a class's name */
};

TsClasses *ts_classes_new(void)
{
    TsClasses *classes = g_new(TsClasses, 1);
    classes->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return classes;
}

void ts_classes_free(TsClasses *classes)
{
    if (classes != NULL)
        g_hash_table_unref(classes->numbers);
    g_free(classes);
}

static gint32 class_of_name(TsClasses *classes, const char *name)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(classes->numbers, name, NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(classes->numbers));
        g_hash_table_insert(classes->numbers, g_strdup(name), number);
    }
    return GPOINTER_TO_INT(number);
}

gint32 ts_class_of_number(TsClasses *classes, double number)
{
    /* Adding zero makes -0 and 0 one class. */
    return isfinite(number) ? class_of_name(classes, ts_text_number(number + 0.0, 17).text) : TS_NO_CLASS;
}

gint32 ts_class_of_cell(TsClasses *classes, TsCell cell, char decimal_mark)
{
    double number = 0;
    if (ts_cell_parse(cell, decimal_mark, &number) != TS_CELL_WORD)
        return ts_class_of_number(classes, number);
    g_autofree char *name = ts_cell_key(cell);
    return class_of_name(classes, name);
}
