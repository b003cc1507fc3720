/* Turns the text of a loop into instructions, and treats those as the compiler treats its own. */
#include "machine/mesh/loop-text.h"

#include "machine/mesh/scheduler.h"

#define MOST_WAYS 32 /* a CPE has no more registers */

/* Registers of the loop's own control. Those that the text names follow them. */
enum {
    COUNTER = 1,
    FLAG,
    FIRST_NAMED
};

typedef struct {
    GArray *instructions;
    GPtrArray *names; /* of registers; each has a number for every way */
    int ways;
} Listing;

static int register_for(Listing *listing, const char *name, int way)
{
    guint place = listing->names->len;
    if (!g_ptr_array_find_with_equal_func(listing->names, name, g_str_equal, &place))
        g_ptr_array_add(listing->names, g_strdup(name));
    return FIRST_NAMED + (int)place * listing->ways + (g_ascii_isupper(*name) ? 0 : way);
}

static TsInstructionKind kind_of(const char *word, const char *line)
{
    for (int kind = 0; word != NULL && kind < TS_INSTRUCTION_KINDS; kind++)
        if (g_str_equal(word, ts_instruction_names[kind]))
            return kind;
    ts_fail(TS_ERROR_FAILED,
            "a loop's instruction '%s' has no kind such as float or load; taihusim/loops.h lists them", line);
}

/* Leaves out the empty words between spaces. */
static GStrv split_words(const char *line)
{
    GStrv words = g_strsplit_set(line, " \t\n", -1);
    char **kept = words;
    for (char **word = words; *word != NULL; word++) {
        if (**word == '\0')
            g_free(*word);
        else
            *kept++ = *word;
    }
    *kept = NULL;
    return words;
}

static void add_line(Listing *listing, const char *line)
{
    g_auto(GStrv) words = split_words(line);
    if (words[0] == NULL)
        return;
    gboolean has_result = g_strcmp0(words[1], "=") == 0;
    char **rest = has_result ? words + 2 : words;
    TsInstructionKind kind = kind_of(rest[0], line);
    char **sources = rest + 1;
    if (g_strv_length(sources) > TS_MAX_SOURCES)
        ts_fail(TS_ERROR_FAILED,
                "a loop's instruction '%s' has more than %d sources; is a semicolon missing?", line,
                TS_MAX_SOURCES);
    for (int way = 0; way < listing->ways; way++) {
        TsInstruction instruction = {.kind = kind,
                                     .result = has_result ? register_for(listing, words[0], way) : 0};
        for (int i = 0; sources[i] != NULL; i++)
            instruction.sources[i] = register_for(listing, sources[i], way);
        g_array_append_val(listing->instructions, instruction);
    }
}

/* Of TsInstruction; never empty. */
static GArray *read_instructions(const char *body, int ways)
{
    if (ways > MOST_WAYS)
        ts_fail(TS_ERROR_FAILED, "a loop has %d ways, and a CPE has registers for at most %d", ways,
                MOST_WAYS);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Listing listing = {
        .instructions = g_array_new(FALSE, FALSE, sizeof(TsInstruction)), .names = names, .ways = ways};
    g_auto(GStrv) lines = g_strsplit(body ? body : "", ";", -1);
    for (char **line = lines; *line != NULL; line++)
        add_line(&listing, g_strstrip(*line));
    if (listing.instructions->len == 0)
        ts_fail(TS_ERROR_FAILED, "a loop has no instructions; give its body");
    return listing.instructions;
}

/* ---- Scheduling ---- */

/* A name may be written many times, and each of its values gets a register. The last keeps the name's own,
 * where the next round finds it. */
