/* libtaihusim: write an algorithm as a program for one core group (CG) of a simulated Sunway TaihuLight.
 *
 * Each CG runs one rank. A rank issues steps: it launches mesh kernels on its 64 CPEs, works on its MPE, and
 * sends MPI messages. A step does its work and charges its time from the same sizes. In a run by shape every
 * array's `data` is NULL and the steps only charge. docs/plugins.md is the guide to this header.
 *
 * A step that is misused ends the run with a message; steps return no errors. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define TS_API __attribute__((visibility("default")))

/* ---- Errors. The codes are the program's exit statuses. ---- */

#define TS_ERROR (ts_error_quark())
TS_API GQuark ts_error_quark(void);

typedef enum {
    TS_ERROR_FAILED = 1, /* failed while running */
    TS_ERROR_INPUT = 2,  /* bad usage, data or platform */
    TS_ERROR_FIT = 3,    /* the job does not fit the simulated machine */
} TsError;

/* ---- Arrays ---- */

typedef enum {
    TS_F32,  /* float */
    TS_F64,  /* double */
    TS_I32,  /* gint32 */
    TS_WIDE, /* TsWide; charged as one value of the job's precision */
    TS_BEST, /* TsBest; charged as one value and a 32-bit index */
} TsType;

/* A sum of about 106 bits, so that the order of its terms does not show in the rounded result. */
typedef struct {
    double high, low;
} TsWide;

/* A candidate in a search for the least value. Ties go to the lowest index; an index of -1 is no candidate.
 */
typedef struct {
    double value;
    gint64 index;
} TsBest;

/* A view of a row-major matrix. It does not own its data. */
typedef struct {
    gpointer data; /* NULL in a run by shape */
    TsType type;
    gint64 rows, columns;
    gint64 stride;    /* elements from one row to the next */
    gint64 first_row; /* of this view, in the array that it was cut from */
} TsArray;

/* The indices first .. first + size - 1. */
typedef struct {
    gint64 first, size;
} TsRange;

/* Part `part` of 0 .. total - 1 cut into `parts`. Shares differ by at most one; the first are the larger. */
TS_API TsRange ts_share(gint64 total, gint64 parts, gint64 part);

TS_API TsArray ts_array_rows(TsArray array, TsRange rows);
TS_API TsArray ts_array_columns(TsArray array, TsRange columns);
/* The elements of a packed array from `offset` on, seen as rows x columns. */
TS_API TsArray ts_array_reshape(TsArray array, gint64 offset, gint64 rows, gint64 columns);
TS_API gpointer ts_array_at(const TsArray *array, gint64 row, gint64 column);
/* One element of any type as a double (of a TsBest, its value). Inner loops should use ts_array_at(). */
TS_API double ts_array_get(const TsArray *array, gint64 row, gint64 column);
TS_API void ts_array_set(const TsArray *array, gint64 row, gint64 column, double value);

static inline void ts_wide_add(TsWide *sum, double term)
{
    double high = sum->high + term;
    double taken = high - sum->high;
    sum->low += (sum->high - (high - taken)) + (term - taken);
    sum->high = high;
}

/* ---- Random numbers, by counter: the same whichever rank asks, and in whatever order. ---- */

/* Uniform in (0, 1). */
TS_API double ts_random(guint64 seed, guint64 stream, guint64 index);

/* ---- Arithmetic ---- */

#define TS_MESH_SIDE 8
#define TS_CPES 64
#define TS_MAX_OPERANDS 8
#define TS_MAX_SCALARS 4

/* How a program's inner loops are compiled. */
typedef enum {
    TS_ARITHMETIC_SCALAR,
    TS_ARITHMETIC_VECTOR,  /* a vector at a time, with one accumulator */
    TS_ARITHMETIC_BLOCKED, /* 4 x 4 accumulators in registers */
} TsArithmetic;

/* Operation counts. The platform turns them into cycles. */
typedef struct {
    double rows, columns, length; /* rows x columns distances or dot products, of `length` terms each */
    double streamed;              /* values loaded, combined and stored, independently of each other */
    double divided;               /* divisions and roots that wait for their result */
    double cycles;                /* anything else */
} TsCost;

