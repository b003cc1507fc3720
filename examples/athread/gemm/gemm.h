/* The shape of the blocks, which the C and the assembly share. A CPE holds SIDE x SIDE of C, SIDE x DEPTH of
 * A and DEPTH x SIDE of B: 40 KiB. All matrices are stored by rows. */
#define SIDE 32
#define DEPTH 64

/* The part of C that is kept in registers. */
#define TILE_ROWS 4
#define TILE_COLUMNS 16

#ifndef __ASSEMBLER__
typedef struct {
    double *a, *b, *c;
    int m, n, k;        /* A is m x k, and B is k x n */
    long kernel_cycles; /* that CPE 0 spent between its transfers */
} Product;
#endif
