/* What a column's name suggests. It proves nothing, for ID may be an inner diameter and `target` a price. */
#pragma once

#include "taihusim.h"

typedef enum {
    TS_NAME_NONE, /* or one that tells only the place, as V3 does */
    TS_NAME_OF_CLASS,
    TS_NAME_OF_GROUP, /* a class, or a feature of few values */
    TS_NAME_OF_ID,
    TS_NAME_OF_HOLDER, /* of an id, as "patient" is; or of a flag, as "student" may be */
    TS_NAME_OF_NUMBER, /* an id, or a count */
    TS_NAME_OF_DATE,
    TS_NAME_OF_TIME,   /* which may be a duration */
    TS_NAME_OF_PERIOD, /* an age, or a place in a cycle */
    TS_NAME_OF_QUANTITY,
    TS_NAME_UNKNOWN,
} TsName;

/* `name` may be NULL. */
TsName ts_kind_of_name(const char *name);
/* Whether it is that of an id, or of a row number. */
gboolean ts_is_key_name(const char *name);
