/* The program around kernel(): it reads the data that the check has made, and writes the answer. */
#include <athread.h>

#include "lab.h"

float in[N], out[N];

extern void SLAVE_FUN(kernel)(void);

int main(int argc, char **argv)
{
    FILE *data = fopen(argv[1], "rb"), *answer = fopen(argv[2], "wb");
    fread(in, sizeof in, 1, data);
    athread_init();
    athread_spawn(kernel, NULL);
    athread_join();
    fwrite(out, sizeof out, 1, answer);
    return fclose(answer);
}
