/* The integral of 4 / (1 + x^2) from 0 to 1, four strips at a time. */
#include <simd.h>
#include <slave.h>

#define STRIPS (1 << 22)

extern int rank, ranks;
extern double area;

void integrate(void)
{
    int first = 4 * (64 * rank + _MYID), step = 4 * 64 * ranks;
    doublev4 middles = simd_set_doublev4(0.5, 1.5, 2.5, 3.5), sum = 0, part;
    for (int strip = first; strip < STRIPS; strip += step) {
        doublev4 x = (middles + (double)strip) * (1.0 / STRIPS);
        sum += 4.0 / (1.0 + x * x);
    }

    /* Each row adds up in its first CPE, and then the first column does. */
    if (_COL != 0) {
        simd_putr(sum, 0);
        return;
    }
    for (int i = 1; i < 8; i++)
        sum += simd_getr(part);
    if (_ROW != 0) {
        simd_putc(sum, 0);
        return;
    }
    for (int i = 1; i < 8; i++)
        sum += simd_getc(part);

    double lanes[4];
    simd_store(sum, lanes);
    area = (lanes[0] + lanes[1] + lanes[2] + lanes[3]) / STRIPS;
}
