/* An image has the variables and the heap of each LDM. The stack is dead between spawns. */
#include "athread/timing-only/cgs.h"

#include <string.h>

#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/spawn.h"

#define WATCHED_OWN_CGS 2

struct TsLdmImage {
    struct {
        GBytes *ldm, *private_data, *blocks; /* the last of TsLdmObject */
    } cpes[TS_CPES];
    GBytes *carried; /* for each word: whether spawns have left something there on any CPE */
    gint64 heap_bytes;
};

/* The image of a rank that had `carried`, and is charged a spawn that left `left`. */
typedef struct {
    const GBytes *carried;
    const TsLdmImage *left;
    TsLdmImage image;
} Succession;

struct TsCgs {
    TsMesh *mesh; /* these three are the lent CG */
    TsProcessor *cpes;
    char *ldms;
    const TsLdmImage *first; /* as the program begins */
    GHashTable *contents;    /* of all images, so that like ones are held once */
    GHashTable *successors;  /* of Succession */
    gint64 own;
};

/* ---- Images ---- */

static GBytes *keep(TsCgs *cgs, gconstpointer data, gsize bytes)
{
    g_autoptr(GBytes) wanted = g_bytes_new_static(data, bytes);
    GBytes *kept = g_hash_table_lookup(cgs->contents, wanted);
    if (kept == NULL) {
        kept = g_bytes_new(data, bytes);
        g_hash_table_add(cgs->contents, kept);
    }
    return kept;
}

static TsLdmImage *take_image(TsCgs *cgs, const TsExecution *execution)
{
    TsLdmImage *image = g_new0(TsLdmImage, 1);
    for (int id = 0; id < TS_CPES; id++) {
        const TsProcessor *cpe = &cgs->cpes[id];
        const GArray *blocks = ts_ldm_heap(cpe);
        gsize end = blocks->len > 0 ? g_array_index(blocks, TsLdmObject, blocks->len - 1).end
                                    : execution->static_bytes;
        image->cpes[id].ldm = keep(cgs, cpe->registers.ldm, (end + 7) / 8 * 8);
        image->cpes[id].private_data = keep(cgs, cpe->registers.private_data, execution->private_bytes);
        image->cpes[id].blocks = keep(cgs, blocks->data, blocks->len * sizeof(TsLdmObject));
        image->heap_bytes += (gint64)(end - execution->static_bytes);
    }
    return image;
}

static void put_back(gpointer to, GBytes *from)
{
    if (g_bytes_get_size(from) > 0)
        memcpy(to, g_bytes_get_data(from, NULL), g_bytes_get_size(from));
}

static void lay_image(const TsProgramRank *rank, const TsLdmImage *image)
{
    for (int id = 0; id < TS_CPES; id++) {
        TsProcessor *cpe = &rank->cpes[id];
        put_back(cpe->registers.ldm, image->cpes[id].ldm);
        put_back(cpe->registers.private_data, image->cpes[id].private_data);
        ts_ldm_set_heap(cpe, g_bytes_get_data(image->cpes[id].blocks, NULL),
                        g_bytes_get_size(image->cpes[id].blocks) / sizeof(TsLdmObject));
        ((TsLdmHeader *)cpe->registers.ldm)->cg =
            (char)(rank->mpe->id % rank->execution->settings.ranks_per_node);
    }
}

static void mark_changes(const TsLdmImage *first, const TsLdmImage *image, int id, guint8 *carried)
{
    gsize first_bytes = 0, bytes = 0;
    const guint32 *first_words = g_bytes_get_data(first->cpes[id].ldm, &first_bytes),
                  *words = g_bytes_get_data(image->cpes[id].ldm, &bytes);
    for (gsize word = sizeof(TsLdmHeader) / TS_WORD_BYTES; word < bytes / TS_WORD_BYTES; word++)
        carried[word] |= word * TS_WORD_BYTES >= first_bytes || words[word] != first_words[word];
}

