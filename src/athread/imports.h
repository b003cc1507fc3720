/* The functions that the runtime gives a program, by the names under which the program calls them.
 *
 * Each takes the processor that calls it, and then the program's arguments. Names that begin with "ts." are
 * those that the compiler itself calls. A function of the C library that is not here is the host's
 * own. */
#pragma once

#include <glib.h>

/* Before the name of a function that the runtime answers only in a program that starts threads. */
#define TS_THREADED_PREFIX "threaded."
/* By this the C++ library starts a std::thread. */
#define TS_START_STD_THREAD \
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"

typedef enum {
    TS_SIDE_MPE = 1 << 0,
    TS_SIDE_CPE = 1 << 1,
    TS_SIDE_BOTH = TS_SIDE_MPE | TS_SIDE_CPE,
} TsSide;

typedef void (*TsFunction)(void);

typedef struct {
    const char *name;
    TsFunction function;
    TsSide sides;
} TsImport;

#define TS_IMPORT(name, function, sides)    \
    {                                       \
        name, (TsFunction)(function), sides \
    }
#define TS_THREADED_IMPORT(name, function) TS_IMPORT(TS_THREADED_PREFIX name, function, TS_SIDE_MPE)

/* NULL if the runtime has no such function. */
const TsImport *ts_import_find(const char *name);
/* The call of MPI that a name stands for, which is itself unless it begins with PMPI_. Or NULL. */
const char *ts_import_mpi_name(const char *name);
