/* The product of a rows x n and an n x 1920 matrix of floats on the CPEs. The second is stored by columns. */
#define COLUMNS 1920
#define SIDE 32  /* of a block of results */
#define DEPTH 64 /* values of the inner index that a CPE holds at a time */

typedef struct {
    float *a, *b, *c;
    int n, blocks;
} Product;
