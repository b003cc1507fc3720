/* What these programs share. Each does the work of a program whose time on the real machine is known, once
 * for every argument, which is "N:ROWS". Where the work is long and all of one kind, it times a part. */
#include <stdio.h>
#include <stdlib.h>

static inline double now(void)
{
    unsigned long cycles;
    asm volatile("rtc %0" : "=r"(cycles) : : "memory");
    return cycles;
}

/* The cycles of the MPE that the whole work takes. */
double measure(long n, long rows);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        long n = 0, rows = 0;
        sscanf(argv[i], "%ld:%ld", &n, &rows);
        printf("row%d %.9g\n", i, measure(n, rows));
    }
    return 0;
}
