/* A line holds statements, between semicolons and before a #. Each is some labels, and then an instruction, a
 * directive or NAME = VALUE. */
#include "compiler/assembly/parse.h"

#include <string.h>

#include "compiler/assembly/directives.h"
#include "compiler/assembly/instructions.h"

/* ---- Instructions ---- */

static gboolean fits(char letter, const TsAsmField *field)
{
    gboolean is_register = field->reg != TS_ASM_NO_REGISTER;
    if (letter == 'a')
        return TRUE;
    if (field->base != TS_ASM_NO_REGISTER)
        return FALSE;
    if (letter == 'l')
        return field->value.symbol != NULL && field->value.number == 0;
    return letter == 'd' ? is_register : field->value.symbol == NULL;
}

static gboolean refuse_operands(TsAsmReader *reader, const TsAsmMnemonic *mnemonic)
{
    g_autoptr(GString) form = g_string_new(mnemonic->name);
    for (const char *letter = mnemonic->shape; *letter != '\0'; letter++) {
        static const char letters[] = "sdal";
        static const char *const words[] = {"SOURCE", "RESULT", "OFFSET(BASE)", "LABEL"};
        g_string_append_printf(form, "%s %s", letter > mnemonic->shape ? "," : "",
                               words[strchr(letters, *letter) - letters]);
    }
    return TS_ASM_FAIL(reader, "cannot read the operands of '%s'; write %s", mnemonic->name, form->str);
}

/* The machine builds an address from halves, or from $gp and its table. Here the instruction that adds the
 * low half adds all of it, and $gp is not needed. */
static gboolean relocate(TsAsmReader *reader, const char *mark, TsAsmInstruction *instruction)
{
    const char *shape = instruction->mnemonic->shape, *address = strchr(shape, 'a');
    g_autofree char *name = g_strndup(mark, ts_asm_name_length(mark));
    if (g_str_has_prefix(name, "lituse_") || g_str_equal(name, "samegp"))
        return TRUE;
    gboolean is_high = g_strv_contains((const char *[]){"gprelhigh", "tprelhi", "gpdisp", NULL}, name),
             is_low = g_strv_contains((const char *[]){"gprellow", "tprello", "gprel", "tprel", NULL}, name),
             is_literal = g_str_equal(name, "literal") && g_str_equal(instruction->mnemonic->name, "ldl");
    if (address == NULL || !(is_high || is_low || is_literal))
        return TS_ASM_FAIL(reader, "'%s' cannot have the relocation !%s; docs/assembly.md lists them",
                           instruction->mnemonic->name, name);
    TsAsmField *field = &instruction->fields[address - shape];
    if (is_high)
        field->value = (TsAsmValue){0};
    if (field->base == TS_ASM_GP || is_literal || g_str_equal(name, "gpdisp"))
        field->base = TS_ASM_NO_REGISTER;
    if (is_literal)
        instruction->mnemonic = &ts_asm_literal_load;
    return TRUE;
}

/* A call through a register that names no callee takes that of the register's latest load. */
static gboolean name_callee(TsAsmReader *reader, TsAsmInstruction *call)
{
    const GArray *instructions = reader->unit->instructions;
    for (guint i = instructions->len; call->fields[2].value.symbol == NULL && i-- > 0;) {
        const TsAsmInstruction *earlier = &g_array_index(instructions, TsAsmInstruction, i);
        const char *shape = earlier->mnemonic->shape, *result = strchr(shape, 'd');
        if (result == NULL || earlier->fields[result - shape].reg != call->fields[1].base)
            continue;
        if (earlier->mnemonic == &ts_asm_literal_load)
            call->fields[2].value = earlier->fields[1].value;
        break;
    }
    return call->fields[2].value.symbol != NULL ||
           TS_ASM_FAIL(reader,
                       "a call through a pointer is not supported; name the function, as in bsr $26,f");
}

