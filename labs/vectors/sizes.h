/* The sizes of this lab. */
#define N 16384
#define K 32
#define D 32
#define RANKS 1
#define WANTS_TABLE 0
