/* The nearest of K centroids for each of N samples, in tiles. It is one file for the MPE, for the CPEs, and
 * with -DNATIVE for the host, where a copy stands for DMA. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#define K 64
#define D 64
#define TILE 64

float samples[N][D], centroids[K][D];
int labels[N];

#if defined(NATIVE)
#define get(to, from, bytes) memcpy(to, from, bytes)
#define put get
#elif defined(__sw_slave__)
#include <slave.h>

#define WAITING(request)        \
    do {                        \
        volatile int reply = 0; \
        request;                \
        while (reply != 1)      \
            continue;           \
    } while (0)
#define get(to, from, bytes) WAITING(athread_get(PE_MODE, from, to, bytes, &reply, 0, 0, 0))
#define put(to, from, bytes) WAITING(athread_put(PE_MODE, from, to, bytes, &reply, 0, 0))
#else
#include <athread.h>

extern void SLAVE_FUN(kernel)(void);
#endif

#ifdef get
static void label_share(int cpe)
{
    float c[K][D], x[TILE][D];
    int found[TILE];
    get(c, centroids, sizeof c);
    for (int first = cpe * TILE; first < N; first += 64 * TILE) {
        get(x, samples[first], sizeof x);
        for (int i = 0; i < TILE; i++) {
            float least = INFINITY;
            for (int j = 0; j < K; j++) {
                float sum = 0;
                for (int u = 0; u < D; u++)
                    sum += (x[i][u] - c[j][u]) * (x[i][u] - c[j][u]);
                if (sum < least) {
                    least = sum;
                    found[i] = j;
                }
            }
        }
        put(&labels[first], found, sizeof found);
    }
}
#endif

#ifdef __sw_slave__
void kernel(void)
{
    label_share(_MYID);
}
#else
int main(void)
{
    unsigned state = 1;
    for (int i = 0; i < N; i++)
        for (int u = 0; u < D; u++)
            samples[i][u] = (state = state * 1664525 + 1013904223) >> 28;
    memcpy(centroids, samples, sizeof centroids);
#ifdef NATIVE
    for (int cpe = 0; cpe < 64; cpe++)
        label_share(cpe);
#else
    athread_init();
    athread_spawn(kernel, NULL);
    athread_join();
#endif
    long total = 0;
    for (int i = 0; i < N; i++)
        total += labels[i];
    printf("%ld\n", total);
    return 0;
}
#endif
