/* The command line of sw5cc, and of the SW26010-Pro's gcc. */
#pragma once

#include "athread/imports.h"
#include "machine/platform/constants.h"

typedef enum {
    TS_STOP_AFTER_LINKING,
    TS_STOP_AFTER_MERGING,       /* -shared or -r */
    TS_STOP_AFTER_COMPILING,     /* -c */
    TS_STOP_AT_TEXT,             /* -S */
    TS_STOP_AFTER_PREPROCESSING, /* -E, -M or -MM */
} TsStop;

/* Which accesses by different pointers are taken to be of different bytes. */
typedef enum {
    TS_ALIAS_ANY,      /* none */
    TS_ALIAS_TYPED,    /* those of different types */
    TS_ALIAS_DISJOINT, /* also those by different variables or arguments */
} TsAliasRule;

/* The machine's tool that the compiler stands in for. */
typedef enum {
    TS_DRIVER_SW5CC,
    TS_DRIVER_GCC, /* the SW26010-Pro's */
    TS_DRIVER_OPENACC,
    TS_DRIVER_MPI, /* which wraps the compiler of the platform */
} TsDriver;

typedef struct {
    TsDriver driver;
    const char *driver_name;
    TsStop stop;
    TsSide side;              /* TS_SIDE_BOTH if neither -host nor -slave was given */
    int optimisation;         /* -1 until ts_compiler_options_settle(), if no -O was given */
    unsigned array_alignment; /* of -faddress_align, in bytes; or 0 */
    TsAliasRule alias_rule;
    gboolean reorders_sums; /* into the lanes of a vector */
    gboolean splits_sums;   /* also among registers */
    gboolean simd, allows_duplicates, cxx, warns, writes_dependences;
    gboolean debugs; /* -g */
    gboolean openmp;
    const char *output, *standard, *platform, *dependence_file;
    GPtrArray *changes;       /* of --set; ends with NULL */
    GPtrArray *inputs;        /* files and -lNAME, in their order */
    GPtrArray *library_paths; /* of -L */
    GPtrArray *preprocessor_flags, *compiler_flags, *linker_flags;
} TsCompilerOptions;

/* The options point into `arguments`, which ends with NULL. */
TsCompilerOptions *ts_compiler_options_parse(char **arguments, GError **error);
/* Fills in the defaults that depend on the chip. Refuses a driver that it does not have. */
gboolean ts_compiler_options_settle(TsCompilerOptions *options, const TsMachine *machine, GError **error);
void ts_compiler_options_free(TsCompilerOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsCompilerOptions, ts_compiler_options_free)
