/* Object files, which hold LLVM's IR, and archives of them. */
#pragma once

#include "compiler/ir.h"

/* `as_text` is for -S. */
GString *ts_object_contents(LLVMModuleRef module, gboolean as_text);
/* Reads what clang wrote, or -S. */
LLVMModuleRef ts_object_read(const char *path, GError **error);
/* Whether -S wrote it, so that it is no assembly. */
gboolean ts_object_is_text(const char *path);

/* Whether this compiler wrote the file, or any member of it. FALSE if there is no such file. */
gboolean ts_object_is_bitcode(const char *path);
gboolean ts_archive_has_bitcode(const char *path);

/* The inputs of a link. */
typedef struct {
    LLVMModuleRef merged; /* NULL until there is one */
    GPtrArray *members;   /* of archives, that have not been needed so far */
    GPtrArray *native;    /* files and flags for the host's linker */
    gboolean allows_duplicates;
} TsObjects;

TsObjects *ts_objects_new(gboolean allows_duplicates);
void ts_objects_free(TsObjects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsObjects, ts_objects_free)

/* Takes the module. */
gboolean ts_objects_add_module(TsObjects *objects, LLVMModuleRef module, GError **error);
/* An object file, an archive or a library of the host. */
gboolean ts_objects_add_file(TsObjects *objects, const char *path, GError **error);
/* Merges the members of archives that define something which is still missing. */
gboolean ts_objects_finish(TsObjects *objects, GError **error);
