/* The C around written.S, and inline assembly. The argument names a kernel. */
#ifdef __sw_host__
#include <athread.h>

#define KERNELS(X) X(calls) X(data) X(statements) X(times) X(null) X(beyond) X(in_flight) X(frame) X(deadlock)
#define DECLARE(name) extern void SLAVE_FUN(name)();
#define SPAWN(name)                  \
    if (strcmp(argv[1], #name) == 0) \
        athread_spawn(name, numbers);
KERNELS(DECLARE)
DECLARE(square_all)

extern short primes[4];
long shared_word = 11;
double numbers[256] __attribute__((aligned(128)));

int main(int argc, char **argv)
{
    double sum = 0;
    for (int i = 0; i < 256; i++)
        numbers[i] = i;
    athread_init();
    KERNELS(SPAWN)
    SPAWN(square_all)
    athread_join();
    for (int i = 0; i < 256; i++)
        sum += numbers[i];
    printf("sum %.0f\nprime %d\n", sum, primes[3]);
    return 0;
}

#else
#include <assert.h>
#include <simd.h>
#include <slave.h>

#define ROUNDS 1000

double add_nine(int, unsigned char, float, double, long *, short, int, double, long), call_c(double);
floatv4 twice(floatv4);
long subtract(int, int), factorial(long), fourth_power(long), count(void);
int own_id(void);
void print(void), store_at(void *), deep_frame(void), lonely_get(void);
doublev4 load_from(void *);

double weigh(int a, long b, char c, int d, int e, float f, int g, double h)
{
    return a + 10 * b + 100 * c + d * e + f * g + h / 2;
}

void calls(void)
{
    long five = 5000000000;
    long (*volatile pointer)(int, int) = subtract;
    assert(add_nine(-1, 200, 0.5f, 0.25, &five, -300, -7, 0.125, 1L << 40) == 5e9 + 0x1p40 - 108 + 0.875);
    floatv4 doubled = twice(simd_set_floatv4(1, 2, 3, -4.5));
    assert(doubled[0] == 2 && doubled[3] == -9);
    assert(pointer(-5, 7) == -12 && subtract(3, -4) == 7);
    assert(factorial(12) == 479001600 && fourth_power(3) == 81);
    assert(call_c(8) == __builtin_sqrt(401) && own_id() == _MYID);
    if (_MYID == 9)
        print();
}

extern __thread_local long tally;
__thread_local int in_ldm = 20;

void data(void)
{
    extern long shared_word;
    count();
    assert(count() == 100 + 2 * (_MYID + 23) && tally == 146 + 2 * _MYID && shared_word == 11);
}

static long triangle(long n)
{
    long sum;
    asm("clr %0\n beq %1,.Ldone%=\n .Lloop%=: addl %0,%1,%0; subl %1,1,%1\n bne %1,.Lloop%=\n .Ldone%=:"
        : "=&r"(sum), "+r"(n));
    return sum;
}

void statements(void)
{
    for (long n = 0; n < 5; n++)
        assert(triangle(n + _MYID) == (n + _MYID) * (n + _MYID + 1) / 2);
    doublev4 rows[3] = {simd_set_doublev4(1, 2, 3, 4), 10, 0}, sum;
    asm volatile("vldd $1,0(%0)" : : "r"(rows));
    for (int i = 0; i < _MYID; i++)
        asm volatile("vldd $2,%1*8(%0); vaddd $1,$2,$1" : : "r"(rows), "i"(4));
    asm volatile("vstd $1,%0; vfmov $1,%1" : "=m"(rows[2]), "=r"(sum));
    assert(rows[2][3] == 4 + 10 * _MYID && sum[0] == 1 + 10 * _MYID);
}

#define TIME(name)              \
    printf(#name " %ld\n", ({   \
               long name(void); \
               name();          \
           }))

void times(void)
{
    if (_MYID != 0)
        return;
    TIME(chain), TIME(spread), TIME(divide), TIME(chase), TIME(rewrite);
    TIME(load_late), TIME(load_early), TIME(not_taken), TIME(taken);
    long dispatch(long);
    for (long choice = 0; choice <= 3; choice++)
        printf("case_%ld %ld\n", choice, dispatch(choice));
    doublev4 x = 1;
    long rounds = ROUNDS, began = RTC();
    asm volatile("1: vmuld %0,%0,%0; vaddd %0,$31,%0; subl %1,1,%1; bgt %1,1b" : "+r"(x), "+r"(rounds));
    printf("inline_loop %ld\n", RTC() - began);
    began = RTC();
    for (int i = 0; i < ROUNDS; i++) {
        asm("vmuld %0,%0,%0; vaddd %0,$31,%0" : "+r"(x));
        x = x * x;
    }
    printf("among_c %ld\n", RTC() - began);
    assert(x[2] == 1);
}

__thread_local double buffer[6] = {1};

void null(void)
{
    store_at(NULL); /* gives null */
}

void beyond(void)
{
    store_at(buffer + 4);
}

void in_flight(double *numbers)
{
    volatile int reply = 0;
    athread_get(PE_MODE, numbers, buffer, sizeof buffer, &reply, 0, 0, 0);
    load_from(buffer);
    while (reply == 0)
        continue;
}

void frame(void)
{
    deep_frame();
}

void deadlock(void)
{
    lonely_get();
}
#endif
