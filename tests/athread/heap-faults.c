/* What a program can do to the heap that it shares with the simulator. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *volatile block;

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "ruin") == 0) {
        /* It runs to the end of the heap, through what the crash handler would allocate from. */
        block = malloc(64);
        memset(block, 1, 100 << 20);
    }
    /* These come from the library itself, at addresses that the program has freed before. */
    for (int i = 0; i < 500; i++) {
        char *text;
        free(block = malloc(i));
        free(block = get_current_dir_name());
        if (sscanf("word", "%ms", &text) == 1)
            free(text);
    }
    if (strcmp(argv[1], "twice") == 0) {
        free(block = malloc(8));
        free(block);
    }
    return 0;
}
