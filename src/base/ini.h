/* The INI files of schedules and experiments, in order and with line numbers. */
#pragma once

#include <taihusim/ini.h>

/* A line [TEXT]. */
typedef struct {
    char *text;
    int line;
    GPtrArray *entries; /* of TsIniEntry: those up to the next header */
} TsIniHeader;

typedef struct {
    GPtrArray *headers; /* of TsIniHeader, those with no entries too */
    GPtrArray *entries; /* of TsIniEntry */
} TsIni;

typedef enum {
    TS_INI_PLAIN,
    TS_INI_CONTINUED, /* a line that ends in a backslash goes on in the next */
} TsIniSyntax;

/* As ts_ini_read(), with the headers too. */
TsIni *ts_ini_load(const char *what, const char *path, TsIniSyntax syntax, GError **error);
void ts_ini_free(TsIni *ini);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsIni, ts_ini_free)
