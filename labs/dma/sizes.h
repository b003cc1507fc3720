/* The sizes of this lab. */
#define N 131072
#define K 2
#define D 8
#define RANKS 1
#define WANTS_TABLE 0
