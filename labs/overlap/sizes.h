/* The sizes of this lab. */
#define N 512
#define K 8
#define D 4096
#define RANKS 1
#define WANTS_TABLE 0
