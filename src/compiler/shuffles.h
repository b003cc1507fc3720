/* The SW26010-Pro's shuffle in inline assembly, which programs write where its simd.h has no name for one. */
#pragma once

#include "compiler/ir.h"

/* Turns each statement "vshfw %1, %2, %3, %0" on 512-bit vectors into a call of simd.h's function. */
void ts_shuffles_lower(LLVMModuleRef module);