static gboolean read_fields(TsAsmReader *reader, char **operands, TsAsmInstruction *instruction)
{
    const TsAsmMnemonic *mnemonic = instruction->mnemonic;
    for (int i = 0; i < TS_ASM_MOST_FIELDS; i++)
        instruction->fields[i] = (TsAsmField){.reg = TS_ASM_NO_REGISTER, .base = TS_ASM_NO_REGISTER};
    guint count = g_strv_length(operands);
    gboolean is_call = g_str_equal(mnemonic->name, "call");
    if (is_call && count == 3 && g_ascii_isdigit(*operands[2]))
        count--; /* a hint for the predictor */
    if (count != strlen(mnemonic->shape) && !(is_call && count == 2))
        return refuse_operands(reader, mnemonic);
    for (guint i = 0; i < count; i++) {
        TsAsmField *field = &instruction->fields[i];
        if (!ts_asm_read_field(reader, operands[i], field))
            return FALSE;
        if (!fits(mnemonic->shape[i], field))
            return refuse_operands(reader, mnemonic);
        if (reader->is_inline && (field->reg == TS_ASM_SP || field->base == TS_ASM_SP))
            return TS_ASM_FAIL(reader, "the stack is the compiler's; give inline assembly an array of C");
    }
    return !is_call || name_callee(reader, instruction);
}

/* For a listing. */
static const char *tidy_text(TsAsmUnit *unit, const char *name, char **operands)
{
    g_autofree char *joined = g_strjoinv(",", operands), *text = g_strconcat(name, " ", joined, NULL);
    return g_string_chunk_insert(unit->strings, g_strchomp(text));
}

static gboolean read_instruction(TsAsmReader *reader, const char *text)
{
    g_autofree char *name = g_ascii_strdown(text, (gssize)strcspn(text, " \t$%"));
    const char *rest = text + strlen(name), *mark = ts_asm_find_unquoted(rest, "!");
    g_autofree char *unmarked = g_strndup(rest, mark - rest);
    g_auto(GStrv) operands = ts_asm_split_operands(unmarked);
    TsAsmInstruction instruction = {.mnemonic = ts_asm_find_mnemonic(name, g_strv_length(operands)),
                                    .text = tidy_text(reader->unit, name, operands),
                                    .place = reader->place};
    if (instruction.mnemonic == NULL)
        return TS_ASM_FAIL(reader, "there is no instruction '%s' here; docs/assembly.md lists them",
                           *name != '\0' ? name : text);
    if (reader->section->storage != TS_ASM_CODE)
        return TS_ASM_FAIL(reader, "'%s' stands in %s, which holds data; put .text before it", name,
                           reader->section->name);
    if (!read_fields(reader, operands, &instruction) ||
        (*mark == '!' && !relocate(reader, mark + 1, &instruction)))
        return FALSE;
    if (g_str_equal(name, "ldih") && instruction.fields[1].value.symbol != NULL)
        return TS_ASM_FAIL(reader, "ldih takes the high half of an address; add !tprelhi or !gprelhigh");
    if (g_str_equal(name, "fcvtdlr") && instruction.fields[1].value.number != TS_ASM_ROUND_TO_ZERO)
        return TS_ASM_FAIL(reader, "of the modes of fcvtdlr only 4, towards zero, is known; use that");
    g_array_append_val(reader->unit->instructions, instruction);
    return TRUE;
}

/* ---- Lines ---- */

static gboolean read_statement(TsAsmReader *reader, const char *text)
{
    for (;;) {
        text += strspn(text, " \t");
        g_autofree char *name = g_strndup(text, ts_asm_name_length(text));
        const char *rest = text + strlen(name) + strspn(text + strlen(name), " \t");
        if (*name != '\0' && *rest == '=') {
            g_autofree char *pair = g_strconcat(name, ",", rest + 1, NULL);
            return ts_asm_read_directive(reader, ".equ", pair);
        }
        if (*name == '\0' || *rest != ':') {
            if (*name == '.')
                return ts_asm_read_directive(reader, name, rest);
            return *text == '\0' || read_instruction(reader, text);
        }
        if (!ts_asm_define_label(reader, name))
            return FALSE;
        text = rest + 1;
    }
}

/* Blanks the comments of a line. One in the manner of C may have begun on an earlier line. */
static void drop_comments(char *line, gboolean *is_in_comment)
{
    for (char *next = line; *next != '\0'; next++) {
        if (*is_in_comment) {
            *is_in_comment = !g_str_has_prefix(next, "*/");
            if (!*is_in_comment)
                *next++ = ' ';
            *next = ' ';
            continue;
        }
        next = (char *)ts_asm_find_unquoted(next, "#/");
        if (*next != '/' || next[1] == '/') {
            *next = '\0';
            return;
        }
        *is_in_comment = next[1] == '*';
        if (*is_in_comment) {
            *next++ = ' ';
            *next = ' ';
        }
    }
}

