/* Accesses are noted word by word, beside a copy of each word as it was first read. At the end the words are
 * gathered into runs, and each run is named by a pointer that was read before. */
#include "athread/timing-only/trial.h"

#include <string.h>

#include "athread/faults.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/steering.h"

#define MOST_SIZES_BYTES 4096 /* a larger object is data */
#define PAGE_WORDS 1024

enum {
    READ = 1 << 0, /* before it was written */
    WRITTEN = 1 << 1,
    UNCOMPUTED = 1 << 2, /* when it was read */
};

typedef struct TsTrialPage {
    gsize number;
    guint8 states[PAGE_WORDS];
    gint32 values[PAGE_WORDS];
    TsSource sources[PAGE_WORDS]; /* of a word that is not written: its latest fetch, if any */
    guint32 writers[PAGE_WORDS];  /* the node of a CPE that has written each, or 0 */
} Page;

TsTimingTrial *ts_timing_trial_new(const TsProgramRank *rank, gboolean records)
{
    guint nodes = ts_steering_nodes(ts_timing_of(rank)->steering);
    TsTimingTrial *trial = g_new(TsTimingTrial, 1);
    *trial = (TsTimingTrial){.rank = rank,
                             .large = g_array_new(FALSE, FALSE, sizeof(TsRegion)),
                             .data_nodes = g_new0(guint8, nodes),
                             .first_values_read = g_array_new(FALSE, FALSE, sizeof(guint32)),
                             .sources = ts_sources_new(nodes),
                             .written_places = g_array_new(FALSE, FALSE, sizeof(TsUsedWord)),
                             .inputs_of_words = g_hash_table_new(NULL, NULL),
                             .pages = records ? g_hash_table_new_full(NULL, NULL, NULL, g_free) : NULL};
    return trial;
}

void ts_timing_trial_free(TsTimingTrial *trial)
{
    for (int id = 0; id < TS_CPES; id++) {
        g_free(trial->cpes[id]);
        g_queue_clear_full(&trial->structures[id], (GDestroyNotify)g_array_unref);
    }
    g_clear_pointer(&trial->pages, g_hash_table_unref);
    g_hash_table_unref(trial->inputs_of_words);
    g_array_unref(trial->written_places);
    ts_sources_free(trial->sources);
    g_array_unref(trial->large);
    g_array_unref(trial->first_values_read);
    g_free(trial->data_nodes);
    g_free(trial);
}

/* ---- While it runs ---- */

/* Words are numbered by their addresses. */
static Page *page_of(TsTimingTrial *trial, gsize word)
{
    gsize number = word / PAGE_WORDS;
    if (trial->page == NULL || trial->page->number != number)
        trial->page = g_hash_table_lookup(trial->pages, GSIZE_TO_POINTER(number));
    if (trial->page == NULL) {
        trial->page = g_new0(Page, 1);
        trial->page->number = number;
        g_hash_table_insert(trial->pages, GSIZE_TO_POINTER(number), trial->page);
    }
    return trial->page;
}

static gboolean is_loose(TsObject object)
{
    return object.kind == TS_OBJECT_STACK || object.kind == TS_OBJECT_UNLISTED;
}

/* A whole word is read, though the object may end inside it. */
__attribute__((no_sanitize("address"))) static void
record(TsTimingTrial *trial, const char *address, gsize bytes, gboolean writes, gboolean any_is_uncomputed)
{
    for (gsize word = (gsize)address / TS_WORD_BYTES; word * TS_WORD_BYTES < (gsize)address + bytes; word++) {
        Page *page = page_of(trial, word);
        guint8 *state = &page->states[word % PAGE_WORDS];
        const gint32 *place = GSIZE_TO_POINTER(word * TS_WORD_BYTES);
        if (writes) {
            *state |= WRITTEN;
        } else if (*state == 0) {
            *state = any_is_uncomputed && ts_is_uncomputed(trial->rank, place, TS_WORD_BYTES)
                         ? READ | UNCOMPUTED
                         : READ;
            page->values[word % PAGE_WORDS] = *place;
            trial->loose_bytes += is_loose(trial->object) ? TS_WORD_BYTES : 0;
        }
    }
}

