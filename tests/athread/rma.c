/* The SW26010-Pro's transfers, barriers and collectives. In the first kernels each CPE reports a few numbers,
 * which test_rma.py works out for itself. The file is C and C++ alike. */
#include <crts.h>

#define VALUES 8
#define ROUNDS 32

#ifdef __sw_slave__
extern int input[64][VALUES], output[64][VALUES];
extern long sizes[3], lock, counter;

#ifdef __cplusplus
#define KERNEL extern "C" void
#else
#define KERNEL void
#endif

static __thread_local int own[VALUES], got[VALUES];
static __thread_local crts_rply_t sent, came;

static void begin(void)
{
    CRTS_dma_get(own, input[CRTS_tid], sizeof own);
    for (int i = 0; i < VALUES; i++)
        got[i] = -1;
    sent = came = 0;
    CRTS_ssync_array();
}

static void end(void)
{
    CRTS_dma_put(output[CRTS_tid], got, sizeof got);
}

KERNEL pairs(void)
{
    int *block = (int *)CRTS_pldm_malloc(64), on_stack = 1000 + CRTS_tid;
    begin();
    athread_rma_iput(own, &sent, 4, (CRTS_tid + 1) % 64, got, &came);
    CRTS_rma_put(own + 1, 4, 63 - CRTS_tid, block, &came);
    CRTS_rma_iget(got + 2, &sent, 4, CRTS_tid ^ 9, &on_stack, &came);
    got[4] = CRTS_rma_get(got + 3, 4, CRTS_tid, own + 3, &came);
    CRTS_rma_wait_value(&sent, 2);
    CRTS_rma_wait_value(&came, 4);
    got[1] = *block;
    got[5] = sent;
    got[6] = came;
    end();
    CRTS_pldm_free(block, 64);
}

/* The receiver never hands out the address of its variable. */
KERNEL unnamed(void)
{
    int value = -1;
    begin();
    if (CRTS_tid % 2 == 0) {
        CRTS_rma_put(own, 4, CRTS_tid + 1, &value, &came);
    } else {
        CRTS_rma_wait_value(&came, 1);
        got[0] = value;
    }
    end();
}

static volatile int *remote(volatile int *own_copy, unsigned long cpe)
{
    unsigned long address = (unsigned long)own_copy, window = 1UL << 45;
    return (volatile int *)(address | cpe << 20 | window);
}

/* A running sum goes along the CPEs by plain stores, and each then loads another's. */
KERNEL chain(void)
{
    int sum = 0;
    begin();
    while (CRTS_tid > 0 && !came)
        continue;
    if (CRTS_tid < 63) {
        *(int *)remote(&sum, CRTS_tid + 1) = sum + own[0];
        *remote(&came, CRTS_tid + 1) = 1;
    }
    while (!*remote(&came, 63))
        continue;
    got[0] = sum;
    got[1] = *(int *)remote(own + 1, 63 - CRTS_tid);
    end();
}

KERNEL broadcasts(void)
{
    begin();
    if (CRTS_tid == 13) {
        CRTS_rma_ibcast(got, own, &sent, 4, &came);
        CRTS_rma_bcast_other(got + 1, own + 1, 4, &came);
        CRTS_rma_row_mcast(got + 2, own + 2, 4, 0x82, &came);
        athread_rma_col_imcast_other(got + 3, own + 3, 4, &sent, 0x21, &came);
    }
    if (CRTS_rid == CRTS_cid) {
        CRTS_rma_row_ibcast(got + 4, own + 4, 4, &sent, &came);
        CRTS_rma_col_bcast_other(got + 5, own + 5, 4, &came);
    }
    int is_other = CRTS_tid != 13;
    CRTS_rma_wait_value(&came, 2 + is_other + (CRTS_rid == 1 || CRTS_rid == 7) +
                                   (is_other && (CRTS_cid == 0 || CRTS_cid == 5)) + (CRTS_rid != CRTS_cid));
    CRTS_rma_wait_value(&sent, 2 * !is_other + (CRTS_rid == CRTS_cid));
    end();
}

