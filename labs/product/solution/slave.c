/* The CPEs' part: each reads one block of a and one of b, and gets the others over the buses. */
#include "block.h"

#define ALL 8 /* as a destination: the other seven of the row, or of the column */
#define VECTORS (B * B / 4)

__thread_local Block own_a, own_b, x, y;

/* Returns the block of a that belongs to the CPE in column `owner` of this row. */
static const Block *share_in_row(int owner)
{
    floatv4 *sent = own_a.rows[0], *received = x.rows[0], vector;
    if (_COL == owner) {
        for (int i = 0; i < VECTORS; i++)
            simd_putr(sent[i], ALL);
        return &own_a;
    }
    for (int i = 0; i < VECTORS; i++)
        received[i] = simd_getr(vector);
    return &x;
}

/* Likewise, of b in this column. */
static const Block *share_in_column(int owner)
{
    floatv4 *sent = own_b.rows[0], *received = y.rows[0], vector;
    if (_ROW == owner) {
        for (int i = 0; i < VECTORS; i++)
            simd_putc(sent[i], ALL);
        return &own_b;
    }
    for (int i = 0; i < VECTORS; i++)
        received[i] = simd_getc(vector);
    return &y;
}

void kernel(void)
{
    Block sum = {0};
    get_block(&own_a, a, _ROW, _COL);
    get_block(&own_b, b, _ROW, _COL);
    for (int step = 0; step < 8; step++) {
        const Block *left = share_in_row(step);
        add_product(&sum, left, share_in_column(step));
    }
    put_block(c, _ROW, _COL, &sum);
}
