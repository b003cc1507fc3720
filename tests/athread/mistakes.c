/* One kernel for each classic mistake. A comment marks the line that must be named. */
#include <assert.h>

#include "cases.h"

float data[64][256], total;
int zero, *nowhere;
volatile int flag;

#ifdef __sw_slave__
__thread_local float buffer[256], beside[256];
__thread_local volatile int reply, rounds;
#ifdef LARGE
__thread_local double table[8192] = {1}; /* statics */
#endif

static void fetch(void)
{
    reply = 0;
    athread_get(PE_MODE, data[_MYID], buffer, sizeof buffer, &reply, 0, 0, 0);
    dma_wait(&reply, 1);
}

void right(void)
{
    fetch();
    buffer[0] += 1;
    athread_put(PE_MODE, buffer, data[_MYID], sizeof buffer, &reply, 0, 0);
    dma_wait(&reply, 2);
    athread_syn(ARRAY_SCOPE, 0xffff);
    if (_MYID == 0)
        total = data[63][0];
#ifdef LARGE
    total += table[zero]++;
#endif
}

/* ---- Faults ---- */

void heap(void)
{
    float *first = ldm_malloc(40000);
    float *second = ldm_malloc(40000); /* heap */
    first[zero] = second[zero] = 1;
}

void stack(void)
{
    float tile[16000]; /* stack */
    reply = 0;
    athread_get(PE_MODE, data, tile, sizeof tile, &reply, 0, 0, 0);
    dma_wait(&reply, 1);
}

void misaligned(void)
{
    if (_MYID == 5)
        athread_get(PE_MODE, (char *)data + 2, buffer, 64, &reply, 0, 0, 0); /* misaligned */
}

void beyond_ldm(void)
{
    athread_get(PE_MODE, data, beside, sizeof data, &reply, 0, 0, 0); /* beyond_ldm */
}

void beyond_memory(void)
{
    athread_put(PE_MODE, buffer, nowhere, 64, &reply, 0, 0); /* beyond_memory */
}

void wrong_count(void)
{
    fetch();
    while (reply != 2) /* wrong_count */
        continue;
}

void counting_spin(void)
{
    while (_MYID == 9 && reply != 1) /* counting_spin */
        rounds++;
}

void lone_barrier(void)
{
    if (_MYID != 7)
        athread_syn(ROW_SCOPE, 0xff); /* lone_barrier */
}

void no_sender(void)
{
    int value;
    if (_MYID == 3)
        simd_getc(value); /* no_sender */
}

void null_pointer(void)
{
    if (_MYID == 11)
        *nowhere = 1; /* null_pointer */
}

void division(void)
{
    if (_MYID == 2)
        total = _MYID * flag / zero; /* division */
}

void assertion(void)
{
    assert(_MYID != 63); /* assertion */
}

/* ---- Findings ---- */

void early_read(void)
{
    athread_get(PE_MODE, data[_MYID], buffer, sizeof buffer, &reply, 0, 0, 0);
    if (_MYID == 0)
        total = buffer[255]; /* early_read */
    dma_wait(&reply, 1);
}

void early_write(void)
{
    fetch();
    athread_put(PE_MODE, buffer, data[_MYID], sizeof buffer, &reply, 0, 0);
    buffer[3] = 0; /* early_write */
    dma_wait(&reply, 2);
}

void race(void)
{
    total += _MYID; /* race */
}

void overrun(void)
{
    int last = 256 + zero;
    for (int i = 0; i <= last; i++)
        buffer[i] = i; /* overrun */
}

void unwritten(void)
{
    data[_MYID][0] = beside[_MYID]; /* unwritten */
}

void left_over(void)
{
    if (_MYID == 0)
        simd_putr(zero, 1); /* left_over */
}

/* ---- In helpers, of which the optimiser inlines one ---- */

static inline void help(int mistake, float *ldm, float *memory)
{
    if (mistake == 0)
        athread_put(PE_MODE, ldm, memory, 4, &reply, 0, 0); /* in helped_swap */
    else if (mistake == 1)
        dma_wait(&reply, 1); /* in helped_spin */
    else if (mistake == 2)
        rounds = (_MYID + 7) / zero; /* in helped_crash */
    else
        *memory = _MYID; /* in helped_race */
}

__attribute__((noinline)) void relay(int mistake, float *ldm, float *memory)
{
    help(mistake, ldm, memory); /* relay */
}

void helped_swap(void)
{
    relay(0, &total, buffer); /* helped_swap */
}

void helped_spin(void)
{
    relay(1, buffer, &total); /* helped_spin */
}

void helped_crash(void)
{
    if (_MYID == 0)
        relay(2, buffer, &total); /* helped_crash */
}

void helped_race(void)
{
    relay(3, buffer, &total); /* helped_race */
}

/* ---- Loops for ever ---- */

void empty_loop(void)
{
    while (1)
        continue; /* empty_loop */
}

void busy_loop(void)
{
    for (unsigned i = 0;; i++)
        buffer[i % 256] += 1;
}

void long_count(void)
{
    double x = total;
    for (long i = 0; i < 1000000000000000; i++)
        x = x * x + 1;
    total = x;
}

#else
#define KERNELS(with)                                                                                  \
    with(right) with(heap) with(stack) with(misaligned) with(beyond_ldm) with(beyond_memory)           \
        with(wrong_count) with(counting_spin) with(lone_barrier) with(no_sender) with(null_pointer)    \
            with(division) with(assertion) with(early_read) with(early_write) with(race) with(overrun) \
                with(unwritten) with(left_over) with(empty_loop) with(busy_loop) with(long_count)      \
                    with(helped_swap) with(helped_spin) with(helped_crash) with(helped_race)
KERNELS(DECLARE)

int main(int argc, char **argv)
{
    data[0][255] = 42;
    if (ASKED("no_init"))
        athread_spawn(right, NULL); /* no_init */
    athread_init();
    KERNELS(CHOOSE)
    if (ASKED("no_join")) {
        athread_spawn(right, NULL);
        printf("%g\n", data[5][0]); /* no_join */
    }
    athread_join();
    if (ASKED("host_crash"))
        *nowhere = 1; /* host_crash */
    if (ASKED("host_empty_loop"))
        while (1)
            continue; /* host_empty_loop */
    if (ASKED("host_busy_loop"))
        for (unsigned i = 0;; i++)
            data[0][i % 256] += 1;
    if (ASKED("host_long_count"))
        for (long i = 0; i < 1000000000000000; i++)
            total = total * total + 1;
    printf("total %g\n", total);
    return ASKED("status") ? 7 : 0;
}
#endif
