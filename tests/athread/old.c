/* What programs for a compiler of 2006 lean on. */
#include "cases.h"

int answer; /* both objects define it */

inline twice(x)
{
    return 2 * x;
}

#ifdef __sw_slave__
extern void *ldm_malloc(int);
__thread_local static int reply;
static int same(value);

static int same(int value)
{
    return (uint64_t)value;
}

kernel(from) int *from;
{
    int value, shifted;
    if (_MYID != 0)
        return;
    athread_get(PE_MODE, from, &value, 4, &reply, 0, 0, 0);
    while (reply != 1)
        continue;
    asm("addw %1, %2, %0" : "=r"(shifted) : "r"(value), "I"(200));
    store(twice(same(shifted)));
}

static void store(int value)
{
    answer = value;
}

#else
#include <math.h>

extern SLAVE_FUN(kernel)();

static int isnan(float value)
{
    return value == 0;
}

int getline(void)
{
    return isnan(0);
}

main()
{
    int value = twice(getline());
    athread_init();
    athread_spawn(kernel, &value);
    athread_join();
    report();
    return 0;
}

void report()
{
    printf(HLINE);
    printf("answer %d\n", answer);
}
#endif
