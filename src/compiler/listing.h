/* What a program keeps so that a report can show it: the text of its sources, and names for its instructions.
 */
#pragma once

#include "compiler/lowering.h"
#include "compiler/select.h"

/* Copies into a module that has just been compiled each file that its code comes from. The copy is what the
 * lines refer to, however the file is edited later. */
void ts_listing_keep_sources(LLVMModuleRef module);
void ts_listing_keep_source(LLVMModuleRef module, const char *path);

/* Moves the copies from a linked module to the image. Different files of one name are left out. */
void ts_listing_list_sources(TsLowering *program);

TsImageOrigin ts_listing_origin(TsLowering *program, const TsSelection *selection,
                                const TsSelected *instruction);
