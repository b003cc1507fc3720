/* The rules of -OPT:alias. They hold only between accesses by different pointers, so a cast or a union still
 * shows the bytes of another type. And LLVM hears of them only while it works on loops, where they let it
 * keep a value in a register or use vectors: that is what they do to a program's time. */
#include "compiler/aliases.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/linear.h"

#define RULE_ATTRIBUTE "sunway-alias"
#define MOST_CLASSES 256 /* of a function, since each lists the others */

/* The accesses of one type by one pointer. */
typedef struct {
    LLVMValueRef pointer;
    gboolean is_named; /* an argument, a variable, or what one of those holds */
    gboolean is_held;  /* the pointer is the one at `offset` from `pointer` */
    gint64 offset;
    const char *type; /* interned; NULL for bytes, which may be those of any type */
} Class;

static unsigned kind_of(const char *name)
{
    return LLVMGetMDKindID(name, strlen(name));
}

/* The text with which a node of metadata begins, interned. */
static const char *text_of(LLVMValueRef node)
{
    unsigned length = 0;
    const char *text = LLVMGetMDString(LLVMGetOperand(node, 0), &length);
    g_autofree char *copy = g_strndup(text, length);
    return g_intern_string(copy);
}

/* From the name in clang's tag. Its names for pointers differ between versions. */
static const char *plain_type(const char *name)
{
    if (g_regex_match_simple("^(any p|p\\d+ )", name, G_REGEX_RAW, 0))
        return "pointer";
    if (g_str_equal(name, "long long"))
        return "long";
    return g_regex_match_simple("^(short|int|long|float|double)$", name, G_REGEX_RAW, 0) ? name : NULL;
}

static LLVMMetadataRef node_of(LLVMMetadataRef *fields, gsize count)
{
    return LLVMMDNodeInContext2(LLVMGetGlobalContext(), fields, count);
}

/* clang's tags would let all of LLVM's passes judge by type. Here each type has a root of its own, and LLVM
 * concludes nothing from tags of two roots. Its passes keep a tag when they move or merge an access; other
 * metadata they drop, and each version at other times. */
static LLVMValueRef tag_for(const char *type)
{
    LLVMMetadataRef name = LLVMMDStringInContext2(LLVMGetGlobalContext(), type, strlen(type));
    LLVMMetadataRef offset = LLVMValueAsMetadata(LLVMConstNull(LLVMInt64Type()));
    LLVMMetadataRef scalar = node_of((LLVMMetadataRef[]){name, node_of(&name, 1), offset}, 3);
    return LLVMMetadataAsValue(LLVMGetGlobalContext(),
                               node_of((LLVMMetadataRef[]){scalar, scalar, offset}, 3));
}

/* Interned; NULL for none. */
static const char *tagged_type(LLVMValueRef instruction)
{
    LLVMValueRef tag = LLVMGetMetadata(instruction, kind_of("tbaa"));
    return tag != NULL ? text_of(LLVMGetOperand(tag, 1)) : NULL;
}

void ts_aliases_set_rule(LLVMValueRef function, TsAliasRule rule)
{
    char digit[] = {(char)('0' + rule), '\0'};
    LLVMAddTargetDependentFunctionAttr(function, RULE_ATTRIBUTE, digit);
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        const char *name = tagged_type(instruction), *type = name != NULL ? plain_type(name) : NULL;
        LLVMSetMetadata(instruction, kind_of("tbaa"), type != NULL ? tag_for(type) : NULL);
        LLVMSetMetadata(instruction, kind_of("tbaa.struct"), NULL);
    }
}

static TsAliasRule rule_of(LLVMValueRef function)
{
    LLVMAttributeRef rule = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                          RULE_ATTRIBUTE, strlen(RULE_ATTRIBUTE));
    unsigned length;
    return rule != NULL ? (TsAliasRule)(*LLVMGetStringAttributeValue(rule, &length) - '0') : TS_ALIAS_ANY;
}

/* Vectors have no tags. Those of floats hold their lanes' type, and those of integers bits of any kind. A
 * variable that is used whole has its own type. */
