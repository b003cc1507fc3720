/* Lloyd's iterations, as each CG's MPE directs them.
 *
 *     kmeans SAMPLES LABELS ITERATIONS
 *
 * SAMPLES has N rows of D raw f32 values, and the first K are the first centroids. With "-" in its place the
 * program only takes its time, and writes no labels. */
#include "collectives.h"
#include "files.h"
#include "orders.h"

#define CGS_IN_USE (CG_N * CG_K * CG_D)
#define MOST_ITERATIONS 1000000

static Cg *const cg = &mailbox.cg;
/* The CGs whose part differs from this one's only in its samples, its centroids, or its dimensions. */
static Team n_team, k_team, d_team;
static MPI_Comm same_centroids; /* n_team, for the library's own collectives */
static Nearest *nearest, *earlier;
static void *incoming;

/* The sums, the counts, and the count of labels that changed; then the centroids, with that count again. */
#define TABLE_VALUES (cg->k * cg->d + cg->k + 1)
#define CHANGES_SENT cg->centroids[cg->k * cg->d]

/* ---- Cutting ---- */

static Team team_of(int rank, int stride, int size)
{
    int me = rank / stride % size;
    return (Team){rank - me * stride, stride, size, me};
}

static void take_place(int rank)
{
    n_team = team_of(rank, CG_N_STRIDE, CG_N);
    k_team = team_of(rank, CG_K_STRIDE, CG_K);
    d_team = team_of(rank, CG_D_STRIDE, CG_D);
    Share samples = share_of(N, CG_N, n_team.me), centroids = share_of(K, CG_K, k_team.me);
    *cg = (Cg){.n = samples.size,
               .k = centroids.size,
               .d = share_of(D, CG_D, d_team.me).size,
               .first_centroid = centroids.first};
}

static void allocate_arrays(void)
{
    long distances = CG_D > 1 ? BATCH * cg->k : 0, candidates = CG_K > 1 ? 2 * BATCH : 0;
    cg->samples = allocate(cg->n * cg->d * sizeof(float));
    cg->centroids = allocate((cg->k * cg->d + 1) * sizeof(float));
    cg->origin = allocate(cg->d * sizeof(float));
    cg->sums = allocate(TABLE_VALUES * sizeof(float));
    cg->counts = cg->sums + cg->k * cg->d;
    cg->distances = allocate(distances * sizeof(float));
    nearest = allocate(cg->n * sizeof *nearest);
    earlier = allocate(cg->n * sizeof *earlier);
    incoming = allocate(MAX(TABLE_VALUES, MAX(distances, candidates)) * sizeof(float));
}

/* ---- Assign ---- */

/* Labels some samples, together with the CGs that have other centroids or other dimensions. */
static void label(Order batch)
{
    on_cpes(LABEL, batch);
    if (CG_D > 1) {
        allreduce((Collective){d_team, ADD, on_either, cg->distances, batch.count * cg->k, incoming}, AUTO);
        (FLOW == LOCKSTEP ? on_either : on_cpes)(PICK_NEAREST, batch);
    }
    allreduce((Collective){k_team, KEEP_NEAREST, on_either, batch.to, batch.count, incoming}, AUTO);
}

static void assign_by_batches(Order all)
{
    if (FLOW == LOCKSTEP) {
        begin_stay(1);
        on_cpes(LOAD_CENTROIDS, all);
    }
    for (long first = 0; first < cg->n; first += BATCH) {
        Order batch = {first, MIN(BATCH, cg->n - first), nearest + first};
        label(batch);
        if (FLOW == LOCKSTEP)
            on_cpes(ADD_TILE, batch);
    }
    on_cpes(FLOW == LOCKSTEP ? STORE_SUMS : SECOND_PASS, all);
    if (FLOW == LOCKSTEP)
        end_stay();
}

/* The released code does all its work on the table on the CPEs, however small the table. */
static void on_table(Step step, Order order)
{
    (TABLE_COPIES > 0 ? on_cpes : on_either)(step, order);
}

static void assign(void)
{
    Nearest *spare = earlier;
    earlier = nearest;
    nearest = spare;
    Order all = {0, cg->n, nearest, earlier};
    on_table(CLEAR, (Order){.count = TABLE_VALUES, .to = cg->sums});
    if (SAMPLES_A_LAUNCH > 0)
        for (long first = 0; first < cg->n; first += SAMPLES_A_LAUNCH)
            on_cpes(ASSIGN, (Order){first, MIN(SAMPLES_A_LAUNCH, cg->n - first), nearest + first});
    else if (FLOW == FUSED)
        on_cpes(ASSIGN, all);
    else
        assign_by_batches(all);
    on_either(COUNT_CHANGES, all);
}

