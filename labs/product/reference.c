/* `reference SEED` writes the data of one check. `reference SEED ANSWER` names the first fault of an answer.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lab.h"

float a[N][N], b[N][N], c[N][N];

int main(int argc, char **argv)
{
    srand48(atol(argv[1]));
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            a[i][j] = lrand48() >> 27;
            b[i][j] = lrand48() >> 27;
        }
    }
    if (argc == 2)
        return fwrite(a, sizeof a, 1, stdout) != 1 || fwrite(b, sizeof b, 1, stdout) != 1;

    if (fread(c, sizeof c, 1, fopen(argv[2], "rb")) != 1) {
        puts("the program ended before it had written its answer");
        return EXIT_FAILURE;
    }
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            float right = 0;
            for (int k = 0; k < N; k++)
                right += a[i][k] * b[k][j];
            if (c[i][j] != right) {
                printf("c[%d][%d] is %g, and should be %g\n", i, j, c[i][j], right);
                return EXIT_FAILURE;
            }
        }
    }
    return EXIT_SUCCESS;
}
