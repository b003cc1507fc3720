/* The mesh kernel between all pairs of rows: its tiles, its program, and its launch. */
#include <string.h>

#include <taihusim/pairs.h>

#define MOST_OTHERS 256 /* rows in a tile: longer requests make the DMA no faster */
#define SUPERBLOCK 16

/* A TsPairOp in the terms of taihusim.h. */
typedef struct {
    const TsPairOp *pair_op;
    int count; /* of operands */
    char access[TS_MAX_OPERANDS + 1];
    TsOp op;
    TsKernel kernel;
} Kernel;

typedef struct {
    const Kernel *kernel;
    gint64 own_rows, other_rows;
    TsPairTiles tiles;
} Sizes;

typedef struct {
    TsCpe *cpe;
    const TsPairOperand *operands;
    int count;
    TsBlock buffers[TS_MAX_OPERANDS];
    TsBlock memory[TS_MAX_OPERANDS]; /* what is being worked on */
    TsBlock tiles[TS_MAX_OPERANDS];  /* its copy in LDM */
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
static gboolean is_doubled(const TsPairOperand *operand)
{
    return operand->cut != TS_PAIR_OWN && operand->access == TS_PAIR_READ;
}

static void reserve(Pass *pass, int i, TsPairTiles tiles)
{
    const TsPairOperand *operand = &pass->operands[i];
    if (operand->access == TS_PAIR_NUMBERS)
        return;
    TsBlock whole = ts_argument(pass->cpe, i);
    gint64 rows = operand->cut == TS_PAIR_OTHERS ? tiles.others : tiles.own;
    gint64 columns = operand->cut == TS_PAIR_MATRIX ? tiles.others : whole.columns.size;
    pass->buffers[i] = ts_ldm_reserve(pass->cpe, operand->name, whole.type, rows, columns,
                                      is_doubled(operand) ? TS_BUFFER_DOUBLE : TS_BUFFER_SINGLE);
}

static TsBlock fetch(const Pass *pass, int i)
{
    const TsPairOperand *operand = &pass->operands[i];
    TsBlock memory = pass->memory[i];
    if (operand->access == TS_PAIR_NUMBERS)
        return memory;
    if (operand->access == TS_PAIR_WRITTEN)
        return ts_corner(pass->buffers[i], memory.rows.size, memory.columns.size);
    if (operand->cut == TS_PAIR_OTHERS)
        return ts_dma_broadcast(pass->cpe, ts_cpe_group(pass->cpe, 1, TS_CPES), pass->buffers[i], memory);
    return ts_dma_get(pass->cpe, pass->buffers[i], memory);
}

/* The operands that are cut as `cut`. */
static void load(Pass *pass, TsPairCut cut, TsSpan own, TsSpan others)
{
    for (int i = 0; i < pass->count; i++) {
        if (pass->operands[i].cut != cut)
            continue;
        TsBlock whole = ts_argument(pass->cpe, i);
        if (cut == TS_PAIR_OTHERS)
            pass->memory[i] = ts_rows(whole, others);
        else
            pass->memory[i] = ts_pair_share(pass->cpe, whole, own);
        if (cut == TS_PAIR_MATRIX)
            pass->memory[i] = ts_columns(pass->memory[i], others);
        pass->tiles[i] = fetch(pass, i);
    }
}

static void store(const Pass *pass, TsPairCut cut)
{
    for (int i = 0; i < pass->count; i++) {
        const TsPairOperand *operand = &pass->operands[i];
        if (operand->cut == cut && (operand->access == TS_PAIR_WRITTEN || operand->access == TS_PAIR_UPDATED))
            ts_dma_put(pass->cpe, pass->memory[i], pass->tiles[i]);
    }
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    const Kernel *kernel = sizes->kernel;
    Pass pass = {.cpe = cpe, .operands = kernel->pair_op->operands, .count = kernel->count};
    for (int i = 0; i < pass.count; i++)
        reserve(&pass, i, sizes->tiles);
    ts_cpe_arithmetic(cpe, kernel->pair_op->arithmetic);

    TS_FOR_TILES (cpe, own, sizes->own_rows, TS_CPES * sizes->tiles.own) {
        load(&pass, TS_PAIR_OWN, own, own);
        TS_FOR_TILES (cpe, others, sizes->other_rows, sizes->tiles.others) {
            load(&pass, TS_PAIR_OTHERS, own, others);
            load(&pass, TS_PAIR_MATRIX, own, others);
            if (ts_cpe_id(cpe) < own.size)
                ts_compute_blocks(cpe, &kernel->op, pass.tiles);
            store(&pass, TS_PAIR_MATRIX);
        }
        store(&pass, TS_PAIR_OWN);
    }
}

static Sizes size_up(const TsProblem *problem, const Kernel *kernel, const TsArray *arrays)
{
    Sizes sizes = {.kernel = kernel, .other_rows = 1};
    TsPairBytes bytes = {0};
    for (int i = 0; i < kernel->count; i++) {
        const TsPairOperand *operand = &kernel->pair_op->operands[i];
        gint64 value_bytes = 0;
        if (operand->access != TS_PAIR_NUMBERS)
            value_bytes = ts_charged_bytes(problem, arrays[i].type) * (1 + is_doubled(operand));
        switch (operand->cut) {
        case TS_PAIR_OWN:
            sizes.own_rows = arrays[i].rows;
            bytes.own += value_bytes * arrays[i].columns;
            break;
        case TS_PAIR_OTHERS:
            sizes.other_rows = arrays[i].rows;
            bytes.other += value_bytes * arrays[i].columns;
            break;
        case TS_PAIR_MATRIX:
            sizes.other_rows = arrays[i].columns;
            bytes.pair += value_bytes;
            break;
        }
    }
    sizes.tiles = ts_pair_tiles(problem, sizes.own_rows, sizes.other_rows, bytes);
    return sizes;
}

/* Recordings are told apart by their kernel's address, so each operation keeps one kernel for good. */
static const Kernel *kernel_of(const TsPairOp *op)
{
    static GSList *kernels;
    for (const GSList *known = kernels; known != NULL; known = known->next)
        if (((const Kernel *)known->data)->pair_op == op)
            return known->data;

    Kernel *kernel = g_new0(Kernel, 1);
    kernel->pair_op = op;
    for (; kernel->count < TS_MAX_OPERANDS && op->operands[kernel->count].name != NULL; kernel->count++)
        kernel->access[kernel->count] = (char)op->operands[kernel->count].access;
    kernel->op = (TsOp){.name = op->name, .cost = op->cost, .run = op->run, .access = kernel->access};
    kernel->kernel = (TsKernel){.name = op->name, .program = program, .shortcut = &kernel->op};
    kernels = g_slist_prepend(kernels, kernel);
    return kernel;
}

void ts_pairs_run(TsRank *rank, const TsProblem *problem, const TsPairOp *op, const double *scalars,
                  const TsArray *operands)
{
    const Kernel *kernel = kernel_of(op);
    Sizes sizes = size_up(problem, kernel, operands);
    if (sizes.own_rows == 0 || sizes.other_rows == 0)
        return;
    TsLaunch launch = {.kernel = &kernel->kernel, TS_SIZES(sizes)};
    memcpy(launch.arrays, operands, kernel->count * sizeof *operands);
    if (scalars != NULL)
        memcpy(launch.scalars, scalars, sizeof launch.scalars);
    ts_run(rank, &launch);
}
