/* `reference SEED` writes the data of one check. `reference SEED ANSWER` names the first fault of an answer.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lab.h"

float grid[H + 2][W + 2], smooth[H][W];

int main(int argc, char **argv)
{
    srand48(atol(argv[1]));
    for (int i = 0; i < H + 2; i++)
        for (int j = 0; j < W + 2; j++)
            grid[i][j] = lrand48() >> 23;
    if (argc == 2)
        return fwrite(grid, sizeof grid, 1, stdout) != 1;

    if (fread(smooth, sizeof smooth, 1, fopen(argv[2], "rb")) != 1) {
        puts("the program ended before it had written its answer");
        return EXIT_FAILURE;
    }
    for (int i = 1; i <= H; i++) {
        for (int j = 1; j <= W; j++) {
            float right = grid[i][j] + grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1];
            if (smooth[i - 1][j - 1] != right) {
                printf("smooth[%d][%d] is %g, and should be %g\n", i - 1, j - 1, smooth[i - 1][j - 1], right);
                return EXIT_FAILURE;
            }
        }
    }
    return EXIT_SUCCESS;
}
