/* From the merged IR of a program to an object file of host code, and the tables that describe it. */
#pragma once

#include "athread/image.h"
#include "compiler/ir.h"

/* Metadata of a module that was compiled with -g -O0. Its program is not optimised for the host either. */
#define TS_DEBUG_MARK "taihusim.debug"

/* Fills every table of the image but the code. `keeps_symbols` lets native objects refer to the program's.
 * `warnings` gains lines of text. The module is left fit only to be freed. */
gboolean ts_link(LLVMModuleRef module, const TsMachine *machine, gboolean keeps_symbols,
                 const char *object_path, TsImage *image, GPtrArray *warnings, GError **error);