/* ---- Update ---- */

static void update(void)
{
    for (int i = 0; i < TABLE_COPIES; i++)
        on_cpes(COPY, (Order){.count = TABLE_VALUES, .to = incoming, .from = cg->sums});

    Collective table = {n_team,   ADD,          COLLECTIVE == RING ? on_cpes : on_either,
                        cg->sums, TABLE_VALUES, incoming};
    if (COLLECTIVE == REDUCE_BROADCAST) {
        table.combine = on_table;
        reduce_to_first(table);
    } else if (COLLECTIVE == VENDOR) {
        MPI_Allreduce(MPI_IN_PLACE, cg->sums, TABLE_VALUES, MPI_FLOAT, MPI_SUM, same_centroids);
    } else {
        allreduce(table, COLLECTIVE);
    }

    if (COLLECTIVE != REDUCE_BROADCAST || n_team.me == 0) {
        on_table(MOVE_TO_MEANS, (Order){.count = cg->k});
        CHANGES_SENT = cg->counts[cg->k];
    }
    if (COLLECTIVE == REDUCE_BROADCAST)
        broadcast_from_first(
            (Collective){.team = n_team, .elements = cg->centroids, .count = cg->k * cg->d + 1});
}

/* ---- The whole ---- */

/* An iteration ends when the last CG is through with it. Asking for that at once would hold them all up. */
static void iterate(int rank, int iterations)
{
    int works = rank < CGS_IN_USE;
    double *ends_s = allocate(iterations * sizeof(double)), *last_s = allocate(iterations * sizeof(double));
    if (works && RESIDENT)
        begin_stay(0);
    MPI_Barrier(MPI_COMM_WORLD);
    double began_s = MPI_Wtime();
    for (int i = 0; works && i < iterations; i++) {
        assign();
        update();
        ends_s[i] = MPI_Wtime() - began_s;
    }
    if (works && RESIDENT)
        end_stay();
    MPI_Reduce(ends_s, last_s, iterations, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < iterations; i++)
        printf("iteration %d %.9f\n", i + 1, last_s[i] - (i > 0 ? last_s[i - 1] : 0));
}

static int iterations_in(const char *text)
{
    char *end;
    long iterations = strtol(text, &end, 10);
    return *end == '\0' && iterations >= 1 && iterations <= MOST_ITERATIONS ? iterations : 0;
}

static void check_arguments(int argc, char **argv)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 4)
        give_up("usage: kmeans SAMPLES LABELS ITERATIONS; SAMPLES may be - to read none");
    if (iterations_in(argv[3]) == 0)
        give_up("ITERATIONS is '%s', and must be from 1 to %d", argv[3], MOST_ITERATIONS);
    if (ranks != RANKS)
        give_up("this program is cut for %d ranks, and was started on %d", RANKS, ranks);
    if (strcmp(argv[1], "-") != 0)
        check_files(argv[1], argv[2]);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* One rank complains for all. */
    if (rank == 0)
        check_arguments(argc, argv);
    MPI_Barrier(MPI_COMM_WORLD);
    int works = rank < CGS_IN_USE, reads = strcmp(argv[1], "-") != 0, iterations = iterations_in(argv[3]);

    take_place(rank);
    cg->invents_labels = !reads;
    if (reads || COLLECTIVE == VENDOR)
        MPI_Comm_split(MPI_COMM_WORLD, works ? n_team.first : MPI_UNDEFINED, rank, &same_centroids);
    if (works) {
        allocate_arrays();
        athread_init();
    }
    if (works && reads)
        read_samples(argv[1], cg, share_of(N, CG_N, n_team.me).first, share_of(D, CG_D, d_team.me).first,
                     same_centroids);

    iterate(rank, iterations);

    if (works && reads && n_team.first == 0)
        write_labels(argv[2], nearest, n_team);
    if (rank == 0 && reads && iterations > 1)
        fprintf(stderr, "kmeans: the last iteration changed %.0f labels\n", CHANGES_SENT);
    if (works)
        athread_halt();
    MPI_Finalize();
    return 0;
}