/* Arithmetic on a few arrays. */
typedef struct {
    const char *name;
    TsCost (*cost)(const TsArray *operands); /* sees shapes only */
    void (*run)(const TsArray *operands, const double *scalars);
    /* A letter for each operand: r is read, w is written, u is updated, t is a 1 x 1 TS_WIDE total that is
     * added to, i lends its row numbers only. */
    const char *access;
} TsOp;

/* Distances are squared and Euclidean, and have the same bits however d is cut. Row j of `centroids` is
 * centroid number first_row + j. */
TS_API extern const TsOp ts_op_clear;         /* (x): zeros, or no candidate */
TS_API extern const TsOp ts_op_copy;          /* (to, from) */
TS_API extern const TsOp ts_op_add;           /* (to, from); `from` may be real when `to` is wide */
TS_API extern const TsOp ts_op_least;         /* (to, from): the better of two TsBest */
TS_API extern const TsOp ts_op_distances;     /* (samples, centroids, wide distances) */
TS_API extern const TsOp ts_op_add_distances; /* the same, added to those there */
TS_API extern const TsOp ts_op_nearest; /* (samples, centroids, best, centroid numbers): improves best */
TS_API extern const TsOp ts_op_pick;    /* (distances, best, centroid numbers): improves best */
TS_API extern const TsOp ts_op_cap;     /* (wide distances, a wide cap for each row) */
TS_API extern const TsOp ts_op_tally;   /* (wide counts, best, centroid numbers): counts the winners */
TS_API extern const TsOp ts_op_mean;    /* (centroids, sums, counts): keeps a centroid of no samples */
TS_API extern const TsOp ts_op_changes; /* (best, earlier best, total): counts the indices that differ */

/* Shortcuts: what a whole mesh kernel amounts to, in one call on the host. All but the last take (samples,
 * centroids, nearest, sums, counts, distances) and ignore the arrays that they do not need. */
TS_API extern const TsOp ts_shortcut_nothing;    /* the kernel only moves what other shortcuts use in place */
TS_API extern const TsOp ts_shortcut_nearest;    /* writes nearest */
TS_API extern const TsOp ts_shortcut_distances;  /* writes distances */
TS_API extern const TsOp ts_shortcut_pick;       /* writes nearest, from distances */
TS_API extern const TsOp ts_shortcut_accumulate; /* adds each sample to the sum and count of its nearest */
TS_API extern const TsOp ts_shortcut_assign;     /* both; of nearest, only the indices are written */
TS_API extern const TsOp ts_shortcut_capped;     /* (samples, centroids, caps, distances): capped distances */

/* ---- Mesh kernels: a program for each CPE ----
 *
 * A program is called once for each CPE to record its steps, and sees shapes but no data. The CPEs then carry
 * the steps out on the data, in the order of simulated time. If the kernel has a shortcut, that does the
 * arithmetic instead and the steps only take their time. --literal ignores shortcuts, and --check tests them.
 */

typedef struct TsCpe TsCpe;

#define TS_MAX_DEPTH 8

/* A range that may move with the loops around it. Only `size` is public. */
typedef struct {
    gint64 size, first, limit, step[TS_MAX_DEPTH];
} TsSpan;

/* A rectangle of main memory or of LDM. Only `rows.size`, `columns.size` and `type` are public. */
typedef struct {
    TsSpan rows, columns;
    TsType type;
    int place, number;
} TsBlock;

/* CPEs as bits, numbered by rows. A group is some rows of the mesh crossed with some columns. */
typedef guint64 TsGroup;

TS_API int ts_cpe_id(const TsCpe *cpe);
/* This CPE's group of `size` CPEs that are `stride` apart; both are powers of two. (1, 8) is its row. */
TS_API TsGroup ts_cpe_group(const TsCpe *cpe, int stride, int size);
/* Applies to the steps that follow. A program starts as TS_ARITHMETIC_VECTOR. */
TS_API void ts_cpe_arithmetic(TsCpe *cpe, TsArithmetic arithmetic);
/* Whether the reductions that follow pay register-overhead, as those of the code that the k-means paper's
 * authors released do. A program starts without. */
