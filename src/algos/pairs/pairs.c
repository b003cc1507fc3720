#include "algos/pairs/pairs.h"

#include <string.h>

#define MOST_OTHERS 256 /* rows in a tile: longer requests make the DMA no faster */
#define SUPERBLOCK 16

typedef struct {
    const TsPairOp *op;
    gint64 own_rows, other_rows;
    TsPairTiles tiles;
} Sizes;

typedef struct {
    TsCpe *cpe;
    const TsPairOp *op;
    int count;
    TsBlock buffers[TS_MAX_OPERANDS];
    TsBlock memory[TS_MAX_OPERANDS],
        tiles[TS_MAX_OPERANDS]; /* what is being worked on, and its copy in LDM */
} Pass;

static gint64 round_down(gint64 rows, gint64 multiple)
{
    return rows < multiple ? rows : rows / multiple * multiple;
}

/* The other rows get a third of the LDM, or less if an own row needs the room. */
TsPairTiles ts_pair_tiles(const TsProblem *problem, gint64 own_rows, gint64 other_rows, TsPairBytes bytes)
{
    gint64 others = CLAMP(problem->ldm_bytes / 3 / MAX(bytes.other, 1), 1, MOST_OTHERS);
    others = MIN(round_down(round_down(others, SUPERBLOCK), 4), MAX(other_rows, 1));
    while (others > 1 && bytes.own + others * (bytes.other + bytes.pair) > problem->ldm_bytes)
        others /= 2;
    gint64 own = (problem->ldm_bytes - others * bytes.other) / MAX(bytes.own + others * bytes.pair, 1);
    return (TsPairTiles){MAX(MIN(round_down(own, 4), ts_share(own_rows, TS_CPES, 0).size), 1), others};
}

TsBlock ts_pair_share(const TsCpe *cpe, TsBlock block, TsSpan rows)
{
    return ts_rows(ts_rows(block, rows), ts_span(ts_share(rows.size, TS_CPES, ts_cpe_id(cpe))));
}

/* What changes in the inner loop and is only read can be fetched a round ahead. */
static gboolean is_doubled(const TsPairOp *op, int i)
{
    return op->cuts[i] != 'o' && op->op.access[i] == 'r';
}

static void reserve(Pass *pass, int i, TsPairTiles tiles)
{
    TsBlock whole = ts_argument(pass->cpe, i);
    char cut = pass->op->cuts[i];
    if (pass->op->op.access[i] != 'i')
        pass->buffers[i] = ts_ldm_reserve(pass->cpe,
                                          cut == 'o'   ? "own rows"
                                          : cut == 'a' ? "other rows"
                                                       : "matrix",
                                          whole.type, cut == 'a' ? tiles.others : tiles.own,
                                          cut == 'm' ? tiles.others : whole.columns.size,
                                          is_doubled(pass->op, i) ? TS_BUFFER_DOUBLE : TS_BUFFER_SINGLE);
}

static TsBlock fetch(const Pass *pass, int i)
{
    TsBlock memory = pass->memory[i];
    if (pass->op->op.access[i] == 'i')
        return memory;
    if (pass->op->op.access[i] == 'w')
        return ts_corner(pass->buffers[i], memory.rows.size, memory.columns.size);
    if (pass->op->cuts[i] == 'a')
        return ts_dma_broadcast(pass->cpe, ts_cpe_group(pass->cpe, 1, TS_CPES), pass->buffers[i], memory);
    return ts_dma_get(pass->cpe, pass->buffers[i], memory);
}

/* The operands that are cut as `cut`. */
static void load(Pass *pass, char cut, TsSpan own, TsSpan others)
{
    for (int i = 0; i < pass->count; i++) {
        if (pass->op->cuts[i] != cut)
            continue;
        TsBlock whole = ts_argument(pass->cpe, i);
        pass->memory[i] = cut == 'a' ? ts_rows(whole, others) : ts_pair_share(pass->cpe, whole, own);
        if (cut == 'm')
            pass->memory[i] = ts_columns(pass->memory[i], others);
        pass->tiles[i] = fetch(pass, i);
    }
}

static void store(const Pass *pass, char cut)
{
    for (int i = 0; i < pass->count; i++)
        if (pass->op->cuts[i] == cut && strchr("wu", pass->op->op.access[i]) != NULL)
            ts_dma_put(pass->cpe, pass->memory[i], pass->tiles[i]);
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    Pass pass = {cpe, sizes->op, (int)strlen(sizes->op->cuts)};
    for (int i = 0; i < pass.count; i++)
        reserve(&pass, i, sizes->tiles);
    ts_cpe_arithmetic(cpe, pass.op->arithmetic);

    TS_FOR_TILES (cpe, own, sizes->own_rows, TS_CPES * sizes->tiles.own) {
        load(&pass, 'o', own, own);
        TS_FOR_TILES (cpe, others, sizes->other_rows, sizes->tiles.others) {
            load(&pass, 'a', own, others);
            load(&pass, 'm', own, others);
            if (ts_cpe_id(cpe) < own.size)
                ts_compute_blocks(cpe, &pass.op->op, pass.tiles);
            store(&pass, 'm');
        }
        store(&pass, 'o');
    }
}

static Sizes size_up(const TsProblem *problem, const TsPairOp *op, const TsArray *operands)
{
    Sizes sizes = {op, .other_rows = 1};
    TsPairBytes bytes = {0};
    for (int i = 0; op->cuts[i] != '\0'; i++) {
        gint64 value_bytes = op->op.access[i] == 'i'
                                 ? 0
                                 : ts_charged_bytes(problem, operands[i].type) * (1 + is_doubled(op, i));
        if (op->cuts[i] == 'o') {
            sizes.own_rows = operands[i].rows;
            bytes.own += value_bytes * operands[i].columns;
        } else if (op->cuts[i] == 'a') {
            sizes.other_rows = operands[i].rows;
            bytes.other += value_bytes * operands[i].columns;
        } else {
            sizes.other_rows = operands[i].columns;
            bytes.pair += value_bytes;
        }
    }
    sizes.tiles = ts_pair_tiles(problem, sizes.own_rows, sizes.other_rows, bytes);
    return sizes;
}

/* Recordings are told apart by their kernel's address, so each operation keeps one kernel for good. */
static const TsKernel *kernel_of(const TsPairOp *op)
{
    static GSList *kernels;
    for (const GSList *known = kernels; known != NULL; known = known->next)
        if (((const TsKernel *)known->data)->shortcut == &op->op)
            return known->data;
    kernels =
        g_slist_prepend(kernels, g_memdup2(&(TsKernel){op->op.name, program, &op->op}, sizeof(TsKernel)));
    return kernels->data;
}

void ts_pairs_run(TsRank *rank, const TsProblem *problem, const TsPairOp *op, const double *scalars,
                  const TsArray *operands)
{
    Sizes sizes = size_up(problem, op, operands);
    if (sizes.own_rows == 0 || sizes.other_rows == 0)
        return;
    TsLaunch launch = {kernel_of(op), TS_SIZES(sizes)};
    memcpy(launch.arrays, operands, strlen(op->cuts) * sizeof *operands);
    if (scalars != NULL)
        memcpy(launch.scalars, scalars, sizeof launch.scalars);
    ts_run(rank, &launch);
}
