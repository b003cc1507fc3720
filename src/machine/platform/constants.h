/* The machine's constants, and where each stands in a platform file. */
#pragma once

#include "machine/platform/units.h"

/* In the field of a price that the platform leaves to the pipeline. */
#define TS_DERIVED (-1.0)

/* The cycles of a register block: for a vector of each of its distances, what that costs more if the rows do
 * not begin on vectors, and for a value that fills no vector. */
typedef struct {
    double step, unaligned_excess, value;
} TsBlockPrices;

/* The cycles of the common loops, at one precision. prices.c works them out. */
typedef struct {
    double lanes;
    /* A platform may give any of these, by the key of the same name. */
    double scalar_stream, vector_stream;
    double scalar_term, scalar_distance;
    double vector_term, vector_tail, vector_distance;
    double blocked_efficiency, blocked_distance;
    double register_combine, register_compare;
    /* These are always the pipeline's. */
    double rolled_excess;     /* what a vector of terms costs more in a loop that is not unrolled */
    double value_term;        /* one term, among those that fill no vector */
    double loops;             /* entering and leaving those of a distance or a block */
    TsBlockPrices full, lone; /* of 4 centroids with 4 samples, and with one */
    double blocked_rows;      /* the end of the blocks of 4 samples */
    double lone_block;        /* the end of a block of one */
} TsPrices;

/* In bytes, seconds, cycles and their ratios. platforms/taihulight.xml explains each. */
typedef struct {
#define TS_CONSTANT(field, ...) double field;
#include "machine/platform/constant-list.h"
#undef TS_CONSTANT
    TsPrices prices_f32, prices_f64, released_f32, released_f64;
} TsMachine;

/* Of a CG's two pairs of data buses together. */
static inline double ts_data_buses_bandwidth(const TsMachine *machine)
{
    return 2 * machine->dma_bus_pair * machine->dma_bus_bandwidth;
}

/* The width of a vector register. */
static inline gsize ts_vector_bytes(const TsMachine *machine)
{
    return MAX(sizeof(float) * (gsize)machine->lanes_f32, sizeof(double) * (gsize)machine->lanes_f64);
}

#define TS_PRO_GENERATION 2

/* Whether programs have the SW26010-Pro's headers and calls, with RMA in place of register buses. */
static inline gboolean ts_has_pro_interface(const TsMachine *machine)
{
    return machine->generation >= TS_PRO_GENERATION;
}

/* The part of each LDM that is a data cache. */
static inline gsize ts_cpe_cache_bytes(const TsMachine *machine)
{
    return ts_has_pro_interface(machine) ? (gsize)machine->cpe_cache_bytes : 0;
}

/* Such as "the SW26010 (lanes-f32=4 lanes-f64=4)". Code that was compiled for one such text runs on no other.
 * The string is interned. */
const char *ts_chip_text(const TsMachine *machine);

typedef enum {
    TS_JOBS_ALL,
    TS_JOBS_RECORDED, /* built-in algorithms and plug-ins */
    TS_JOBS_COMPILED, /* programs from taihusim cc */
} TsJobKinds;

typedef struct {
    const char *key;
    gsize offset; /* in TsMachine */
    TsUnit unit;
    double least, most;
    const char *xpath; /* of its attributes; NULL for a <prop> named as the key, "" if part of the topology */
    gboolean optional; /* a file that lacks it takes the value of the shipped TaihuLight */
    TsJobKinds felt_by;
    gboolean is_pro_only; /* no job feels it at generation 1 */
    gboolean is_price;    /* it may be TS_DERIVED */
    gsize price_offset;   /* in TsPrices */
} TsConstant;

/* Ends with a NULL key. */
extern const TsConstant ts_constants[];

const TsConstant *ts_constant_find(const char *key, GError **error);
/* Whether a change of it can change the result of any job of these kinds. */
gboolean ts_constant_is_felt(const TsConstant *constant, TsJobKinds kinds);
/* Of a derived price, its value at f32. */
double ts_constant_value(const TsConstant *constant, const TsMachine *machine);
/* As a platform file has it. */
TsText ts_constant_text(const TsConstant *constant, double value);
/* Parses a value and checks its range. */
gboolean ts_constant_parse(const TsConstant *constant, const char *what, const char *text, double *value,
                           GError **error);