TS_API void ts_cpe_released_overheads(TsCpe *cpe, gboolean pays);

/* Array number `index` of the launch, in main memory. */
TS_API TsBlock ts_argument(TsCpe *cpe, int index);

typedef enum {
    TS_BUFFER_SINGLE,
    TS_BUFFER_DOUBLE,   /* twice the space; in a loop, a get into it is issued one round ahead */
    TS_BUFFER_REGISTER, /* at most one bus message long, and takes no LDM */
} TsBuffering;

TS_API TsBlock ts_ldm_reserve(TsCpe *cpe, const char *name, TsType type, gint64 rows, gint64 columns,
                              TsBuffering buffering);

/* Spans count from the block's own first row or column. */
TS_API TsSpan ts_span(TsRange range);
TS_API TsBlock ts_rows(TsBlock block, TsSpan rows);
TS_API TsBlock ts_columns(TsBlock block, TsSpan columns);
TS_API TsBlock ts_corner(TsBlock block, gint64 rows, gint64 columns);

/* A get fills the corner of `buffer` and returns it. */
TS_API TsBlock ts_dma_get(TsCpe *cpe, TsBlock buffer, TsBlock memory);
TS_API void ts_dma_put(TsCpe *cpe, TsBlock memory, TsBlock buffer);
/* One read for the whole group, passed on over the buses. Every member calls it. */
TS_API TsBlock ts_dma_broadcast(TsCpe *cpe, TsGroup group, TsBlock buffer, TsBlock memory);
/* These return at once, and the bytes move when the request completes. Until ts_dma_wait(), which waits for
 * all that this CPE has under way, the buffer is not the program's to use. */
TS_API TsBlock ts_dma_get_async(TsCpe *cpe, TsBlock buffer, TsBlock memory);
TS_API void ts_dma_put_async(TsCpe *cpe, TsBlock memory, TsBlock buffer);
TS_API void ts_dma_wait(TsCpe *cpe);
/* Without DMA: part of one row, of at most a register's 32 B. Each waits some 200 cycles for main memory. */
TS_API TsBlock ts_memory_load(TsCpe *cpe, TsBlock buffer, TsBlock memory);
TS_API void ts_memory_store(TsCpe *cpe, TsBlock memory, TsBlock buffer);

/* Runs `op` on blocks of LDM. An operand that lends only its row numbers is a block of main memory. */
#define ts_compute(cpe, op, ...) ts_compute_blocks(cpe, op, (const TsBlock[TS_MAX_OPERANDS]){__VA_ARGS__})
TS_API void ts_compute_blocks(TsCpe *cpe, const TsOp *op, const TsBlock *operands);

/* Register communication. Every member of the group makes the same call. `combine` is ts_op_add, ts_op_least
 * or any other (to, from) operation, and all members get the result. */
TS_API void ts_mesh_reduce(TsCpe *cpe, TsGroup group, const TsOp *combine, TsBlock block);
TS_API void ts_mesh_broadcast(TsCpe *cpe, TsGroup group, int root, TsBlock block);
TS_API void ts_mesh_barrier(TsCpe *cpe, TsGroup group);
/* Within a row or a column. Each of the two CPEs waits for the other. */
TS_API void ts_mesh_send(TsCpe *cpe, int to, TsBlock block);
TS_API void ts_mesh_receive(TsCpe *cpe, int from, TsBlock block);
/* The same through the register queues, a message at a time: a put waits only while they are full, after some
 * eight messages. A message names no sender, so a get takes the oldest from the row or column that `from` is
 * in.
 */
TS_API void ts_mesh_put(TsCpe *cpe, int to, TsBlock block);
TS_API void ts_mesh_get(TsCpe *cpe, int from, TsBlock block);

/* Loops. A body is recorded, not run for every round: do not leave it by break or return. */