KERNEL fetches(void)
{
    begin();
    CRTS_dma_iget_stride(got, &input[0][CRTS_cid], 8, 4, (VALUES - 1) * 4, &sent);
    if (CRTS_tid == 20)
        CRTS_dma_ibcast(got + 2, &input[20][2], 4, &came);
    if (CRTS_cid == 3)
        athread_dma_row_ibcast_stride(got + 3, input[CRTS_rid], 8, 4, 4, &came);
    if (CRTS_rid == 6)
        CRTS_dma_col_ibcast(got + 5, &input[CRTS_tid][5], 4, &came);
    CRTS_dma_wait_value(&came, 3);
    CRTS_dma_wait_value(&sent, 1);
    CRTS_dma_iput_stride(&output[0][0] + CRTS_tid, got, sizeof got, 4, 63 * 4, &sent);
    CRTS_dma_wait_value(&sent, 2);
}

KERNEL together(void)
{
    int out[64], in[64];
    begin();
    CRTS_rma_bcast_coll(got, own, 4, 42);
    CRTS_rma_row_bcast_coll(got + 1, own + 1, 4, 6);
    CRTS_rma_col_bcast_coll(got + 2, own + 2, 4, 3);
    CRTS_dma_bcast_coll(got + 3, &input[CRTS_tid][3], 4);
    CRTS_dma_row_bcast_coll(got + 4, &input[CRTS_tid][4], 4);
    CRTS_dma_col_bcast_coll(got + 5, &input[CRTS_tid][5], 4);
    for (int to = 0; to < 64; to++)
        out[to] = own[6] * to;
    CRTS_scoll_alltoall(out, in, sizeof(int));
    got[6] = 0;
    for (int from = 0; from < 64; from++)
        got[6] += in[from] % (from + 2);
    end();
}

KERNEL reductions(void)
{
    double halves[8], scratch[8];
    long wide;
    begin();
    for (int i = 0; i < 8; i++)
        halves[i] = own[i] / 2.0;
    wide = -own[7];
    CRTS_scoll_redurt(own, got, 3, CRTS_int, OP_add, scratch, 2);
    athread_redurt(own + 3, got + 3, 1, CRTS_uint, OP_xor, scratch, 1);
    CRTS_scoll_redurt(&wide, &wide, 1, CRTS_long, OP_min, scratch, 1);
    CRTS_scoll_redurt(halves, halves, 1, CRTS_doublev8, OP_max, scratch, 1);
    got[4] = (int)wide;
    got[5] = (int)(2 * halves[5]);
    end();
}

/* Each takes a ticket. DMA goes round the data cache. */
KERNEL locks(void)
{
    long ticket;
    begin();
    for (int i = 0; i < 2; i++) {
        i == 0 ? CRTS_smutex_lock_array() : athread_lock(&lock);
        CRTS_dma_get(&ticket, &counter, 8);
        got[i] = (int)ticket++;
        CRTS_dma_put(&counter, &ticket, 8);
        i == 0 ? CRTS_smutex_unlock_array() : athread_unlock(&lock);
        CRTS_ssync_array();
    }
    end();
}

/* The MPE changes the output between two of its barriers. */
KERNEL resident(void)
{
    begin();
    end();
    CRTS_ssync_master_array();
    athread_ssync_master_array();
    CRTS_dma_get(got, output[63 - CRTS_tid], sizeof got);
    got[1] = (int)CRTS_size;
    CRTS_ssync_peer(63 - CRTS_tid);
    end();
}

/* ---- The microbenchmarks of published/pro.csv. The sizes are the bytes, the partner and the window. ---- */

static __thread_local char buffer[65536];

static void report(unsigned long began)
{
    got[0] = (int)(CRTS_stime_cycle() - began);
    end();
}

KERNEL ping_pong(void)
{
    int bytes = (int)sizes[0], other = (int)sizes[1];
    begin();
    unsigned long began = CRTS_stime_cycle();
    for (int round = 1; CRTS_tid == 0 && round <= ROUNDS; round++) {
        CRTS_rma_iput(buffer, &sent, bytes, other, buffer, &came);
        CRTS_rma_wait_value(&came, round);
    }
    for (int round = 1; CRTS_tid == other && round <= ROUNDS; round++) {
        CRTS_rma_wait_value(&came, round);
        CRTS_rma_iput(buffer, &sent, bytes, 0, buffer, &came);
    }
    report(began);
}

