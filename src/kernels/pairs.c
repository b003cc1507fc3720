/* The mesh kernel between all pairs of rows: its tiles, its program, and its launch. */
#include <string.h>

#include <taihusim/pairs.h>

#define MOST_OTHERS 256 /* rows in a tile: longer requests make the DMA no faster */
#define SUPERBLOCK 16
#define REGISTER_BLOCK 4
#define SLICE_BYTES 256 /* the shortest request with which the DMA is near its peak */

/* A TsPairOp in the terms of taihusim.h. */
typedef struct {
    const TsPairOp *pair_op;
    int count; /* of operands */
    char access[TS_MAX_OPERANDS + 1], finish_access[TS_MAX_OPERANDS + 1];
    TsOp op, finish;
    TsKernel kernel;
} Kernel;

typedef struct {
    const Kernel *kernel;
    gint64 own_rows, other_rows;
    TsPairTiles tiles;
    gint64 d, slice; /* the columns of the sliced operands, and how many are in LDM at a time */
} Sizes;

typedef struct {
    TsCpe *cpe;
    const Sizes *sizes;
    const TsPairOperand *operands;
    int count;
    TsBlock buffers[TS_MAX_OPERANDS];
    TsBlock memory[TS_MAX_OPERANDS]; /* what is being worked on */
    TsBlock tiles[TS_MAX_OPERANDS];  /* its copy in LDM */
    TsSpan own, others, dimensions;  /* where the loops are */
    TsBlock sum_buffer;              /* for add_slice */
} Pass;

static gint64 round_down(gint64 rows, gint64 multiple)
{
    return rows < multiple ? rows : rows / multiple * multiple;
}

gint64 ts_pair_slice(const TsProblem *problem, gint64 d, TsPairBytes bytes)
{
    const gint64 fewest_slices_in_ldm = 32;
    if (REGISTER_BLOCK * (bytes.own + bytes.other + REGISTER_BLOCK * bytes.pair) <= problem->ldm_bytes)
        return d;
    gint64 slice_bytes = MIN(SLICE_BYTES, problem->ldm_bytes / fewest_slices_in_ldm);
    return MIN(MAX(slice_bytes / ts_charged_bytes(problem, problem->real), 1), d);
}

/* The other rows get a third of the LDM, or less if an own row needs the room. */
TsPairTiles ts_pair_tiles(const TsProblem *problem, gint64 own_rows, gint64 other_rows, TsPairBytes bytes)
{
    gint64 others = CLAMP(problem->ldm_bytes / 3 / MAX(bytes.other, 1), 1, MOST_OTHERS);
    others = MIN(round_down(round_down(others, SUPERBLOCK), REGISTER_BLOCK), MAX(other_rows, 1));
    while (others > 1 && bytes.own + others * (bytes.other + bytes.pair) > problem->ldm_bytes)
        others /= 2;
    gint64 own = (problem->ldm_bytes - others * bytes.other) / MAX(bytes.own + others * bytes.pair, 1);
    return (TsPairTiles){MAX(MIN(round_down(own, REGISTER_BLOCK), ts_share(own_rows, TS_CPES, 0).size), 1),
                         others};
}

TsBlock ts_pair_share(const TsCpe *cpe, TsBlock block, TsSpan rows)
{
    return ts_rows(ts_rows(block, rows), ts_span(ts_share(rows.size, TS_CPES, ts_cpe_id(cpe))));
}

/* ---- The program ---- */

/* Whether the slices of two rows are added up before the operation sees them. */
static gboolean adds_slices(const Sizes *sizes)
{
    return sizes->slice < sizes->d && sizes->kernel->pair_op->add_slice != NULL;
}

/* What changes in the inner loop and is only read can be fetched a round ahead. When slices are added up, the
 * room is better spent on more other rows, as the own rows are read again for each tile of those. */
static gboolean is_doubled(const Sizes *sizes, const TsPairOperand *operand)
{
    return operand->cut != TS_PAIR_OWN && operand->access == TS_PAIR_READ && !adds_slices(sizes);
}

static void reserve(Pass *pass, int i)
{
    const TsPairOperand *operand = &pass->operands[i];
    const Sizes *sizes = pass->sizes;
    if (operand->access == TS_PAIR_NUMBERS)
        return;
    TsBlock whole = ts_argument(pass->cpe, i);
    gint64 rows = operand->cut == TS_PAIR_OTHERS ? sizes->tiles.others : sizes->tiles.own;
    gint64 columns = operand->sliced ? sizes->slice : whole.columns.size;
    if (operand->cut == TS_PAIR_MATRIX)
        columns = sizes->tiles.others;
    pass->buffers[i] = ts_ldm_reserve(pass->cpe, operand->name, whole.type, rows, columns,
                                      is_doubled(sizes, operand) ? TS_BUFFER_DOUBLE : TS_BUFFER_SINGLE);
}

