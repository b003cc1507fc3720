/* The MPE's part: it times a spawn over the first blocks of the result. */
#include <athread.h>

#include "logged.h"
#include "mesh-product.h"

#define TIMED_BLOCKS 128

extern void SLAVE_FUN(multiply)(const Product *product);

static double spawn_cycles(Product product)
{
    double began = now();
    athread_spawn(multiply, &product);
    athread_join();
    return now() - began;
}

double measure(long n, long rows)
{
    Product product = {.a = calloc(rows * n, sizeof(float)),
                       .b = calloc(COLUMNS * n, sizeof(float)),
                       .c = calloc(rows * COLUMNS, sizeof(float)),
                       .n = n};
    athread_init();
    double launch = spawn_cycles(product);
    product.blocks = TIMED_BLOCKS;
    return launch + (spawn_cycles(product) - launch) * (rows / SIDE) * (COLUMNS / SIDE) / TIMED_BLOCKS;
}