KERNEL windows(void)
{
    int bytes = (int)sizes[0], other = (int)sizes[1], window = (int)sizes[2];
    begin();
    unsigned long began = CRTS_stime_cycle();
    for (int round = 1; CRTS_tid == 0 && round <= ROUNDS; round++) {
        for (int i = 0; i < window; i++)
            CRTS_rma_iput(buffer, &sent, bytes, other, buffer, &came);
        CRTS_rma_wait_value(&sent, round * window);
    }
    report(began);
}

/* All send at once: to a neighbour, to CPE 0, or to the other half of the row. */
KERNEL crowd(void)
{
    long pattern = sizes[0];
    int to = pattern == 0 ? CRTS_tid ^ 1 : pattern == 1 ? 0 : CRTS_tid ^ 4;
    begin();
    unsigned long began = CRTS_stime_cycle();
    if (to != CRTS_tid)
        CRTS_rma_iput(buffer, &sent, sizeof buffer, to, buffer, &came);
    CRTS_rma_wait_value(&came, pattern != 1 ? 1 : CRTS_tid == 0 ? 63 : 0);
    report(began);
}

/* ---- Mistakes that stop the run ---- */

KERNEL faults(void)
{
    long which = sizes[0];
    if (which == 0)
        CRTS_rma_put(own, 6, 1, got, &came); /* length */
    if (which == 1)
        CRTS_rma_put(own, 4, 1, buffer + 2, &came); /* address */
    if (which == 2)
        CRTS_rma_get(own, 0, 1, got, &came); /* empty RMA */
    if (which == 3)
        CRTS_dma_get(own, input, 0); /* empty DMA */
    if (which == 4)
        CRTS_rma_put(own, 4, 64, got, &came); /* partner */
    if (which == 5)
        CRTS_rma_put(own, 4, 1, output, &came); /* main memory */
    if (which == 6)
        CRTS_rma_put(own, 4, 1, got, NULL); /* no reply */
    if (which == 7)
        CRTS_rma_wait_value(&came, 1); /* never */
    if (which == 8)
        athread_lock(&lock); /* kept */
    if (which == 9)
        CRTS_ssync_master_array(); /* no MPE */
    if (which == 10)
        CRTS_scoll_redurt(own, got, 1, CRTS_int, OP_add, buffer, 0); /* no room */
    if (which == 11)
        __asm__ volatile("putr %0, 1" : : "r"(which)); /* bus */
}

#else
int input[64][VALUES], output[64][VALUES];
long sizes[3], lock, counter;

#define TRANSFERS(X) X(pairs) X(unnamed) X(chain) X(broadcasts) X(fetches)
#define MEETINGS(X) X(together) X(reductions) X(locks) X(resident)
#define KERNELS(X) TRANSFERS(X) MEETINGS(X) X(ping_pong) X(windows) X(crowd) X(faults)
#ifdef __cplusplus
#define DECLARE(name) extern "C" void SLAVE_FUN(name)(void);
#define FUNCTION(name) SLAVE_FUN(name)
#else
#define DECLARE(name) extern void SLAVE_FUN(name)(void);
#define FUNCTION(name) name
#endif
#define SPAWN(name) CRTS_athread_spawn(name, NULL)
#define CHOOSE(name)                 \
    if (strcmp(argv[1], #name) == 0) \
        SPAWN(FUNCTION(name));
KERNELS(DECLARE)

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++)
        sizes[i - 2] = atol(argv[i]);
    for (int i = 0; i < 64 * VALUES; i++)
        input[i / VALUES][i % VALUES] = i * 7919 % 1009;
    CRTS_init();
    CRTS_athread_halt();
    KERNELS(CHOOSE)
    if (strcmp(argv[1], "resident") == 0) {
        CRTS_sync_master_array();
        for (int id = 0; id < 64; id++)
            output[id][0] += id;
        athread_sync_master_array();
    }
    CRTS_athread_join();
    for (int i = 0; i < 64 * VALUES; i++)
        printf("%d\n", output[i / VALUES][i % VALUES]);
    return 0;
}
#endif
