/* What is not known is null. */
#include "study/accuracy/row.h"

#include <math.h>

static void set_number(JsonObject *object, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_double_member(object, key, value);
    else
        json_object_set_null_member(object, key);
}

void ts_row_compare(JsonObject *row, double published, double simulated)
{
    set_number(row, "published", published);
    set_number(row, "simulated", simulated);
    set_number(row, "error", simulated / published - 1);
}
