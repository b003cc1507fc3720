/* A program's sources and loops as JSON. The loops are issued by machine/mesh/pipeline.h, as they were when
 * priced. */
#include "athread/listing.h"

#include "athread/runtime.h"

/* These keep a page small. */
#define MOST_SOURCE_BYTES 500000 /* of all files, as the page spells them */
#define MOST_LOOPS 64
#define MOST_INSTRUCTIONS 2500 /* of all loops */
#define LEAST_LOOP_SHARE 0.001 /* of the heaviest loop's cycles */

/* ---- Sources ---- */

typedef struct {
    JsonArray *array;
    GHashTable *texts; /* from the name of each file that is not yet listed */
    GHashTable *listed;
    gint64 room_bytes;
} Sources;

static gint64 spelt_bytes(const char *text)
{
    const int escape_bytes = sizeof "\\u003c" - 1;
    gint64 bytes = 0;
    for (; *text != '\0'; text++)
        bytes +=
            *text == '<' || (g_ascii_iscntrl(*text) && *text != '\n' && *text != '\t') ? escape_bytes : 1;
    return bytes;
}

static void add_source(Sources *sources, const char *name)
{
    if (!g_hash_table_add(sources->listed, g_strdup(name)))
        return;
    JsonObject *object = ts_json_add_object(sources->array);
    const char *text = g_hash_table_lookup(sources->texts, name);
    json_object_set_string_member(object, "name", name);
    if (text == NULL || spelt_bytes(text) > sources->room_bytes)
        return;
    json_object_set_string_member(object, "text", text);
    sources->room_bytes -= spelt_bytes(text);
}

/* The CPEs' files come first, each in the order of its heaviest line, so those are the last to lose their
 * text. */
static void list_sources(const TsImage *image, JsonArray *lines, JsonArray *array)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < image->tables[TS_TABLE_SOURCES]->len; i++) {
        const TsImageSource *source = TS_IMAGE_ROW(image, TS_TABLE_SOURCES, TsImageSource, i);
        g_ptr_array_add(names, g_utf8_make_valid(ts_image_string(image, source->file), -1));
        g_hash_table_insert(texts, names->pdata[i], (gpointer)ts_image_string(image, source->text));
    }
    Sources sources = {.array = array, .texts = texts, .listed = listed, .room_bytes = MOST_SOURCE_BYTES};
    for (const char *const *processor = (const char *[]){"cpe", "mpe", NULL}; *processor != NULL;
         processor++) {
        for (guint i = 0; i < json_array_get_length(lines); i++) {
            JsonObject *line = json_array_get_object_element(lines, i);
            if (g_str_equal(ts_json_text(line, "processor"), *processor))
                add_source(&sources, ts_json_text(line, "file"));
        }
    }
    for (guint i = 0; i < names->len; i++)
        add_source(&sources, names->pdata[i]);
}

/* ---- One stretch ---- */

/* A path as it is issued. The pass on show is its last `count` instructions, from number `first` on. */
typedef struct {
    const TsExecution *execution;
    const TsImagePath *path;
    const TsInstruction *instructions;
    const TsIssue *issues;
    int first, count;
} Pass;

static double latency_of(const Pass *pass, int index)
{
    return ts_instruction_latency(&pass->execution->system.machine, pass->instructions[index].kind);
}

/* The earlier instruction that one which stalled had to wait longest for. */
static int cause_of(const Pass *pass, int index)
{
    const TsInstruction *stalled = &pass->instructions[index];
    int cause = -1;
    for (int i = 0; i < index; i++) {
        const TsInstruction *earlier = &pass->instructions[i];
        gboolean holds_up = earlier->kind == TS_INSTRUCTION_DIVIDE && stalled->kind == TS_INSTRUCTION_DIVIDE;
        holds_up |= earlier->result == stalled->result;
        for (int source = 0; source < TS_MAX_SOURCES; source++)
            holds_up |= earlier->result == stalled->sources[source];
        if (holds_up && (cause < 0 || pass->issues[i].cycle + latency_of(pass, i) >=
                                          pass->issues[cause].cycle + latency_of(pass, cause)))
            cause = i;
    }
    return cause;
}

static void name_instruction(const Pass *pass, int index, JsonObject *object)
{
    const TsImage *image = pass->execution->settings.image;
    const TsImageOrigin *origin =
        TS_IMAGE_ROW(image, TS_TABLE_ORIGINS, TsImageOrigin, pass->path->first + index);
    ts_json_set_text(object, "kind", ts_instruction_names[pass->instructions[index].kind]);
    ts_json_set_text(object, "operation", ts_image_string(image, origin->operation));
    ts_json_set_text(object, "place", pass->execution->sites[origin->site].site.name);
}

/* A path of several rounds is a loop of one segment, so all that comes before the pass is its earlier rounds.
 */
static JsonObject *describe_cause(const Pass *pass, int cause)
{
    JsonObject *object = json_object_new();
    name_instruction(pass, cause, object);
    ts_json_set_number(object, "latency", latency_of(pass, cause));
    if (cause >= pass->first || pass->path->rounds > 1) {
        int rounds_before = (pass->first - cause + pass->count - 1) / pass->count;
        ts_json_set_count(object, "rounds_before", rounds_before);
        ts_json_set_count(object, "number", cause + rounds_before * pass->count - pass->first);
    }
    return object;
}