static void note_large(TsTimingTrial *trial, const TsSharedBlock *block, const char *address, gsize bytes)
{
    for (guint i = 0; i < trial->large->len; i++) {
        TsRegion *used = &g_array_index(trial->large, TsRegion, i);
        if ((gsize)(used->data - block->begin) < block->room) {
            const char *begin = MIN(used->data, address),
                       *end = MAX(used->data + used->bytes, address + bytes);
            *used = ts_region(begin, end - begin);
            return;
        }
    }
    TsRegion used = ts_region(address, (gint64)bytes);
    g_array_append_val(trial->large, used);
}

gboolean ts_timing_trial_touch(TsTimingTrial *trial, const TsProcessor *self, const char *address,
                               gsize bytes, gboolean writes)
{
    gboolean is_uncomputed = !writes && ts_is_uncomputed(trial->rank, address, bytes);
    trial->reads_uncomputed |= is_uncomputed;
    const TsSharedBlock *block = ts_shared_find(ts_timing_of(trial->rank), address);
    if (block != NULL) {
        note_large(trial, block, address, bytes);
        trial->writes_large |= writes;
        return TRUE;
    }
    if ((gsize)address - (gsize)trial->object.begin >= trial->object.bytes)
        trial->object = ts_object_at(trial->rank, address);
    if (trial->object.kind == TS_OBJECT_FOREIGN)
        ts_fault(
            self, TS_ERROR_INPUT,
            "follows a pointer that another rank has left in the LDM or in a large block, as ranks share "
            "those under --timing-only; pass the pointer with each spawn");
    if (trial->pages != NULL)
        record(trial, address, bytes, writes, is_uncomputed);
    gboolean is_long =
        (is_loose(trial->object) ? trial->loose_bytes : trial->object.bytes) > MOST_SIZES_BYTES;
    trial->reads_own_data |= is_long && !writes && !is_uncomputed;
    return is_uncomputed || is_long;
}

TsSource ts_timing_trial_source(TsTimingTrial *trial, const char *word, guint32 access)
{
    if (trial->pages == NULL)
        return TS_SOURCE_NONE;
    gsize number = (gsize)word / TS_WORD_BYTES;
    Page *page = page_of(trial, number);
    TsSource *source = &page->sources[number % PAGE_WORDS];
    if ((page->states[number % PAGE_WORDS] & WRITTEN) == 0 &&
        (*source == TS_SOURCE_NONE || ts_sources_fetch_of(trial->sources, *source)->access != access))
        *source = ts_sources_fetch(trial->sources, number, access);
    return *source;
}

void ts_timing_trial_set_source(TsTimingTrial *trial, const char *address, gsize bytes, guint32 access,
                                TsSource source)
{
    if (trial->pages == NULL || ts_shared_find(ts_timing_of(trial->rank), address) != NULL)
        return;
    for (gsize word = (gsize)address / TS_WORD_BYTES; word * TS_WORD_BYTES < (gsize)address + bytes; word++) {
        Page *page = page_of(trial, word);
        page->sources[word % PAGE_WORDS] = source;
        page->writers[word % PAGE_WORDS] = access;
    }
}

/* An address that follows the data matters to the MPE's cache. A CPE's addresses have no flows. */
void ts_timing_trial_meet_data(TsTimingTrial *trial, guint32 node)
{
    if (trial->data_nodes[node])
        return;
    g_autoptr(GArray) steered = g_array_new(FALSE, FALSE, sizeof(TsImageFlow));
    ts_steering_spread(ts_timing_of(trial->rank)->steering, trial->data_nodes, node, steered);
    for (guint i = 0; i < steered->len && trial->steered == NULL; i++) {
        const TsImageFlow *flow = &g_array_index(steered, TsImageFlow, i);
        if (flow->kind == TS_FLOW_CHOICE)
            trial->chooses = &trial->rank->execution->sites[flow->to];
        else if (flow->kind == TS_FLOW_BRANCH || flow->kind == TS_FLOW_ARGUMENT ||
                 flow->kind == TS_FLOW_ADDRESS)
            trial->steered = &trial->rank->execution->sites[flow->to];
    }
}

/* ---- At the end ---- */

/* Words that follow each other in one object, and that were all read or all written. */
typedef struct {
    gsize first, count;
    gboolean is_written, is_named;
    TsObject object;
} Run;

typedef struct {
    const char *target, *object;
    TsInput input;
    gint64 value;
} Pointer;

typedef struct {
    const TsTimingTrial *trial;
    TsInputs *inputs;
    GArray *runs, *pointers, *values;
} Conclusion;

static const char *address_of(gsize word)
{
    return GSIZE_TO_POINTER(word * TS_WORD_BYTES);
}