/* The part of operand i that the loops are at. */
static TsBlock locate(const Pass *pass, int i)
{
    const TsPairOperand *operand = &pass->operands[i];
    TsBlock block = ts_argument(pass->cpe, i);
    if (operand->cut == TS_PAIR_OTHERS)
        block = ts_rows(block, pass->others);
    else
        block = ts_pair_share(pass->cpe, block, pass->own);
    if (operand->cut == TS_PAIR_MATRIX)
        block = ts_columns(block, pass->others);
    if (operand->sliced)
        block = ts_columns(block, pass->dimensions);
    return block;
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

typedef enum {
    WHOLE = 1,
    SLICED = 2
} Kinds;

static gboolean is_among(const TsPairOperand *operand, TsPairCut cut, Kinds kinds)
{
    return operand->cut == cut && (kinds & (operand->sliced ? SLICED : WHOLE)) != 0;
}

static void load(Pass *pass, TsPairCut cut, Kinds kinds)
{
    for (int i = 0; i < pass->count; i++) {
        if (is_among(&pass->operands[i], cut, kinds)) {
            pass->memory[i] = locate(pass, i);
            pass->tiles[i] = fetch(pass, i);
        }
    }
}

static void store(const Pass *pass, TsPairCut cut, Kinds kinds)
{
    for (int i = 0; i < pass->count; i++) {
        const TsPairOperand *operand = &pass->operands[i];
        if (is_among(operand, cut, kinds) &&
            (operand->access == TS_PAIR_WRITTEN || operand->access == TS_PAIR_UPDATED))
            ts_dma_put(pass->cpe, pass->memory[i], pass->tiles[i]);
    }
}

static void compute(const Pass *pass, const TsOp *op, const TsBlock *operands)
{
    if (ts_cpe_id(pass->cpe) < pass->own.size)
        ts_compute_blocks(pass->cpe, op, operands);
}

/* All the other rows pass each slice of the own rows. Short rows are one slice. */
static void pass_by_slices(Pass *pass)
{
    const Sizes *sizes = pass->sizes;
    TS_FOR_TILES (pass->cpe, dimensions, sizes->d, sizes->slice) {
        pass->dimensions = dimensions;
        load(pass, TS_PAIR_OWN, SLICED);
        TS_FOR_TILES (pass->cpe, others, sizes->other_rows, sizes->tiles.others) {
            pass->others = others;
            load(pass, TS_PAIR_OTHERS, WHOLE | SLICED);
            load(pass, TS_PAIR_MATRIX, WHOLE);
            compute(pass, &sizes->kernel->op, pass->tiles);
            store(pass, TS_PAIR_MATRIX, WHOLE);
        }
        store(pass, TS_PAIR_OWN, SLICED);
    }
}

static int sliced_operand(const Pass *pass, TsPairCut cut)
{
    for (int i = 0; i < pass->count; i++)
        if (is_among(&pass->operands[i], cut, SLICED))
            return i;
    ts_fail(TS_ERROR_FAILED, "pair operation '%s' has add_slice, and so needs sliced own rows and other rows",
            pass->sizes->kernel->op.name);
}

/* Adds up the slices of the current two tiles, and leaves the operands as `finish` is to see them. */
static void add_slices(Pass *pass)
{
    const Sizes *sizes = pass->sizes;
    int own = sliced_operand(pass, TS_PAIR_OWN), others = sliced_operand(pass, TS_PAIR_OTHERS);
    gint64 own_rows = ts_share(pass->own.size, TS_CPES, ts_cpe_id(pass->cpe)).size;
    TsBlock sums = ts_corner(pass->sum_buffer, own_rows, pass->others.size);
    compute(pass, &ts_op_clear, (TsBlock[TS_MAX_OPERANDS]){sums});
    TS_FOR_TILES (pass->cpe, dimensions, sizes->d, sizes->slice) {
        pass->dimensions = dimensions;
        load(pass, TS_PAIR_OWN, SLICED);
        load(pass, TS_PAIR_OTHERS, SLICED);
        compute(pass, sizes->kernel->pair_op->add_slice,
                (TsBlock[TS_MAX_OPERANDS]){pass->tiles[own], pass->tiles[others], sums});
    }
    pass->dimensions = ts_span((TsRange){0, 0});
    pass->tiles[own] = locate(pass, own);
    pass->tiles[others] = locate(pass, others);
    pass->tiles[pass->count] = sums;
}

static void pass_adding_slices(Pass *pass)
{
    const Sizes *sizes = pass->sizes;
    TS_FOR_TILES (pass->cpe, others, sizes->other_rows, sizes->tiles.others) {
        pass->others = others;
        add_slices(pass);
        load(pass, TS_PAIR_OTHERS, WHOLE);
        load(pass, TS_PAIR_MATRIX, WHOLE);
        compute(pass, &sizes->kernel->finish, pass->tiles);
        store(pass, TS_PAIR_MATRIX, WHOLE);
    }
}

static void program(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    const Kernel *kernel = sizes->kernel;
    Pass pass = {.cpe = cpe, .sizes = sizes, .operands = kernel->pair_op->operands, .count = kernel->count};
    for (int i = 0; i < pass.count; i++)
        reserve(&pass, i);
    if (adds_slices(sizes))
        pass.sum_buffer = ts_ldm_reserve(cpe, "partial sums", TS_WIDE, sizes->tiles.own, sizes->tiles.others,
                                         TS_BUFFER_SINGLE);
    ts_cpe_arithmetic(cpe, kernel->pair_op->arithmetic);

    TS_FOR_TILES (cpe, own, sizes->own_rows, TS_CPES * sizes->tiles.own) {
        pass.own = own;
        load(&pass, TS_PAIR_OWN, WHOLE);
        if (adds_slices(sizes))
            pass_adding_slices(&pass);
        else
            pass_by_slices(&pass);
        store(&pass, TS_PAIR_OWN, WHOLE);
    }
}

/* ---- Launching ---- */

/* Of LDM, with sizes->slice dimensions at a time. */
static TsPairBytes count_bytes(const TsProblem *problem, const Sizes *sizes, const TsArray *arrays)
{
    TsPairBytes bytes = {0};
    for (int i = 0; i < sizes->kernel->count; i++) {
        const TsPairOperand *operand = &sizes->kernel->pair_op->operands[i];
        if (operand->access == TS_PAIR_NUMBERS)
            continue;
        gint64 value_bytes = ts_charged_bytes(problem, arrays[i].type) * (1 + is_doubled(sizes, operand));
        gint64 columns = operand->sliced ? sizes->slice : arrays[i].columns;
        if (operand->cut == TS_PAIR_OWN)
            bytes.own += value_bytes * columns;
        else if (operand->cut == TS_PAIR_OTHERS)
            bytes.other += value_bytes * columns;
        else
            bytes.pair += value_bytes;
    }
    if (adds_slices(sizes))
        bytes.pair += ts_charged_bytes(problem, TS_WIDE);
    return bytes;
}

static Sizes size_up(const TsProblem *problem, const Kernel *kernel, const TsArray *arrays)
{
    Sizes sizes = {.kernel = kernel, .other_rows = 1, .d = 1, .slice = 1};
    for (int i = 0; i < kernel->count; i++) {
        const TsPairOperand *operand = &kernel->pair_op->operands[i];
        if (operand->cut == TS_PAIR_OWN)
            sizes.own_rows = arrays[i].rows;
        else if (operand->cut == TS_PAIR_OTHERS)
            sizes.other_rows = arrays[i].rows;
        else
            sizes.other_rows = arrays[i].columns;
        if (operand->sliced)
            sizes.d = sizes.slice = arrays[i].columns;
    }
    sizes.slice = ts_pair_slice(problem, sizes.d, count_bytes(problem, &sizes, arrays));
    sizes.tiles =
        ts_pair_tiles(problem, sizes.own_rows, sizes.other_rows, count_bytes(problem, &sizes, arrays));
    return sizes;
}

static void describe_access(Kernel *kernel)
{
    const TsPairOp *op = kernel->pair_op;
    for (; kernel->count < TS_MAX_OPERANDS && op->operands[kernel->count].name != NULL; kernel->count++) {
        const TsPairOperand *operand = &op->operands[kernel->count];
        kernel->access[kernel->count] = (char)operand->access;
        kernel->finish_access[kernel->count] = (char)(operand->sliced ? TS_PAIR_NUMBERS : operand->access);
    }
    if (op->add_slice == NULL)
        return;
    if (op->finish == NULL || kernel->count == TS_MAX_OPERANDS)
        ts_fail(TS_ERROR_FAILED,
                "pair operation '%s' has add_slice, and so needs finish and at most %d operands", op->name,
                TS_MAX_OPERANDS - 1);
    kernel->finish_access[kernel->count] = TS_PAIR_READ;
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
    describe_access(kernel);
    kernel->op = (TsOp){.name = op->name, .cost = op->cost, .run = op->run, .access = kernel->access};
    kernel->finish =
        (TsOp){.name = op->name, .cost = op->cost, .run = op->finish, .access = kernel->finish_access};
    kernel->kernel = (TsKernel){.name = op->name, .program = program, .shortcut = &kernel->op};
    kernels = g_slist_prepend(kernels, kernel);
    return kernel;
}

void ts_pairs_run(TsRank *rank, const TsProblem *problem, TsPlace place, const TsPairOp *op,
                  const double *scalars, const TsArray *operands)
{
    const Kernel *kernel = kernel_of(op);
    Sizes sizes = size_up(problem, kernel, operands);
    if (sizes.own_rows == 0 || sizes.other_rows == 0)
        return;
    if (place == TS_ON_MPE) {
        ts_apply_arrays(rank, TS_ON_MPE, &kernel->op, operands, scalars);
        return;
    }
    TsLaunch launch = {.kernel = &kernel->kernel, TS_SIZES(sizes)};
    memcpy(launch.arrays, operands, kernel->count * sizeof *operands);
    if (scalars != NULL)
        memcpy(launch.scalars, scalars, sizeof launch.scalars);
    ts_run(rank, &launch);
}
