/* From sw5cc's C to clang's.
 *
 * sw5cc converts between vector types, and from a vector to a scalar, where clang refuses. libclang's
 * diagnostics give the types and the extent of each such expression, so the conversion is written out there,
 * and the text is parsed again until none is left. Sunway register names in asm statements, and declarations
 * that clash, are mended in the same way. Two things raise no diagnostic, and are found in the syntax tree: a
 * scalar that becomes an int256, which clang would copy to all lanes, and the initialiser of an LDM variable,
 * which the IR cannot tell from none. */
#include "compiler/dialect.h"

#include <clang-c/Index.h>
#include <string.h>

#include "taihusim.h"

#define MOST_ROUNDS 32 /* each round mends one level of nested conversions */

typedef struct {
    unsigned begin, end;
} Extent;

/* Replaces an extent, which may be empty, by a text. */
typedef struct {
    Extent extent;
    char *text;
} Edit;

typedef struct {
    GString *text;
    GArray *edits;
    CXTranslationUnit unit;
    GError *refusal;
    gboolean is_permissive; /* C++, with -fpermissive */
} Translation;

/* ---- Edits ---- */

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static Extent extent_of(CXSourceRange range)
{
    return (Extent){offset_of(clang_getRangeStart(range)), offset_of(clang_getRangeEnd(range))};
}

static char *take_string(CXString string)
{
    char *copy = g_strdup(clang_getCString(string));
    clang_disposeString(string);
    return copy;
}

static void replace(Translation *translation, Extent extent, const char *text)
{
    Edit edit = {.extent = extent, .text = g_strdup(text)};
    g_array_append_val(translation->edits, edit);
}

static void surround(Translation *translation, Extent extent, const char *before, const char *after)
{
    replace(translation, (Extent){extent.begin, extent.begin}, before);
    replace(translation, (Extent){extent.end, extent.end}, after);
}

static int compare_edits(gconstpointer a, gconstpointer b)
{
    return (int)((const Edit *)a)->extent.begin - (int)((const Edit *)b)->extent.begin;
}

static void apply_edits(Translation *translation)
{
    GArray *edits = translation->edits;
    g_array_sort(edits, compare_edits);
    while (edits->len > 0) {
        Edit *edit = &g_array_index(edits, Edit, edits->len - 1);
        g_string_erase(translation->text, edit->extent.begin, edit->extent.end - edit->extent.begin);
        g_string_insert(translation->text, edit->extent.begin, edit->text);
        g_free(edit->text);
        g_array_set_size(edits, edits->len - 1);
    }
}

/* ---- Conversions that clang refuses ---- */

typedef struct {
    const char *name, *description;
    gboolean floating;
} VectorType;

static const VectorType vector_types[] = {
    {"floatv4", "4 'float'", TRUE}, {"doublev4", "4 'double'", TRUE},
    {"intv8", "8 'int'", FALSE},    {"uintv8", "8 'unsigned int'", FALSE},
    {"int256", "4 'long'", FALSE},  {"uint256", "4 'unsigned long'", FALSE},
    {"floatv8", "8 'float'", TRUE}, {"doublev8", "8 'double'", TRUE},
    {"intv16", "16 'int'", FALSE},  {"uintv16", "16 'unsigned int'", FALSE},
    {"int512", "8 'long'", FALSE},  {"uint512", "8 'unsigned long'", FALSE},
};