static const char *type_of(LLVMValueRef access)
{
    if (tagged_type(access) != NULL)
        return tagged_type(access);
    LLVMTypeRef type = ts_ir_accessed_type(access);
    LLVMValueRef variable = LLVMIsAGlobalVariable(ts_ir_address(access));
    gboolean is_whole = variable != NULL && LLVMGlobalGetValueType(variable) == type;
    if (ts_ir_is_floating(type) && (is_whole || ts_ir_is_vector(type)))
        return g_intern_string(ts_ir_lane_type(type) == LLVMFloatType() ? "float" : "double");
    if (is_whole && LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return g_intern_string("pointer");
    if (is_whole && (type == LLVMInt32Type() || type == LLVMInt64Type()))
        return g_intern_string(type == LLVMInt32Type() ? "int" : "long");
    return NULL;
}

static gboolean is_named(LLVMValueRef pointer)
{
    return LLVMIsAArgument(pointer) || LLVMIsAGlobalVariable(pointer) || LLVMIsAAllocaInst(pointer);
}

static Class class_of(LLVMValueRef access)
{
    LLVMValueRef base = ts_ir_base(ts_ir_address(access));
    Class class = {.pointer = base, .is_named = is_named(base), .type = type_of(access)};
    if (!LLVMIsALoadInst(base))
        return class;
    /* Each load of a pointer is a value of its own, but they are one pointer to the program. */
    TsLinear place = ts_linear_of(ts_ir_address(base), LLVMGetInstructionParent(base));
    class.pointer = ts_ir_base(ts_ir_address(base));
    class.is_held = TRUE;
    class.is_named = place.count == 1 && place.terms[0].value == class.pointer && is_named(class.pointer);
    class.offset = class.is_named ? place.constant : 0;
    return class;
}

static gboolean may_share_pointer(const Class *a, const Class *b)
{
    return a->pointer == b->pointer && a->is_held == b->is_held &&
           (a->offset == b->offset || !a->is_named || !b->is_named);
}

static gboolean are_apart(TsAliasRule rule, const Class *a, const Class *b)
{
    if (rule == TS_ALIAS_ANY || may_share_pointer(a, b))
        return FALSE;
    if (rule == TS_ALIAS_DISJOINT && a->is_named && b->is_named)
        return TRUE;
    return a->type != NULL && b->type != NULL && a->type != b->type;
}

gboolean ts_aliases_assumed_apart(LLVMValueRef a, LLVMValueRef b)
{
    Class first = class_of(a), second = class_of(b);
    return are_apart(rule_of(LLVMGetBasicBlockParent(LLVMGetInstructionParent(a))), &first, &second);
}

/* ---- As LLVM's scopes: one for each class ---- */

static const char *const scope_kinds[] = {"alias.scope", "noalias"};

static void set_scopes(LLVMValueRef access, int kind, LLVMMetadataRef list)
{
    LLVMSetMetadata(access, kind_of(scope_kinds[kind]),
                    list != NULL ? LLVMMetadataAsValue(LLVMGetGlobalContext(), list) : NULL);
}

/* A domain, or a scope in one. Each begins with itself, which makes it unlike any other. */
static LLVMMetadataRef new_scope(LLVMMetadataRef domain)
{
    LLVMMetadataRef fields[] = {LLVMTemporaryMDNode(LLVMGetGlobalContext(), NULL, 0), domain};
    LLVMMetadataRef scope = node_of(fields, domain != NULL ? 2 : 1);
    LLVMMetadataReplaceAllUsesWith(fields[0], scope);
    return scope;
}

static gboolean is_plain_access(LLVMValueRef instruction)
{
    return ts_ir_address(instruction) != NULL && !LLVMGetVolatile(instruction);
}

static guint find_class(GArray *classes, const Class *class)
{
    for (guint i = 0; i < classes->len; i++) {
        const Class *other = &g_array_index(classes, Class, i);
        if (may_share_pointer(class, other) && class->is_named == other->is_named &&
            class->type == other->type)
            return i;
    }
    g_array_append_vals(classes, class, 1);
    return classes->len - 1;
}

static void declare_in(LLVMValueRef function)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(Class));
    g_autofree guint *numbers = g_new(guint, instructions->len);
    for (guint i = 0; i < instructions->len; i++) {
        numbers[i] = MOST_CLASSES;
        if (is_plain_access(instructions->pdata[i]) && classes->len < MOST_CLASSES) {
            Class class = class_of(instructions->pdata[i]);
            numbers[i] = find_class(classes, &class);
        }
    }

    LLVMMetadataRef domain = new_scope(NULL), scopes[MOST_CLASSES], others[MOST_CLASSES];
    for (guint i = 0; i < classes->len; i++)
        scopes[i] = new_scope(domain);
    for (guint i = 0; i < classes->len; i++) {
        LLVMMetadataRef apart[MOST_CLASSES];
        gsize count = 0;
        for (guint j = 0; j < classes->len; j++)
            if (are_apart(rule_of(function), &g_array_index(classes, Class, i),
                          &g_array_index(classes, Class, j)))
                apart[count++] = scopes[j];
        others[i] = count > 0 ? node_of(apart, count) : NULL;
    }
    for (guint i = 0; i < instructions->len; i++) {
        if (numbers[i] == MOST_CLASSES)
            continue;
        set_scopes(instructions->pdata[i], 0, node_of(&scopes[numbers[i]], 1));
        set_scopes(instructions->pdata[i], 1, others[numbers[i]]);
    }
}

void ts_aliases_declare(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module)
        if (!LLVMIsDeclaration(function) && rule_of(function) != TS_ALIAS_ANY)
            declare_in(function);
}

void ts_aliases_take_back(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            for (int kind = 0; ts_ir_address(instructions->pdata[i]) != NULL && kind < 2; kind++)
                set_scopes(instructions->pdata[i], kind, NULL);
    }
}
