/* The sizes of this lab. */
#define N 64
#define K 64
#define D 96
#define RANKS 32
#define WANTS_TABLE 1
