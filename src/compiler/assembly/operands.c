/* The syntax is that of the GNU assembler for Alpha. */
#include "compiler/assembly/operands.h"

#include <errno.h>
#include <string.h>

#define MOST_NESTING 64
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.$"

gsize ts_asm_name_length(const char *text)
{
    return strspn(text, NAME_CHARACTERS);
}

const char *ts_asm_find_unquoted(const char *text, const char *stops)
{
    for (gboolean is_quoted = FALSE; *text != '\0' && (is_quoted || strchr(stops, *text) == NULL); text++) {
        if (is_quoted && *text == '\\' && text[1] != '\0')
            text++;
        else if (*text == '"')
            is_quoted = !is_quoted;
    }
    return text;
}

char **ts_asm_split_operands(const char *text)
{
    GPtrArray *operands = g_ptr_array_new();
    text += strspn(text, " \t");
    for (gboolean has_more = *text != '\0'; has_more;) {
        const char *end = ts_asm_find_unquoted(text, ",");
        g_ptr_array_add(operands, g_strstrip(g_strndup(text, end - text)));
        has_more = *end == ',';
        text = end + has_more;
    }
    g_ptr_array_add(operands, NULL);
    return (char **)g_ptr_array_free(operands, FALSE);
}

/* ---- Labels ---- */

static gboolean is_digits(const char *text, gsize length)
{
    return length > 0 && strspn(text, G_CSET_DIGITS) >= length;
}

/* The name under which a numbered label was last defined, or with `ahead` will next be. */
static char *numbered_name(const TsAsmReader *reader, const char *number, gboolean ahead)
{
    return g_strdup_printf("%s:%u", number,
                           GPOINTER_TO_UINT(g_hash_table_lookup(reader->numbered_labels, number)) + ahead);
}

gboolean ts_asm_define_label(TsAsmReader *reader, const char *name)
{
    if (reader->section->storage == TS_ASM_SKIPPED)
        return TRUE;
    g_autofree char *numbered = NULL;
    if (is_digits(name, strlen(name))) {
        numbered = numbered_name(reader, name, TRUE);
        guint definitions = GPOINTER_TO_UINT(g_hash_table_lookup(reader->numbered_labels, name));
        g_hash_table_insert(reader->numbered_labels, g_strdup(name), GUINT_TO_POINTER(definitions + 1));
    }
    TsAsmSymbol *symbol = ts_asm_symbol(reader->unit, numbered != NULL ? numbered : name);
    if (symbol->section != NULL)
        return TS_ASM_FAIL(reader, "'%s' is defined at %s:%u already; rename one of them", name,
                           symbol->place.file, symbol->place.line);
    symbol->section = reader->section;
    symbol->place = reader->place;
    symbol->offset =
        reader->section->storage == TS_ASM_CODE ? reader->unit->instructions->len : reader->section->bytes;
    return TRUE;
}

/* ---- Registers ---- */

static int register_named(const TsAsmReader *reader, const char *text)
{
    static const struct {
        const char *name;
        int number;
    } names[] = {{"$fp", 15},        {"$ra", 26},        {"$pv", TS_ASM_CALLEE}, {"$at", 28},
                 {"$gp", TS_ASM_GP}, {"$sp", TS_ASM_SP}, {"$zero", TS_ASM_ZERO}};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(text, names[i].name))
            return names[i].number;
    guint64 number;
    if (*text == '$' &&
        g_ascii_string_to_unsigned(text + 1 + (text[1] == 'r'), 10, 0, TS_ASM_ZERO, &number, NULL))
        return (int)number;
    if (*text == '%' && reader->operand_count > 0 &&
        g_ascii_string_to_unsigned(text + 1, 10, 0, reader->operand_count - 1, &number, NULL))
        return TS_ASM_FIRST_OPERAND + (int)number;
    return TS_ASM_NO_REGISTER;
}

/* ---- Expressions ---- */

typedef struct {
    TsAsmReader *reader;
    const char *whole, *next;
    int nesting;
} Expression;

/* The operators, from the loosest. Of << and >> the first character stands here. */
static const char *const operators[] = {"+-", "|&^", "*/%<>"};

static gboolean read_operations(Expression *expression, guint level, TsAsmValue *value);

static gboolean refuse(const Expression *expression, const char *reason)
{
    return TS_ASM_FAIL(expression->reader, "cannot read '%s': %s", expression->whole, reason);
}

static char peek(Expression *expression)
{
    expression->next += strspn(expression->next, " \t");
    return *expression->next;
}

