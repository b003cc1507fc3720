/* A copy carries the source of each word along, so the members of a structure stay apart. Any other store is
 * itself the source of what it writes. */
#include "athread/timing-only/cpes.h"

#include <limits.h>
#include <string.h>

#include "athread/ldm.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/steering.h"
#include "athread/timing-only/trial.h"

#define MOST_SPLIT_BYTES 4096 /* a get up to this size may be a structure, of which only part is data */

static TsTimingTrial *trial_of(const TsProcessor *self)
{
    return ts_timing_rank(self->rank)->trial;
}

/* NULL unless the CPE is watched. */
static TsWatchedCpe *watch_of(const TsProcessor *self)
{
    return trial_of(self)->cpes[self->core->id];
}

static const TsImageOperation *operation_of(const TsProcessor *self, guint32 node)
{
    return TS_IMAGE_ROW(self->rank->execution->settings.image, TS_TABLE_OPERATIONS, TsImageOperation, node);
}

/* The node of the memory that the call under way uses, or 0. */
static guint32 call_of(const TsProcessor *self)
{
    return ts_steering_calls_at(ts_timing_of(self->rank)->steering, self->registers.site);
}

static gsize offset_in_ldm(const TsProcessor *self, gconstpointer address)
{
    return (const char *)address - self->registers.ldm;
}

static gsize words_of(gconstpointer address, gsize bytes)
{
    return ((gsize)address % TS_WORD_BYTES + bytes + TS_WORD_BYTES - 1) / TS_WORD_BYTES;
}

static void fill(TsSource *sources, gsize words, TsSource source)
{
    for (gsize i = 0; i < words; i++)
        sources[i] = source;
}

static gboolean has_data(const TsSource *sources, gsize words)
{
    for (gsize i = 0; i < words; i++)
        if (sources[i] == TS_SOURCE_DATA)
            return TRUE;
    return FALSE;
}

/* ---- Reading. Each function gives the sources of all the words that the bytes lie in. ---- */

/* What CPE 0 has fetched and broadcast lies at the same place in both LDMs. */
static TsSource trace_received(const TsProcessor *self, gsize word, TsSource source)
{
    TsSource first = trial_of(self)->cpes[0]->ldm[word];
    gsize offset = word * TS_WORD_BYTES;
    if (ts_source_is_fetched(first) &&
        memcmp(self->rank->cpes[0].registers.ldm + offset, self->registers.ldm + offset, TS_WORD_BYTES) == 0)
        return first;
    return source == TS_SOURCE_RECEIVED ? TS_SOURCE_DATA : source & ~TS_SOURCE_RECEIVED;
}

static void read_ldm(const TsProcessor *self, const char *address, gsize bytes, TsSource *sources)
{
    TsWatchedCpe *watch = watch_of(self);
    guint32 word = offset_in_ldm(self, address) / TS_WORD_BYTES;
    if (watch == NULL) {
        fill(sources, words_of(address, bytes), TS_SOURCE_NONE);
        return;
    }
    for (gsize i = 0, words = words_of(address, bytes); i < words; i++, word++) {
        sources[i] = watch->ldm[word];
        if (sources[i] == TS_SOURCE_FIRST_VALUE) {
            sources[i] = watch->ldm[word] = TS_SOURCE_NONE;
            g_array_append_val(trial_of(self)->first_values_read, word);
        } else if (sources[i] != TS_SOURCE_DATA && (sources[i] & TS_SOURCE_RECEIVED) != 0) {
            sources[i] = trace_received(self, word, sources[i]);
        }
    }
}

static gboolean is_private(const TsProcessor *self, const char *address)
{
    return (gsize)address - (gsize)self->registers.private_data < self->rank->execution->private_bytes;
}

/* A structure that was passed by value through a pointer to a function. */
static gboolean is_on_host_stack(const TsProcessor *self, const char *address)
{
    return address >= (const char *)__builtin_frame_address(0) && address < self->host_stack_top;
}

