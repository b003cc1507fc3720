/* The SW26010-Pro's vectors: their answers, and loops whose times are worked out by hand. It is C and C++. */
#include <math.h>
#include <simd.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 1024
#define EXPECT(condition) \
    if (!(condition))     \
    printf("wrong at line %d\n", __LINE__)
#define LANES(v) (int)(sizeof(v) / sizeof((v)[0]))
#define EACH(vector, value)                    \
    do {                                       \
        __typeof__(+(vector)) got = (vector);  \
        for (int i = 0; i < LANES(got); i++)   \
            EXPECT((double)got[i] == (value)); \
    } while (0)

static volatile int one = 1; /* so that the host does the work, and not the optimiser */

#ifdef __sw_slave__
#include <slave.h>

#define TIMED(name, work)                             \
    do {                                              \
        unsigned long began = __sw_cycles();          \
        work;                                         \
        printf(name " %lu\n", __sw_cycles() - began); \
    } while (0)

#define CHECK_FLOATING(type, lane, s, f)                                \
    {                                                                   \
        lane values[33] __attribute__((aligned(64)));                   \
        for (int i = 0; i < 33; i++)                                    \
            values[i] = (lane)(i * one);                                \
        type a, b, two = simd_vcpy##f(2 * one);                         \
        simd_load(a, values);                                           \
        simd_loadu(b, values + 1);                                      \
        EACH(simd_vma##s(a, b, two), (i * (i + 1)) + 2);                \
        EACH(simd_vnms##s(a, two, b), -3 * i - 1);                      \
        EACH(simd_vdiv##s(simd_vsub##s(a, b), two), -0.5);              \
        EACH(simd_vsqrt##s(simd_vmul##s(b, b)), i + 1);                 \
        EACH(simd_vfrecp##s(two), 0.5);                                 \
        EACH(simd_smax##s(a, two), i > 2 ? i : 2);                      \
        EACH(simd_vfsellt##s(a - two, a, b), i < 2 ? i : i + 1);        \
        EACH(simd_vfcmple##s(a, two), i <= 2 ? 2 : 0);                  \
        EACH(simd_vcpysn##s(two, b), -i - 1);                           \
        EACH(simd_vins##f(9, a, 3), i == 3 ? 9 : i);                    \
        EXPECT(simd_vext##f(b, 5 * one) == 6);                          \
        EXPECT(simd_reduc_plus##s(b) == LANES(b) * (LANES(b) + 1) / 2); \
        EXPECT(simd_reduc_smax##s(a) == LANES(a) - 1);                  \
        simd_storeu(a, values + 1);                                     \
        EXPECT(values[3] == 2);                                         \
    }

/* Selectors that take lanes first, first + step and so on, of both operands. */
static intv16 selectors(int lanes, int bits, int first, int step)
{
    intv16 packed = 0;
    for (int bit = 0; bit < lanes * bits; bit++)
        packed[bit / 32] |= (int)((unsigned)((first + bit / bits * step) >> bit % bits & 1) << bit % 32);
    return packed;
}

static void check_lanes(void)
{
    intv16 words = simd_set_intv16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * one;
    floatv8 floats = simd_set_floatv8(0, 1, 2, 3, 4, 5, 6, 7) * (float)one, shuffled;
    doublev8 doubles = simd_vfcvtsd(floats);
    EXPECT(sizeof floats == 32 && sizeof doubles == 64 && sizeof(float16v32) == 64);
    EACH(simd_vsrlwi(simd_vaddwi((uintv16)words, 4), 1), i / 2 + 2);
    EACH(simd_vcmpltwi(words, 3), i < 3);
    EACH(simd_sllx(words, 96 * one), i < 3 ? 0 : i - 3);
    EACH(simd_srlx(words, 32 * one), i < 15 ? i + 1 : 0);
    EXPECT(simd_vextw15(words) == 15 && simd_reduc_plusw(words) == 120);
    EXPECT(simd_ctpopx((int512)words) == 32 && simd_ctlzx((int512)words) == 28);
    EACH(simd_vshfw(words, words + 16, selectors(16, 5, 1, 2)), 2 * i + 1);
    EACH(simd_vshfd(doubles, doubles + 8, selectors(16, 5, 6, 1)), i + 3);
    EACH(simd_vshfs(floats, floats + 8, selectors(16, 5, 6, 1)), i + 3);
    __asm__("vshfw %1, %2, %3, %0\n"
            : "=&f"(shuffled)
            : "f"(floats), "f"(floats), "f"(selectors(16, 5, 2, 1)));
    EACH(shuffled, (i + 1) % 8);

    float16v32 low = simd_vfcvtsh(floats, 1), high = simd_vfcvtsh(floats + 8, 1);
    EACH(low, i % 4 == 1 ? i / 4 : 0);
    EACH(simd_vshfh(low, high, selectors(32, 6, 1, 4)), i % 16);
    EACH(simd_vfcvths(high, 1), i + 8);
    simd_print_intv16(words);
}

__SW_FUNCTION void answers(void)
{
    CHECK_FLOATING(doublev8, double, d, fd)
    CHECK_FLOATING(floatv8, float, s, fs)
    CHECK_FLOATING(float16v32, _Float16, h, h)
    check_lanes();
}

/* Reads rows of three f16 and an f64, and prints the bits of what is made from them. */
__SW_FUNCTION void rounding(const double *rows)
{
    for (const double *row = rows + 1; row < rows + 1 + 4 * (int)rows[0]; row += 4) {
        _Float16 a = (_Float16)row[0], b = (_Float16)row[1], c = (_Float16)row[2];
        _Float16 results[] = {(_Float16)row[3],
                              (_Float16)(float)row[3],
                              a + b,
                              a * b,
                              a / b,
                              (a + b) + c,
                              simd_vmah(simd_vcpyh(a), simd_vcpyh(b), simd_vcpyh(c))[31]};
        unsigned short bits[7];
        memcpy(bits, results, sizeof bits);
        for (int i = 0; i < 7; i++)
            printf("%d%c", bits[i], i < 6 ? ' ' : '\n');
    }
}

#define EIGHT(m, p) m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6) m(p##7)
#define DECLARE(sum) __typeof__(x) sum = *next++;
#define ADVANCE(sum) sum = sum * x + x;
#define KEEP(sum) *--next = sum;
#define SIXTEEN(m) EIGHT(m, a) EIGHT(m, b)
#define PEAK(name, type)                                                 \
    {                                                                    \
        type x = *(type *)room, *next = (type *)room;                    \
        SIXTEEN(DECLARE)                                                 \
        TIMED(name, for (int i = 0; i < rounds; i++){SIXTEEN(ADVANCE)}); \
        SIXTEEN(KEEP)                                                    \
    }

__thread_local double room[COUNT], doubles[COUNT];
__thread_local float floats[COUNT];
__thread_local _Float16 halves[COUNT];
__thread_local long starts[16];

/* 24 vectors and 16 integers live through the loop: more than one file holds. */
static __attribute__((noinline)) void fill_both_files(int rounds)
{
#define DECLARE_COUNT(sum) long sum##_count = *start++;
#define COUNT_ON(sum) sum##_count ^= sum##_count >> 1;
#define KEEP_COUNT(sum) *--start = sum##_count;
    doublev8 x = *(doublev8 *)room, *next = (doublev8 *)room;
    long *start = starts;
    SIXTEEN(DECLARE);
    EIGHT(DECLARE, c);
    SIXTEEN(DECLARE_COUNT);
    TIMED("both_files",
          for (int i = 0; i < rounds; i++){SIXTEEN(ADVANCE) EIGHT(ADVANCE, c) SIXTEEN(COUNT_ON)});
    SIXTEEN(KEEP);
    EIGHT(KEEP, c);
    SIXTEEN(KEEP_COUNT);
}

__SW_FUNCTION void times(void)
{
    int rounds = COUNT * one;
    PEAK("peak_f64", doublev8)
    PEAK("peak_f32", floatv8)
    PEAK("peak_f16", float16v32)
    fill_both_files(rounds);

    float16v32 v = *(float16v32 *)room;
    intv16 order = *(intv16 *)starts;
    TIMED("shuffles", for (int i = 0; i < rounds; i++) v = simd_vshfh(v, v, order));
    TIMED("conversions", for (int i = 0; i < rounds; i++) v = simd_vfcvtsh(simd_vfcvths(v, 0), 1));
    *(float16v32 *)room = v;

    TIMED("loop_f64", for (int i = 0; i < COUNT; i++) doubles[i] = 1 / (doubles[i] + 1));
    TIMED("loop_f32", for (int i = 0; i < COUNT; i++) floats[i] = 1 / (floats[i] + 1));
    TIMED("loop_f16", for (int i = 0; i < COUNT; i++) halves[i] = 1 / (halves[i] + 1));
}

#else
#include <athread.h>

__SW_FUNCTION void slave_answers(void *), slave_rounding(void *), slave_times(void *);

double numbers[COUNT];

int main(int argc, char **argv)
{
    doublev4 v = simd_set_doublev4(1, 2, 3, 4) * simd_vcpyfd(one);
    EACH(simd_smind(v, simd_vcpyfd(2)), i == 0 ? 1 : 2);
    EXPECT(simd_reduc_plusd(v) == 10 && simd_vextfd(v, 2) == 3);

    for (int i = 2; i < argc; i++)
        numbers[i - 2] = strtod(argv[i], NULL);
    athread_init();
    if (strcmp(argv[1], "answers") == 0)
        athread_spawn(answers, 0);
    if (strcmp(argv[1], "rounding") == 0)
        athread_spawn(rounding, numbers);
    if (strcmp(argv[1], "times") == 0)
        athread_spawn(times, 0);
    athread_join();
    return 0;
}
#endif