/* The first two types that a message quotes; NULL stands for one that is no vector. */
static void parse_types(const char *message, const VectorType *types[2])
{
    g_autoptr(GRegex) quoted = g_regex_new("'[^']*'( \\((aka|vector of) [^)]*\\))?", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(quoted, message, 0, &match);
    for (int i = 0; i < 2 && g_match_info_matches(match); i++, g_match_info_next(match, NULL)) {
        g_autofree char *spelling = g_match_info_fetch(match, 0);
        for (const VectorType *type = vector_types; type < vector_types + G_N_ELEMENTS(vector_types);
             type++) {
            g_autofree char *pattern = g_strdup_printf("[' ]%s'|vector of %s", type->name, type->description);
            if (g_regex_match_simple(pattern, spelling, 0, 0))
                types[i] = type;
        }
    }
}

static void convert(Translation *translation, Extent expression, const VectorType *from, const VectorType *to)
{
    if (from == NULL || from == to || expression.end <= expression.begin)
        return;
    if (to == NULL) {
        surround(translation, expression, "(", ")[0]");
    } else if (from->floating && to->floating) {
        g_autofree char *after = g_strdup_printf(", %s)", to->name);
        surround(translation, expression, "__builtin_convertvector(", after);
    } else if (!from->floating && !to->floating) {
        g_autofree char *before = g_strdup_printf("(%s)(", to->name);
        surround(translation, expression, before, ")");
    }
}

/* What follows the type of a cast, which may have brackets of its own. */
static Extent cast_operand(const GString *text, Extent cast)
{
    for (int depth = 0; cast.begin < cast.end;) {
        char letter = text->str[cast.begin++];
        depth += (letter == '(') - (letter == ')');
        if (depth == 0)
            break;
    }
    return cast;
}

/* Between unlike vectors, the right of an assignment takes the left's type. Otherwise floats are widened. */
static void convert_operands(Translation *translation, CXDiagnostic diagnostic, const VectorType *types[2])
{
    Extent left = extent_of(clang_getDiagnosticRange(diagnostic, 0));
    Extent right = extent_of(clang_getDiagnosticRange(diagnostic, 1));
    if (types[0] == NULL || types[1] == NULL || right.begin < left.end)
        return;
    gboolean assigns = memchr(translation->text->str + left.end, '=', right.begin - left.end) != NULL;
    if (g_str_has_prefix(types[0]->name, "float") && !assigns)
        convert(translation, left, types[0], types[1]);
    else
        convert(translation, right, types[1], types[0]);
}

/* Replaces the string literal at an offset. */
static void replace_literal(Translation *translation, unsigned offset, const char *literal)
{
    const char *text = translation->text->str;
    const char *close = text[offset] == '"' ? strchr(text + offset + 1, '"') : NULL;
    if (close != NULL)
        replace(translation, (Extent){offset, close + 1 - text}, literal);
}

/* The host gives letters such as f and I other meanings. `operand` is where the constraint's expression
 * begins. */
static void replace_constraint(Translation *translation, unsigned operand)
{
    const char *text = translation->text->str, *close = memrchr(text, '"', operand);
    const char *open = close != NULL ? memrchr(text, '"', close - text) : NULL;
    if (open != NULL && !g_str_has_prefix(open, "\"r\""))
        replace_literal(translation, open - text, "\"r\"");
}

/* ---- Declarations that the old compiler, or its headers, let pass ---- */

static void refuse(Translation *translation, CXSourceLocation location, const char *reason)
{
    CXString file;
    unsigned line;
    clang_getPresumedLocation(location, &file, &line, NULL);
    g_autofree char *name = take_string(file);
    if (translation->refusal == NULL)
        g_set_error(&translation->refusal, TS_ERROR, TS_ERROR_INPUT, "%s:%u: %s", name, line, reason);
}

/* A function that was called before its definition, which is void or static, is declared at the top. */
static void declare_first(Translation *translation, unsigned name_offset)
{
    const char *text = translation->text->str, *name = text + name_offset, *start = name;
    while (start > text && strchr(";}", start[-1]) == NULL)
        start--;
    g_autofree char *specifiers = g_strndup(start, name - start);
    gboolean is_void = g_regex_match_simple("\\bvoid\\b[^*]*$", specifiers, G_REGEX_RAW, 0);
    gboolean is_static = g_regex_match_simple("\\bstatic\\b", specifiers, G_REGEX_RAW, 0);
    g_autofree char *declaration =
        g_strdup_printf("%s %s %.*s();\n", is_static ? "static" : "", is_void ? "void" : "int",
                        (int)strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"), name);
    unsigned second_line = strcspn(text, "\n") + 1; /* the first names the file */
    replace(translation, (Extent){second_line, second_line}, declaration);
}

/* A declaration may name its parameters without their types, as a definition may. */
static void drop_parameter_names(Translation *translation, unsigned first_name)
{
    unsigned length = strcspn(translation->text->str + first_name, ")");
    replace(translation, (Extent){first_name, first_name + length}, "");
}

/* Today's math.h makes such names as isnan into builtins. A program that has its own gets that from here on.
 */
static void rename_builtin(Translation *translation, unsigned offset)
{
    const char *text = translation->text->str;
    g_autofree char *name = g_strndup(text + offset, strspn(text + offset, G_CSET_a_2_z "_"));
    for (const char *use = text + offset; (use = strstr(use, name)) != NULL; use += strlen(name))
        if (!g_ascii_isalnum(use[strlen(name)]) && use[strlen(name)] != '_')
            replace(translation, (Extent){use - text, use - text}, "__sw_own");
}

static gboolean is_in_library_header(CXSourceLocation location)
{
    CXString file;
    clang_getPresumedLocation(location, &file, NULL, NULL);
    g_autofree char *name = take_string(file);
    return clang_Location_isInSystemHeader(location) || strstr(name, TS_HEADER_FOLDER) != NULL;
}

/* The machine's headers declare less than these do, so where a program has its own declaration, theirs steps
 * aside. */
static void settle_conflict(Translation *translation, CXDiagnostic diagnostic)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    if (clang_getNumDiagnosticsInSet(notes) == 0)
        return;
    CXDiagnostic note = clang_getDiagnosticInSet(notes, 0);
    g_autofree char *message = take_string(clang_getDiagnosticSpelling(note));
    CXSourceLocation own = clang_getDiagnosticLocation(diagnostic),
                     earlier = clang_getDiagnosticLocation(note);
    if (g_str_has_prefix(message, "previous implicit"))
        declare_first(translation, offset_of(own));
    else if (g_str_has_prefix(message, "previous") && is_in_library_header(earlier) &&
             !is_in_library_header(own))
        replace(translation, (Extent){offset_of(earlier), offset_of(earlier)}, "__sw_unused_");
}

/* ---- What gcc 7 lets pass in C++ ---- */

/* The extent of a call's argument, counted from 1. `callee` is at or before the bracket, which is '('
 * or '<'. */
static Extent argument_of(const GString *text, unsigned callee, char bracket, int number)
{
    Extent argument = {0};
    int depth = 0;
    const char *openers = bracket == '<' ? "<([{" : "([{", *closers = bracket == '<' ? ">)]}" : ")]}";
    for (unsigned at = strchrnul(text->str + callee, bracket) - text->str; at < text->len; at++) {
        char letter = text->str[at];
        if (letter == '"' || letter == '\'') {
            for (at++; at < text->len && text->str[at] != letter; at++)
                at += text->str[at] == '\\';
            continue;
        }
        gboolean opens = strchr(openers, letter) != NULL, closes = strchr(closers, letter) != NULL;
        depth += opens - closes;
        if ((letter == ',' && depth == 1) || depth == 0) {
            if (--number == 0)
                return (Extent){argument.begin, at};
            argument.begin = at + 1;
        } else if (opens && depth == 1) {
            argument.begin = at + 1;
        }
        if (depth == 0)
            break;
    }
    return (Extent){0};
}

/* -fpermissive lets pointers convert as they do in C. */
static void permit(Translation *translation, Extent expression, const char *message)
{
    if (expression.end > expression.begin && strchr(message, '*') != NULL &&
        strstr(message, "__sw_permit") == NULL)
        surround(translation, expression, "__sw_permit(", ")");
}

static void permit_argument(Translation *translation, CXDiagnostic note, unsigned callee)
{
    g_autofree char *message = take_string(clang_getDiagnosticSpelling(note));
    g_autoptr(GRegex) ordinal = g_regex_new("(\\d+)(st|nd|rd|th) argument", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(ordinal, message, 0, &match))
        return;
    g_autofree char *number = g_match_info_fetch(match, 1);
    permit(translation, argument_of(translation->text, callee, '(', (int)g_ascii_strtoll(number, NULL, 10)),
           message);
}

typedef struct {
    const char *name;
    int number; /* counted from 1 */
    CXType type;
} TemplateParameter;

static enum CXChildVisitResult find_parameter(CXCursor child, CXCursor parent G_GNUC_UNUSED,
                                              CXClientData data)
{
    TemplateParameter *wanted = data;
    g_autofree char *name = take_string(clang_getCursorSpelling(child));
    wanted->number++;
    if (clang_getCursorKind(child) != CXCursor_NonTypeTemplateParameter || !g_str_equal(name, wanted->name))
        return CXChildVisit_Continue;
    wanted->type = clang_getCanonicalType(clang_getCursorType(child));
    return CXChildVisit_Break;
}

/* A template's argument may be narrowed, as from unsigned to int. Returns whether the note is about that. */
static gboolean narrow_argument(Translation *translation, CXDiagnostic note, unsigned callee)
{
    g_autofree char *message = take_string(clang_getDiagnosticSpelling(note));
    g_auto(GStrv) parts = g_strsplit(message, "'", -1);
    if (!g_str_has_suffix(parts[0], "invalid explicitly-specified argument for template parameter "))
        return FALSE;
    TemplateParameter parameter = {.name = parts[1]};
    clang_visitChildren(clang_getCursor(translation->unit, clang_getDiagnosticLocation(note)), find_parameter,
                        &parameter);
    if (parameter.type.kind < CXType_Bool || parameter.type.kind > CXType_LongLong)
        return FALSE;
    Extent argument = argument_of(translation->text, callee, '<', parameter.number);
    g_autofree char *type = take_string(clang_getTypeSpelling(parameter.type)),
                    *cast = g_strdup_printf("(%s)(", type);
    if (argument.end > argument.begin && !g_str_has_prefix(translation->text->str + argument.begin, cast))
        surround(translation, argument, cast, ")");
    return TRUE;
}

static void mend_call(Translation *translation, CXDiagnostic diagnostic, unsigned callee)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++)
        if (narrow_argument(translation, clang_getDiagnosticInSet(notes, i), callee))
            return;
    /* With one candidate there is no doubt of the type that is meant. */
    if (translation->is_permissive && clang_getNumDiagnosticsInSet(notes) == 1)
        permit_argument(translation, clang_getDiagnosticInSet(notes, 0), callee);
}

