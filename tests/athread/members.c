/* Loops on the MPE whose bounds and arrays are members of a struct. Prints the cycles of each. */
#include <stdio.h>
#include <stdlib.h>

#define VALUES 4096

typedef struct {
    int rows, columns, k;
    float *data, *out;
    int *labels;
} Job;

static unsigned long now(void)
{
    unsigned long cycles;
    asm volatile("rtc %0" : "=r"(cycles));
    return cycles;
}

__attribute__((noinline)) void add_up(Job *job)
{
    for (int i = 0; i < job->rows; i++)
        for (int u = 0; u < job->columns; u++)
            job->out[job->labels[i] * job->columns + u] += job->data[i * job->columns + u];
}

__attribute__((noinline)) void pick(Job *job)
{
    for (int j = 0; j < job->k; j++)
        for (int i = 0; i < job->rows; i++)
            if (job->labels[i] == j)
                for (int u = 0; u < job->columns; u++)
                    job->out[j * job->columns + u] = 2 * job->data[i * job->columns + u];
}

static void time_warm(const char *name, void (*loop)(Job *), Job *job)
{
    loop(job);
    unsigned long start = now();
    loop(job);
    printf("%s %lu\n", name, now() - start);
}

int main(void)
{
    Job job = {64, 48, 4, calloc(VALUES, 4), calloc(VALUES, 4), calloc(VALUES, 4)};
    time_warm("add_up", add_up, &job);
    time_warm("pick", pick, &job);
    return 0;
}