/* A word that has its first value again may have another on the ranks that are charged. */
static void mark_variable_words(const TsExecution *execution, const TsWatchedCpe *watch, guint8 *carried)
{
    const TsImageOperation *rows =
        TS_IMAGE_ROW(execution->settings.image, TS_TABLE_OPERATIONS, TsImageOperation, 0);
    for (gsize word = 0; word < execution->static_bytes / TS_WORD_BYTES; word++) {
        TsSource source = watch->ldm[word];
        if (source != TS_SOURCE_NONE && source != TS_SOURCE_FIRST_VALUE)
            carried[word] |=
                source >= TS_SOURCE_RECEIVED || rows[rows[source].b].kind != TS_OPERATION_CONSTANT;
    }
}

static GBytes *find_carried(TsCgs *cgs, const TsTimingTrial *trial, const TsLdmImage *image)
{
    const TsExecution *execution = trial->rank->execution;
    gsize words = execution->ldm_bytes / TS_WORD_BYTES;
    g_autofree guint8 *carried = g_new0(guint8, words);
    for (int id = 0; id < TS_CPES; id++) {
        mark_changes(cgs->first, image, id, carried);
        if (trial->cpes[id] != NULL)
            mark_variable_words(execution, trial->cpes[id], carried);
    }
    return keep(cgs, carried, words);
}

static guint hash_succession(gconstpointer data)
{
    const Succession *succession = data;
    return g_direct_hash(succession->carried) * 31 + g_direct_hash(succession->left);
}

static gboolean successions_are_equal(gconstpointer first, gconstpointer second)
{
    const Succession *a = first, *b = second;
    return a->carried == b->carried && a->left == b->left;
}

const TsLdmImage *ts_ldm_image_after(const TsTimingOnly *timing, const TsLdmImage *before,
                                     const TsLdmImage *left)
{
    if (before == NULL || before->carried == left->carried)
        return left;
    Succession *succession =
        g_hash_table_lookup(timing->cgs->successors, &(Succession){before->carried, left});
    if (succession != NULL)
        return &succession->image;
    gsize words = 0;
    const guint8 *earlier = g_bytes_get_data(before->carried, &words);
    g_autofree guint8 *carried = g_memdup2(g_bytes_get_data(left->carried, NULL), words);
    for (gsize word = 0; word < words; word++)
        carried[word] |= earlier[word];
    succession = g_memdup2(&(Succession){before->carried, left, *left}, sizeof *succession);
    succession->image.carried = keep(timing->cgs, carried, words);
    g_hash_table_add(timing->cgs->successors, succession);
    return &succession->image;
}

gint64 ts_ldm_image_heap_bytes(const TsLdmImage *image)
{
    return image != NULL ? image->heap_bytes : 0;
}

gboolean ts_ldm_image_has_changed(const TsLdmImage *image, const GArray *words)
{
    const guint8 *carried = image != NULL ? g_bytes_get_data(image->carried, NULL) : NULL;
    for (guint i = 0; carried != NULL && i < words->len; i++)
        if (carried[g_array_index(words, guint32, i)])
            return TRUE;
    return FALSE;
}

/* ---- Trials ---- */

/* Every access of this CPE then calls the runtime. What an image has brought is data. */
static void watch(TsProgramRank *rank, int id, const TsLdmImage *image)
{
    const TsExecution *execution = rank->execution;
    gsize words = execution->ldm_bytes / TS_WORD_BYTES;
    TsWatchedCpe *watched = g_malloc0(sizeof *watched + words * sizeof(TsSource));
    const guint8 *carried = image != NULL ? g_bytes_get_data(image->carried, NULL) : NULL;
    for (gsize word = 0; word < words; word++) {
        if (carried != NULL && carried[word])
            watched->ldm[word] = TS_SOURCE_DATA;
        else if (word < execution->static_bytes / TS_WORD_BYTES)
            watched->ldm[word] = TS_SOURCE_FIRST_VALUE;
    }
    ts_timing_rank(rank)->trial->cpes[id] = watched;
    rank->cpes[id].registers.plain_bytes = 0;
}

static void begin_trial(TsProgramRank *rank, gboolean records, TsGroup watched)
{
    TsTimingRank *own = ts_timing_rank(rank);
    g_clear_pointer(&own->trial, ts_timing_trial_free);
    own->trial = ts_timing_trial_new(rank, records);
    for (int id = 0; id < TS_CPES; id++) {
        rank->cpes[id].registers.plain_bytes = rank->execution->ldm_bytes;
        rank->cpes[id].registers.watches = TRUE;
    }
    TS_FOR_MEMBERS (id, watched)
        watch(rank, (int)id, own->ldm);
}

