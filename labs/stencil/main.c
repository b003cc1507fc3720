/* The program around kernel(): it reads the data that the check has made, and writes the answer. */
#include <athread.h>

#include "lab.h"

#define ON_A_LINE __attribute__((aligned(128))) /* DMA is quickest for whole lines */

float grid[H + 2][W + 2] ON_A_LINE, smooth[H][W] ON_A_LINE;

extern void SLAVE_FUN(kernel)(void);

int main(int argc, char **argv)
{
    FILE *data = fopen(argv[1], "rb"), *answer = fopen(argv[2], "wb");
    fread(grid, sizeof grid, 1, data);
    athread_init();
    athread_spawn(kernel, NULL);
    athread_join();
    fwrite(smooth, sizeof smooth, 1, answer);
    return fclose(answer);
}
