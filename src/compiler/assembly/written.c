/* What is known of a written instruction is kept as its metadata. */
#include "compiler/assembly/written.h"

#include <string.h>

#define LABEL_ATTRIBUTE "sunway-assembly"

enum {
    FIELD_KIND,
    FIELD_TEXT
};

static unsigned written_id(void)
{
    return LLVMGetMDKindID("taihusim.written", strlen("taihusim.written"));
}

static unsigned issue_id(void)
{
    return LLVMGetMDKindID("taihusim.issue", strlen("taihusim.issue"));
}

const char *ts_written_label(LLVMValueRef function)
{
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                               LABEL_ATTRIBUTE, strlen(LABEL_ATTRIBUTE));
    unsigned length;
    return attribute != NULL ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
}

void ts_written_set_label(LLVMValueRef function, const char *label)
{
    LLVMAddTargetDependentFunctionAttr(function, TS_SLAVE_ATTRIBUTE, "");
    LLVMAddTargetDependentFunctionAttr(function, LABEL_ATTRIBUTE, label);
}

LLVMTypeRef ts_written_token_type(void)
{
    return LLVMStructType(NULL, 0, FALSE);
}

gboolean ts_is_written(LLVMValueRef instruction)
{
    return LLVMGetMetadata(instruction, written_id()) != NULL;
}

void ts_written_set(LLVMValueRef instruction)
{
    LLVMSetMetadata(instruction, written_id(), LLVMMDNode(NULL, 0));
}

LLVMValueRef ts_written_issue(LLVMBuilderRef builder, TsInstructionKind kind, const char *text,
                              LLVMValueRef tokens[1 + TS_MAX_SOURCES])
{
    LLVMValueRef issue =
        ts_ir_call(builder, TS_WRITTEN_ISSUE, ts_written_token_type(), tokens, 1 + TS_MAX_SOURCES);
    LLVMValueRef fields[] = {
        [FIELD_KIND] = ts_ir_int32(kind), [FIELD_TEXT] = LLVMMDString(text, strlen(text))};
    LLVMSetMetadata(issue, issue_id(), LLVMMDNode(fields, G_N_ELEMENTS(fields)));
    return issue;
}

LLVMValueRef ts_written_pass(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef awaited)
{
    return ts_ir_call(builder, TS_WRITTEN_PASS, LLVMTypeOf(value), (LLVMValueRef[]){value, awaited}, 2);
}

TsInstructionKind ts_written_kind(LLVMValueRef issue)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(LLVMGetMetadata(issue, issue_id()), FIELD_KIND));
}

char *ts_written_text(LLVMValueRef issue)
{
    unsigned length = 0;
    const char *text =
        LLVMGetMDString(LLVMGetOperand(LLVMGetMetadata(issue, issue_id()), FIELD_TEXT), &length);
    return g_strndup(text, length);
}
