/* The CPEs' part: each makes one block of c, and reads the 16 blocks that it needs by DMA. */
#include "block.h"

__thread_local Block x, y;

void kernel(void)
{
    Block sum = {0};
    for (int step = 0; step < 8; step++) {
        get_block(&x, a, _ROW, step);
        get_block(&y, b, step, _COL);
        add_product(&sum, &x, &y);
    }
    put_block(c, _ROW, _COL, &sum);
}
