/* The machine that code is compiled for, and how objects and programs remember it. */
#pragma once

#include "athread/image.h"
#include "compiler/ir.h"
#include "machine/platform/platform.h"

typedef struct {
    TsPlatform *platform;
    char *name, *xml; /* both empty if nothing has asked for a platform */
} TsTarget;

/* For --platform and --set, either of which may be NULL. Refuses lanes that LLVM cannot vectorise for. */
TsTarget *ts_target_new(const char *path, char **changes, GError **error);
void ts_target_free(TsTarget *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsTarget, ts_target_free)

/* Notes the target in a module that has just been compiled for it. */
void ts_target_mark(const TsTarget *target, LLVMModuleRef module);
/* For a link that asks for no platform: takes the one that a module's sources asked for, if any. Refuses a
 * second one. */
gboolean ts_target_inherit(TsTarget *target, LLVMModuleRef module, GError **error);
/* Refuses a module with code for another chip. */
gboolean ts_target_check(const TsTarget *target, LLVMModuleRef module, GError **error);
/* Notes the target in a program. */
void ts_target_list(const TsTarget *target, TsImage *image);