static void rename_registers(TsInstruction *code, int count)
{
    int unused = 1;
    for (int i = 0; i < count; i++) {
        unused = MAX(unused, code[i].result + 1);
        for (int source = 0; source < TS_MAX_SOURCES; source++)
            unused = MAX(unused, code[i].sources[source] + 1);
    }
    for (int write = 0; write < count; write++) {
        int name = code[write].result, next = write + 1;
        while (next < count && code[next].result != name)
            next++;
        if (name == 0 || next == count)
            continue;
        code[write].result = unused++;
        for (int reader = write + 1; reader <= next; reader++)
            for (int source = 0; source < TS_MAX_SOURCES; source++)
                if (code[reader].sources[source] == name)
                    code[reader].sources[source] = code[write].result;
    }
}

static gboolean accesses_ldm(TsInstructionKind kind)
{
    return kind == TS_INSTRUCTION_LOAD || kind == TS_INSTRUCTION_LOAD_INTEGER || kind == TS_INSTRUCTION_STORE;
}

/* The last round's value is read before it is replaced. Text has no addresses, so nothing passes a store. */
static gboolean must_precede(gconstpointer code, int first, int second)
{
    const TsInstruction *earlier = (const TsInstruction *)code + first,
                        *later = (const TsInstruction *)code + second;
    for (int source = 0; source < TS_MAX_SOURCES; source++)
        if (later->result != 0 && earlier->sources[source] == later->result)
            return TRUE;
    return accesses_ldm(earlier->kind) && accesses_ldm(later->kind) &&
           (earlier->kind == TS_INSTRUCTION_STORE || later->kind == TS_INSTRUCTION_STORE);
}

/* Of TsInstruction. As in compiled code, nothing moves across a branch or a message. */
static GArray *scheduled(const TsMachine *machine, GArray *written, gboolean is_loop_body)
{
    TsInstruction *all = (gpointer)written->data;
    rename_registers(all, (int)written->len);
    GArray *ordered = g_array_new(FALSE, FALSE, sizeof(TsInstruction));
    for (guint first = 0, last = 0; last < written->len; last++) {
        gboolean closes = all[last].kind == TS_INSTRUCTION_BRANCH || all[last].kind == TS_INSTRUCTION_MESSAGE;
        if (!closes && last + 1 < written->len)
            continue;
        TsStraightCode code = {.instructions = all + first,
                               .count = (int)(last + 1 - first),
                               .is_closed = closes,
                               .is_loop_body = is_loop_body,
                               .must_precede = must_precede,
                               .data = all + first};
        g_autoptr(GArray) order = ts_schedule_code(machine, &code);
        for (guint i = 0; i < order->len; i++) {
            int index = g_array_index(order, int, i);
            TsInstruction next = index >= 0 ? all[first + index] : (TsInstruction){ts_spill_kind(index)};
            g_array_append_val(ordered, next);
        }
        first = last + 1;
    }
    return ordered;
}

double ts_text_loop_cycles(const TsMachine *machine, const char *body, int ways)
{
    const TsInstruction count_and_test[] = {
        {.kind = TS_INSTRUCTION_INTEGER, .result = COUNTER, .sources = {COUNTER}},
        {.kind = TS_INSTRUCTION_INTEGER, .result = FLAG, .sources = {COUNTER}}};
    const TsInstruction branch = {.kind = TS_INSTRUCTION_BRANCH, .sources = {FLAG}};
    g_autoptr(GArray) written = read_instructions(body, ways);
    /* Before the body's last instruction, so that they can be hidden among the others even if that is a
     * branch. */
    g_array_insert_vals(written, written->len - 1, count_and_test, G_N_ELEMENTS(count_and_test));
    g_array_append_val(written, branch);
    g_autoptr(GArray) loop = scheduled(machine, written, TRUE);
    return ts_pipeline_loop_cycles(machine, (gconstpointer)loop->data, (int)loop->len, NULL);
}

double ts_text_block_cycles(const TsMachine *machine, const char *body, int ways)
{
    g_autoptr(GArray) written = read_instructions(body, ways), block = scheduled(machine, written, FALSE);
    return ts_pipeline_block_cycles(machine, (gconstpointer)block->data, (int)block->len, NULL);
}
