/* Arithmetic on whole arrays in main memory, by the MPE or by a mesh kernel that streams them through LDM. */
#include <math.h>
#include <string.h>

#include <taihusim/estimate.h>

#include "machine/network/mpe-log.h"
#include "replay/check/fences.h"
#include "replay/check/findings.h"
#include "replay/check/in-flight.h"
#include "replay/cost.h"
#include "replay/launch.h"
#include "replay/recorder.h"

/* Recorded programs have no cache. The MPE's would not keep more than this, and would then be far slower. */
#define MOST_BYTES_ON_MPE (256 << 10)

static void spend(TsRank *rank, double seconds)
{
    ts_mpe_spend(rank->mpe, TS_TIME_COMPUTE, seconds * rank->mpe->slowdown);
    ts_kernel_keep_up(rank);
}

void ts_mpe_work(TsRank *rank, TsCost cost)
{
    double cycles = ts_cost_cycles(&rank->session->problem, TS_ARITHMETIC_VECTOR, cost);
    if (cycles > 0)
        ts_cost_note_origin(rank->session, __builtin_return_address(0), "serial work", cycles);
    spend(rank, cycles / rank->mpe->clock_hz);
}

double ts_apply_bytes(const TsProblem *problem, const TsOp *op, const TsArray *operands)
{
    double bytes = 0;
    for (int i = 0; op->access[i] != '\0'; i++)
        if (op->access[i] != 'i')
            bytes += (op->access[i] == 'u' ? 2.0 : 1.0) * ts_array_charged_bytes(problem, &operands[i]);
    return bytes;
}

static double cycles_of(const TsProblem *problem, const TsOp *op, const TsArray *operands)
{
    return ts_cost_cycles(problem, TS_ARITHMETIC_VECTOR, op->cost(operands));
}

/* The MPE is held back by its arithmetic or by memory. A copy reads and writes each byte. */
static double mpe_s(const TsProblem *problem, const TsOp *op, const TsArray *operands, double clock_hz,
                    double copy_bandwidth)
{
    return fmax(cycles_of(problem, op, operands) / clock_hz,
                ts_apply_bytes(problem, op, operands) / (2 * copy_bandwidth));
}

gboolean ts_apply_repays_launch(const TsProblem *problem, const TsOp *op, const TsArray *operands,
                                double launch_s)
{
    const TsMachine *machine = &ts_session_of(problem)->system.machine;
    double requests_s = TS_CPES * (strlen(op->access) + 1) * machine->dma_request_gap_s;
    double bytes = ts_apply_bytes(problem, op, operands);
    double cpes_s = launch_s + requests_s + bytes / machine->dma_bandwidth;
    return bytes > MOST_BYTES_ON_MPE ||
           cpes_s < mpe_s(problem, op, operands, machine->mpe_clock_hz, machine->mpe_copy_bandwidth);
}

static gboolean repays_launch(const TsRank *rank, const TsOp *op, const TsArray *operands)
{
    return rank->keep_depth == 0 && rank->flight == NULL &&
           ts_apply_repays_launch(&rank->session->problem, op, operands, ts_launch_overhead_s(rank));
}

static void run_checked(TsRank *rank, const TsOp *op, const TsLaunch *launch)
{
    g_autofree char *use = g_strdup_printf("'%s' on the MPE", op->name);
    for (int i = 0; op->access[i] != '\0'; i++)
        if (op->access[i] != 'i')
            ts_in_flight_use(rank, ts_array_region(&launch->arrays[i]), op->access[i] != 'r', use);
    TsOverrun overrun = ts_run_fenced(rank->session, op, launch->arrays, launch->scalars);
    if (overrun.how != NULL)
        ts_finding(rank->session, use, overrun.how, "rank %s: %s %s its operand %d; %s",
                   ts_text_count(rank->mpe->id).text, use, overrun.how, overrun.operand + 1, overrun.remedy);
}

static void apply_on_mpe(TsRank *rank, const TsOp *op, const TsLaunch *launch)
{
    if (rank->session->shared->priced != NULL && launch->arrays->rows * launch->arrays->columns > 0)
        ts_cost_note_origin(rank->session, op, op->name,
                            cycles_of(&rank->session->problem, op, launch->arrays));
    double seconds =
        mpe_s(&rank->session->problem, op, launch->arrays, rank->mpe->clock_hz, rank->mpe->copy_bandwidth);
    if (rank->session->check)
        run_checked(rank, op, launch);
    else if (ts_rank_has_data(rank))
        op->run(launch->arrays, launch->scalars);
    ts_mpe_log_operation(rank->mpe, op->name);
    spend(rank, seconds);
}

/* ---- The streaming kernel ---- */

typedef struct {
    const TsOp *op;
    int count;
    TsBlock memory[TS_MAX_OPERANDS], buffers[TS_MAX_OPERANDS];
    gboolean wide[TS_MAX_OPERANDS]; /* it is cut by columns as well as by rows */
} Stream;

