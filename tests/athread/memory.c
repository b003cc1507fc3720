/* Each rank spawns, and then touches so many MiB of its stack and of its heap, as the arguments say. */
#include "cases.h"

#ifdef __sw_slave__
void nothing(void)
{
}

#else
DECLARE(nothing)

int main(int argc, char **argv)
{
    athread_init();
    athread_spawn(nothing, NULL);
    athread_join();
    volatile char stack[1 + (atol(argv[1]) << 20)];
    char *volatile heap = malloc(1 + (atol(argv[2]) << 20));
    if (heap == NULL)
        return 9;
    stack[0] = heap[0] = 1;
    return stack[0] - heap[0];
}
#endif
