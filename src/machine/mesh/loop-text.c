/* Turns the text of a loop into instructions for the pipeline. */
#include "machine/mesh/loop-text.h"

#include "machine/mesh/pipeline.h"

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

/* The counter and its test stand early, where a compiler hides them beside other instructions. */
double ts_text_loop_cycles(const TsMachine *machine, const char *body, int ways)
{
    const TsInstruction count = {.kind = TS_INSTRUCTION_INTEGER, .result = COUNTER, .sources = {COUNTER}},
                        test = {.kind = TS_INSTRUCTION_INTEGER, .result = FLAG, .sources = {COUNTER}},
                        branch = {.kind = TS_INSTRUCTION_BRANCH, .sources = {FLAG}};
    g_autoptr(GArray) loop = read_instructions(body, ways);
    g_array_insert_val(loop, 1, test);
    g_array_prepend_val(loop, count);
    g_array_append_val(loop, branch);
    return ts_pipeline_loop_cycles(machine, (gconstpointer)loop->data, (int)loop->len, NULL);
}

double ts_text_block_cycles(const TsMachine *machine, const char *body, int ways)
{
    g_autoptr(GArray) block = read_instructions(body, ways);
    return ts_pipeline_block_cycles(machine, (gconstpointer)block->data, (int)block->len, NULL);
}
