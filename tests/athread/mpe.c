/* Work on the MPE whose times can be worked out by hand. Each prints its cycles, by name. */
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <poll.h>
#include <sys/select.h>
#include <wchar.h>

#include "cases.h"

#ifndef __sw_slave__
#define BYTES (4 << 20)
#define PAGE_BYTES 8192
#define VALUES 4096

char *volatile first, *volatile second;
volatile long sink;
long comparisons;
char early[1000], aligned[1000] __attribute__((aligned(128)));

static unsigned long now(void)
{
    unsigned long cycles;
    asm volatile("rtc %0" : "=r"(cycles) : : "memory");
    return cycles;
}

#define TIME(name, work)                      \
    do {                                      \
        unsigned long began = now();          \
        work;                                 \
        printf(name " %lu\n", now() - began); \
    } while (0)

__attribute__((noinline)) static long walk(const char *bytes, long count, long stride)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += bytes[i * stride];
    return sum;
}

__attribute__((noinline)) static double chain(double x, long count)
{
    for (long i = 0; i < count; i++)
        x = x * x + 0.1;
    return x;
}

__attribute__((noinline)) static double sines(double x, long count)
{
    for (long i = 0; i < count; i++)
        x = sin(x);
    return x;
}

__attribute__((noinline)) static double complex rotate(double complex turn, long count)
{
    double complex z = 1;
    for (long i = 0; i < count; i++)
        z *= turn;
    return z;
}

static int by_signed_value(const void *a, const void *b, void *sign)
{
    return (*(const int *)a - *(const int *)b) * *(int *)sign;
}

static int by_value(const void *a, const void *b)
{
    comparisons++;
    return *(const int *)a - *(const int *)b;
}

static void time_memory(void)
{
    const char *block = malloc(4 * BYTES);
    TIME("first_touches", sink = walk(block, 4 * BYTES / PAGE_BYTES, PAGE_BYTES));
    TIME("pages", sink = walk(block + 128, 4 * BYTES / PAGE_BYTES, PAGE_BYTES));
    TIME("half_pages", sink = walk(block + 256, 8 * BYTES / PAGE_BYTES, PAGE_BYTES / 2));
    TIME("stream", sink = walk(block, BYTES / 4, 4));
    /* The same call twice would be made once. */
    sink = walk(block + 1, 32768, 4);
    TIME("second_cache", sink = walk(block, 32768, 4));
    TIME("cached_column", sink = walk(block, 1024, 128));
    sink = walk(block + 1, 4096, 4);
    TIME("first_cache", sink = walk(block, 4096, 4));
    TIME("long_stream", sink = walk(block + 7, 4 * BYTES / 12 - 1, 12));
    TIME("columns",
         for (long column = 0; column < 1000; column++) sink = walk(block + 8 * column, 999, 8000));
    free((void *)block);
}

static void time_library(void)
{
    first = calloc(BYTES + sizeof(wchar_t), 1);
    second = calloc(BYTES + 1, 1);
    memset(first, 'a', BYTES);
    TIME("strlen", sink = strlen(first));
    TIME("strcpy", strcpy(second, first));
    TIME("strcmp", sink = strcmp(first, second));
    TIME("memcmp", sink = memcmp(first, second, BYTES));
    TIME("memchr", sink = (long)memchr(first, 'b', BYTES));
    TIME("memrchr", sink = (long)memrchr(first, 'b', BYTES));
    TIME("memmem", sink = (long)memmem(first, BYTES, "bc", 2));
    TIME("memccpy", memccpy(second, first, 'b', BYTES));
    TIME("wcslen", sink = wcslen((wchar_t *)first));
    second[0] = 'b';
    TIME("early_difference", sink = strcmp(first, second));
    TIME("sprintf_int", sprintf(second, "%ld", sink));
    TIME("sprintf_float", sprintf(second, "%f", sink / 3.0));
    TIME("sines", sink = sines(sink, 1000));

    int *values = malloc(VALUES * sizeof *values);
    for (int i = 0; i < VALUES; i++)
        values[i] = i * 1237 % VALUES;
    TIME("qsort", qsort(values, VALUES, sizeof *values, by_value));
    long misplaced = 0;
    for (int i = 0; i < VALUES; i++)
        misplaced += values[i] != i;
    printf("comparisons %ld\nmisplaced %ld\n", comparisons, misplaced);
    TIME("qsort_r", qsort_r(values, VALUES, sizeof *values, by_signed_value, &(int){1}));
}

static void time_system(void)
{
    FILE *file = tmpfile();
    sink = walk(first, BYTES / 4, 4);
    TIME("cold_line", puts("cold"));
    TIME("warm_line", puts("warm"));
    TIME("pieces", (printf("%ld,", sink % 1), fputs("more", stdout), putchar('\n')));
    TIME("to_file", fprintf(file, "%ld\n", sink));
    TIME("select", select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 2000}));
    TIME("poll", poll(NULL, 0, 3));
}

int main(void)
{
    TIME("chain", sink = chain(sink, 10000));
    TIME("rotations", sink = creal(rotate(sink + sink * I, 10000)));
    time_memory();
    time_library();
    time_system();
    first = early;
    second = aligned;
    printf("early_offset %lu\naligned_offset %lu\n", (long)first % 128, (long)second % 128);
    return 0;
}
#endif