/* ---- One diagnostic ---- */

static void mend(Translation *translation, CXDiagnostic diagnostic)
{
    g_autofree char *message = take_string(clang_getDiagnosticSpelling(diagnostic));
    unsigned place = offset_of(clang_getDiagnosticLocation(diagnostic));
    Extent first = extent_of(clang_getDiagnosticRange(diagnostic, 0));
    const VectorType *types[2] = {NULL, NULL};
    parse_types(message, types);

    gboolean is_permitted = translation->is_permissive && (types[0] == NULL || strchr(message, '*') != NULL);
    if (is_permitted &&
        g_regex_match_simple("^(assigning to|cannot initialize|incompatible .*assigning to) ", message, 0, 0))
        permit(translation, first, message);
    else if (g_regex_match_simple("^no matching (member )?function for call", message, 0, 0))
        mend_call(translation, diagnostic, place);
    else if (g_regex_match_simple("^(assigning to|initializing|cannot initialize) ", message, 0, 0))
        convert(translation, first, types[1], types[0]);
    else if (g_regex_match_simple("^(passing|returning) ", message, 0, 0))
        convert(translation, first, types[0], types[1]);
    else if (g_str_has_prefix(message, "invalid conversion between ext-vector type"))
        convert(translation, cast_operand(translation->text, first), types[1], types[0]);
    else if (g_regex_match_simple("^(invalid conversion between vector type|C-style cast from)", message, 0,
                                  0))
        convert(translation, cast_operand(translation->text, first), types[0], types[1]);
    else if (g_regex_match_simple("^(cannot convert between vector|vector operands do not)", message, 0, 0))
        convert_operands(translation, diagnostic, types);
    else if (g_str_has_prefix(message, "unknown register name '$"))
        replace_literal(translation, place,
                        "\"cc\""); /* any name will do: no statement reaches the assembler */
    else if (g_regex_match_simple("^invalid output constraint '[=+]&?f'", message, 0, 0))
        replace_literal(translation, place, strchr(message, '+') != NULL ? "\"+r\"" : "\"=r\"");
    else if (g_regex_match_simple("^(invalid input size|value '.*' out of range) for constraint", message, 0,
                                  0))
        replace_constraint(translation, place);
    else if (g_str_has_prefix(message, "a parameter list without types"))
        drop_parameter_names(translation, place);
    else if (g_regex_match_simple("^(definition of builtin|cannot redeclare builtin|conflicting types for "
                                  "'__builtin_|static declaration of '__builtin_)",
                                  message, 0, 0))
        rename_builtin(translation, place);
    else if (g_regex_match_simple(
                 "^(conflicting types|static declaration|(typedef )?re(definition|declaration))", message, 0,
                 0))
        settle_conflict(translation, diagnostic);
    else if (g_str_has_prefix(message, "function definition is not allowed"))
        refuse(translation, clang_getDiagnosticLocation(diagnostic),
               "a function inside another is not supported; move it out, or close the brace that is open "
               "before it");
}

