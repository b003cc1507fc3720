/* Kernels whose times can be worked out by hand. Each prints the cycles of one round. */
#include <sys/time.h>
#include <time.h>

#include "cases.h"

#define ROUNDS 10000

double a, b, sink[64];
int chain[64][32], rounds;
char bytes[64][4096] __attribute__((aligned(128)));

#ifdef __sw_slave__
#define TIMED(step, result)                                 \
    int count = rounds;                                     \
    unsigned long began = RTC();                            \
    for (int i = 0; i < count; i++)                         \
        step;                                               \
    printf("cycles %g\n", (double)(RTC() - began) / count); \
    sink[0] = result

void dependent(void)
{
    double x = b, p = a, q = b;
    TIMED(x = x * p + q, x);
}

void four_chains(void)
{
    double w = b, x = 2 * b, y = 3 * b, z = 4 * b, p = a, q = b;
    TIMED((w = w * p + q, x = x * p + q, y = y * p + q, z = z * p + q), w + x + y + z);
}

void vectors(void)
{
    doublev4 x = b, p = a, q = b;
    TIMED(x = x * p + q, simd_vextf3(x));
}

void divide(void)
{
    double x = b, p = a, q = b;
    TIMED(x = p / (x + q), x);
}

void memory(void)
{
    int next = 0;
    TIMED(next = chain[0][next], next); /* memory */
}

void overloaded(void)
{
    double x = b, p = a, q = b;
    int count = _MYID == 37 ? 10 * rounds : rounds;
    for (int i = 0; i < count; i++)
        x = x * p + q; /* overloaded */
    sink[_MYID] = x;
}

/* There and back. */
void ping_pong(void)
{
    long ball = 0;
    if (_MYID == 1) {
        for (int i = 0; i < ROUNDS; i++)
            simd_putr(simd_getr(ball), 0);
        return;
    }
    TIMED((simd_putr(ball, 1), simd_getr(ball)), ball);
}

static void fetch(int size, int offset)
{
    char buffer[2048];
    volatile int reply = 0;
    for (int i = 1; i <= 100; i++) {
        athread_get(PE_MODE, bytes[_MYID] + offset, buffer, size, &reply, 0, 0, 0); /* fetch */
        dma_wait(&reply, i);
    }
}

void short_dma(void)
{
    fetch(16, 0);
}

void unaligned_dma(void)
{
    fetch(1024, 4);
}

void good_dma(void)
{
    fetch(2048, 0);
}

#else
#include <mpi.h>

#define KERNELS(with)                                                                          \
    with(dependent) with(four_chains) with(vectors) with(divide) with(memory) with(overloaded) \
        with(ping_pong) with(short_dma) with(unaligned_dma) with(good_dma)
KERNELS(DECLARE)

typedef struct {
    unsigned long cycles;
    struct timeval day;
    struct timespec monotonic;
    clock_t processor;
    double mpi;
} Clocks;

static Clocks read_clocks(void)
{
    Clocks now = {.processor = clock(), .mpi = MPI_Wtime()};
    asm("rtc %0" : "=r"(now.cycles));
    gettimeofday(&now.day, NULL);
    clock_gettime(CLOCK_MONOTONIC, &now.monotonic);
    return now;
}

int main(int argc, char **argv)
{
    a = 0.5, b = 1, rounds = ROUNDS;
    athread_init();
    Clocks began = read_clocks();
    KERNELS(CHOOSE)
    athread_join();
    Clocks ended = read_clocks();
    printf("rtc %g\n", (ended.cycles - began.cycles) / 1.45e9);
    printf("day %g\n", ended.day.tv_sec - began.day.tv_sec + (ended.day.tv_usec - began.day.tv_usec) / 1e6);
    printf("monotonic %g\n", (ended.monotonic.tv_nsec - began.monotonic.tv_nsec) / 1e9);
    printf("processor %g\n", (double)(ended.processor - began.processor) / CLOCKS_PER_SEC);
    printf("mpi %g\n", ended.mpi - began.mpi);
    return 0;
}
#endif