/* A __thread variable is like the LDM: what an earlier spawn has left there is data. */
static void read_memory(TsProcessor *self, const char *address, gsize bytes, guint32 access,
                        TsSource *sources)
{
    TsTimingTrial *trial = trial_of(self);
    gboolean has_any = ts_timing_trial_touch(trial, self, address, bytes, FALSE);
    if (has_any && (bytes > MOST_SPLIT_BYTES || ts_shared_find(ts_timing_of(self->rank), address) != NULL)) {
        fill(sources, words_of(address, bytes), TS_SOURCE_DATA);
        return;
    }
    gboolean is_inherited = is_private(self, address) && ts_timing_rank(self->rank)->ldm != NULL;
    const char *word = address - (gsize)address % TS_WORD_BYTES;
    for (gsize i = 0; i < words_of(address, bytes); i++, word += TS_WORD_BYTES) {
        gboolean is_data = has_any && ts_timing_trial_touch(trial, self, MAX(word, address), 1, FALSE);
        sources[i] = is_data ? TS_SOURCE_DATA : ts_timing_trial_source(trial, word, access);
        if (is_inherited && ts_source_is_fetched(sources[i]))
            sources[i] = TS_SOURCE_DATA;
    }
}

static void read_anywhere(TsProcessor *self, const char *address, gsize bytes, guint32 access,
                          TsSource *sources)
{
    if (ts_ldm_holds(self, address, bytes))
        read_ldm(self, address, bytes, sources);
    else if (is_on_host_stack(self, address))
        fill(sources, words_of(address, bytes), TS_SOURCE_DATA);
    else
        read_memory(self, address, bytes, access, sources);
}

/* For bytes whose sources nobody will ask for. */
static void note_read(TsProcessor *self, const char *address, gsize bytes)
{
    if (!ts_ldm_holds(self, address, bytes))
        ts_timing_trial_touch(trial_of(self), self, address, bytes, FALSE);
}

/* ---- Writing ---- */

/* NULL if that LDM is not watched. */
static TsSource *sources_in_ldm(const TsProcessor *self, int id, gsize offset)
{
    TsWatchedCpe *watch = trial_of(self)->cpes[id];
    return watch != NULL ? watch->ldm + offset / TS_WORD_BYTES : NULL;
}

static void write_ldm(const TsProcessor *self, const char *address, gsize bytes, TsSource source)
{
    if (watch_of(self) != NULL)
        fill(sources_in_ldm(self, self->core->id, offset_in_ldm(self, address)), words_of(address, bytes),
             source);
}

static void write_memory(TsProcessor *self, const char *address, gsize bytes, guint32 access, TsSource source,
                         gboolean is_uncomputed)
{
    ts_timing_trial_touch(trial_of(self), self, address, bytes, TRUE);
    ts_timing_trial_set_source(trial_of(self), address, bytes, access, source);
    ts_set_uncomputed(self->rank, address, bytes, is_uncomputed);
}

/* Most CPEs are not followed, so what any of them puts out is taken to come from all that the spawn has read.
 */
static gboolean outputs_are_uncomputed(const TsProcessor *self)
{
    return trial_of(self)->reads_uncomputed || ts_timing_rank(self->rank)->has_skipped;
}

static void write_anywhere(TsProcessor *self, const char *address, gsize bytes, guint32 access,
                           TsSource source)
{
    if (ts_ldm_holds(self, address, bytes))
        write_ldm(self, address, bytes, source);
    else
        write_memory(self, address, bytes, access, source, outputs_are_uncomputed(self));
}

/* ---- Loads and stores ---- */

static void note_loaded(TsTimingTrial *trial, guint32 node, gboolean is_integer, const TsSource *sources,
                        gsize words)
{
    if (has_data(sources, words)) {
        ts_timing_trial_meet_data(trial, node);
        return;
    }
    if (is_integer)
        ts_sources_link(trial->sources, (TsLink){node, sources[0], sources[words - 1], TRUE});
    for (gsize i = 0; !is_integer && i < words; i++)
        if (i == 0 || sources[i] != sources[i - 1])
            ts_sources_link(trial->sources, (TsLink){node, sources[i], sources[i], FALSE});
}

static void load(TsProcessor *self, const char *address, gsize bytes, guint32 node)
{
    TsTimingTrial *trial = trial_of(self);
    gsize words = words_of(address, bytes);
    trial->sources->accesses[node] |= TS_ACCESS_SEEN;
    if (words > TS_MOST_LOADED_WORDS)
        ts_timing_trial_meet_data(trial, node);
    if (trial->data_nodes[node]) {
        note_read(self, address, bytes);
        return;
    }
    TsLoaded unwatched, *loaded = watch_of(self) ? &watch_of(self)->loaded[node % TS_LOADS_KEPT] : &unwatched;
    loaded->node = (gsize)address % TS_WORD_BYTES == 0 ? node : 0;
    read_anywhere(self, address, bytes, node, loaded->sources);
    gboolean is_integer = operation_of(self, node)->bits == words * TS_WORD_BYTES * CHAR_BIT;
    note_loaded(trial, node, is_integer, loaded->sources, words);
}

