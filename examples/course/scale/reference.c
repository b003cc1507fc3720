/* `reference SEED` writes the data of one check. `reference SEED ANSWER` names the first fault of an answer.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lab.h"

float in[N], out[N];

int main(int argc, char **argv)
{
    srand48(atol(argv[1]));
    for (int i = 0; i < N; i++)
        in[i] = lrand48() % 1000;
    if (argc == 2)
        return fwrite(in, sizeof in, 1, stdout) != 1;

    if (fread(out, sizeof out, 1, fopen(argv[2], "rb")) != 1) {
        puts("the program ended before it had written its answer");
        return EXIT_FAILURE;
    }
    for (int i = 0; i < N; i++) {
        if (out[i] != 2 * in[i]) {
            printf("out[%d] is %g, and should be %g\n", i, out[i], 2 * in[i]);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
