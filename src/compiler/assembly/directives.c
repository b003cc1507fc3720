/* The assembler's directives. Those that describe the code to a debugger are skipped, with their sections. */
#include "compiler/assembly/directives.h"

#include <string.h>

#define MOST_SECTION_BYTES ((gint64)1 << 30)
#define MOST_FILLED_BYTES (1 << 20)
#define MOST_ALIGNMENT_BITS 16

typedef struct {
    TsAsmReader *reader;
    const char *name;
    char **operands;
    int variant;
} Directive;

/* ---- Sections ---- */

/* The first that matches counts. sw5cc puts __thread_local into .tdata_local, and __thread into .tdata. */
static const struct {
    const char *pattern;
    TsAsmStorage storage;
} section_names[] = {
    {".text*", TS_ASM_CODE},      {".tdata_local*", TS_ASM_LDM}, {".tbss_local*", TS_ASM_LDM},
    {".ldm*", TS_ASM_LDM},        {".tdata*", TS_ASM_PRIVATE},   {".tbss*", TS_ASM_PRIVATE},
    {".debug*", TS_ASM_SKIPPED},  {".eh_frame", TS_ASM_SKIPPED}, {".note*", TS_ASM_SKIPPED},
    {".comment", TS_ASM_SKIPPED},
};

static TsAsmStorage storage_of(const char *name, const char *flags)
{
    for (gsize i = 0; i < G_N_ELEMENTS(section_names); i++)
        if (g_pattern_match_simple(section_names[i].pattern, name))
            return section_names[i].storage;
    return flags != NULL && strchr(flags, 'x') != NULL ? TS_ASM_CODE : TS_ASM_MAIN_MEMORY;
}

/* The name of a section of data is a label of its start. */
static gboolean open_section(TsAsmReader *reader, const char *name, TsAsmStorage storage)
{
    TsAsmSection *section = g_new(TsAsmSection, 1);
    *section = (TsAsmSection){.name = g_string_chunk_insert(reader->unit->strings, name),
                              .storage = storage,
                              .pieces = g_array_new(FALSE, FALSE, sizeof(TsAsmPiece)),
                              .alignment = 1,
                              .place = reader->place};
    g_ptr_array_add(reader->unit->sections, section);
    reader->section = section;
    return storage == TS_ASM_CODE || ts_asm_define_label(reader, name);
}

static gboolean enter_section(TsAsmReader *reader, const char *name, const char *flags)
{
    if (reader->is_inline && reader->section != NULL)
        return TS_ASM_FAIL(reader, "inline assembly cannot change its section; define the data in C");
    for (guint i = 0; i < reader->unit->sections->len; i++) {
        reader->section = reader->unit->sections->pdata[i];
        if (g_str_equal(reader->section->name, name))
            return TRUE;
    }
    return open_section(reader, name, storage_of(name, flags));
}

static gboolean named_section(const Directive *directive)
{
    return enter_section(directive->reader, directive->operands[0], directive->operands[1]);
}

static gboolean own_section(const Directive *directive)
{
    return enter_section(directive->reader, directive->name, NULL);
}

/* ---- Data ---- */

static gboolean grow(TsAsmReader *reader, gint64 bytes)
{
    TsAsmSection *section = reader->section;
    if (section->storage == TS_ASM_CODE)
        return TS_ASM_FAIL(reader, "data among the instructions is not supported; put it after .data or "
                                   ".section .rodata, and write an instruction by its name");
    if (bytes < 0 || bytes > MOST_SECTION_BYTES - (gint64)section->bytes)
        return TS_ASM_FAIL(reader,
                           "%s cannot grow by %" G_GINT64_FORMAT " B; a section only grows, up to 1 GiB",
                           section->name, bytes);
    section->bytes += bytes;
    return TRUE;
}

static gboolean add_bytes(TsAsmReader *reader, gconstpointer bytes, guint count)
{
    GArray *pieces = reader->section->pieces;
    TsAsmPiece piece = {.offset = reader->section->bytes};
    if (!grow(reader, count))
        return FALSE;
    const TsAsmPiece *last = pieces->len > 0 ? &g_array_index(pieces, TsAsmPiece, pieces->len - 1) : NULL;
    if (last != NULL && last->bytes != NULL && last->offset + last->bytes->len == piece.offset) {
        g_byte_array_append(last->bytes, bytes, count);
    } else {
        piece.bytes = g_byte_array_append(g_byte_array_new(), bytes, count);
        g_array_append_val(pieces, piece);
    }
    return TRUE;
}

