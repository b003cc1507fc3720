/* The machine's constants, and where each stands in a platform file. */
#pragma once

#include "machine/units.h"

/* In bytes, seconds, cycles and their ratios. platforms/taihulight.xml explains each. */
typedef struct {
#define TS_CONSTANT(field, ...) double field;
#include "machine/constant-list.h"
#undef TS_CONSTANT
} TsMachine;

typedef struct {
    const char *key;
    gsize offset; /* in TsMachine */
    TsUnit unit;
    double least, most;
    const char *xpath; /* of its attributes; NULL for a <prop> named as the key, "" if part of the topology */
    gboolean optional; /* a file that lacks it takes the value of the shipped TaihuLight */
} TsConstant;

/* Ends with a NULL key. */
extern const TsConstant ts_constants[];

const TsConstant *ts_constant_find(const char *key, GError **error);
double ts_constant_value(const TsConstant *constant, const TsMachine *machine);
/* Parses a value and checks its range. */
gboolean ts_constant_parse(const TsConstant *constant, const char *what, const char *text, double *value,
                           GError **error);