static void stream_tile(TsCpe *cpe, const Stream *stream, TsSpan rows, TsSpan columns)
{
    TsBlock memory[TS_MAX_OPERANDS] = {0}, operands[TS_MAX_OPERANDS] = {0};
    const char *access = stream->op->access;
    for (int i = 0; i < stream->count; i++) {
        if (access[i] == 't') {
            operands[i] = stream->buffers[i];
            continue;
        }
        memory[i] = ts_rows(stream->memory[i], rows);
        if (stream->wide[i])
            memory[i] = ts_columns(memory[i], columns);
        operands[i] = access[i] == 'i'   ? memory[i]
                      : access[i] == 'w' ? ts_corner(stream->buffers[i], rows.size, memory[i].columns.size)
                                         : ts_dma_get(cpe, stream->buffers[i], memory[i]);
    }
    ts_compute_blocks(cpe, stream->op, operands);
    for (int i = 0; i < stream->count; i++)
        if (access[i] == 'w' || access[i] == 'u')
            ts_dma_put(cpe, memory[i], operands[i]);
}

static void stream_program(TsCpe *cpe, gconstpointer sizes)
{
    Stream stream = {*(const TsOp *const *)sizes};
    stream.count = (int)strlen(stream.op->access);
    const char *access = stream.op->access;

    /* The CPEs share the rows, and the columns too if the rows are few. */
    TsBlock lead = ts_argument(cpe, 0);
    int id = ts_cpe_id(cpe), row_parts = TS_CPES;
    while (row_parts > 1 && lead.rows.size < 4 * (gint64)row_parts &&
           lead.columns.size >= 64 * TS_CPES / row_parts)
        row_parts /= 2;
    TsRange rows = ts_share(lead.rows.size, row_parts, id % row_parts);
    TsRange columns = ts_share(lead.columns.size, TS_CPES / row_parts, id / row_parts);

    /* Half of the LDM makes requests long enough for the controller's full rate. */
    gint64 element_bytes = 0;
    for (int i = 0; i < stream.count; i++)
        element_bytes += ts_charged_bytes(&cpe->session->problem, ts_argument(cpe, i).type);
    gint64 elements = MAX(cpe->session->problem.ldm_bytes / 2 / MAX(element_bytes, 1) / 32 * 32, 1);
    gint64 column_tile = CLAMP(columns.size, 1, elements), row_tile = MIN(elements / column_tile, rows.size);

    for (int i = 0; i < stream.count; i++) {
        TsBlock whole = ts_argument(cpe, i);
        stream.wide[i] = whole.columns.size == lead.columns.size;
        if (access[i] == 't') {
            stream.buffers[i] = ts_ldm_reserve(cpe, "total", TS_WIDE, 1, 1, TS_BUFFER_REGISTER);
            if (id == 0)
                ts_dma_get(cpe, stream.buffers[i], whole);
            else
                ts_compute(cpe, &ts_op_clear, stream.buffers[i]);
            continue;
        }
        stream.memory[i] =
            ts_rows(stream.wide[i] ? ts_columns(whole, ts_span(columns)) : whole, ts_span(rows));
        if (access[i] != 'i')
            stream.buffers[i] = ts_ldm_reserve(cpe, "tile", whole.type, row_tile,
                                               stream.wide[i] ? column_tile : 1, TS_BUFFER_SINGLE);
    }

    TS_FOR_TILES (cpe, some_rows, rows.size, row_tile)
        TS_FOR_TILES (cpe, some_columns, columns.size, column_tile)
            stream_tile(cpe, &stream, some_rows, some_columns);

    for (int i = 0; i < stream.count; i++) {
        if (access[i] != 't')
            continue;
        ts_mesh_reduce(cpe, ts_cpe_group(cpe, 1, TS_CPES), &ts_op_add, stream.buffers[i]);
        if (id == 0)
            ts_dma_put(cpe, ts_argument(cpe, i), stream.buffers[i]);
    }
}

/* The operation is its own shortcut: one call in place of one for each tile. */
static const TsKernel *kernel_for(const TsSession *session, const TsOp *op)
{
    GHashTable *kernels = session->shared->streams;
    TsKernel *kernel = g_hash_table_lookup(kernels, op);
    if (kernel == NULL) {
        kernel = g_new(TsKernel, 1);
        *kernel = (TsKernel){op->name, stream_program, op};
        g_hash_table_insert(kernels, (gpointer)op, kernel);
    }
    return kernel;
}

void ts_apply_arrays(TsRank *rank, TsPlace place, const TsOp *op, const TsArray *operands,
                     const double *scalars)
{
    TsLaunch launch = {NULL, TS_SIZES(op)};
    memcpy(launch.arrays, operands, strlen(op->access) * sizeof *operands);
    if (scalars != NULL)
        memcpy(launch.scalars, scalars, sizeof launch.scalars);

    if (place == TS_ON_CPES || (place == TS_ON_EITHER && repays_launch(rank, op, launch.arrays))) {
        launch.kernel = kernel_for(rank->session, op);
        ts_run(rank, &launch);
    } else {
        apply_on_mpe(rank, op, &launch);
    }
}