static const Page *page_at(const Conclusion *conclusion, gsize word)
{
    return g_hash_table_lookup(conclusion->trial->pages, GSIZE_TO_POINTER(word / PAGE_WORDS));
}

static int compare_pages(gconstpointer a, gconstpointer b)
{
    gsize first = ((const Page *)a)->number, second = ((const Page *)b)->number;
    return (first > second) - (first < second);
}

static void add_word(Conclusion *conclusion, gsize word, gboolean is_written)
{
    GArray *runs = conclusion->runs;
    Run *last = runs->len > 0 ? &g_array_index(runs, Run, runs->len - 1) : NULL;
    if (last != NULL && last->is_written == is_written && last->first + last->count == word &&
        (is_loose(last->object) || address_of(word) < last->object.begin + last->object.bytes)) {
        last->count++;
        return;
    }
    Run run = {.first = word,
               .count = 1,
               .is_written = is_written,
               .object = ts_object_at(conclusion->trial->rank, address_of(word))};
    g_array_append_val(runs, run);
}

static void gather_runs(Conclusion *conclusion, guint8 state)
{
    g_autoptr(GList) pages = g_list_sort(g_hash_table_get_values(conclusion->trial->pages), compare_pages);
    for (const GList *link = pages; link != NULL; link = link->next) {
        const Page *page = link->data;
        for (gsize i = 0; i < PAGE_WORDS; i++)
            if (page->states[i] & state)
                add_word(conclusion, page->number * PAGE_WORDS + i, state == WRITTEN);
    }
}

static int add_input(Conclusion *conclusion, TsInput input, gint64 value)
{
    int number = ts_inputs_add(conclusion->inputs, input);
    while (conclusion->values->len < conclusion->inputs->list->len)
        g_array_append_vals(conclusion->values, &(gint64){TS_INPUT_UNREAD}, 1);
    g_array_index(conclusion->values, gint64, number) = value;
    return number;
}

/* Returns whether the 8 bytes are a pointer. */
static gboolean note_pointer(Conclusion *conclusion, TsLocation location, const char *target,
                             gboolean is_uncomputed)
{
    const TsProgramRank *rank = conclusion->trial->rank;
    TsObject object = ts_object_at(rank, target);
    if (object.kind == TS_OBJECT_UNLISTED && !ts_is_mapped(target))
        return FALSE;
    Pointer pointer = {.target = target,
                       .object = object.begin,
                       .input = {location, TRUE},
                       .value = is_uncomputed ? TS_INPUT_UNCOMPUTED : ts_pointer_value(rank, target)};
    g_array_append_val(conclusion->pointers, pointer);
    return TRUE;
}

/* The nearest one into the run's object, from below if there is any. */
static const Pointer *pointer_to(const Conclusion *conclusion, const Run *run)
{
    const Pointer *nearest = NULL;
    gsize least = G_MAXSIZE;
    for (guint i = 0; i < conclusion->pointers->len; i++) {
        const Pointer *pointer = &g_array_index(conclusion->pointers, Pointer, i);
        gsize distance = (gsize)address_of(run->first + 1) - 1 - (gsize)pointer->target;
        if (pointer->object != run->object.begin || distance >= least ||
            (run->object.begin == NULL && distance >= ts_timing_of(conclusion->trial->rank)->shared_bytes))
            continue;
        nearest = pointer;
        least = distance;
    }
    return nearest;
}

static gboolean locate(Conclusion *conclusion, const Run *run, TsLocation *location)
{
    *location = (TsLocation){TS_ANCHOR_GLOBAL, (gint64)address_of(run->first)};
    if (run->object.kind == TS_OBJECT_GLOBAL)
        return TRUE;
    const Pointer *pointer = pointer_to(conclusion, run);
    if (pointer != NULL)
        *location = (TsLocation){add_input(conclusion, pointer->input, pointer->value),
                                 address_of(run->first) - pointer->target};
    return pointer != NULL;
}

