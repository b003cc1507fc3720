/* The smallest useful program: the MPE has its 64 CPEs add two arrays, times them, and checks the result. */
#include <athread.h>

#define N (64 * 16384)

extern void SLAVE_FUN(add)(void);

#define ON_A_LINE __attribute__((aligned(128))) /* DMA is quickest for whole lines */

float a[N] ON_A_LINE, b[N] ON_A_LINE, c[N] ON_A_LINE;

static unsigned long cycles(void)
{
    unsigned long now;
    asm volatile("rtc %0" : "=r"(now));
    return now;
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }
    athread_init();
    unsigned long began = cycles();
    athread_spawn(add, NULL);
    athread_join();
    unsigned long spent = cycles() - began;
    athread_halt();

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += c[i] != 3 * i;
    printf("%d sums in %lu cycles, %d wrong\n", N, spent, wrong);
    return wrong != 0;
}