/* `span` covers 0 .. total - 1, `tile` at a time; the last tile may be short. */
#define TS_FOR_TILES(cpe, span, total, tile) for (TsSpan span = {0}; ts_next_tile(cpe, &(span), total, tile);)
#define TS_REPEAT(cpe, count) TS_FOR_TILES (cpe, G_PASTE(round_, __LINE__), count, 1)
TS_API gboolean ts_next_tile(TsCpe *cpe, TsSpan *span, gint64 total, gint64 tile);
/* Which tile a `span` of TS_FOR_TILES is, from 0, as one row of what is kept for each tile. */
TS_API TsSpan ts_tile_number(TsSpan span, gint64 tile);

/* Work that follows the data is charged as it is done. A CPE takes its count from its own LDM. A shortcut
 * fills no LDM, so the program also names where the same stands in main memory once the shortcut has run. If
 * it does not, or if one such loop lies within another, the kernel runs without its shortcut. */

typedef struct {
    TsBlock held;   /* one TS_I32, in LDM */
    TsBlock stored; /* the same, in main memory; optional */
    gint64 assumed; /* in a run by shape */
} TsCount;

/* `span` is 0, 1 and so on, for `count` rounds. A count above `most` ends the run. */
#define TS_FOR_COUNT(cpe, span, most, count) \
    for (TsSpan span = {0}; ts_next_count(cpe, &(span), most, count);)
TS_API gboolean ts_next_count(TsCpe *cpe, TsSpan *span, gint64 most, TsCount count);

/* Runs `op` once, and charges its cost `count` times. The count is read afterwards, so that `op` can write
 * it. */
#define ts_compute_counted(cpe, op, count, ...) \
    ts_compute_counted_blocks(cpe, op, count, (const TsBlock[TS_MAX_OPERANDS]){__VA_ARGS__})
TS_API void ts_compute_counted_blocks(TsCpe *cpe, const TsOp *op, TsCount count, const TsBlock *operands);

typedef struct {
    TsSpan row;    /* of `best` */
    TsSpan target; /* the row of `targets` whose number it holds */
} TsMatch;

/* Visits each TsBest of `best` (in LDM) whose index is a row number of `targets` (in main memory). A run by
 * shape makes `expected` rounds. `stored` is the same column of TsBest in main memory. */
#define TS_FOR_STORED_MATCHES(cpe, match, best, stored, targets, expected) \
    for (TsMatch match = {0}; ts_next_stored_match(cpe, &(match), best, stored, targets, expected);)
#define TS_FOR_MATCHES(cpe, match, best, targets, expected) \
    for (TsMatch match = {0}; ts_next_match(cpe, &(match), best, targets, expected);)
TS_API gboolean ts_next_stored_match(TsCpe *cpe, TsMatch *match, TsBlock best, TsBlock stored,
                                     TsBlock targets, gint64 expected);
TS_API gboolean ts_next_match(TsCpe *cpe, TsMatch *match, TsBlock best, TsBlock targets, gint64 expected);

typedef struct {
    const char *name;
    void (*program)(TsCpe *cpe, gconstpointer sizes);
    /* Optional: run on the launch's arrays in place of the program, which must do at least its work. It must
     * leave them as the program does, by the end of any kept LDM; a TsBest's value may be left as NaN. */
    const TsOp *shortcut;
} TsKernel;

/* A program must depend on nothing but its `sizes` and the shapes of its arrays: recordings are shared. */
typedef struct {
    const TsKernel *kernel;
    gconstpointer sizes;
    gsize sizes_bytes;
    TsArray arrays[TS_MAX_OPERANDS];
    double scalars[TS_MAX_SCALARS]; /* passed to every operation */
} TsLaunch;

#define TS_SIZES(value) .sizes = &(value), .sizes_bytes = sizeof(value)

/* ---- The job, as an algorithm sees it ---- */

/* The library makes this. */
typedef struct {
    gint64 n, d, k; /* k is 0 without -k */
    gint64 ranks;
    gint64 max_iter;
    guint64 seed;
    TsType real; /* TS_F32 or TS_F64 */
    gboolean has_data;
    gint64 ldm_bytes;
    /* The algorithm's check sets these. */
    gpointer plan;     /* anything that its ranks need; freed with g_free() */
    gboolean measured; /* this very schedule has been timed on the real machine */
    gpointer session;  /* private: the job, which a copy of this structure still names */
    /* One for each dimension, or NULL if the data has no header. */
    const char *const *column_names;
} TsProblem;

