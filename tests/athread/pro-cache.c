/* The data cache of the SW26010-Pro's CPEs: its times, what it holds back, and the mistakes that follow. */
#include <crts.h>
#include <simd.h>
#include <stdlib.h>
#include <string.h>

#define LINE 16 /* doubles */
#define LINES 512
#define ASKED(name) (strcmp(argv[1], name) == 0)

typedef struct {
    double a, b, c;
} Triple;

#ifdef __sw_slave__
extern double data[], fresh;
extern Triple triple;
extern char text[];
__thread_local double buffer[LINE], local[LINES * LINE];
__thread_local long lines;

static __attribute__((noinline)) double sweep(double *array, int writes)
{
    double sum = 0;
    for (long i = 0; i < lines; i++)
        if (writes)
            array[i * LINE] = i;
        else
            sum += array[i * LINE];
    return sum;
}

#define TIMED(name, work)       \
    began = CRTS_stime_cycle(); \
    work;                       \
    printf(name " %lu\n", CRTS_stime_cycle() - began)

void times(void *count)
{
    unsigned long began;
    lines = (long)count;
    TIMED("dma", for (long i = 0; i < lines; i++) CRTS_dma_get(buffer, data, sizeof buffer));
    TIMED("cold", buffer[0] = sweep(data, 0));
    TIMED("again", buffer[1] = sweep(data, 0));
    TIMED("ldm", buffer[2] = sweep(local, 0));
    TIMED("stores", sweep(data, 1));
    TIMED("flush", flush_slave_cache());
    printf("free %zu\n", get_allocatable_size());
}

/* CPE 0 reads, CPE 1 writes, and CPE 0 reads again. The bits of `flushes` say which of them flush. */
static double pass_on(double *word, long flushes)
{
    double before = CRTS_tid == 0 ? *word : 0; /* first read */
    CRTS_ssync_array();
    if (CRTS_tid == 1)
        *word = 7; /* store */
    if (CRTS_tid == 1 && (flushes & 2))
        flush_slave_cache();
    CRTS_ssync_array();
    if (CRTS_tid == 0 && (flushes & 1))
        flush_slave_cache();
    double after = CRTS_tid == 0 ? *word : 0; /* second read */
    CRTS_ssync_array();
    return before + after;
}

void between_cpes(void *flushes)
{
    double seen = pass_on((long)flushes < 4 ? data : &fresh, (long)flushes);
    if (CRTS_tid == 0)
        printf("seen %g\n", seen);
}

void store_then_get(void *flushes)
{
    data[0] = 7; /* store before the get */
    if (flushes)
        flush_slave_cache();
    CRTS_dma_get(buffer, data, sizeof buffer); /* get */
    printf("seen %g\n", buffer[0]);
}

void put_then_load(void *flushes)
{
    buffer[0] = data[0] + 7;
    CRTS_dma_put(data, buffer, sizeof(double));
    if (flushes)
        flush_slave_cache();
    printf("seen %g\n", data[0]); /* load after the put */
}

void for_the_mpe(void *flushes)
{
    if (CRTS_tid == 0)
        data[0] = 7; /* store for the MPE */
    if (flushes)
        flush_slave_cache();
    CRTS_ssync_master_array();
    CRTS_ssync_master_array();
}

void await_flag(void *is_uncached)
{
    volatile double *flag = is_uncached ? &fresh : data;
    (void)*flag;
    CRTS_ssync_array();
    if (CRTS_tid == 1)
        *flag = 1;
    while (*flag == 0) /* spin */
        ;
}

void look(void)
{
    printf("seen %g\n", data[0]); /* look */
}

void side_by_side(void *step)
{
    data[CRTS_tid * (long)step] = 1;
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static __attribute__((noinline)) double sum_of(Triple value)
{
    return value.a + value.b + value.c;
}

/* Whatever way a CPE takes to its own stores, it finds them. */
void own_bytes(void *count)
{
    doublev8 v = simd_set_doublev8(1, 2, 3, 4, 5, 6, 7, 8), w;
    simd_storeu(v, data + LINE - 3);
    memmove(data + LINE - 2, data + LINE - 3, (long)count * sizeof(double));
    memset(data + LINE - 3, 0, (long)count);
    simd_loadu(w, data + LINE - 3);
    printf("moved %g\n", simd_reduc_plusd(w));
    qsort(data + LINE - 3, 9, sizeof(double), descending);
    printf("largest %g\n", data[LINE - 3]);
    text[0] = 'a' + (long)count;
    sprintf(text + 1, "n %d", (int)strlen(text));
    text[3]++;
    puts(text);
    triple.b = (long)count;
    printf("by_value %g\n", sum_of(triple));
    data[64] = 0;
    *(long *)(data + 65) = 4;
    printf("atomic %ld\n", __sync_fetch_and_add((long *)(data + 65), 1) + *(long *)(data + 65));
}

void on_the_stack(void *transfers)
{
    volatile double large[40 * 1024];
    unsigned long began;
    TIMED("stack", for (int i = 0; i < 64; i++) large[i * LINE] = i);
    if (transfers)
        CRTS_dma_get((double *)large, data, sizeof buffer); /* into the stack */
    printf("last %g\nfree %zu\n", large[63 * LINE], get_allocatable_size());
}

#else
double data[LINES * LINE] __attribute__((aligned(128)));
__uncached double fresh;
Triple triple = {1, 2, 3};
char text[16];

#define KERNELS(each)                                                                         \
    each(times) each(between_cpes) each(store_then_get) each(put_then_load) each(for_the_mpe) \
        each(await_flag) each(look) each(side_by_side) each(own_bytes) each(on_the_stack)
#define DECLARE(name) extern void SLAVE_FUN(name)();
#define CHOOSE(name)  \
    if (ASKED(#name)) \
        athread_spawn(name, argument);
KERNELS(DECLARE)

int main(int argc, char **argv)
{
    long argument = atol(argv[2]);
    CRTS_init();
    KERNELS(CHOOSE)
    if (ASKED("for_the_mpe")) {
        CRTS_sync_master_array();
        printf("seen %g\n", data[0]); /* the MPE reads */
        CRTS_sync_master_array();
    }
    athread_join();
    if (ASKED("look")) {
        data[0] = 7;
        if (argument)
            athread_spawn(look, 0);
        else
            athread_spawn_noflush(look, 0);
        athread_join();
    }
    double sum = 0;
    for (int i = 0; i < LINES * LINE; i++)
        sum += data[i];
    printf("sum %g\n", sum);
    return 0;
}
#endif