/* Of data, only a pointer that is followed becomes an input. */
static void name_reads(Conclusion *conclusion, const Run *run, TsLocation location)
{
    gboolean is_data =
        (is_loose(run->object) ? run->count * TS_WORD_BYTES : run->object.bytes) > MOST_SIZES_BYTES;
    for (gsize word = run->first, end = run->first + run->count; word < end;) {
        const Page *page = page_at(conclusion, word);
        gsize index = word % PAGE_WORDS;
        gboolean is_uncomputed = (page->states[index] & UNCOMPUTED) != 0, is_pointer = FALSE;
        gint64 value = page->values[index];
        if (word % 2 == 0 && word + 1 < end) {
            const char *target;
            memcpy((gpointer)&target, &page->values[index], sizeof target);
            is_pointer = note_pointer(conclusion, location, target, is_uncomputed);
            value = is_pointer ? ts_pointer_value(conclusion->trial->rank, target) : value;
        }
        if (!is_data) {
            int input = add_input(conclusion, (TsInput){location, is_pointer},
                                  is_uncomputed ? TS_INPUT_UNCOMPUTED : value);
            for (gsize part = word; part <= word + is_pointer; part++)
                g_hash_table_insert(conclusion->trial->inputs_of_words, GSIZE_TO_POINTER(part),
                                    GINT_TO_POINTER(input + 1));
        }
        word += 1 + is_pointer;
        location.offset += (gint64)TS_WORD_BYTES * (1 + is_pointer);
    }
}

/* Whether it has read a word of the object that it has not also written, as a size in a structure is. */
static gboolean keeps_part(const Conclusion *conclusion, TsObject object)
{
    for (guint i = 0; i < conclusion->runs->len; i++) {
        const Run *run = &g_array_index(conclusion->runs, Run, i);
        for (gsize word = run->first;
             !run->is_written && run->object.begin == object.begin && word < run->first + run->count; word++)
            if ((page_at(conclusion, word)->states[word % PAGE_WORDS] & WRITTEN) == 0)
                return TRUE;
    }
    return FALSE;
}

static void list_writers(const Conclusion *conclusion, const Run *run, int anchor)
{
    TsUsedWord place = {.anchor = anchor};
    for (place.word = run->first; place.word < run->first + run->count; place.word++) {
        guint32 before = place.access;
        place.access = page_at(conclusion, place.word)->writers[place.word % PAGE_WORDS];
        if (place.access != 0 && place.access != before)
            g_array_append_val(conclusion->trial->written_places, place);
    }
}

static void name_writes(const Conclusion *conclusion, const Run *run, TsLocation location, GArray *outputs)
{
    gsize bytes = run->count * TS_WORD_BYTES;
    if (run->object.kind == TS_OBJECT_GLOBAL && address_of(run->first) >= run->object.begin)
        bytes = MIN(bytes, (gsize)(run->object.begin + run->object.bytes - address_of(run->first)));
    TsOutput output = {.location = location,
                       .values = g_bytes_new(address_of(run->first), bytes),
                       .fills_block = !is_loose(run->object) && !keeps_part(conclusion, run->object)};
    if (!output.fills_block)
        list_writers(conclusion, run, location.anchor);
    g_array_append_val(outputs, output);
}

/* Returns whether it has named any, whose pointers may lead to more. */
static gboolean name_runs(Conclusion *conclusion, gboolean written, GArray *outputs)
{
    gboolean has_named = FALSE;
    for (guint i = 0; i < conclusion->runs->len; i++) {
        Run *run = &g_array_index(conclusion->runs, Run, i);
        TsLocation location;
        if (run->is_named || run->is_written != written || !locate(conclusion, run, &location))
            continue;
        run->is_named = has_named = TRUE;
        if (written)
            name_writes(conclusion, run, location, outputs);
        else
            name_reads(conclusion, run, location);
    }
    return has_named;
}

GArray *ts_timing_trial_conclude(const TsTimingTrial *trial, const gint64 *arguments, guint count,
                                 TsInputs *inputs, GArray *outputs, gboolean *is_complete)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run)),
                      pointers = g_array_new(FALSE, FALSE, sizeof(Pointer));
    Conclusion conclusion = {trial, inputs, runs, pointers, g_array_new(FALSE, FALSE, sizeof(gint64))};
    for (guint i = 0; i < count; i++) {
        TsInput input = {{TS_ANCHOR_ARGUMENT, i}, TRUE};
        add_input(&conclusion, input, ts_pointer_value(trial->rank, GSIZE_TO_POINTER(arguments[i])));
        note_pointer(&conclusion, input.location, GSIZE_TO_POINTER(arguments[i]), FALSE);
    }
    gather_runs(&conclusion, READ);
    gather_runs(&conclusion, WRITTEN);
    while (name_runs(&conclusion, FALSE, outputs))
        continue;
    name_runs(&conclusion, TRUE, outputs);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        if (!run->is_named && run->object.kind != TS_OBJECT_UNLISTED)
            *is_complete = FALSE;
    }
    return conclusion.values;
}