/* An option's value, its default, or NULL. The values of a list are joined by newlines. */
TS_API const char *ts_option(const TsProblem *problem, const char *name);
TS_API double ts_option_number(const TsProblem *problem, const char *name);
/* Whether the user gave one of the algorithm's options, even if as its default. */
TS_API gboolean ts_option_is_given(const TsProblem *problem, const char *name);

/* A constant of the platform, by its --set key, in bytes, seconds, cycles or their ratios. */
TS_API double ts_machine_constant(const TsProblem *problem, const char *key);
/* Bytes of one element on the simulated machine. */
TS_API gint64 ts_charged_bytes(const TsProblem *problem, TsType type);
TS_API double ts_cost_cycles(const TsProblem *problem, TsArithmetic arithmetic, TsCost cost);

/* Add a key to the result, or a warning. "a.b" is key b of object a. A repeated key is replaced, and a
 * repeated warning is dropped. */
TS_API void ts_report_number(const TsProblem *problem, const char *key, double value);
TS_API void ts_report_count(const TsProblem *problem, const char *key, gint64 value);
TS_API void ts_report_text(const TsProblem *problem, const char *key, const char *value);
TS_API void ts_warn(const TsProblem *problem, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- Steps of a rank ---- */

typedef struct TsRank TsRank;

TS_API gint64 ts_rank_id(const TsRank *rank);
/* Ends the whole run. */
TS_API G_GNUC_NORETURN void ts_fail(TsError code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Main memory. Each of these counts against the CG's capacity until ts_release(), or the end of the run.
 * Reading input is not timed, as in the paper. */
TS_API TsArray ts_samples(TsRank *rank, TsRange rows, TsRange columns); /* read-only */
TS_API TsArray ts_input(TsRank *rank, const char *option);              /* the matrix that an option names */
TS_API TsArray ts_allocate(TsRank *rank, TsType type, gint64 rows, gint64 columns); /* cleared */
TS_API void ts_release(TsRank *rank, TsArray array);

/* Hands over `part` of the result array `name`, which is rows x columns in all, at part.first_row and
 * `first_column`. TsBest becomes its index. "labels" and "centroids" are scored and written by the job. */
TS_API void ts_output(TsRank *rank, const char *name, gint64 rows, gint64 columns, TsArray part,
                      gint64 first_column);

/* Every rank brackets its iterations with these, once. The first waits for all ranks. */
TS_API void ts_iterations_begin(TsRank *rank);
TS_API void ts_iterations_end(TsRank *rank, gint64 iterations, gboolean converged);
/* Marks the end of each iteration between those two, for time.iterations_s. */
TS_API void ts_iteration_done(TsRank *rank);
/* The time from here to the next phase is reported under `name`, and that before the first under "start". */
TS_API void ts_phase(TsRank *rank, const char *name);
/* For the progress line on a terminal. */
TS_API void ts_progress(TsRank *rank, const char *what, gint64 done, gint64 most);

/* The MPE is free between a launch and its join, but must leave alone what the kernel uses. ts_run() does
 * both. */
TS_API void ts_launch(TsRank *rank, const TsLaunch *launch);
TS_API void ts_join(TsRank *rank);
TS_API void ts_run(TsRank *rank, const TsLaunch *launch);
/* Between these the CPEs stay alive: they are spawned once, and a launch costs a signal each way. With
 * `keep_ldm`, the kernels must all reserve the same buffers, which keep their contents. The pairs nest. */
TS_API void ts_resident_begin(TsRank *rank, gboolean keep_ldm);
TS_API void ts_resident_end(TsRank *rank);

typedef enum {
    TS_ON_MPE,
    TS_ON_CPES,   /* as a mesh kernel that streams tiles through LDM */
    TS_ON_EITHER, /* the CPEs, unless their LDM is being kept or the work would not repay a launch */
} TsPlace;

/* Runs `op` on arrays in main memory. On the CPEs it must work on any tile: its operands have the rows of
 * the first, and either its columns or, if only read, one column. */
#define ts_apply(rank, place, op, ...) \
    ts_apply_arrays(rank, place, op, (const TsArray[TS_MAX_OPERANDS]){__VA_ARGS__}, NULL)
TS_API void ts_apply_arrays(TsRank *rank, TsPlace place, const TsOp *op, const TsArray *operands,
                            const double *scalars);
/* Charges serial work that the rank does in its own code. */
TS_API void ts_mpe_work(TsRank *rank, TsCost cost);

/* ---- MPI ---- */

/* The ranks first, first + stride, and so on. Peers and roots count within it, from 0. */
typedef struct {
    gint64 first, stride, size;
} TsComm;

TS_API TsComm ts_world(const TsRank *rank);
TS_API gint64 ts_comm_rank(const TsRank *rank, TsComm comm);

typedef struct TsRequest TsRequest;

/* Messages between two ranks arrive in order. Both ends give arrays of one type and shape. An array is not
 * the rank's to use between an _async call and its ts_wait(). */
TS_API void ts_send(TsRank *rank, TsComm comm, gint64 to, TsArray array);
TS_API void ts_receive(TsRank *rank, TsComm comm, gint64 from, TsArray array);
TS_API TsRequest *ts_send_async(TsRank *rank, TsComm comm, gint64 to, TsArray array);
TS_API TsRequest *ts_receive_async(TsRank *rank, TsComm comm, gint64 from, TsArray array);
TS_API void ts_wait(TsRank *rank, TsRequest *request);

typedef enum {
    TS_ALLREDUCE_AUTO,               /* by size */
    TS_ALLREDUCE_REDUCE_BROADCAST,   /* two binomial trees */
    TS_ALLREDUCE_RECURSIVE_DOUBLING, /* log p exchanges of the whole array */
    TS_ALLREDUCE_RABENSEIFNER,       /* recursive halving and doubling, the farthest partner first */
    TS_ALLREDUCE_RING,               /* adding on the CPEs */
    TS_ALLREDUCE_SUPERNODE, /* Rabenseifner's with the nearest partner first, so little leaves a supernode */
    TS_ALLREDUCE_VENDOR,    /* as the machine's own MPI_Allreduce, which adds slowly on the MPE */
} TsAllreduce;

/* As a schedule names them. */
#define TS_ALLREDUCE_NAMES "auto|reduce-broadcast|recursive-doubling|rabenseifner|ring|supernode-aware|vendor"

/* Collectives work in place, on packed arrays. After a reduce, only the root's array has a meaning. */
TS_API void ts_broadcast(TsRank *rank, TsComm comm, gint64 root, TsArray array);
TS_API void ts_reduce(TsRank *rank, TsComm comm, gint64 root, TsPlace place, const TsOp *combine,
                      TsArray array);
TS_API void ts_allreduce(TsRank *rank, TsComm comm, TsAllreduce algorithm, const TsOp *combine,
                         TsArray array);
/* Each rank brings its ts_share() of the rows. The root, or every rank, gets all of them. */
TS_API void ts_gather(TsRank *rank, TsComm comm, gint64 root, TsArray array);
TS_API void ts_allgather(TsRank *rank, TsComm comm, TsArray array);
/* Each rank brings all the rows, and only its ts_share() of them has a meaning afterwards. */
TS_API void ts_reduce_scatter(TsRank *rank, TsComm comm, TsPlace place, const TsOp *combine, TsArray array);

/* The same in the background, until ts_wait(); the array has its old values until then. All ranks of `comm`
 * start them in the same order. They combine on the MPE, and go on as if it were always free to: right beside
 * a kernel, and hopeful beside the MPE's own work. */
TS_API TsRequest *ts_broadcast_async(TsRank *rank, TsComm comm, gint64 root, TsArray array);
TS_API TsRequest *ts_allreduce_async(TsRank *rank, TsComm comm, const TsOp *combine, TsArray array);
TS_API TsRequest *ts_allgather_async(TsRank *rank, TsComm comm, TsArray array);
TS_API TsRequest *ts_reduce_scatter_async(TsRank *rank, TsComm comm, const TsOp *combine, TsArray array);

/* ---- Folding a rank's loop ---- */

typedef enum {
    TS_ROUNDS_SINGLE,  /* the body does one round at a time */
    TS_ROUNDS_BATCHED, /* the body can do `round.size` rounds at once */
    TS_ROUNDS_OPEN,    /* the body may break when the data says so; folded only in a run by shape */
} TsRoundsKind;

/* Only `first` and `size` are public. */
typedef struct {
    gint64 first, size;
    gpointer state;
} TsRound;

/* A loop of equal rounds that all ranks of `comm` run together. Once its period is steady the rest is charged
 * at that period. With data, the body still runs for the rest, while the clock stands. A loop whose rounds
 * differ with the data is not folded. */
#define TS_FOR_ROUNDS(rank, round, comm, count, kind) \
    for (TsRound round = {0}; ts_next_round(rank, &(round), comm, count, kind);)
TS_API gboolean ts_next_round(TsRank *rank, TsRound *round, TsComm comm, gint64 count, TsRoundsKind kind);

/* ---- Algorithms ---- */

typedef enum {
    TS_OPTION_FLAG,
    TS_OPTION_INTEGER, /* from `least` to `most` */
    TS_OPTION_NUMBER,
    TS_OPTION_CHOICE, /* one of `argument`, written "a|b|c" */
    TS_OPTION_TEXT,
    TS_OPTION_LIST,   /* text, and repeatable */
    TS_OPTION_INPUT,  /* one of `argument`, written "a|b|FILE", or a data file for ts_input() */
    TS_OPTION_OUTPUT, /* a file that receives the result array of the option's name */
} TsOptionKind;

typedef struct {
    const char *name;
    TsOptionKind kind;
    const char *argument; /* as --help shows it */
    const char *fallback; /* the default, or NULL */
    const char *help;
    double least, most;
} TsOption;

typedef struct {
    const char *name, *summary;
    TsType precision;        /* the default: TS_F32 or TS_F64 */
    gint64 max_iter;         /* the default with data; 0 is 300 */
    const TsOption *options; /* ends with a NULL name; optional */
    /* Optional. Refuses a job before it starts, and makes its plan. */
    gboolean (*check)(TsProblem *problem, GError **error);
    void (*run)(TsRank *rank, const TsProblem *problem);
    /* It is a strategy of kmeans: Lloyd's iterations from ts_kmeans_start(), which --verify can check. */
    gboolean is_lloyd;
    /* Optional. The keys that it adds to the result, as "depth|phases_s.split|inputs.*", by which an
     * experiment's misspelt key is found before any point runs. */
    const char *result_keys;
    /* Optional. What `taihusim tune` may choose: options that change the time, and not the result. Each is
     * "OPTION=a|b|c", or "OPTION=KEY=a|b|c" for a TS_OPTION_LIST. Ends with NULL. */
    const char *const *choices;
    /* Its clusters may have any shape, so `predict` takes its centroids only if they tell the clusters apart.
     */
    gboolean finds_any_shape;
} TsAlgorithm;

/* The row of `options` that ts_kmeans_start() needs. */
#define TS_OPTION_INIT                                                                           \
    {                                                                                            \
        "init", TS_OPTION_INPUT, "kmeans++|random|first|FILE", "kmeans++", "The first centroids" \
    }

/* The start that --init asks for, chosen by all ranks together. Each keeps the centroids from
 * `centroids.first_row` on, and their dimensions from `first_column` on. Without data it only takes its time,
 * and only if --init is given. */
TS_API void ts_kmeans_start(TsRank *rank, const TsProblem *problem, TsArray centroids, gint64 first_column);

/* A plug-in is a shared object that says TS_PLUGIN(its_algorithm) once. Each release has a format of its
 * own, and refuses a plug-in that was built for another. */
#define TS_PLUGIN_FORMAT 2
#define TS_PLUGIN(algorithm)                              \
    TS_API const int ts_plugin_format = TS_PLUGIN_FORMAT; \
    TS_API const TsAlgorithm *const ts_plugin = &(algorithm)

G_END_DECLS