static gboolean read_literal(const Expression *expression, const char *word, TsAsmValue *value)
{
    gboolean is_binary = g_str_has_prefix(word, "0b");
    char *end;
    errno = 0;
    value->number = (gint64)g_ascii_strtoull(word + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    return (*end == '\0' && errno == 0) || refuse(expression, "write a whole number of up to 64 bits");
}

static gboolean read_word(Expression *expression, TsAsmValue *value)
{
    TsAsmReader *reader = expression->reader;
    gsize length = ts_asm_name_length(expression->next);
    if (length == 0)
        return refuse(expression, "write a register, a number, a name, or an address such as 8($16)");
    g_autofree char *word = g_strndup(expression->next, length);
    expression->next += length;
    char last = word[length - 1];
    if (is_digits(word, length - 1) && (last == 'b' || last == 'f')) {
        word[length - 1] = '\0';
        g_autofree char *name = numbered_name(reader, word, last == 'f');
        value->symbol = ts_asm_symbol(reader->unit, name)->name;
        return TRUE;
    }
    if (g_ascii_isdigit(*word))
        return read_literal(expression, word, value);
    if (*word == '$' && (g_ascii_isdigit(word[1]) || (word[1] == 'f' && g_ascii_isdigit(word[2])) ||
                         register_named(reader, word) != TS_ASM_NO_REGISTER))
        return refuse(expression, "the registers are $0 to $31, and each stands by itself or in parentheses");
    const TsAsmValue *constant = g_hash_table_lookup(reader->constants, word);
    *value = constant != NULL ? *constant : (TsAsmValue){.symbol = ts_asm_symbol(reader->unit, word)->name};
    return TRUE;
}

static gboolean read_term(Expression *expression, TsAsmValue *value)
{
    *value = (TsAsmValue){0};
    char first = peek(expression);
    if (first == '\0' || strchr("(+-~", first) == NULL)
        return read_word(expression, value);
    if (++expression->nesting > MOST_NESTING)
        return refuse(expression, "it is nested too deeply");
    expression->next++;
    if (!(first == '(' ? read_operations(expression, 0, value) : read_term(expression, value)))
        return FALSE;
    expression->nesting--;
    if (first == '(') {
        if (peek(expression) != ')')
            return refuse(expression, "a parenthesis is not closed");
        expression->next++;
    } else if (first != '+') {
        if (value->symbol != NULL)
            return refuse(expression, "an address cannot be negated");
        value->number = (gint64)(first == '-' ? -(guint64)value->number : ~(guint64)value->number);
    }
    return TRUE;
}

/* Numbers wrap round, as in the machine. */
static guint64 compute(char operation, gint64 left, gint64 right)
{
    switch (operation) {
    case '+':
        return (guint64)left + (guint64)right;
    case '-':
        return (guint64)left - (guint64)right;
    case '*':
        return (guint64)left * (guint64)right;
    case '/':
        return right == -1 ? -(guint64)left : (guint64)(left / right);
    case '%':
        return right == -1 ? 0 : left % right;
    case '<':
        return (guint64)left << (right & 63);
    case '>':
        return (guint64)left >> (right & 63);
    case '|':
        return left | right;
    case '&':
        return left & right;
    default:
        return left ^ right;
    }
}

static gboolean apply(const Expression *expression, char operation, TsAsmValue *left, TsAsmValue right)
{
    if (operation == '+' && left->symbol == NULL)
        left->symbol = g_steal_pointer(&right.symbol);
    if (right.symbol != NULL || (left->symbol != NULL && operation != '+' && operation != '-'))
        return refuse(expression, "to an address, only a number can be added; set a constant before its use");
    if ((operation == '/' || operation == '%') && right.number == 0)
        return refuse(expression, "it divides by zero");
    left->number = (gint64)compute(operation, left->number, right.number);
    return TRUE;
}

static gboolean read_operations(Expression *expression, guint level, TsAsmValue *value)
{
    if (level == G_N_ELEMENTS(operators))
        return read_term(expression, value);
    if (!read_operations(expression, level + 1, value))
        return FALSE;
    for (char operation; (operation = peek(expression)) != '\0' && strchr(operators[level], operation);) {
        if ((operation == '<' || operation == '>') && *++expression->next != operation)
            return refuse(expression, "a shift is << or >>");
        expression->next++;
        TsAsmValue right;
        if (!read_operations(expression, level + 1, &right) || !apply(expression, operation, value, right))
            return FALSE;
    }
    return TRUE;
}

gboolean ts_asm_read_value(TsAsmReader *reader, const char *text, TsAsmValue *value)
{
    Expression expression = {.reader = reader, .whole = text, .next = text};
    return read_operations(&expression, 0, value) &&
           (peek(&expression) == '\0' || refuse(&expression, "a comma or an operator is missing"));
}

gboolean ts_asm_read_number(TsAsmReader *reader, const char *text, gint64 *number)
{
    TsAsmValue value;
    if (!ts_asm_read_value(reader, text, &value))
        return FALSE;
    *number = value.number;
    return value.symbol == NULL || TS_ASM_FAIL(reader, "'%s' is no constant; write a number", text);
}

gboolean ts_asm_read_field(TsAsmReader *reader, const char *text, TsAsmField *field)
{
    *field = (TsAsmField){.reg = TS_ASM_NO_REGISTER, .base = TS_ASM_NO_REGISTER};
    g_autofree char *front = g_strdup(text);
    char *opening = strrchr(front, '(');
    if (opening != NULL && g_str_has_suffix(opening, ")")) {
        g_autofree char *inside = g_strndup(opening + 1, strlen(opening) - 2);
        field->base = register_named(reader, g_strstrip(inside));
        if (field->base != TS_ASM_NO_REGISTER)
            *opening = '\0';
    }
    field->reg = register_named(reader, g_strstrip(front));
    if (field->reg != TS_ASM_NO_REGISTER || (*front == '\0' && field->base != TS_ASM_NO_REGISTER))
        return TRUE;
    return ts_asm_read_value(reader, front, &field->value);
}
