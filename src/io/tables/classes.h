/* Numbers the known classes from 0, in order of appearance. */
#pragma once

#include "io/tables/cells.h"

typedef struct TsClasses TsClasses;

TsClasses *ts_classes_new(void);
void ts_classes_free(TsClasses *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsClasses, ts_classes_free)

/* Both give TS_NO_CLASS for a value that is missing or not finite. 1 and 1.0 are one class. */
#define TS_NO_CLASS (-1)
gint32 ts_class_of_number(TsClasses *classes, double number);
gint32 ts_class_of_cell(TsClasses *classes, TsCell cell, char decimal_mark);
