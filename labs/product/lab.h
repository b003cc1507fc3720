/* What the program is given, and what it must fill in: c = a b. All three lie in main memory. The values are
 * small whole numbers, so sums come out the same in any order. */
#pragma once

#define N 256

extern float a[N][N], b[N][N], c[N][N];