static gboolean add_integer(TsAsmReader *reader, const char *text, int bytes)
{
    TsAsmPiece piece = {.offset = reader->section->bytes, .place = reader->place};
    if (!ts_asm_read_value(reader, text, &piece.address))
        return FALSE;
    if (piece.address.symbol == NULL) {
        guint64 bits = GUINT64_TO_LE(piece.address.number);
        return add_bytes(reader, &bits, bytes);
    }
    if (bytes != sizeof(guint64))
        return TS_ASM_FAIL(reader, "the address '%s' takes 8 B; use .quad", text);
    g_array_append_val(reader->section->pieces, piece);
    return grow(reader, bytes);
}

static gboolean add_real(TsAsmReader *reader, const char *text, int bytes)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*text == '\0' || *end != '\0')
        return TS_ASM_FAIL(reader, "cannot read '%s'; write a number such as 1.5e-3", text);
    float narrow = (float)number;
    return add_bytes(reader, bytes == sizeof number ? (gpointer)&number : (gpointer)&narrow, bytes);
}

/* Reads what follows a backslash. */
static char read_escape(const char **next)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    guint code = 0;
    if (**next == 'x') {
        while (g_ascii_isxdigit(*++*next))
            code = 16 * code + g_ascii_xdigit_value(**next);
        return (char)code;
    }
    const char *first = *next;
    while (*next < first + 3 && **next >= '0' && **next <= '7')
        code = 8 * code + (*(*next)++ - '0');
    if (*next > first)
        return (char)code;
    const char *letter = strchr(letters, *(*next)++);
    return *(letter != NULL ? &meanings[letter - letters] : first);
}

static gboolean add_string(TsAsmReader *reader, const char *text, int terminators)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *next = text + (*text == '"');
    while (*next != '\0' && *next != '"') {
        char character = *next++;
        if (character == '\\' && *next != '\0')
            character = read_escape(&next);
        g_string_append_c(bytes, character);
    }
    if (*text != '"' || !g_str_equal(next, "\""))
        return TS_ASM_FAIL(reader, "cannot read %s; write a string between double quotes", text);
    return add_bytes(reader, bytes->str, bytes->len + terminators);
}

static gboolean add_each(const Directive *directive, gboolean (*add)(TsAsmReader *, const char *, int))
{
    for (char **operand = directive->operands; *operand != NULL; operand++)
        if (!add(directive->reader, *operand, directive->variant))
            return FALSE;
    return TRUE;
}

static gboolean integers(const Directive *directive)
{
    return add_each(directive, add_integer);
}

static gboolean reals(const Directive *directive)
{
    return add_each(directive, add_real);
}

static gboolean strings(const Directive *directive)
{
    return add_each(directive, add_string);
}

static gboolean skip(const Directive *directive)
{
    TsAsmReader *reader = directive->reader;
    gint64 bytes, filler = 0;
    if (!ts_asm_read_number(reader, directive->operands[0], &bytes) ||
        (directive->operands[1] != NULL && !ts_asm_read_number(reader, directive->operands[1], &filler)))
        return FALSE;
    if (filler == 0 || bytes <= 0)
        return grow(reader, bytes);
    if (bytes > MOST_FILLED_BYTES)
        return TS_ASM_FAIL(reader, "%s fills at most 1 MiB with other than zeros", directive->name);
    g_autofree char *filled = g_strnfill(bytes, (char)filler);
    return add_bytes(reader, filled, bytes);
}

/* Code has no addresses here, so neither this nor an alignment changes it. */
static gboolean move_to(const Directive *directive)
{
    TsAsmReader *reader = directive->reader;
    gint64 offset;
    return ts_asm_read_number(reader, directive->operands[0], &offset) &&
           (reader->section->storage == TS_ASM_CODE ||
            grow(reader, (gint64)((guint64)offset - reader->section->bytes)));
}

static gboolean align_to(TsAsmReader *reader, const char *text, gboolean in_bytes)
{
    gint64 number;
    if (!ts_asm_read_number(reader, text, &number))
        return FALSE;
    gint64 bits = in_bytes ? g_bit_nth_lsf((gulong)number, -1) : number;
    if (bits < 0 || bits > MOST_ALIGNMENT_BITS || (in_bytes && number != 1 << bits))
        return TS_ASM_FAIL(reader, "cannot align to %s; give %s", text,
                           in_bytes ? "a power of two, up to 65536" : "an exponent of two, from 0 to 16");
    TsAsmSection *section = reader->section;
    section->alignment = MAX(section->alignment, (guint64)1 << bits);
    return section->storage == TS_ASM_CODE || grow(reader, (gint64)(-section->bytes % (1U << bits)));
}

static gboolean align(const Directive *directive)
{
    return align_to(directive->reader, directive->operands[0], directive->variant);
}

/* ---- Symbols ---- */