/* CPE 0 often has a part of its own, so another is watched too. */
TsGroup ts_cg_usual_cpes(const TsProgramRank *rank, guint turn)
{
    int others = rank->spawned_cpes - 1;
    return TS_CPE_BIT(0) | TS_CPE_BIT(others > 0 ? others - (int)(turn * (TS_MESH_SIDE + 2) % others) : 0);
}

/* ---- The lent CG ---- */

static TsCgs *cgs_of(TsProgramRank *rank)
{
    TsTimingOnly *timing = ts_timing_of(rank);
    if (timing->cgs != NULL)
        return timing->cgs;
    ts_spawn_map_ldms(rank);
    ts_spawn_open_cpes(rank);
    TsCgs *cgs = timing->cgs = g_new(TsCgs, 1);
    *cgs = (TsCgs){.mesh = rank->mesh,
                   .cpes = rank->cpes,
                   .ldms = rank->ldms,
                   .contents = g_hash_table_new(g_bytes_hash, g_bytes_equal),
                   .successors = g_hash_table_new(hash_succession, successions_are_equal)};
    cgs->first = take_image(cgs, rank->execution);
    return cgs;
}

void ts_cg_borrow(TsProgramRank *rank, TsGroup watched)
{
    const TsCgs *cgs = cgs_of(rank);
    const TsLdmImage *image = ts_timing_rank(rank)->ldm;
    rank->mesh = cgs->mesh;
    rank->cpes = cgs->cpes;
    rank->ldms = cgs->ldms;
    for (int id = 0; id < TS_CPES; id++)
        rank->cpes[id].rank = rank;
    lay_image(rank, image != NULL ? image : cgs->first);
    begin_trial(rank, TRUE, watched);
    ts_spawn_start(rank);
}

void ts_cg_return(TsProgramRank *rank)
{
    TsTimingRank *own = ts_timing_rank(rank);
    TsLdmImage *image = take_image(ts_timing_of(rank)->cgs, rank->execution);
    image->carried = find_carried(ts_timing_of(rank)->cgs, own->trial, image);
    own->ldm = image;
    g_clear_pointer(&own->trial, ts_timing_trial_free);
    rank->mesh = NULL;
    rank->cpes = NULL;
}

/* ---- CGs of their own ---- */

/* An image's pointers into the LDM are those of the lent CG. */
static void relocate(const TsProgramRank *rank, const TsCgs *cgs, const TsLdmImage *image)
{
    for (int id = 0; id < TS_CPES; id++) {
        char **words = (char **)rank->cpes[id].registers.ldm;
        for (gsize i = 0; i < g_bytes_get_size(image->cpes[id].ldm) / sizeof *words; i++) {
            gsize offset = (gsize)words[i] - (gsize)cgs->ldms;
            if (offset < TS_CPES * rank->execution->ldm_pitch_bytes)
                words[i] = rank->ldms + offset;
        }
    }
}

void ts_cg_give(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    TsCgs *cgs = cgs_of(rank);
    if (++cgs->own > TS_MOST_OWN_CGS)
        ts_fault(
            self, TS_ERROR_INPUT,
            "looks at its CPEs, or uses a volatile, before it has joined the spawn at %s. --timing-only must "
            "execute such a spawn on every rank, and does so on at most %s; spawn and join for each step",
            rank->spawn.site->site.name, ts_text_count(TS_MOST_OWN_CGS).text);
    ts_spawn_map_ldms(rank);
    ts_spawn_open_cpes(rank);
    const TsLdmImage *image = ts_timing_rank(rank)->ldm;
    if (image == NULL)
        return;
    lay_image(rank, image);
    relocate(rank, cgs, image);
}

void ts_cg_begin_trial(TsProgramRank *rank)
{
    gint64 id = rank->mpe->id;
    gboolean watches =
        ts_timing_of(rank)->cgs->own <= WATCHED_OWN_CGS || id == 0 || id == rank->execution->system.count - 1;
    begin_trial(rank, FALSE, watches ? ts_cg_usual_cpes(rank, (guint)rank->spawns) : 0);
}
