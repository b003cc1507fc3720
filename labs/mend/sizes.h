/* The sizes of this lab. */
#define N 32768
#define K 4
#define D 32
#define RANKS 1
#define WANTS_TABLE 1