static void store_in_ldm(TsProcessor *self, const char *address, gsize bytes, guint32 node)
{
    TsSources *all = trial_of(self)->sources;
    const TsImageOperation *store = operation_of(self, node);
    const TsLoaded *loaded = &watch_of(self)->loaded[store->b % TS_LOADS_KEPT];
    TsSource *sources = sources_in_ldm(self, self->core->id, offset_in_ldm(self, address));
    gsize words = words_of(address, bytes);
    if (words > 1 && words * TS_WORD_BYTES == bytes && store->b != 0 && loaded->node == store->b) {
        memcpy(sources, loaded->sources, words * sizeof *sources);
        all->accesses[store->b] |= TS_ACCESS_PLACES;
        all->accesses[node] |= TS_ACCESS_PLACES;
        return;
    }
    if (store->bits > 0)
        all->accesses[node] |= TS_ACCESS_PLACES;
    TsSource rest = TS_SOURCE_DATA;
    if (bytes < TS_WORD_BYTES)
        read_ldm(self, address, 1, &rest);
    if (rest != TS_SOURCE_DATA)
        ts_sources_link(all, (TsLink){node, rest, rest, FALSE});
    fill(sources, words,
         operation_of(self, store->b)->kind == TS_OPERATION_RECEIVE ? TS_SOURCE_RECEIVED | node : node);
}

static void store(TsProcessor *self, const char *address, const TsImageSite *site, guint32 node)
{
    gboolean is_data = trial_of(self)->data_nodes[node];
    TsSource source = is_data ? TS_SOURCE_DATA : node;
    if (!is_data && watch_of(self) != NULL && ts_ldm_holds(self, address, site->bytes))
        store_in_ldm(self, address, site->bytes, node);
    else if (is_private(self, address) ||
             ((site->flags & TS_SITE_VOLATILE) && !ts_ldm_holds(self, address, site->bytes)))
        /* Flags and counters would otherwise seem to follow the data. */
        write_memory(self, address, site->bytes, node, source, is_data);
    else
        write_anywhere(self, address, site->bytes, node, source);
}

/* The word keeps its source, as the amounts are the same on the same path. Node 0 is never given data. */
static void update(TsProcessor *self, const char *address, gsize bytes, guint32 node)
{
    TsTimingTrial *trial = trial_of(self);
    TsSource sources[TS_MOST_LOADED_WORDS] = {0};
    gsize words = words_of(address, bytes);
    read_anywhere(self, address, bytes, node, sources);
    if (node != 0)
        note_loaded(trial, node, FALSE, sources, words);
    gboolean is_data = trial->data_nodes[node] || has_data(sources, words);
    if (!ts_ldm_holds(self, address, bytes))
        write_memory(self, address, bytes, node, is_data ? TS_SOURCE_DATA : sources[0], is_data);
    else if (is_data)
        write_ldm(self, address, bytes, TS_SOURCE_DATA);
}

void ts_watch_access(TsProcessor *self, const char *address, guint32 node)
{
    const TsImageSite *site = ts_site_of(self)->row;
    if ((site->flags & TS_SITE_WRITES) == 0)
        load(self, address, site->bytes, node);
    else if (operation_of(self, node)->kind == TS_OPERATION_LOAD)
        update(self, address, site->bytes, node);
    else
        store(self, address, site, node);
}

void ts_watch_addition(TsProcessor *self, const char *address, gsize bytes)
{
    update(self, address, bytes, call_of(self));
}

/* ---- Copies ---- */

/* Of TsSource. */
static GArray *read_whole(TsProcessor *self, const char *address, gsize bytes)
{
    GArray *sources = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(TsSource)), words_of(address, bytes));
    read_anywhere(self, address, bytes, call_of(self), (TsSource *)sources->data);
    if (ts_ldm_holds(self, address, bytes) && !has_data((TsSource *)sources->data, sources->len))
        trial_of(self)->sources->accesses[call_of(self)] |= TS_ACCESS_PLACES;
    return sources;
}

