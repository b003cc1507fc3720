/* The SW26010-Pro's calls for several CGs, and its shared LDM. The first argument names the kernel. */
#include <crts.h>

#define WORDS 4096

#ifdef __sw_slave__
extern long numbers[6 * 64], total, seen[6 * 64];
extern int table[WORDS], copy[WORDS];

__thread_local long word;
__thread_local_share int shared[WORDS], count = 100;
__thread_local_share volatile int flag;

/* Each CPE writes its number, and then reads that of its like in the next CG. */
void across(void *argument)
{
    long cgs = (long)argument, own = 64 * CRTS_cgn + CRTS_tid;
    word = own + 1;
    CRTS_dma_put(&numbers[own], &word, sizeof word); /* puts */
    if (cgs > 0)
        CRTS_ssync_node();
    CRTS_dma_get(&word, &numbers[(own + 64) % (64 * (cgs > 0 ? cgs : 6))], sizeof word); /* gets */
    CRTS_dma_put(&seen[own], &word, sizeof word);
    if (CRTS_tid >= 4)
        return;
    CRTS_smutex_lock_node();
    CRTS_dma_get(&word, &total, sizeof word);
    word++;
    CRTS_dma_put(&total, &word, sizeof word);
    CRTS_smutex_unlock_node();
}

/* The members of each group count themselves, one after another. */
void groups(void *size)
{
    while (flag != CRTS_tid % (long)size) /* first use */
        continue;
    count++;
    flag = CRTS_tid % (long)size + 1;
    CRTS_ssync_sldm();
    word = count;
    CRTS_dma_put(&seen[CRTS_tid], &word, sizeof word);
}

void copies(void)
{
    int *own = shared + 64 * CRTS_tid;
    CRTS_memcpy_sldm(shared, table, sizeof table, MEM_TO_LDM);
    int opposite = shared[WORDS - 1 - 64 * CRTS_tid];
    CRTS_ssync_sldm();
    CRTS_sldm_get(own, table, 64 * sizeof *own);
    own[0] = opposite;
    CRTS_memcpy_sldm(copy, shared, sizeof copy, LDM_TO_MEM);
}

void price(void)
{
    unsigned long began = CRTS_stime_cycle();
    for (int i = 0; i < 1000; i++)
        (void)flag;
    if (CRTS_tid == 0)
        printf("load %lu\nmode %d\nkib %d\n", (CRTS_stime_cycle() - began + 500) / 1000, CRTS_ldm_share_mode,
               CRTS_ldm_share_size);
}

void mistakes(void)
{
    shared[CRTS_tid] = 1;               /* stores */
    word = shared[(CRTS_tid + 1) % 64]; /* loads */
    if (CRTS_tid == 0)
        shared[WORDS + CRTS_tid] = 1; /* overruns */
}

#else
extern void SLAVE_FUN(across)(), SLAVE_FUN(groups)(), SLAVE_FUN(copies)(), SLAVE_FUN(price)(),
    SLAVE_FUN(mistakes)();

__cross long numbers[6 * 64], total, seen[6 * 64];
int table[WORDS], copy[WORDS];

int main(int argc, char **argv)
{
    long number = argc > 2 ? atol(argv[2]) : 0;
    for (int i = 0; i < WORDS; i++)
        table[i] = i;
    athread_init_cgs();
    for (int round = 0; round < 2 && strcmp(argv[1], "across") == 0; round++) {
        athread_spawn_cgs(across, number);
        athread_join_cgs();
    }
    if (strcmp(argv[1], "groups") == 0)
        athread_spawn(groups, number);
    if (strcmp(argv[1], "copies") == 0)
        athread_spawn(copies, NULL);
    if (strcmp(argv[1], "price") == 0)
        athread_spawn(price, NULL);
    if (strcmp(argv[1], "mistakes") == 0)
        athread_spawn(mistakes, NULL);
    athread_join();
    printf("total %ld\nseen", total);
    for (int i = 0; i < 6 * 64 && seen[i] != 0; i++)
        printf(" %ld", seen[i]);
    printf("\ncopy %d %d %d %d\n", copy[0], copy[1], copy[WORDS - 64], copy[WORDS - 1]);
    return 0;
}
#endif