/* Cycle 0 is that of the instruction before the pass. */
static void list_instructions(const Pass *pass, JsonArray *array)
{
    static const char *const stalls[] = {
        [TS_STALL_SOURCE] = "source", [TS_STALL_RESULT] = "result", [TS_STALL_DIVIDER] = "divider"};
    double began = pass->first > 0 ? pass->issues[pass->first - 1].cycle : -1;
    for (int i = pass->first; i < pass->first + pass->count; i++) {
        JsonObject *object = ts_json_add_object(array);
        name_instruction(pass, i, object);
        ts_json_set_number(object, "cycle", pass->issues[i].cycle - began);
        ts_json_set_count(object, "pipe", pass->issues[i].pipe);
        if (pass->issues[i].stall == TS_STALL_NONE)
            continue;
        ts_json_set_text(object, "stall", stalls[pass->issues[i].stall]);
        json_object_set_object_member(object, "cause", describe_cause(pass, cause_of(pass, i)));
    }
}

static const TsImagePath *path_of(const TsExecution *execution, const TsImageStretch *stretch)
{
    return TS_IMAGE_ROW(execution->settings.image, TS_TABLE_PATHS, TsImagePath, stretch->path);
}

static int instructions_in(const TsImagePath *path)
{
    return (int)(path->count / path->rounds);
}

static void describe_stretch(const TsExecution *execution, const TsImageStretch *stretch, JsonObject *object)
{
    const TsImagePath *path = path_of(execution, stretch);
    int all = (int)(path->context + path->count);
    g_autofree TsIssue *issues = g_new(TsIssue, all);
    Pass pass = {
        .execution = execution,
        .path = path,
        .instructions =
            TS_IMAGE_ROW(execution->settings.image, TS_TABLE_INSTRUCTIONS, TsInstruction, path->first),
        .issues = issues,
        .first = all - instructions_in(path),
        .count = instructions_in(path),
    };
    ts_pipeline_block_cycles(&execution->system.machine, pass.instructions, all, issues);
    ts_json_set_number(object, "cycles", ts_segment_cycles(execution, stretch->segment));
    ts_json_set_number(object, "charged", (double)execution->costs[stretch->path] / TS_TICKS_PER_CYCLE);
    json_object_set_boolean_member(object, "mispredicted", path->mispredicted != 0);
    list_instructions(&pass, ts_json_add_list(object, "instructions"));
}

/* ---- Loops ---- */

typedef struct {
    GPtrArray *stretches; /* of TsImageStretch: those that have run */
    double cycles;
    int instructions;
} Loop;

static void clear_loop(gpointer loop)
{
    g_clear_pointer(&((Loop *)loop)->stretches, g_ptr_array_unref);
}

static int heaviest_first(gconstpointer a, gconstpointer b)
{
    double first = ((const Loop *)a)->cycles, second = ((const Loop *)b)->cycles;
    return (first < second) - (first > second);
}

static GArray *gather_loops(const TsExecution *execution)
{
    const GArray *stretches = execution->settings.image->tables[TS_TABLE_STRETCHES];
    GArray *loops = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Loop)), stretches->len);
    g_array_set_clear_func(loops, clear_loop);
    for (guint i = 0; i < stretches->len; i++) {
        TsImageStretch *stretch = &g_array_index(stretches, TsImageStretch, i);
        Loop *loop = &g_array_index(loops, Loop, stretch->loop);
        double cycles = ts_segment_cycles(execution, stretch->segment);
        if (cycles == 0)
            continue;
        if (loop->stretches == NULL)
            loop->stretches = g_ptr_array_new();
        g_ptr_array_add(loop->stretches, stretch);
        loop->cycles += cycles;
        loop->instructions += instructions_in(path_of(execution, stretch));
    }
    g_array_sort(loops, heaviest_first);
    return loops;
}

static void describe_loop(const TsExecution *execution, const Loop *loop, JsonObject *object)
{
    const TsImageStretch *first = loop->stretches->pdata[0];
    ts_json_set_text(object, "place", execution->sites[first->loop_site].site.name);
    ts_json_set_number(object, "cycles", loop->cycles);
    json_object_set_boolean_member(object, "is_whole", path_of(execution, first)->rounds > 1);
    JsonArray *stretches = ts_json_add_list(object, "stretches");
    for (guint i = 0; i < loop->stretches->len; i++)
        describe_stretch(execution, loop->stretches->pdata[i], ts_json_add_object(stretches));
}

static void list_loops(const TsExecution *execution, JsonObject *listing)
{
    g_autoptr(GArray) loops = gather_loops(execution);
    JsonArray *array = ts_json_add_list(listing, "loops"), *too_long = ts_json_add_list(listing, "too_long");
    int room = MOST_INSTRUCTIONS;
    for (guint i = 0; i < MIN(loops->len, MOST_LOOPS); i++) {
        const Loop *loop = &g_array_index(loops, Loop, i);
        if (loop->cycles <= LEAST_LOOP_SHARE * g_array_index(loops, Loop, 0).cycles)
            break;
        if (loop->instructions > room) {
            const TsImageStretch *first = loop->stretches->pdata[0];
            json_array_add_string_element(too_long, execution->sites[first->loop_site].site.name);
            continue;
        }
        room -= loop->instructions;
        describe_loop(execution, loop, ts_json_add_object(array));
    }
}

JsonObject *ts_execution_listing(const TsExecution *execution, JsonObject *result)
{
    JsonObject *listing = json_object_new();
    list_sources(execution->settings.image, json_object_get_array_member(result, "lines"),
                 ts_json_add_list(listing, "sources"));
    list_loops(execution, listing);
    return listing;
}