void ts_watch_structure(TsProcessor *self, const char *address, gsize bytes)
{
    g_queue_push_tail(&trial_of(self)->structures[self->core->id], read_whole(self, address, bytes));
}

static void copy_into_ldm(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    TsTimingTrial *trial = trial_of(self);
    TsSource *target = sources_in_ldm(self, self->core->id, offset_in_ldm(self, to));
    g_autoptr(GArray) sources = g_queue_pop_head(&trial->structures[self->core->id]);
    if (target == NULL && sources == NULL)
        note_read(self, from, bytes);
    if (target == NULL)
        return;
    if (sources == NULL)
        sources = read_whole(self, from, bytes);
    /* Words that do not line up are not followed further. */
    if (sources->len == words_of(to, bytes) && ((gsize)to - (gsize)from) % TS_WORD_BYTES == 0)
        memcpy(target, sources->data, sources->len * sizeof *target);
    else
        fill(target, words_of(to, bytes), TS_SOURCE_DATA);
}

void ts_watch_cpe_block(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    if (from != NULL && ts_ldm_holds(self, to, bytes)) {
        copy_into_ldm(self, to, from, bytes);
        return;
    }
    if (from != NULL)
        note_read(self, from, bytes);
    write_anywhere(self, to, bytes, call_of(self), from != NULL ? TS_SOURCE_DATA : TS_SOURCE_NONE);
}

void ts_watch_foreign(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    if (writes)
        write_anywhere(self, address, bytes, call_of(self), TS_SOURCE_DATA);
    else
        note_read(self, address, bytes);
}

void ts_watch_rma(TsProcessor *self, const TsRma *rma)
{
    int sender = rma->get ? ts_group_first(rma->others) : self->core->id;
    const TsRegion *from = rma->get ? &rma->remote : &rma->local, *to = rma->get ? &rma->local : &rma->remote;
    const TsSource *sent = sources_in_ldm(self, sender, offset_in_ldm(self, from->data));
    TS_FOR_MEMBERS (id, rma->get ? TS_CPE_BIT(self->core->id) : rma->others) {
        TsSource *sources = sources_in_ldm(self, (int)id, offset_in_ldm(self, to->data));
        if (sources != NULL && sent != NULL)
            memmove(sources, sent, words_of(to->data, rma->bytes) * sizeof *sources);
        else if (sources != NULL)
            fill(sources, words_of(to->data, rma->bytes), TS_SOURCE_RECEIVED);
    }
}

/* ---- DMA ---- */

/* `offset` is in the LDM of each receiver. */
static void transfer(TsProcessor *self, const TsDma *dma, gsize offset, TsRegion block)
{
    if (dma->put) {
        write_anywhere(self, block.data, block.bytes, call_of(self), TS_SOURCE_DATA);
        return;
    }
    const TsSource *first = NULL;
    TS_FOR_MEMBERS (id, dma->receivers | TS_CPE_BIT(self->core->id)) {
        TsSource *sources = sources_in_ldm(self, (int)id, offset);
        if (sources != NULL && first != NULL) {
            memcpy(sources, first, block.bytes / TS_WORD_BYTES * sizeof *sources);
        } else if (sources != NULL) {
            read_anywhere(self, block.data, block.bytes, call_of(self), sources);
            first = sources;
        }
    }
    if (first == NULL)
        note_read(self, block.data, block.bytes);
}

void ts_watch_dma(TsProcessor *self, TsDma *dma)
{
    if (dma->reply != NULL)
        write_ldm(self, (const char *)dma->reply, sizeof *dma->reply, TS_SOURCE_NONE);
    gsize offset = offset_in_ldm(self, dma->ldm.data);
    const TsSharedBlock *large = ts_shared_find(ts_timing_of(self->rank), dma->memory.data);
    if (large == NULL) {
        for (gint64 i = 0; i < ts_region_blocks(dma->memory); i++)
            transfer(self, dma, offset + i * dma->block_bytes, ts_region_block(dma->memory, i));
        return;
    }
    transfer(self, dma, offset, ts_region(dma->memory.data, dma->bytes));
    if (dma->put && large->is_hollow)
        dma->ldm.bytes = 0;
}