/* ---- What clang accepts in silence ---- */

static enum CXChildVisitResult note_child(CXCursor child, CXCursor parent G_GNUC_UNUSED, CXClientData last)
{
    *(CXCursor *)last = child;
    return CXChildVisit_Continue;
}

static gboolean is_int256(CXType type)
{
    type = clang_getCanonicalType(type);
    enum CXTypeKind lane = clang_getElementType(type).kind;
    return type.kind == CXType_ExtVector && clang_getNumElements(type) == 4 &&
           (lane == CXType_Long || lane == CXType_ULong);
}

/* `cast` is an implicit or a written one, to int256. */
static void extend_scalar(Translation *translation, CXCursor cast)
{
    CXCursor operand = clang_getNullCursor();
    clang_visitChildren(cast, note_child, &operand);
    enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(operand)).kind;
    if (kind < CXType_Bool || kind > CXType_Double)
        return;
    Extent extent = extent_of(clang_getCursorExtent(operand));
    const char *text = translation->text->str, *before = text + extent.begin;
    while (before > text && strchr(" \t=", before[-1]) != NULL)
        before--;
    if (before[-1] == '<' || before[-1] == '>') {
        refuse(translation, clang_getCursorLocation(operand),
               "an int256 cannot be shifted or compared by an operator; use simd_sllow or simd_srlow");
    } else if (extent.end != extent.begin + 1 || text[extent.begin] != '0') {
        gboolean is_signed =
            clang_getElementType(clang_getCanonicalType(clang_getCursorType(cast))).kind == CXType_Long;
        surround(translation, extent, is_signed ? "__sw_extend(" : "(uint256)__sw_extend(", ")");
    }
}

