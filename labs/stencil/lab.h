/* What the program is given, and what it must fill in. Both arrays lie in main memory. The values are small
 * whole numbers, so sums come out the same in any order. */
#pragma once

#define H 1024
#define W 512

/* The grid has a border of one cell. smooth[i][j] is the sum of grid[i + 1][j + 1] and its four neighbours.
 */
extern float grid[H + 2][W + 2], smooth[H][W];
