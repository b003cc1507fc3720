/* What C++ needs beyond C: its symbols kept apart for the two sides, and its names made readable. */
#pragma once

#include "compiler/ir.h"

/* A symbol as the source spells it, without its parameters: "Grid::sweep". One of C stays as it is. Interned.
 */
const char *ts_cxx_demangle(const char *symbol);
/* Whether the symbol is mangled, or belongs to the support for exceptions. */
gboolean ts_cxx_is_symbol(const char *symbol);

/* ---- For a slave file ---- */

/* The constructors of a file's variables run before main(), and so on the MPE. */
typedef struct {
    LLVMModuleRef module; /* their code, as a host file; NULL if there are none */
    GHashTable *linkages; /* from the name of each variable that they use, to the linkage that it had */
} TsConstructors;

/* Moves them out of the module, before it is optimised. Refuses those of variables in the LDM. */
gboolean ts_cxx_take_constructors(LLVMModuleRef module, TsConstructors *constructors, GError **error);
/* Puts them back, after both modules have been optimised. */
void ts_cxx_return_constructors(LLVMModuleRef module, TsConstructors *constructors);
void ts_constructors_clear(TsConstructors *constructors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsConstructors, ts_constructors_clear)

/* Keeps the linker from merging its templates, inline functions and virtual tables with the host's. */
void ts_cxx_separate_from_host(LLVMModuleRef module);

/* ---- For a whole program ---- */

/* Leaves no aliases, and no second way back from a function of C. */
void ts_cxx_prepare_link(LLVMModuleRef module);