/* Within a function, C++'s thread_local implies static, and the mark that stands for it does not. */
static void keep_thread_local(Translation *translation, CXCursor mark, CXCursor variable)
{
    g_autofree char *text = take_string(clang_getCursorSpelling(mark));
    unsigned start = extent_of(clang_getCursorExtent(variable)).begin;
    if (g_str_equal(text, "private"))
        replace(translation, (Extent){start, start}, "static ");
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Translation *translation = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind == CXCursor_Namespace && clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue; /* the C++ library, which is most of the text */
    if ((kind == CXCursor_UnexposedExpr || kind == CXCursor_CStyleCastExpr) &&
        is_int256(clang_getCursorType(cursor)))
        extend_scalar(translation, cursor);
    if (kind == CXCursor_AnnotateAttr && clang_Cursor_hasVarDeclGlobalStorage(parent) == 0)
        keep_thread_local(translation, cursor, parent);
    if (kind == CXCursor_AnnotateAttr && clang_getCursorKind(parent) == CXCursor_VarDecl &&
        !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(parent))) {
        /* An attribute may stand just before the equals sign. */
        unsigned value = extent_of(clang_getCursorExtent(clang_Cursor_getVarDeclInitializer(parent))).begin;
        const char *equals = memrchr(translation->text->str, '=', value);
        unsigned name = offset_of(clang_getCursorLocation(parent)),
                 place = equals != NULL ? equals - translation->text->str : 0;
        if (place < name && translation->text->str[value] == '{') /* C++ needs no sign */
            place = value;
        if (place > name)
            replace(translation, (Extent){place, place}, " __attribute__((annotate(\"initialised\"))) ");
    }
    return CXChildVisit_Recurse;
}

gboolean ts_dialect_translate(GString *text, const char *path, const GPtrArray *flags, gboolean *has_errors,
                              GError **error)
{
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    Translation translation = {.text = text, .edits = edits};
    translation.is_permissive =
        g_str_has_suffix(path, ".ii") &&
        g_ptr_array_find_with_equal_func((GPtrArray *)flags, "-fpermissive", g_str_equal, NULL);
    CXIndex index = clang_createIndex(FALSE, FALSE);
    gboolean mended = TRUE;
    for (int round = 0; mended && round < MOST_ROUNDS; round++) {
        struct CXUnsavedFile file = {.Filename = path, .Contents = text->str, .Length = text->len};
        CXTranslationUnit unit =
            clang_parseTranslationUnit(index, path, (const char *const *)flags->pdata, (int)flags->len, &file,
                                       1, CXTranslationUnit_KeepGoing);
        if (unit == NULL)
            break;
        translation.unit = unit;
        *has_errors = FALSE;
        for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
            CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
            if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
                *has_errors = TRUE;
                mend(&translation, diagnostic);
            }
            clang_disposeDiagnostic(diagnostic);
        }
        mended = edits->len > 0;
        if (!mended)
            clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &translation);
        clang_disposeTranslationUnit(unit);
        apply_edits(&translation);
    }
    clang_disposeIndex(index);
    if (translation.refusal != NULL)
        g_propagate_error(error, translation.refusal);
    return translation.refusal == NULL;
}
