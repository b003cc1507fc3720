/* Kernels whose times follow from what the compiler may assume. Each prints the cycles of a round, and a sum.
 */
#include "cases.h"

#define ROUNDS 1000

int rounds;
double scale;

#ifdef __sw_slave__
__thread_local volatile int id;
__thread_local double values[ROUNDS], total;
__thread_local double *volatile target;

#define TIMED(name, work, result)                               \
    do {                                                        \
        unsigned long began = RTC();                            \
        work;                                                   \
        printf(name " %g\n", (double)(RTC() - began) / ROUNDS); \
        printf(name "_result %.17g\n", (double)(result));       \
    } while (0)

__attribute__((noinline)) long mix(void)
{
    long sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += id ^ i;
    return sum;
}

__attribute__((noinline)) void fill(double *to)
{
    for (int i = 0; i < rounds; i++)
        to[i] = i;
}

__attribute__((noinline)) void multiply(double *to)
{
    for (int i = 0; i < ROUNDS; i++)
        to[i] *= scale;
}

__attribute__((noinline)) double add(const double *from)
{
    double sum = 0;
    for (int i = 0; i < ROUNDS; i++)
        sum += from[i];
    return sum;
}

/* Each float of 1 has 7 bits set. */
__attribute__((noinline)) long count_bits(float *floats, int count)
{
    long bits = 0;
    for (int i = 0; i < count; i++) {
        floats[i] = 1;
        bits += __builtin_popcount(((unsigned *)floats)[count - 1]);
    }
    return bits;
}

void kernel(void)
{
    id = _MYID + 1;
    target = values;
    TIMED("volatile", total = mix(), total);
    TIMED("other_type", fill(target), values[ROUNDS - 1]);
    TIMED("same_type", multiply(target), values[ROUNDS - 1]);
    TIMED("sum", total = add(target), total);
    memset(values, 0, sizeof values);
    TIMED("cast", total = count_bits((float *)target, rounds), total);
}

#else
DECLARE(kernel)

int main(void)
{
    rounds = ROUNDS, scale = 0.5;
    athread_init();
    athread_spawn(kernel, NULL);
    athread_join();
    return 0;
}
#endif