static gboolean check_name(TsAsmReader *reader, const char *text)
{
    return (*text != '\0' && !g_ascii_isdigit(*text) && ts_asm_name_length(text) == strlen(text)) ||
           TS_ASM_FAIL(reader, "'%s' is no name; use letters, digits, dots, _ and $", text);
}

static gboolean bind(const Directive *directive)
{
    for (char **name = directive->operands; *name != NULL; name++) {
        if (!check_name(directive->reader, *name))
            return FALSE;
        TsAsmSymbol *symbol = ts_asm_symbol(directive->reader->unit, *name);
        symbol->binding = MAX(symbol->binding, (TsAsmBinding)directive->variant);
    }
    return TRUE;
}

/* The variable is a section of its own. */
static gboolean reserve(const Directive *directive)
{
    TsAsmReader *reader = directive->reader;
    TsAsmSection *outer = reader->section;
    char **operands = directive->operands;
    if (reader->is_inline)
        return TS_ASM_FAIL(reader, "inline assembly cannot reserve memory; define the variable in C");
    gint64 bytes;
    gboolean done = check_name(reader, operands[0]) && ts_asm_read_number(reader, operands[1], &bytes) &&
                    open_section(reader, operands[0], directive->variant) &&
                    align_to(reader, operands[2] != NULL ? operands[2] : "8", TRUE) && grow(reader, bytes);
    if (done && directive->variant == TS_ASM_COMMON)
        ts_asm_symbol(reader->unit, operands[0])->binding = TS_ASM_GLOBAL;
    reader->section = outer;
    return done;
}

/* With one operand, .set gives an option of the assembler, such as noreorder. */
static gboolean set_constant(const Directive *directive)
{
    TsAsmValue value;
    if (directive->operands[1] == NULL)
        return TRUE;
    if (!check_name(directive->reader, directive->operands[0]) ||
        !ts_asm_read_value(directive->reader, directive->operands[1], &value))
        return FALSE;
    g_hash_table_insert(directive->reader->constants, g_strdup(directive->operands[0]),
                        g_memdup2(&value, sizeof value));
    return TRUE;
}

/* ---- The table ---- */

static const struct {
    const char *names;
    gboolean (*read)(const Directive *directive); /* NULL for those that change nothing here */
    guint least_operands;
    int variant;
} directives[] = {
    {".section", named_section, 1},
    {".text .data .bss .rodata .rdata .sdata .sbss", own_section, 0},
    {".byte", integers, 1, 1},
    {".short .word", integers, 1, 2},
    {".long .int", integers, 1, 4},
    {".quad", integers, 1, 8},
    {".float .single .s_floating", reals, 1, 4},
    {".double .t_floating", reals, 1, 8},
    {".ascii", strings, 1, 0},
    {".asciz .string", strings, 1, 1},
    {".skip .space .zero", skip, 1},
    {".org", move_to, 1},
    {".align .p2align", align, 1, FALSE},
    {".balign", align, 1, TRUE},
    {".globl .global", bind, 1, TS_ASM_GLOBAL},
    {".weak", bind, 1, TS_ASM_WEAK},
    {".comm", reserve, 2, TS_ASM_COMMON},
    {".lcomm", reserve, 2, TS_ASM_MAIN_MEMORY},
    {".set", set_constant, 1},
    {".equ", set_constant, 2},
    {".arch .file .loc .ident .type .size .extern .hidden .protected .ent .end .prologue .frame .mask .fmask "
     ".eflag .cfi_*"},
};

static gboolean is_among(const char *name, const char *patterns)
{
    g_auto(GStrv) each = g_strsplit(patterns, " ", -1);
    for (char **pattern = each; *pattern != NULL; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return TRUE;
    return FALSE;
}

gboolean ts_asm_read_directive(TsAsmReader *reader, const char *name, const char *operands)
{
    gsize row = 0;
    while (row < G_N_ELEMENTS(directives) && !is_among(name, directives[row].names))
        row++;
    gboolean is_known = row < G_N_ELEMENTS(directives);
    gboolean leaves_section =
        is_known && (directives[row].read == named_section || directives[row].read == own_section);
    if (!leaves_section && reader->section->storage == TS_ASM_SKIPPED)
        return TRUE;
    if (!is_known)
        return TS_ASM_FAIL(reader,
                           "there is no directive '%s' here; docs/assembly.md lists them, and a .S file can "
                           "use the macros of C",
                           name);
    g_auto(GStrv) split = ts_asm_split_operands(operands);
    if (g_strv_length(split) < directives[row].least_operands)
        return TS_ASM_FAIL(reader, "%s lacks an operand", name);
    Directive directive = {reader, name, split, directives[row].variant};
    return directives[row].read == NULL || directives[row].read(&directive);
}