/* Such as # 12 "tile.h" 1, which is the place of the line after it. */
static gboolean read_line_mark(TsAsmReader *reader, const char *line)
{
    if (reader->is_inline || !g_str_has_prefix(line, "# ") || !g_ascii_isdigit(line[2]))
        return FALSE;
    g_auto(GStrv) parts =
        g_regex_split_simple("^# (\\d{1,9}) \"((?:[^\"\\\\]|\\\\.)*)\"(?: \\d)*$", line, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return FALSE;
    g_autofree char *file = g_strcompress(parts[2]);
    reader->place = (TsAsmPlace){.file = g_string_chunk_insert_const(reader->unit->strings, file),
                                 .line = (guint)g_ascii_strtoull(parts[1], NULL, 10)};
    return TRUE;
}

static gboolean read_lines(TsAsmReader *reader, const char *text)
{
    gboolean is_in_comment = FALSE;
    while (*text != '\0') {
        g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
        text += strlen(line);
        text += *text == '\n';
        if (read_line_mark(reader, line))
            continue;
        drop_comments(g_strdelimit(line, "\r\f\v", ' '), &is_in_comment);
        for (const char *next = line; *next != '\0'; next += *next == ';') {
            g_autofree char *statement = g_strndup(next, ts_asm_find_unquoted(next, ";") - next);
            if (!read_statement(reader, statement))
                return FALSE;
            next += strlen(statement);
        }
        reader->place.line += !reader->is_inline;
    }
    return TRUE;
}

/* ---- Names ---- */

static gboolean check_defined(const TsAsmSymbol *symbol, gboolean must_be, TsAsmPlace place, GError **error)
{
    const char *name = symbol->name;
    if (symbol->section != NULL || !(must_be || *name == '.' || *name == '$' || g_ascii_isdigit(*name)))
        return TRUE;
    return ts_asm_refuse(place, error, "there is no label '%.*s' to go to or to use; define it",
                         (int)strcspn(name, ":"), name);
}

/* A label of the code has no address, unless it is a function that C could call too. */
static gboolean use_address(TsAsmSymbol *symbol, TsAsmPlace place, GError **error)
{
    symbol->is_used = TRUE;
    if (ts_asm_is_code(symbol) && symbol->binding == TS_ASM_LOCAL)
        return ts_asm_refuse(
            place, error, "the address of the label '%s' is not supported; branch to it, or make it .globl",
            symbol->name);
    return check_defined(symbol, FALSE, place, error);
}

static gboolean resolve_instruction(TsAsmReader *reader, TsAsmInstruction *instruction)
{
    const TsAsmMnemonic *mnemonic = instruction->mnemonic;
    for (int i = 0; mnemonic->shape[i] != '\0'; i++) {
        TsAsmValue *value = &instruction->fields[i].value;
        if (value->symbol == NULL)
            continue;
        TsAsmSymbol *symbol = ts_asm_symbol(reader->unit, value->symbol);
        if (mnemonic->shape[i] != 'l') {
            if (ts_asm_is_code(symbol) && instruction->fields[0].reg == TS_ASM_CALLEE)
                *value = (TsAsmValue){0}; /* the call that follows goes by the name */
            else if (!use_address(symbol, instruction->place, reader->error))
                return FALSE;
        } else if (ts_asm_is_code(symbol)) {
            ts_asm_instruction_at(reader->unit, symbol)->is_target = TRUE;
            symbol->is_used |= mnemonic->flow == TS_ASM_CALLS;
        } else if (symbol->section != NULL) {
            return ts_asm_refuse(instruction->place, reader->error, "'%s' is data; go to a label of the code",
                                 symbol->name);
        } else {
            symbol->is_used = symbol->is_called = TRUE;
            if (!check_defined(symbol, reader->is_inline || mnemonic->flow == TS_ASM_BRANCHES,
                               instruction->place, reader->error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean resolve(TsAsmReader *reader)
{
    TsAsmUnit *unit = reader->unit;
    for (guint i = 0; i < unit->instructions->len; i++)
        if (!resolve_instruction(reader, &g_array_index(unit->instructions, TsAsmInstruction, i)))
            return FALSE;
    for (guint i = 0; i < unit->sections->len; i++) {
        const GArray *pieces = ((TsAsmSection *)unit->sections->pdata[i])->pieces;
        for (guint j = 0; j < pieces->len; j++) {
            const TsAsmPiece *piece = &g_array_index(pieces, TsAsmPiece, j);
            if (piece->bytes == NULL &&
                !use_address(ts_asm_symbol(unit, piece->address.symbol), piece->place, reader->error))
                return FALSE;
        }
    }
    return TRUE;
}

/* ---- The whole ---- */

static TsAsmUnit *parse(TsAsmReader reader, const char *text)
{
    g_autoptr(TsAsmUnit) unit = reader.unit = ts_asm_unit_new();
    g_autoptr(GHashTable) constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          numbered_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader.constants = constants;
    reader.numbered_labels = numbered_labels;
    reader.place.file = g_string_chunk_insert_const(unit->strings, reader.place.file);
    if (!ts_asm_read_directive(&reader, ".text", "") || !read_lines(&reader, text) || !resolve(&reader))
        return NULL;
    return g_steal_pointer(&unit);
}

/* A call may come last, such as that of exit(). */
static gboolean check_end(const TsAsmUnit *unit, GError **error)
{
    guint count = unit->instructions->len;
    const TsAsmInstruction *end = &g_array_index(unit->instructions, TsAsmInstruction, count);
    if (count > 0 && (end[-1].mnemonic->flow == TS_ASM_GOES_ON || end[-1].mnemonic->flow == TS_ASM_BRANCHES))
        return ts_asm_refuse(end[-1].place, error, "the code runs off its end here; end it with ret");
    for (guint i = 0; i < unit->symbols->len; i++) {
        const TsAsmSymbol *label = unit->symbols->pdata[i];
        if (ts_asm_is_code(label) && label->offset == count && end->is_target)
            return ts_asm_refuse(label->place, error, "no instruction follows this label; put ret after it");
    }
    return TRUE;
}

TsAsmUnit *ts_asm_parse_file(const char *path, const char *text, GError **error)
{
    g_autoptr(TsAsmUnit) unit =
        parse((TsAsmReader){.place = {.file = path, .line = 1}, .error = error}, text);
    return unit != NULL && check_end(unit, error) ? g_steal_pointer(&unit) : NULL;
}

static gboolean check_inline(const TsAsmInstruction *instruction, gboolean slave, GError **error)
{
    const TsAsmMnemonic *mnemonic = instruction->mnemonic;
    if (!slave && (mnemonic->traits & TS_ASM_CPE_ONLY))
        return ts_asm_refuse(instruction->place, error,
                             "only a CPE has the instruction '%s'; compile this file with -slave",
                             mnemonic->name);
    if (mnemonic->flow == TS_ASM_CALLS || mnemonic->flow == TS_ASM_RETURNS)
        return ts_asm_refuse(instruction->place, error,
                             "inline assembly cannot call or return; do that in C, or in an assembly file");
    for (int i = 0; mnemonic->shape[i] != '\0'; i++)
        if (mnemonic->shape[i] != 'l' && instruction->fields[i].value.symbol != NULL)
            return ts_asm_refuse(instruction->place, error,
                                 "inline assembly cannot name '%s'; give it the address as an operand",
                                 instruction->fields[i].value.symbol);
    return ts_asm_check_simulated(instruction, error);
}

TsAsmUnit *ts_asm_parse_statement(TsAsmPlace place, const char *text, int operand_count, gboolean slave,
                                  GError **error)
{
    g_autoptr(TsAsmUnit) unit = parse(
        (TsAsmReader){.place = place, .is_inline = TRUE, .operand_count = operand_count, .error = error},
        text);
    for (guint i = 0; unit != NULL && i < unit->instructions->len; i++)
        if (!check_inline(&g_array_index(unit->instructions, TsAsmInstruction, i), slave, error))
            return NULL;
    return g_steal_pointer(&unit);
}
